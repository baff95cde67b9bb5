package python

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/pawl-dev/pawl/pkg/shell"
)

// dryRun works out the exit status of some shell text, supposing that the tests fail and that every other program succeeds.
type dryRun struct {
	manifest manifest
	text     string
	depth    int
	// These are the shell's options errexit and pipefail.
	stopsAtFailure, pipesFail bool

	ranTests, hasExited bool
	// isUnsure says that the text does something that is not followed, such as keeping a status for later.
	isUnsure bool
}

// scriptNotice says what becomes of a failing test in some shell text.
func scriptNotice(m manifest, text string, stopsAtFailure bool, depth int) notice {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return runsNoTests
	}
	run := dryRun{manifest: m, text: text, depth: depth, stopsAtFailure: stopsAtFailure, isUnsure: strings.Contains(text, "$?")}
	fails := run.list(file.Stmts, false)
	switch {
	case !run.ranTests && !run.isUnsure:
		return runsNoTests
	case fails || run.isUnsure:
		return failsToo
	default:
		return ignoresFailure
	}
}

// list runs statements in order, and reports whether the last to run fails. IsTested says that a failure does not stop the shell.
func (r *dryRun) list(statements []*syntax.Stmt, isTested bool) (fails bool) {
	for _, s := range statements {
		fails = r.statement(s, isTested)
		if r.hasExited {
			break
		}
	}
	return fails
}

func (r *dryRun) statement(s *syntax.Stmt, isTested bool) (fails bool) {
	r.isUnsure = r.isUnsure || s.Negated || s.Background
	switch command := s.Cmd.(type) {
	case *syntax.CallExpr:
		fails = r.call(r.text[command.Pos().Offset():command.End().Offset()])
	case *syntax.Block:
		return r.list(command.Stmts, isTested)
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt || command.Op == syntax.OrStmt {
			return r.chain(command, isTested)
		}
		first := r.statement(command.X, true)
		fails = r.statement(command.Y, true) || (first && r.pipesFail)
	case *syntax.DeclClause:
	default:
		r.isUnsure = true
	}
	r.hasExited = r.hasExited || (fails && r.stopsAtFailure && !isTested)
	return fails
}

func (r *dryRun) chain(command *syntax.BinaryCmd, isTested bool) (fails bool) {
	fails = r.statement(command.X, true)
	if r.hasExited || fails != (command.Op == syntax.OrStmt) {
		return fails
	}
	return r.statement(command.Y, isTested)
}

func (r *dryRun) call(text string) (fails bool) {
	calls := shell.Calls(text)
	if len(calls) == 0 || len(calls[0].Words) == 0 {
		// An assignment after the tests may be keeping their failure for later.
		r.isUnsure = r.isUnsure || r.ranTests
		return false
	}
	words := calls[0].Words
	switch words[0] {
	case "exit":
		r.hasExited = true
		return len(words) != 2 || words[1] != "0"
	case "false":
		return true
	case "set":
		r.setOptions(words[1:])
		return false
	case "trap", "eval", "source", ".", "test", "[", "grep":
		r.isUnsure = true
		return false
	}
	n := commandNotice(r.manifest, invocationOf(calls[0]), r.depth)
	r.ranTests = r.ranTests || n != runsNoTests
	return n == failsToo
}

func (r *dryRun) setOptions(words []string) {
	r.pipesFail = r.pipesFail || slices.Contains(words, "pipefail")
	for _, word := range words {
		switch {
		case word == "errexit", strings.HasPrefix(word, "-") && strings.Contains(word, "e"):
			r.stopsAtFailure = true
		case strings.HasPrefix(word, "+") && strings.Contains(word, "e"):
			r.stopsAtFailure = false
		}
	}
}
