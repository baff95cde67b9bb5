// Package shell reads shell commands without running them.
//
// [Calls] lists the simple commands of a script, so that a language can tell what a project's CI does. [Parts] lists
// all that a command might run, so that a policy which forbids "git push" also sees it in "sudo sh -c 'git push'".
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
	// Statements that start before this offset are on the left of an "|| true".
	var mayFailUntil uint
	syntax.Walk(file, func(node syntax.Node) bool {
		statement, isStatement := node.(*syntax.Stmt)
		if !isStatement {
			return true
		}
		switch command := statement.Cmd.(type) {
		case *syntax.BinaryCmd:
			if command.Op == syntax.OrStmt && doesNothing.MatchString(source(text, command.Y)) {
				mayFailUntil = max(mayFailUntil, command.X.End().Offset())
			}
		case *syntax.CallExpr:
			call := newCall(text, command, statement.Redirs)
			call.MayFail = statement.Pos().Offset() < mayFailUntil
			calls = append(calls, call)
		}
		return true
	})
	return calls, nil
}

func newCall(text string, command *syntax.CallExpr, redirects []*syntax.Redirect) (call Call) {
	for _, assignment := range command.Assigns {
		call.Env = append(call.Env, source(text, assignment))
	}
	for _, word := range command.Args {
		call.Source = append(call.Source, source(text, word))
		call.Words = append(call.Words, literal(word.Parts, bareEscape))
	}
	for _, redirect := range redirects {
		if redirect.Hdoc != nil {
			call.Input = literal(redirect.Hdoc.Parts, quotedEscape)
		}
	}
	return call
}

// source returns a part of some text as it was written.
func source(text string, node syntax.Node) string {
	return text[node.Pos().Offset():node.End().Offset()]
}

var (
	doesNothing  = regexp.MustCompile(`^(true|:|exit 0)$`)
	bareEscape   = regexp.MustCompile(`\\(.)`)
	quotedEscape = regexp.MustCompile("\\\\([$`\"\\\\])")
)

// literal returns what the shell makes of a word, as far as that is known without running anything. Expansions are left out.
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
	if len(words) == 0 || !slices.Contains(wrappers, words[0]) {
		return words
	}
	for len(words) > 0 && belongsToWrapper(words[0]) {
		words = words[1:]
	}
	return words
}

// belongsToWrapper reports whether a word is a wrapper, or looks like an argument of one: "run", an assignment, a flag or a number.
func belongsToWrapper(word string) bool {
	isFlagOrNumber := strings.IndexAny(word, "-0123456789") == 0
	return slices.Contains(wrappers, word) || word == "run" || strings.Contains(word, "=") || isFlagOrNumber
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Quote returns shell text for some words, which a shell reads as exactly those.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Text returns what a person would type to run a program. For one that only gives a script to sh, that is the script.
func Text(argv []string) string {
	if len(argv) == 3 && argv[0] == "sh" && argv[1] == "-c" {
		return argv[2]
	}
	return Quote(argv...)
}
