package probe

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// place is where an expression stands, which decides what ends it, and what a colon means in it.
type place int

const (
	// inStatement ends with a semicolon or with its line, and a colon there starts a type.
	inStatement place = iota
	// inDeclaration and inMember are alike, but also end with the body of the function or the class that they declare.
	inDeclaration
	inMember
	// inValue ends before a comma, a semicolon or a colon.
	inValue
	// inBrackets goes on to the closing bracket. So does inParameters, where a colon starts a type.
	inBrackets
	inParameters
)

// reading is what is known of an expression that has been read.
type reading struct {
	end int
	// value is the index after its first equals sign, or 0.
	value int
	// function is the unit of the function that it ends with, if any.
	function *unit
	// conditions counts the question marks that still wait for their colons.
	conditions int
}

// expression reads code that holds statements only within functions and classes. What lies outside those belongs to a unit.
func (r *reader) expression(at, limit int, u *unit, where place) reading {
	if r.depth > maxDepth {
		return reading{end: limit}
	}
	r.depth++
	defer func() { r.depth-- }()
	found := reading{end: at}
	isOpen := where == inBrackets || where == inParameters
	for found.end < limit {
		next := found.end
		if !isOpen && r.hasEnded(at, found, where) {
			break
		}
		if !isOpen && r.is(next, ";") {
			found.end++
			break
		}
		found = r.part(found, limit, u, where)
		found.end = min(max(found.end, next+1), limit)
		hasReadBody := r.is(found.end-1, "}") && (found.function != nil || r.is(next, "class", "{"))
		if (where == inDeclaration || where == inMember) && found.value == 0 && hasReadBody {
			break
		}
	}
	return found
}

// hasEnded reports whether an expression that is not in brackets of its own stops before its next token.
func (r *reader) hasEnded(start int, found reading, where place) bool {
	next := found.end
	if where == inValue && (r.is(next, ",", ";") || (r.is(next, ":") && found.conditions == 0)) {
		return true
	}
	return next > start && (r.endsBefore(next) || (where == inMember && r.startsMember(next, found)))
}

// startsMember reports whether a line of a class starts another member, though it could go on with an expression.
func (r *reader) startsMember(at int, found reading) bool {
	return found.value == 0 && r.token(at).First && r.is(at, "[", "*")
}

// part reads the next token of an expression, or all that this token starts.
func (r *reader) part(found reading, limit int, u *unit, where place) reading {
	at := found.end
	found.function = nil
	if body, isFunction := r.bodyAfter(at, where == inDeclaration || where == inMember); isFunction {
		found.function, found.end = r.function(at, body, limit)
		return found
	}
	switch {
	case r.token(at).Opens():
		found.end = r.bracket(at, u, found.value == 0 && (where == inDeclaration || where == inMember))
	case r.is(at, "class") && !r.is(at-1, ".") && (r.token(at+1).Kind == syntax.Word || r.is(at+1, "{")):
		found.end = r.class(at, limit, u)
	case r.is(at, "<"):
		found.end = r.angle(at, limit, u)
	case r.is(at, ":") && found.conditions == 0 && where != inBrackets:
		found.end = r.pastType(at + 1)
	case r.hasTypes && r.is(at, "as", "satisfies") && r.endsValue(at-1):
		found.end = r.pastType(at + 1)
	default:
		r.own(at, at+1, u)
		found = r.pastToken(found, where)
	}
	return found
}

// pastToken notes what a single token means for the rest of its expression.
func (r *reader) pastToken(found reading, where place) reading {
	at := found.end
	found.end++
	isOptional := r.is(at+1, ":", ",", ")", ";") || (where == inMember && found.value == 0)
	switch {
	case r.is(at, "?") && !isOptional:
		found.conditions++
	case r.is(at, ":") && found.conditions > 0:
		found.conditions--
	case r.is(at, "=") && found.value == 0:
		found.value = at + 1
	}
	return found
}

