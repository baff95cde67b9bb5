package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var newFields = Rule{
	Doc:   "A test file that only came to set more fields of its input is not vetoed, but its tests prove nothing.",
	Check: checkNewFields,
}

func checkNewFields(c compare.Comparison) (report Report) {
	for _, change := range c.Diff.Changes {
		if !change.Tests || !change.SetsFields {
			continue
		}
		report.note(change.Path + " now sets more fields of its input. Its original was run with those set, and its tests prove nothing.")
		owners := c.Candidate.OwnersOfFile(change.Path)
		for _, t := range c.Candidate.SortedTests() {
			if t.Path == change.Path || slices.Contains(owners, c.Candidate.OwnerOf(t)) {
				report.withholdProof(t.ID)
			}
		}
	}
	return report
}
