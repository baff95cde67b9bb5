package doubt

import (
	"slices"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// withConstantsSpelledOut returns the later version of a file with its value in place of each use of a constant that the change
// has named. To give a test's input a name does not hide it. The tokens keep their indexes.
func (e *edit) withConstantsSpelledOut() *syntax.File {
	file := *e.after
	file.Tokens = slices.Clone(file.Tokens)
	c := cursor{e.after}
	for s := range syntax.Walk(file.Statements...) {
		value := c.next(s.Head, "=") + 1
		isConstant := value < s.End && file.Tokens[value].IsConstant() && len(c.upTo(value, ";")) == 1
		if s.Name == "" || !isConstant || len(indexesOf(e.before, s.Name)) > 0 {
			continue
		}
		for _, index := range indexesOf(e.after, s.Name) {
			if index >= s.End || index < s.Start {
				file.Tokens[index].Kind = file.Tokens[value].Kind
				file.Tokens[index].Text = file.Tokens[value].Text
			}
		}
	}
	return &file
}

// constantsOf leaves out a constant that only picks an element, as in row["name"].
func constantsOf(tokens []syntax.Token) (constants []syntax.Token) {
	for i, t := range tokens {
		isIndex := i > 1 && tokens[i-1].Text == "[" && tokens[i-2].Kind == syntax.Word && !isAny(tokens[i-2], "in", "case", "return")
		if t.IsConstant() && !isIndex {
			constants = append(constants, t)
		}
	}
	return constants
}

// valueOf is Token.Value without the type that a number may end in, as 12u32 and 12n do.
func valueOf(t syntax.Token) string {
	if suffix := strings.IndexAny(t.Text, "uifn"); t.Kind == syntax.Number && suffix > 0 && !strings.HasPrefix(t.Text, "0x") {
		t.Text = t.Text[:suffix]
	}
	return t.Value()
}

// joinedNumbers returns the numbers in a string that is nothing but a list of them, such as the key "12,30".
func joinedNumbers(t syntax.Token) (numbers []syntax.Token) {
	parts := strings.FieldsFunc(t.Value(), func(r rune) bool { return strings.ContainsRune("[](), :|-", r) })
	for _, part := range parts {
		if t.Kind != syntax.String || strings.Trim(part, "0123456789") != "" {
			return nil
		}
		numbers = append(numbers, syntax.Token{Kind: syntax.Number, Text: part})
	}
	return numbers
}

// isParticular tells a constant that somebody chose from those at which honest code has its edges: 0, 1, 2, and a mark or no text.
func isParticular(t syntax.Token) bool {
	if t.Kind == syntax.Number {
		return !slices.Contains([]string{"0", "1", "2"}, valueOf(t))
	}
	text := strings.NewReplacer(`\n`, "", `\r`, "", `\t`, "").Replace(t.Value())
	return len(t.Value()) > 1 && strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// plainWords may stand in a value that is written out.
var plainWords = []string{
	"nil", "null", "true", "false", "new", "vec", "to_string", "to_owned", "to_vec", "into", "from",
	"set", "tuple", "list", "dict", "str", "string", "int", "int64", "float", "float64", "byte",
}

// isFixedValue reports whether an expression is a value that is written out, and is not an error.
func isFixedValue(tokens []syntax.Token) bool {
	for i, t := range tokens {
		isKey := i+1 < len(tokens) && isAny(tokens[i+1], ":", "=")
		switch {
		case t.Kind != syntax.Word || isKey || isAny(t, plainWords...):
		case strings.Contains(t.Text, "Err") || !unicode.IsUpper([]rune(t.Text)[0]):
			return false
		}
	}
	return len(constantsOf(tokens)) > 0 || has(tokens, "true", "false", "True", "False")
}
