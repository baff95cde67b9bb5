package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// renaming finds the tests of one older run under new names, for the rule lostTests.
type renaming struct {
	compare.Trees
	before, now compare.Family
	// added lists the candidate's passing tests that the checkpoint does not have.
	added []contracts.Test
	// isTaken holds those that already stand for an old test.
	isTaken map[string]bool
}

func renamingOf(trees compare.Trees, before, now compare.Family) renaming {
	added := lists.Only(trees.Candidate.SortedTests(), func(t contracts.Test) bool {
		return t.Status == contracts.Passed && !trees.Checkpoint.Has(t.ID)
	})
	return renaming{Trees: trees, before: before, now: now, added: added, isTaken: map[string]bool{}}
}

// heirOf returns the new test that has exactly a lost one's code, but for the interfaces that it follows.
func (r renaming) heirOf(lost contracts.Test) (id string, found bool) {
	edits := r.EditsOf(lost.ID)
	switch {
	case lost.Parent != "" && r.OriginalOf(lost.Parent).Line == r.OriginalOf(lost.ID).Line:
		// A case has no code of its own, and is followed by the count of its test's cases.
		return "", false
	case r.OldTests.Passed(lost.ID):
		// The rule weakening judges whatever else has changed around it.
	case r.OldTests.Failed(lost.ID) && !edits.ExplainFailure():
		return "", false
	case !edits.KeepExpectations():
		return "", false
	}
	heir, found := lists.Find(r.added, func(t contracts.Test) bool {
		return !r.isTaken[t.ID] && r.hasCodeOf(t, lost, edits) && r.keepsCasesOf(t, lost)
	})
	return heir.ID, found
}

// hasCodeOf reports whether a new test is what a lost one became.
func (r renaming) hasCodeOf(t, lost contracts.Test, edits compare.Edits) bool {
	if own := edits.Of(contracts.OfTest); len(own) > 0 {
		_, isThere := lists.Find(own, func(e contracts.TestEdit) bool { return e.Kind != contracts.EditRewritten && e.Is.Holds(t) })
		return isThere && !own.Has(contracts.EditRewritten)
	}
	if t.Parent != "" || lost.Parent != "" {
		return false
	}
	// In a file that is as it was, the same place holds the same code.
	if t.Path == lost.Path && t.Line == lost.Line && lost.Line > 0 && !r.Changed(lost.Path) {
		return true
	}
	// A doctest is named for what it documents. When that is renamed, the original itself has run under the new name.
	if t.Path == lost.Path && r.OldTests.Passed(t.ID) && !r.Base.Has(t.ID) && !r.OldTests.Has(lost.ID) {
		return true
	}
	// What is left was not cut into pieces, or was added by an earlier candidate. It must have passed, and have the very same words.
	// If the file's tests are as they were once its renames are made, those names may differ.
	var renamed []string
	if change := r.Change(lost.Path); !change.Tests && t.Path == lost.Path {
		renamed = slices.Concat(change.Removed, change.Declared)
	}
	return lost.Status == contracts.Passed && t.Body.SameBut(lost.Body, renamed)
}

func (r renaming) keepsCasesOf(t, lost contracts.Test) bool {
	cases := r.now.Tally(r.now.Cases[t.ID])
	lostCases := r.before.Tally(r.before.Cases[lost.ID])
	return compare.KeepsAsMany(lostCases.Innermost, cases.Innermost)
}
