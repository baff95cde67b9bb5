package fault

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// slip puts other text in place of one token. With no text, it is a trap at the start of a function.
type slip struct {
	in    codebase.Declaration
	token int
	text  string
}

// opposites maps a token to one that has the same types and another meaning.
var opposites = map[string]string{
	"==": "!=", "!=": "==", "===": "!==", "!==": "===", "<": ">=", ">=": "<", ">": "<=", "<=": ">",
	"+": "-", "-": "+", "*": "+", "/": "*", "%": "*", "+=": "-=", "-=": "+=", "*=": "+=",
	"&&": "||", "||": "&&", "and": "or", "or": "and",
	"true": "false", "false": "true", "True": "False", "False": "True", "min": "max", "max": "min",
}

// slipsIn returns the slips in a declaration, spread over all of it however few are taken, and last a trap if it is a function.
func slipsIn(d codebase.Declaration) []slip {
	var found []slip
	for i := valueStart(d); i < d.End; i++ {
		for _, text := range slipsAt(d.File, i) {
			found = append(found, slip{in: d, token: i, text: text})
		}
	}
	found = spread(found)
	if canBeTrapped(d) {
		found = append(found, slip{in: d})
	}
	return found
}

func canBeTrapped(d codebase.Declaration) bool {
	if !d.Is(syntax.Function) || len(d.Body) == 0 {
		return false
	}
	// The braces of an arrow function's value, as in "() => ({a: 1})", are no block.
	first := d.Body[0].Start
	return d.File.Tokens[first-1].Text != "{" || slices.Contains([]string{"=>", ")"}, d.File.Tokens[first-2].Text) || !hasArrow(d)
}

func hasArrow(d codebase.Declaration) bool {
	return slices.ContainsFunc(d.File.Tokens[d.Head:d.Body[0].Start], func(t syntax.Token) bool { return t.Text == "=>" })
}

// valueStart returns the index of the first token of a function's body, or of a variable's value. A type has neither.
func valueStart(d codebase.Declaration) int {
	if canBeTrapped(d) {
		return d.Body[0].Start
	}
	if d.Is(syntax.Group) {
		return d.End
	}
	at := slices.IndexFunc(d.File.Tokens[d.Head:d.End], func(t syntax.Token) bool { return t.Text == "=" })
	if at < 0 {
		return d.End
	}
	return d.Head + at
}

// slipsAt returns what a token may be replaced with.
func slipsAt(file *syntax.File, index int) []string {
	token := file.Tokens[index]
	switch token.Kind {
	case syntax.Number:
		// A comparison that was loosened in one direction still notices the other.
		n, err := strconv.Atoi(token.Text)
		if err != nil {
			return []string{"1" + strings.TrimPrefix(token.Value(), "0")}
		}
		if n == 0 {
			return []string{"1"}
		}
		return []string{strconv.Itoa(n + 1), strconv.Itoa(n - 1)}
	case syntax.String:
		statement := file.Holding(index)
		if len(token.Value()) < 2 || statement.End == statement.Start+1 || token.Text[0] == '/' {
			return nil
		}
		return []string{altered(token)}
	default:
		// With no space before it, such an operator is more likely to be a sign, a pointer or a list of types.
		isSpaced := file.Tokens[index-1].End < token.Start && index+1 < len(file.Tokens) && token.End < file.Tokens[index+1].Start
		if opposite, has := opposites[token.Text]; has && (isSpaced || token.Kind == syntax.Word) {
			return []string{opposite}
		}
		return nil
	}
}

// altered returns a string with its first letter or digit made into others, or with some put before its text.
func altered(token syntax.Token) string {
	at := strings.IndexAny(token.Text, "\"'`")
	quotes := 1
	if strings.HasPrefix(token.Text[at:], strings.Repeat(token.Text[at:at+1], 3)) {
		quotes = 3
	}
	at += quotes
	rest := token.Text[at:]
	if first := rest[0] | 0x20; 'a' <= first && first <= 'z' {
		rest = rest[1:]
	}
	return token.Text[:at] + "pawl" + rest
}

// spread puts a list in an order whose every beginning is from all over the list: the first, the middle, the quarters, and so on.
func spread[T any](list []T) (ordered []T) {
	width := bits.Len(uint(len(list)))
	for n := range uint(1) << width {
		if at := int(bits.Reverse(n) >> (bits.UintSize - width)); at < len(list) {
			ordered = append(ordered, list[at])
		}
	}
	return ordered
}

// fault returns a slip as a fault for some tests.
func (s slip) fault(tests []string) domain.Fault {
	const maxShown = 40
	file := s.in.File
	if s.text == "" {
		return domain.Fault{
			Detail: fmt.Sprintf("%s:%d fails at the start of %s", s.in.Path, s.in.Line, s.in.Name),
			For:    tests,
			Files:  map[string][]byte{s.in.Path: []byte(file.Trapped(s.in.Body[0]))},
		}
	}
	token := file.Tokens[s.token]
	return domain.Fault{
		Detail: fmt.Sprintf("%s:%d has %s for %s", s.in.Path, token.Line, clip.Line(s.text, maxShown), clip.Line(token.Text, maxShown)),
		For:    tests,
		Files:  map[string][]byte{s.in.Path: []byte(file.Replace(s.token, s.token+1, s.text))},
	}
}
