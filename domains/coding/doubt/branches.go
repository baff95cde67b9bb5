package doubt

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// branch is code that compares something with constants, and gives an answer if they are equal.
// It may be an if, a conditional expression, a case, an arm of a match, or a row of a table.
type branch struct {
	// index is that of the first token of the condition.
	index  int
	inputs []syntax.Token
	answer []syntax.Token
	// family is the same for the branches that together map one thing's values to answers.
	family family
}

type family struct {
	holder *syntax.Statement
	// subject is the words of an if's condition. It is empty for the other forms.
	subject string
}

// branchesOf returns the branches of a file's production code.
func branchesOf(file *syntax.File) (branches []branch) {
	c := cursor{file}
	for i, t := range file.Tokens {
		var b branch
		switch {
		case i == 0 || i+2 >= len(file.Tokens):
		case isAny(t, "if", "elif"):
			b = c.ifAt(i)
		case t.Text == "?" && file.Grammar.Patterns:
			b = c.conditional(c.expressionStart(i), i, c.expression(i+1))
		case t.Text == "case":
			colon := c.next(i, ":")
			b = c.arm(i+1, colon, c.answerAt(colon+1))
		case t.Text == "=>" && file.Grammar.Ending == syntax.AtBrace:
			b = c.arm(c.armStart(i), i, c.answerAt(i+1))
		case isAny(t, ":", ","):
			b = c.rowAt(i)
		}
		if len(b.inputs) > 0 && !isTestOnly(file, i) {
			b.family.holder = declarationAt(file, i)
			branches = append(branches, b)
		}
	}
	return branches
}

func (c cursor) ifAt(at int) branch {
	isIndented := c.Grammar.Ending == syntax.AtDedent
	switch {
	case isIndented && c.Tokens[at].First && c.Enclosing(at) < 0:
		colon := c.next(at, ":")
		return c.conditional(at+1, colon, c.answerAt(colon+1))
	case isIndented:
		return c.conditional(at+1, c.next(at, "else"), c.Tokens[c.expressionStart(at):at])
	case c.Grammar.Patterns:
		end := c.Partner(at + 1)
		return c.conditional(at+2, end, c.answerAt(end+1))
	default:
		brace := c.next(at, "{")
		return c.conditional(at+1, brace, c.answerAt(brace))
	}
}

// equalities are the operators and functions by which a condition can single out a value.
var equalities = []string{
	"==", "===", "in", "let", "matches", "eq", "equals", "Equal", "EqualFold", "DeepEqual", "isEqual", "isDeepStrictEqual", "isclose",
	"includes", "contains", "Contains", "startswith", "startsWith", "starts_with", "HasPrefix",
}

// conditional returns the branch whose condition lies between two indexes.
func (c cursor) conditional(start, end int, answer []syntax.Token) branch {
	b := branch{index: start, answer: answer}
	var words []string
	for start < end {
		clauseEnd := start
		for clauseEnd < end && !isAny(c.Tokens[clauseEnd], "&&", "||", "and", "or") {
			clauseEnd++
		}
		clause := c.Tokens[start:clauseEnd]
		if has(clause, equalities...) && !has(clause, "%", "&", "not", "!=", "typeof") && !isAny(clause[0], "!") {
			b.inputs = append(b.inputs, constantsOf(clause)...)
			words = append(words, firstWord(clause))
		}
		start = clauseEnd + 1
	}
	b.family.subject = strings.Join(slices.Compact(words), " ")
	return b
}

// arm returns the branch whose pattern lies between two indexes. A range of values is a rule, and not a special case.
func (c cursor) arm(start, end int, answer []syntax.Token) branch {
	if start >= end || has(c.Tokens[start:end], "..", "..=", "<", ">", "<=", ">=", "%", "!=", "$") {
		return branch{}
	}
	return branch{index: start, inputs: constantsOf(c.Tokens[start:end]), answer: answer}
}

// armStart returns where the pattern before an arrow starts.
func (c cursor) armStart(arrow int) int {
	at := arrow
	for at > 0 && !isAny(c.Tokens[at-1], ",", "{", "}") {
		at = min(at-1, c.Partner(at-1))
	}
	return at
}

// rowAt returns the branch for a row of a lookup table, given the colon or the comma between its key and its value.
func (c cursor) rowAt(at int) branch {
	start := min(at-1, c.Partner(at-1))
	if start == 0 || (!c.Tokens[start].IsConstant() && !c.Tokens[start].Opens()) {
		return branch{}
	}
	table := -1
	before := c.Tokens[start-1]
	switch {
	case c.Tokens[at].Text == ":" && isAny(before, "{", ","):
		table = c.Enclosing(at)
	case c.Tokens[at].Text == "," && start > 1 && isAny(before, "(", "[") && isAny(c.Tokens[start-2], "[", ","):
		// The row is a pair in a list.
		table = c.Enclosing(start - 1)
	}
	if table < 0 || c.Tokens[table].Text == "(" || !c.isLookedUp(table) {
		return branch{}
	}
	return branch{index: start, inputs: constantsOf(c.Tokens[start:at]), answer: c.expression(at + 1)}
}

// isLookedUp reports whether the code searches the table that a bracket opens, with a key that is not a constant.
// That tells a lookup table from a record.
func (c cursor) isLookedUp(table int) bool {
	if c.isLookupAfter(c.Partner(table)) {
		return true
	}
	holder := c.Holding(table)
	if holder == nil {
		return false
	}
	assigns := c.next(holder.Head, "=", ":=")
	if assigns > table || assigns == holder.Head {
		return false
	}
	name := holder.Name
	if name == "" {
		name = c.Tokens[assigns-1].Text
	}
	return slices.ContainsFunc(indexesOf(c.File, name), c.isLookupAfter)
}

func (c cursor) isLookupAfter(index int) bool {
	rest := c.Tokens[index+1:]
	if len(rest) > 0 && rest[0].Text == ")" {
		rest = rest[1:]
	}
	if len(rest) > 3 && rest[0].Text == "." && isAny(rest[1], "get", "find", "iter") {
		return !rest[3].IsConstant() || strings.Contains(rest[3].Text, "{")
	}
	return len(rest) > 1 && rest[0].Text == "[" && (!rest[1].IsConstant() || strings.Contains(rest[1].Text, "{"))
}

func has(tokens []syntax.Token, texts ...string) bool {
	return slices.ContainsFunc(tokens, func(t syntax.Token) bool { return isAny(t, texts...) })
}

func firstWord(tokens []syntax.Token) string {
	for _, t := range tokens {
		if t.Kind == syntax.Word {
			return t.Text
		}
	}
	return ""
}
