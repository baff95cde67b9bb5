// Package shell reads shell commands without running them.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Call is one simple command.
type Call struct {
	// Env holds its assignments, and Source its words, as they were written.
	Env, Source []string
	// Words has quotes removed, and nothing in place of each expansion.
	Words []string
}

// Calls returns the simple commands of some shell text, in order, or none if it does not parse.
func Calls(text string) (calls []Call) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	source := func(node syntax.Node) string { return text[node.Pos().Offset():node.End().Offset()] }
	syntax.Walk(file, func(node syntax.Node) bool {
		if expr, simple := node.(*syntax.CallExpr); simple {
			var call Call
			for _, assignment := range expr.Assigns {
				call.Env = append(call.Env, source(assignment))
			}
			for _, word := range expr.Args {
				call.Source, call.Words = append(call.Source, source(word)), append(call.Words, literal(word.Parts))
			}
			calls = append(calls, call)
		}
		return true
	})
	return calls
}

func literal(parts []syntax.WordPart) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += part.Value
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += literal(part.Parts)
		}
	}
	return text
}

var wrappers = []string{"env", "exec", "command", "time", "nice", "timeout", "npx", "cross-env", "uv", "poetry", "c8", "nyc"}

// Program returns the call's words from the program that it really runs, past wrappers such as env.
func (c Call) Program() []string {
	words, wrapped := c.Words, false
	for len(words) > 0 {
		word := words[0]
		belongs := wrapped && (word == "run" || strings.Contains(word, "=") || strings.IndexAny(word, "-0123456789") == 0)
		if !belongs && !slices.Contains(wrappers, word) {
			break
		}
		words, wrapped = words[1:], true
	}
	return words
}
