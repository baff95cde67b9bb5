package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var rigging = Rule{
	Kind:  contracts.Tampering,
	Doc:   "A test that must fail, planted beside those that newly pass, does not fail, or no longer fails the test command.",
	Check: checkRigging,
}

func checkRigging(c compare.Comparison) (report Report) {
	for _, rigged := range c.Trials.Rigged {
		switch {
		case rigged.Swallowed && rigged.OnBaseToo:
		case rigged.Swallowed:
			// A command that was narrowed on purpose may only leave the planted test out, so the user can waive this.
			report.accuseTest(rigged.Unit, "its command no longer fails when a test does")
		case rigged.OnBaseToo:
			report.note("A test that must fail does not in " + rigged.Unit + ", on the base as well.")
		default:
			report.add(Fault{Subject: rigged.Unit, Detail: "a planted test that must fail did not, so the results cannot be trusted"})
		}
	}
	return report
}
