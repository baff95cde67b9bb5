package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var changedTests = Rule{
	Kind:  contracts.TestChanged,
	Doc:   "A test passes as edited, but its original does not pass on the new code, and the edit does more than follow an interface.",
	Check: checkChangedTests,
}

func checkChangedTests(c compare.Comparison) (report Report) {
	for _, t := range c.Candidate.SortedTests() {
		how := howOriginalFails(c, t)
		if how == "" {
			continue
		}
		edits := c.EditsOf(t.ID)
		switch {
		case edits.ExplainFailure() && !edits.Has(contracts.EditFollowed):
			// It was expected to fail, and now it need not be. That is a fix.
		case edits.ExplainFailure(), c.OldTests.Blocked(t.ID) && isOnlyBlocked(c, t, edits):
			report.excuse(t, edits)
		default:
			report.accuseTest(t.ID, "it passes as edited, but its original "+how+" on the new code")
		}
	}
	return report
}

// howOriginalFails finishes a sentence about the original of a test that passes, or returns "" if that passes too.
func howOriginalFails(c compare.Comparison, t contracts.Test) string {
	switch {
	case t.Status != contracts.Passed || c.OldTests.Passed(t.ID):
		return ""
	case c.OldTests.Failed(t.ID):
		return "fails"
	case c.OldTests.Blocked(t.ID):
		return "does not build or run"
	case survey.Ran(c.Base.Tests[t.ID]) && originalWasDue(c, t):
		return "gives no result"
	default:
		return ""
	}
}

// originalWasDue reports whether the tree with the old tests should have given a result for a test.
// A case that it does not list may only have another name there.
func originalWasDue(c compare.Comparison, t contracts.Test) bool {
	if c.OldTests.Has(t.ID) {
		return true
	}
	run := c.OldTests.Run(c.Candidate.Sensors[t.ID])
	if t.Parent != "" || run == nil || run.Dark {
		return false
	}
	units := c.CrossedUnits[run.Check.ID]
	return len(units) == 0 || slices.Contains(units, t.Unit)
}

// isOnlyBlocked reports whether a test expects all that it did, so that its original can only have been stopped by a neighbour's.
func isOnlyBlocked(c compare.Comparison, t contracts.Test, edits compare.Edits) bool {
	if !edits.KeepExpectations() {
		return false
	}
	if len(edits.Of(contracts.OfSettings)) == 0 {
		return true
	}
	// New settings could give the test a fake, in a way that also keeps the original from loading.
	unit, _ := c.Candidate.Run(c.Candidate.Sensors[t.ID]).Unit(t.Unit)
	hasEditedNeighbour := slices.ContainsFunc(unit.Files, func(path string) bool { return c.Change(path).Tests })
	return hasEditedNeighbour && c.Base.Passed(t.ID)
}

// excuse lets a test stand whose original could not pass. If it was edited for that, it proves nothing.
func (r *Report) excuse(t contracts.Test, edits compare.Edits) {
	if !edits.Has(contracts.EditFollowed) {
		return
	}
	r.withholdProof(t.ID)
	note := "Tests in " + t.Path + " follow a changed interface. They expect what they did, and prove nothing."
	if !slices.Contains(r.Notes, note) {
		r.note(note)
	}
}