// bracket reads brackets that are not the parameters of a function with a body. They may be those of a signature.
func (r *reader) bracket(at int, u *unit, mayBeSignature bool) int {
	if mayBeSignature && !r.is(at, "{") && !r.is(at-2, "@") {
		return r.group(at, u, inParameters)
	}
	return r.group(at, u, inBrackets)
}

// group reads a pair of brackets.
func (r *reader) group(at int, u *unit, where place) int {
	end := r.past(at)
	r.own(at, at+1, u)
	r.own(end-1, end, u)
	r.expression(at+1, end-1, u, where)
	return end
}

// bodyAfter reports whether a token starts the parameters of a function, and returns the index of its arrow or its opening brace.
func (r *reader) bodyAfter(at int, isDeclared bool) (body int, isFunction bool) {
	body = r.past(at)
	if !r.is(at, "(") {
		return body, r.token(at).Kind == syntax.Word && r.is(body, "=>")
	}
	isNamed := r.endsValue(at-1) && !r.is(at-1, "async", ">")
	if r.hasTypes && r.is(body, ":") {
		body = r.pastType(body + 1)
	}
	if r.is(body, "{") {
		// A block may follow a call on the line above it.
		return body, isDeclared || !r.token(body).First || r.is(at-1, "function") || r.is(at-2, "function")
	}
	// In "a ? f(b) : c => d", the call only looks like parameters with a type.
	return body, r.is(body, "=>") && (!isNamed || body == r.past(at))
}

// function reads a function from its parameters on, and returns the unit that runs when it is called.
func (r *reader) function(at, body, limit int) (u *unit, end int) {
	r.functions++
	defer func() { r.functions-- }()
	if r.is(body, "=>") && r.is(body+1, "{") {
		body++
	}
	u = r.entry(body)
	r.own(at, at+1, u)
	if r.is(at, "(") {
		r.group(at, u, inParameters)
	}
	if r.is(body, "{") {
		return u, r.block(body)
	}
	end = r.expression(body+1, limit, u, inValue).end
	r.wrap(u, body+1, end)
	return u, end
}

var (
	// infixWords stand between two operands, and prefixWords before one.
	infixWords  = []string{"in", "instanceof", "as", "satisfies", "extends", "implements"}
	prefixWords = []string{
		"new", "typeof", "void", "delete", "await", "keyof", "const", "let", "var", "function", "class", "export", "default", "case",
	}
)

// endsValue reports whether a token can be the last of an operand.
func (r *reader) endsValue(at int) bool {
	t := r.token(at)
	if t.Kind == syntax.Operator {
		return t.Closes() || r.is(at, "++", "--", "!", ">")
	}
	return r.is(at-1, ".", "?.") || (!r.is(at, infixWords...) && !r.is(at, prefixWords...) && !r.is(at, "return", "yield", "throw"))
}

// endsBefore reports whether a statement ends before a token because a line does.
func (r *reader) endsBefore(at int) bool {
	t := r.token(at)
	switch {
	case !t.First:
		return false
	case r.is(at-1, "return", "yield") || (r.is(at-1, "const") && r.is(at-2, "as")):
		return !r.is(at, ";", ".")
	case r.is(at-1, "void") && r.is(at-2, ":", "=>", "|"):
		return t.Kind != syntax.Operator || r.is(at, "@", "#")
	case !r.endsValue(at-1) || (r.is(at-1, ">") && r.isComparison(at-1)):
		return false
	case t.Kind == syntax.Operator:
		return r.is(at, "++", "--", "!", "@", "#", "~")
	default:
		return !r.is(at, infixWords...) && !strings.HasPrefix(t.Text, "`")
	}
}

// isComparison tells a greater-than sign at the end of a line from the end of a tag or of some types, which follows no space.
func (r *reader) isComparison(at int) bool {
	return !r.token(at).First && r.token(at-1).End < r.token(at).Start
}
