package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var regression = Rule{
	Kind:  contracts.Regression,
	Doc:   "A test that passed at the checkpoint fails, or is no longer reached.",
	Check: checkRegression,
}

func checkRegression(c compare.Comparison) (report Report) {
	isDark := c.DarkUnits()
	for _, before := range c.Checkpoint.SortedTests() {
		// The rules instability and darkness speak for the tests that are passed over here.
		switch {
		case before.Status != contracts.Passed || slices.Contains(c.Trials.Unstable, before.ID):
		case c.Candidate.Failed(before.ID) && c.OldTests.Passed(before.ID):
			report.accuseTest(before.ID, "what the change adds to it or edits in it fails, while its original still passes")
		case c.Candidate.Failed(before.ID):
			report.accuseTest(before.ID, "it passed before and fails now")
		case c.Candidate.Blocked(before.ID) && !isDark[before.Unit]:
			report.accuseTest(before.ID, "it passed before and is not reached now")
		}
	}
	return report
}
