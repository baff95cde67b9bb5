package rust

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// blockEnd returns the index past an expression that ends with its last brace, as an if or a loop does at the start of a statement.
func (f siteFinder) blockEnd(head, end int) (next int, isBlock bool) {
	if f.is(head, "'") && f.is(head+2, ":") {
		head += 3
	}
	brace := f.find(head, end, "{")
	isBracedMacro := brace < end && f.opensMacro(brace) && len(f.Callee(brace)) == brace-head
	switch {
	case f.is(head, "if", "while", "for", "match"):
		brace = f.bodyOf(head, end)
	case f.is(head, "{"), f.is(head, "loop", "unsafe", "const") && brace == head+1, isBracedMacro:
	default:
		return 0, false
	}
	if brace >= end {
		return 0, false
	}
	next = min(f.after(brace), end)
	if f.is(next, "else") {
		return f.blockEnd(next+1, end)
	}
	return next, !f.is(next, ".", "?", "?.")
}

// bodyOf returns the index of the brace that opens the body of an if, a while, a for or a match, or the end.
func (f siteFinder) bodyOf(keyword, end int) int {
	at := keyword + 1
	if f.is(keyword, "for") {
		at = f.find(at, end, "in")
	}
	for at < end {
		switch {
		case f.is(at, "let"):
			// A pattern can have braces.
			at = f.find(at, end, "=")
		case f.is(at, "if", "match"):
			at = f.bodyOf(at, end)
		case f.is(at, "{") && !f.opensBareBlock(at) && !f.opensMacro(at):
			return at
		}
		if at < end {
			at = f.after(at)
		}
	}
	return end
}

// opensBareBlock reports whether a brace stands where a value starts. One that follows a name may hold a struct's fields.
func (f siteFinder) opensBareBlock(brace int) bool {
	if f.Tokens[brace-1].Kind == syntax.Operator {
		return !f.Tokens[brace-1].Closes() && !f.is(brace-1, ">", "<", "?", "..")
	}
	return f.is(brace-1, beforeValue...) || f.is(brace-1, "else", "loop", "unsafe", "async", "move")
}

// expression finds the blocks among the tokens from one index up to another.
func (f siteFinder) expression(start, end int) {
	for at := start; at < end; {
		switch {
		case f.is(at, "if", "while", "for", "match") && !f.is(at+1, "<"):
			at = f.branch(at, end)
		case f.Tokens[at].Opens() && (f.opensMacro(at) || f.is(at-1, "const")):
			at = f.after(at)
		case f.is(at, "{") && (at == start || f.opensBareBlock(at)):
			f.block(at)
			at = f.after(at)
		case f.Tokens[at].Opens():
			f.expression(at+1, f.Partner(at))
			at = f.after(at)
		default:
			at++
		}
	}
}

// branch reads the head and the body that follow a keyword, and returns the index after them.
func (f siteFinder) branch(keyword, end int) int {
	brace := f.bodyOf(keyword, end)
	if brace == end {
		return keyword + 1
	}
	f.expression(keyword+1, brace)
	if f.is(keyword, "match") {
		f.arms(brace)
	} else {
		f.block(brace)
	}
	return f.after(brace)
}

// arms reads the body of a match. An arm has the lines from its arrow on, and those before that stay the match's own.
func (f siteFinder) arms(brace int) {
	end := f.Partner(brace)
	for at := brace + 1; at < end; {
		arrow := f.find(at, end, "=>")
		if arrow+1 >= end {
			return
		}
		next := f.armEnd(arrow+1, end)
		site := probeSite{before: arrow + 1, wrapUntil: next}
		if f.is(arrow+1, "{") && f.after(arrow+1) == next {
			site = probeSite{before: arrow + 2}
		}
		first := arrow
		for first > at && !f.Tokens[first].First {
			first--
		}
		f.claim(first, next, site)
		f.expression(arrow+1, next)
		at = next
	}
}

// armEnd returns the index past an arm's value. That may have commas of its own, as a closure does, and the next pattern has none.
func (f siteFinder) armEnd(start, end int) int {
	if next, isBlock := f.blockEnd(start, end); isBlock {
		return next
	}
	nextArrow := f.find(start, end, "=>")
	if nextArrow == end && !f.is(end-1, ",") {
		return end
	}
	last := nextArrow
	for at := f.after(start); at < nextArrow; at = f.after(at) {
		if f.is(at, ",") {
			last = at
		}
	}
	return last
}
