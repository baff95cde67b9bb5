package probe

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Each method that reads something is given the index at which that starts, and the limit of what holds it.
// It returns the index after what it has read.

func (r *reader) statements(at, limit int) {
	for at < limit {
		at = max(r.statement(at, limit, false), at+1)
	}
}

// block reads the statements in a pair of braces. The braces themselves do not run.
func (r *reader) block(at int) int {
	end := r.past(at)
	r.statements(at+1, end-1)
	return end
}

// statement reads one statement. One that is bare is the body of another, and needs braces to hold a probe.
func (r *reader) statement(at, limit int, isBare bool) int {
	if at >= limit || r.depth > maxDepth {
		return limit
	}
	r.depth++
	defer func() { r.depth-- }()
	head := at
	for r.is(head, "export", "abstract") || (r.is(head, "default") && head > at) {
		head++
	}
	switch {
	case r.is(at, ";") || r.token(at).Kind == syntax.Directive:
		return at + 1
	case r.is(at, "{"):
		return r.block(at)
	case r.is(at, "case", "default"):
		return r.clause(at, limit)
	case r.isInert(at, head):
		return r.skipInert(head, limit)
	case r.is(head, "namespace", "module") && r.isNameOnLine(head+1):
		return r.block(r.find(head, limit, "{"))
	}
	u := r.newUnit(at)
	// A label must stay right before its loop.
	for r.token(head).Kind == syntax.Word && r.is(head+1, ":") {
		head += 2
	}
	r.own(at, head, u)
	end := min(r.executable(at, head, limit, u), limit)
	if isBare {
		u.before = "{"
		u.closing = "}"
		u.end = r.token(end - 1).End
	}
	return end
}

// executable reads a statement that can run. Its head is the token after any labels and modifiers.
func (r *reader) executable(at, head, limit int, u *unit) int {
	switch {
	case r.is(head, "{") && r.is(head-1, ":"):
		return r.block(head)
	case r.is(head, "if", "for", "while", "with", "switch"):
		return r.branch(head, limit, u)
	case r.is(head, "do"):
		r.own(head, head+1, u)
		tail := r.statement(head+1, limit, true)
		return r.expression(tail, limit, u, inStatement).end
	case r.is(head, "try"):
		r.own(head, head+1, u)
		return r.handlers(r.block(head+1), limit)
	}
	isFunction := r.is(head, "function") || (r.is(head, "async") && r.is(head+1, "function"))
	place := inStatement
	if isFunction || r.is(head, "class", "enum", "@") {
		place = inDeclaration
	}
	found := r.expression(head, limit, u, place)
	isDefinition := isFunction || found.value > 0 || r.is(at, "export")
	switch {
	case isDefinition && found.function != nil:
		// To define a function is not to run it.
		r.transfer(at, found.end, u, found.function)
	case isFunction || r.isRequire(found):
		// A function with no body is a signature.
		r.transfer(at, found.end, u, nil)
	}
	return found.end
}

// isRequire reports whether a statement does no more than give a name to a module, or to a member of one.
func (r *reader) isRequire(found reading) bool {
	if found.value == 0 || !r.is(found.value, "require") || !r.is(found.value+1, "(") {
		return false
	}
	at := r.past(found.value + 1)
	for r.is(at, ".") {
		at += 2
	}
	return at >= found.end || r.is(at, ";")
}

// branch reads a statement that has a head in brackets, and then a body.
func (r *reader) branch(at, limit int, u *unit) int {
	bracket := r.find(at, limit, "(")
	r.own(at, bracket, u)
	end := r.statement(r.group(bracket, u, inBrackets), limit, true)
	if r.is(at, "if") && r.is(end, "else") && end < limit {
		return r.statement(end+1, limit, true)
	}
	return end
}

// handlers reads the catch and the finally of a try.
func (r *reader) handlers(at, limit int) int {
	for at < limit && r.is(at, "catch", "finally") {
		body := r.find(at, limit, "{")
		r.own(at, body, r.entry(body))
		at = r.block(body)
	}
	return at
}

// entry returns a unit whose probe is the first statement of a block, but for a directive such as "use strict".
func (r *reader) entry(brace int) *unit {
	u := r.newUnit(brace)
	u.start = r.token(brace).End
	if r.isDirective(brace + 1) {
		u.start = r.token(brace + 1).End
		u.before = ";"
	}
	return u
}

// clause reads a label of a switch, with the statement after it. The label counts as the first code under it does.
func (r *reader) clause(at, limit int) int {
	body := r.expression(at+1, limit, nil, inValue).end + 1
	end := r.statement(body, limit, false)
	for i := body; i < min(end, limit); i++ {
		if r.owners[i] != nil {
			r.own(at, body, r.owners[i])
			break
		}
	}
	return end
}

// isInert reports whether a statement is an import, a list of exports, a type or a directive.
func (r *reader) isInert(at, head int) bool {
	switch {
	case r.is(head, "import"):
		return !r.is(head+1, "(", ".")
	case r.is(head, "interface", "declare", "type") && r.isNameOnLine(head+1):
		return true
	case head == at+1 && r.is(at, "export"):
		return r.is(head, "{", "*", "type", "as")
	default:
		return r.isDirective(at)
	}
}

func (r *reader) isDirective(at int) bool {
	return r.token(at).Kind == syntax.String && (r.is(at+1, ";", "}", "") || r.endsBefore(at+1))
}

func (r *reader) isNameOnLine(at int) bool {
	return r.token(at).Kind == syntax.Word && !r.token(at).First && !r.is(at, infixWords...)
}

// skipInert passes over a statement that does not run.
func (r *reader) skipInert(head, limit int) int {
	if r.is(head, "interface") {
		return r.past(r.find(head, limit, "{"))
	}
	at := head + 1
	for at < limit && !r.is(at-1, ";") && (r.is(at, "from") || r.is(at-1, "from", "import") || !r.endsBefore(at)) {
		at = r.pastAngles(at)
	}
	return at
}

// find returns the index of the next token with a text, outside any brackets. It is the limit if there is none.
func (r *reader) find(at, limit int, text string) int {
	for at < limit && !r.is(at, text) {
		at = r.pastAngles(at)
	}
	return min(at, limit)
}

// class reads a class. Its head and its decorators belong to the unit around it.
func (r *reader) class(at, limit int, outer *unit) int {
	brace := r.find(at, limit, "{")
	r.own(at, brace, outer)
	end := min(r.past(brace), limit)
	for at = brace + 1; at < end-1; {
		at = max(r.member(at, end-1, outer), at+1)
	}
	return end
}

func (r *reader) member(at, limit int, outer *unit) int {
	switch {
	case r.is(at, ";"):
		return at + 1
	case r.is(at, "static") && r.is(at+1, "{"):
		return r.block(at + 1)
	case r.is(at, "@"):
		return r.decorator(at, outer)
	}
	u := r.newUnit(at)
	found := r.expression(at, limit, u, inMember)
	switch {
	case found.function != nil:
		r.transfer(at, found.end, u, found.function)
	case found.value == 0:
		r.transfer(at, found.end, u, nil)
	case r.is(found.end-1, ";"):
		r.wrap(u, found.value, found.end-1)
	default:
		r.wrap(u, found.value, found.end)
	}
	return found.end
}

func (r *reader) decorator(at int, u *unit) int {
	end := at + 2
	for r.is(end, ".") {
		end += 2
	}
	r.own(at, end, u)
	if r.is(end, "(") {
		return r.group(end, u, inBrackets)
	}
	return end
}
