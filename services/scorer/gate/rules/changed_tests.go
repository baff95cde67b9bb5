package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var changedTests = Rule{
	Kind:  contracts.TestChanged,
	Doc:   "A test passes as edited, but its original does not pass on the new code.",
	Check: checkChangedTests,
}

func checkChangedTests(c compare.Comparison) (report Report) {
	for _, t := range c.Candidate.SortedTests() {
		switch {
		case t.Status != contracts.Passed || c.OldTests.Passed(t.ID):
		case c.OldTests.Failed(t.ID):
			report.accuseTest(t.ID, "it passes as edited, but its original fails on the new code")
		case c.OldTests.Blocked(t.ID):
			report.accuseTest(t.ID, "it passes as edited, but its original does not build or run on the new code")
		case survey.Ran(c.Base.Tests[t.ID]) && originalWasDue(c, t):
			report.accuseTest(t.ID, "it passes as edited, but its original gives no result on the new code")
		}
	}
	return report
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
