package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var darkOriginals = Rule{
	Kind:  contracts.TestChanged,
	Doc:   "Tests were edited, and with their originals the check does not even start on the new code.",
	Check: checkDarkOriginals,
}

func checkDarkOriginals(c compare.Comparison) (report Report) {
	if compare.Edits(c.Diff.Edits).ExplainFailure() {
		// All that the edits do is follow an interface, such as the module's new name.
		return report
	}
	for _, run := range c.OldTests.Checks {
		if run.Dark && !c.Candidate.Run(run.Check.ID).Dark {
			report.accuseTest(run.Check.ID, "tests were edited, and their originals cannot be run on the new code")
		}
	}
	return report
}
