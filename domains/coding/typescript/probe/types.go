package probe

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Types and markup must be told from expressions, because an arrow, a comma or a colon means something else in them.

// pastType returns the index after the type that starts at an index.
func (r *reader) pastType(at int) int {
	conditions := 0
	for {
		at = r.pastOperand(at)
		switch {
		case r.is(at, "|", "&", "extends") || (r.is(at, "is") && !r.token(at).First):
			if r.is(at, "extends") {
				conditions++
			}
		case r.is(at, "?") && conditions > 0:
		case r.is(at, ":") && conditions > 0:
			conditions--
		default:
			return at
		}
		at++
	}
}

// pastOperand returns the index after one member of a union or an intersection of types.
func (r *reader) pastOperand(at int) int {
	for {
		switch {
		case r.is(at, "|", "&", "-", "keyof", "typeof", "readonly", "unique", "infer", "asserts", "abstract", "new", "import"):
			at++
		case r.is(at, "<"):
			at = r.pastAngles(at)
		case r.is(at, "(") && r.is(r.past(at), "=>") && r.startsParameters(at):
			at = r.past(at) + 1
		default:
			return r.pastSuffixes(r.past(at))
		}
	}
}

// startsParameters tells the parameters of a function's type from a type in brackets.
func (r *reader) startsParameters(bracket int) bool {
	return r.is(bracket+1, ")", "...") || r.is(r.past(bracket+1), ":", ",", "?", ")")
}

func (r *reader) pastSuffixes(at int) int {
	for {
		switch {
		case r.is(at, "."):
			at += 2
		case r.is(at, "[") && !r.token(at).First:
			at = r.past(at)
		case r.is(at, "<") && r.pastAngles(at) > at+1:
			at = r.pastAngles(at)
		default:
			return at
		}
	}
}

// pastAngles is past, but also takes a list of types such as <K, V> as a whole.
func (r *reader) pastAngles(start int) int {
	if !r.hasTypes || !r.is(start, "<") {
		return r.past(start)
	}
	open := 0
	for at := start; !r.is(at, "", ";", "&&", "||", ")", "]", "}"); at = r.past(at) {
		switch {
		case r.is(at, "<"):
			open++
		case r.is(at, ">"):
			open--
		}
		if open == 0 {
			return at + 1
		}
	}
	return start + 1
}

// angle reads what starts with a less-than sign: markup, a list of types, or only that sign.
func (r *reader) angle(at, limit int, u *unit) int {
	followsValue := r.endsValue(at - 1)
	if r.hasMarkup && !followsValue && !r.is(at+2, ",", "extends") {
		if end, isMarkup := r.pastMarkup(at, limit); isMarkup {
			r.markup(at, end, u)
			return end
		}
	}
	end := r.pastAngles(at)
	isSpaced := r.token(at-1).End < r.token(at).Start
	isBeforeCall := r.is(end, "(") || r.token(end).Kind == syntax.String
	if end > at+1 && (!followsValue || !isSpaced || isBeforeCall) {
		return end
	}
	r.own(at, at+1, u)
	return at + 1
}

// pastMarkup returns the index after a JSX element. It reports false if the element does not end.
func (r *reader) pastMarkup(start, limit int) (end int, isMarkup bool) {
	open := 0
	for at := start; at < limit; at++ {
		switch {
		case r.is(at, "{"):
			at = r.past(at) - 1
		case r.is(at, "<") && r.is(at+1, "/"):
			open--
			at = r.find(at+1, limit, ">")
		case r.is(at, "<"):
			open++
		case r.is(at, "/") && r.is(at+1, ">"):
			open--
			at++
		}
		if open == 0 {
			return at + 1, at < limit
		}
	}
	return start, false
}

// markup reads a JSX element, which has code only in braces.
func (r *reader) markup(at, end int, u *unit) {
	for at < end {
		if r.is(at, "{") {
			at = r.group(at, u, inBrackets)
			continue
		}
		r.own(at, at+1, u)
		at++
	}
}
