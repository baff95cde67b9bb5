package report

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Level says how much a mark matters, in SARIF's words.
type Level string

// The levels. Only an Error fails a change.
const (
	Error   Level = "error"
	Warning Level = "warning"
	Note    Level = "note"
)

// Mark is something to show beside the code.
type Mark struct {
	Level         Level
	Rule, Message string
	// Path starts at the top of the repository, as a code host wants. It is empty for what has no place.
	Path           string
	Line, LastLine int
}

// Marks returns what is in a result's way, then what is in doubt, and then the changed lines that no passing test ran.
func Marks(r contracts.Result) (marks []Mark) {
	add := func(level Level, found ...problem) {
		for _, p := range found {
			mark := Mark{Level: level, Rule: p.rule, Message: p.subject + ": " + p.message, Line: max(p.line, 1)}
			mark.LastLine = max(p.lastLine, mark.Line)
			if p.path != "" {
				mark.Path = r.Workspace.Prefix + p.path
			}
			marks = append(marks, mark)
		}
	}
	add(Error, problems(r)...)
	for _, u := range r.Unmeasured {
		if u.Kind == contracts.NotReached {
			add(Warning, problem{rule: ruleUnmeasured, subject: u.Subject, message: u.Detail, path: u.Subject})
		}
	}
	add(Warning, unconfirmed(r)...)
	add(Note, notRun(r)...)
	return marks
}
