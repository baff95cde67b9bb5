package edit

import (
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// joinedStringsOf returns the strings that some pieces put together with +, from constants and from variables that hold one.
// These two lines have the input "Add<i32>", as much as if it were written out:
//
//	let add = "Add";
//	probe(add + "<i32>");
func joinedStringsOf(pieces []*codebase.Piece) (joined []string) {
	for _, p := range pieces {
		j := joiner{held: map[string]string{}}
		for statement := range syntax.Walk(p.Statement) {
			if len(statement.Children) == 0 {
				j.read(p.File.Of(statement))
			}
		}
		joined = append(joined, j.joined...)
	}
	return joined
}

// joiner follows the strings of one piece from statement to statement.
type joiner struct {
	// held maps each variable to the last string of the statement that assigned it.
	held   map[string]string
	joined []string
}

// read takes in the tokens of one statement.
func (j *joiner) read(tokens []syntax.Token) {
	variable := ""
	text := ""
	isAdding := false
	for i, token := range tokens {
		part := j.stringOf(token)
		switch {
		case (token.Text == "=" || token.Text == ":=") && i > 0 && variable == "":
			variable = tokens[i-1].Text
			text = ""
		case token.Text == "+":
			isAdding = text != "" && len(text) <= maxText
		case token.Text == ",":
			text = ""
			isAdding = false
		case part != "" && isAdding:
			text += part
			isAdding = false
			j.joined = append(j.joined, strings.Join(strings.Fields(text), " "))
		case part != "":
			text = part
		}
	}
	if variable != "" {
		j.held[variable] = text
	}
}

// stringOf returns the string that a token is or holds, or "".
func (j *joiner) stringOf(token syntax.Token) string {
	if token.Kind == syntax.String {
		return token.Value()
	}
	return j.held[token.Text]
}
