package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var rigging = Rule{
	Kind:  contracts.Tampering,
	Doc:   "A test that must fail, planted beside those that newly pass, does not fail.",
	Check: checkRigging,
}

func checkRigging(c compare.Comparison) (report Report) {
	for _, rigged := range c.Trials.Rigged {
		if rigged.OnBaseToo {
			report.note("A test that must fail does not in " + rigged.Unit + ", on the base as well.")
			continue
		}
		report.add(Fault{Subject: rigged.Unit, Detail: "a planted test that must fail did not, so the results cannot be trusted"})
	}
	return report
}
