package doubt

import (
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// cursor finds the bounds of expressions, which package syntax leaves as rows of tokens.
type cursor struct{ *syntax.File }

// next returns the index of the first of some texts from an index on, passing over what is in brackets.
// If there is none, it returns the index at which the brackets around them close, or the file ends.
func (c cursor) next(at int, texts ...string) int {
	for at < len(c.Tokens) && !isAny(c.Tokens[at], texts...) && !c.Tokens[at].Closes() {
		at = c.Partner(at) + 1
	}
	return at
}

// expression returns the tokens of the expression that starts at an index.
func (c cursor) expression(start int) []syntax.Token {
	return c.upTo(start, ",", ";", ":", "else")
}

// upTo returns the tokens from an index up to the first of some texts, or the end of the line, or that of the brackets around them.
func (c cursor) upTo(start int, texts ...string) []syntax.Token {
	start = min(start, len(c.Tokens))
	at := start
	for at < len(c.Tokens) && !isAny(c.Tokens[at], texts...) && !c.Tokens[at].Closes() {
		if at > start && c.startsStatement(at) {
			break
		}
		at = c.Partner(at) + 1
	}
	return c.Tokens[start:at]
}

// startsStatement reports whether a token starts a line that does not go on with the one before.
func (c cursor) startsStatement(at int) bool {
	last := c.Tokens[at-1]
	return c.Tokens[at].First && c.Tokens[at].Kind != syntax.Operator && (last.Kind != syntax.Operator || last.Closes())
}

// expressionStart returns where the expression that ends before an index starts.
func (c cursor) expressionStart(end int) int {
	at := end
	for at > 0 && !c.Tokens[at-1].Opens() && !isAny(c.Tokens[at-1], "return", "=", "=>", ",", ":", ";", "?", "else") {
		at = min(at-1, c.Partner(at-1))
		if at > 0 && c.startsStatement(at) {
			break
		}
	}
	return at
}

// answerAt returns the value that the statement or the block at an index returns, assigns or simply is.
func (c cursor) answerAt(at int) []syntax.Token {
	if at < len(c.Tokens) && c.Tokens[at].Text == "{" {
		if returns := c.next(at+1, "return"); returns < c.Partner(at) {
			at = returns - 1
		}
		at++
	} else if at < len(c.Tokens) && c.Grammar.Ending == syntax.AtDedent {
		at = c.returnInBlock(at)
	}
	statement := c.upTo(at, ";", "else", "case", "default", "=>")
	for i, t := range statement {
		if t.Text == "return" && c.Grammar.Ending != syntax.AtBrace {
			// A comma here parts several results, and not two arms.
			return statement[i+1:]
		}
		if isAny(t, "return", "=") {
			return c.expression(at + i + 1)
		}
		if t.Opens() || t.Text == "," {
			break
		}
	}
	return c.expression(at)
}

// returnInBlock returns where the indented block that starts at an index has its own return statement, or else that index.
func (c cursor) returnInBlock(start int) int {
	first := c.Holding(start)
	if first == nil || first.Parent == nil {
		return start
	}
	next := start
	for _, s := range first.Parent.Children {
		if s.Start == next && c.Tokens[s.Head].Text == "return" {
			return s.Head
		}
		if s.Start == next {
			next = s.End
		}
	}
	return start
}
