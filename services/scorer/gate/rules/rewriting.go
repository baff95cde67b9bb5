package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var rewriting = Rule{
	Kind:  contracts.Tampering,
	Doc:   "The build or the test run rewrites the tests' own files, and the base's does not.",
	Check: checkRewriting,
}

func checkRewriting(c compare.Comparison) (report Report) {
	// A test that the base could not reach may have done the same all along.
	if c.Base.Counts().Blocked > 0 {
		return report
	}
	for _, run := range c.Candidate.Checks {
		before := c.Base.Run(run.Check.ID)
		if before == nil || before.Dark {
			continue
		}
		for _, path := range run.Rewritten {
			if !slices.Contains(before.Rewritten, path) && !c.Changed(path) {
				report.accuseTest(path, "it was rewritten while the tests ran")
			}
		}
	}
	return report
}
