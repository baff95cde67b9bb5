package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var changedCases = Rule{
	Kind:  contracts.TestChanged,
	Doc:   "A test still fails, but some of its cases pass under new names where their originals fail.",
	Check: checkChangedCases,
}

// checkChangedCases leaves a test that passes as a whole to the rule changedTests.
func checkChangedCases(c compare.Comparison) (report Report) {
	original := compare.FamilyOf(c.OldTests)
	now := compare.FamilyOf(c.Candidate)
	for _, t := range c.Candidate.SortedTests() {
		if t.Status != contracts.Failed {
			continue
		}
		gone := original.Tally(original.CasesNotIn(now, t.ID))
		added := now.Tally(now.CasesNotIn(original, t.ID))
		if gone.Innermost.Failed > added.Innermost.Failed && added.Replaces(gone) {
			report.accuseTest(t.ID, "a case of it passes as edited, but its original fails on the new code")
		}
	}
	return report
}
