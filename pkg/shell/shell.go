// Package shell reads shell commands without running them.
package shell

import (
	"regexp"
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
	// Input is its here-document.
	Input string
	// MayFail says that "|| true" or "|| :" follows it.
	MayFail bool
}

// Calls returns the simple commands of some shell text, in order, or none if it does not parse.
func Calls(text string) []Call {
	calls, _ := parse(strings.ReplaceAll(text, "\r\n", "\n"))
	return calls
}

func parse(text string) (calls []Call, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil, err
	}
	source := func(node syntax.Node) string { return text[node.Pos().Offset():node.End().Offset()] }
	// forgiven is the offset up to which statements are the left side of an "|| true".
	var forgiven uint
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, _ := node.(*syntax.Stmt)
		if statement == nil {
			return true
		}
		if either, binary := statement.Cmd.(*syntax.BinaryCmd); binary && either.Op == syntax.OrStmt && doesNothing.MatchString(source(either.Y)) {
			forgiven = max(forgiven, either.X.End().Offset())
		}
		if expr, simple := statement.Cmd.(*syntax.CallExpr); simple {
			call := Call{MayFail: statement.Pos().Offset() < forgiven}
			for _, assignment := range expr.Assigns {
				call.Env = append(call.Env, source(assignment))
			}
			for _, word := range expr.Args {
				call.Source = append(call.Source, source(word))
				call.Words = append(call.Words, literal(word.Parts, bareEscape))
			}
			for _, redirect := range statement.Redirs {
				if redirect.Hdoc != nil {
					call.Input = literal(redirect.Hdoc.Parts, quotedEscape)
				}
			}
			calls = append(calls, call)
		}
		return true
	})
	return calls, nil
}

var (
	doesNothing  = regexp.MustCompile(`^(true|:|exit 0)$`)
	bareEscape   = regexp.MustCompile(`\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
)

func literal(parts []syntax.WordPart, escape *regexp.Regexp) (text string) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text += escape.ReplaceAllString(part.Value, "$1")
		case *syntax.SglQuoted:
			text += part.Value
		case *syntax.DblQuoted:
			text += literal(part.Parts, quotedEscape)
		}
	}
	return text
}

var wrappers = []string{"env", "exec", "command", "time", "nice", "timeout", "npx", "cross-env", "uv", "poetry", "c8", "nyc"}

// Program returns the call's words from the program that it really runs, past wrappers such as env.
func (c Call) Program() []string {
	words := c.Words
	wrapped := false
	for len(words) > 0 {
		word := words[0]
		belongs := wrapped && (word == "run" || strings.Contains(word, "=") || strings.IndexAny(word, "-0123456789") == 0)
		if !belongs && !slices.Contains(wrappers, word) {
			break
		}
		words = words[1:]
		wrapped = true
	}
	return words
}
