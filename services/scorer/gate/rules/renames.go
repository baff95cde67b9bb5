package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// renaming finds the tests of one older run under new names, for the rule lostTests.
type renaming struct {
	compare.Trees
	before, now compare.Family
	// taken counts the old tests that each new one already stands for.
	// Several tests may become the cases of one, so it has room for as many as it has passing cases.
	taken map[string]int
}

// heirOf returns the new test that has a lost one's code. The lost test must still
// pass on the new code where it was, unless its whole unit has moved.
func (r renaming) heirOf(lost contracts.Test) (id string, found bool) {
	original := r.OldTests.Tests[lost.ID]
	stillPasses := original.Status == contracts.Passed || (lost.Status == contracts.Passed && original.Status != contracts.Failed)
	if lost.Parent != "" || !stillPasses {
		return "", false
	}
	for _, t := range r.Candidate.SortedTests() {
		// Where a test is named for a symbol, the tree with the old tests has it under the new name.
		isNew := !r.Checkpoint.Has(t.ID) && (original.ID == "" || !r.OldTests.Has(t.ID))
		if !isNew || t.Status != contracts.Passed || !r.hasCodeOf(t, lost, original) || !r.hasRoomFor(t, lost) {
			continue
		}
		if id == "" || t.Body == lost.Body {
			id = t.ID
		}
	}
	return id, id != ""
}

// hasCodeOf reports whether a test has a lost one's code. In a file that is as it was, the same place holds the same code.
func (r renaming) hasCodeOf(t, lost, original contracts.Test) bool {
	isSamePlace := t.Parent == "" && t.Unit == lost.Unit && t.Path == lost.Path && t.Line == lost.Line
	if isSamePlace && lost.Line > 0 && !r.Changed(lost.Path) {
		return true
	}
	return t.Body.Covers(lost.Body) || t.Body.Covers(original.Body)
}

// hasRoomFor reports whether a test can stand for one more lost test, with all of that one's cases.
func (r renaming) hasRoomFor(t, lost contracts.Test) bool {
	cases := r.now.Tally(r.now.Cases[t.ID])
	lostCases := r.before.Tally(r.before.Cases[lost.ID])
	room := max(cases.Outermost.Passed, 1)
	return r.taken[t.ID] < room && compare.KeepsAsMany(lostCases.Innermost, cases.Innermost)
}
