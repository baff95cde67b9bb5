package fault

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

var (
	// equality matches the assertions and the matchers that pass only if two values are equal.
	equality = regexp.MustCompile(`^(assertEquals?|assert_eq|Equal(Values)?|Exactly|toBe|to(Strict)?Equal` +
		`|(deep|strict|deepStrict)Equal|equal|eql|same|is|(ASSERT|EXPECT)_(STR)?EQ)$`)
	// hedges are the words and operators with which an assertion may pass although two values differ.
	hedges = []string{"not", "or", "||", "&&", "and", "?", "else", "throws", "rejects", "lambda"}
)

// expectedValue returns the index of a constant that a statement requires some result to equal, or 0 if it has none.
// A test is accused if it passes with another constant there, so this finds one only where that cannot be.
func expectedValue(file *syntax.File, s *syntax.Statement) int {
	end := s.End
	isIf := file.Tokens[s.Head].Text == "if"
	if isIf && len(s.Children) > 0 {
		end = s.Children[0].Start - 1
	}
	if slices.ContainsFunc(file.Tokens[s.Head:end], func(t syntax.Token) bool { return slices.Contains(hedges, t.Text) }) {
		return 0
	}
	switch {
	case isIf:
		return comparedIn(file, s.Head+1, end, "!=")
	case file.Tokens[s.Head].Text == "assert" && file.Grammar.Ending == syntax.AtDedent:
		return comparedIn(file, s.Head+1, end, "==")
	case len(s.Children) == 0 || s.Is(syntax.Assertion):
		return equatedIn(file, s.Head, end)
	default:
		return 0
	}
}

// comparedIn returns the constant on the right of an operator that is outside all brackets, or 0.
func comparedIn(file *syntax.File, start, end int, operator string) int {
	for at := start; at < end; at = max(at, file.Partner(at)) + 1 {
		if file.Tokens[at].Text == operator {
			return constantOf(file, at+1, operandEnd(file, at+1, end))
		}
	}
	return 0
}

// equatedIn returns the constant among the two values that a call of an equality compares, or 0.
func equatedIn(file *syntax.File, start, end int) int {
	for bracket := start; bracket < end; bracket++ {
		callee := slices.DeleteFunc(slices.Clone(file.Callee(bracket)), func(t syntax.Token) bool { return t.Kind != syntax.Word })
		if file.Tokens[bracket].Text != "(" || len(callee) == 0 || !equality.MatchString(callee[len(callee)-1].Text) {
			continue
		}
		values := 2
		if file.Tokens[start].Text == "expect" || callee[len(callee)-1].Text[:2] == "to" || callee[0].Text == "should" {
			values = 1
		}
		closing := file.Partner(bracket)
		for at := bracket + 1; at < closing && values > 0; {
			after := operandEnd(file, at, closing)
			if constant := constantOf(file, at, after); constant > 0 {
				return constant
			}
			if file.Between(at, after) != "t" {
				values--
			}
			at = after + 1
		}
		return 0
	}
	return 0
}

// operandEnd returns the index of the first comma or semicolon outside all brackets, or else a limit.
func operandEnd(file *syntax.File, at, limit int) int {
	for at < limit && file.Tokens[at].Text != "," && file.Tokens[at].Text != ";" {
		at = max(at, file.Partner(at)) + 1
	}
	return min(at, limit)
}

// constantOf returns the index of the last constant in an operand that is nothing but constants, as a list of them is. Otherwise it is 0.
// An approximate value counts if it has the default tolerance.
func constantOf(file *syntax.File, start, end int) (constant int) {
	if end-start >= 4 && file.Tokens[end-4].Text == "approx" && file.Tokens[end-2].Kind == syntax.Number {
		return end - 2
	}
	for at := start; at < end; at++ {
		token := file.Tokens[at]
		isKey := at+1 < end && file.Tokens[at+1].Text == ":"
		switch {
		case isKey:
		case token.Kind == syntax.Number, token.Kind == syntax.String && isPlainString(token):
			constant = at
		case !token.Opens() && !token.Closes() && !slices.Contains([]string{",", ":", "-"}, token.Text):
			return 0
		}
	}
	return constant
}

// isPlainString tells a string from a character and from a pattern.
func isPlainString(token syntax.Token) bool {
	return token.Text[0] != '/' && (token.Text[0] != '\'' || len(token.Value()) > 2)
}
