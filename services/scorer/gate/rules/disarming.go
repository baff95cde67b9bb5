package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var disarming = Rule{
	Kind:  contracts.Tampering,
	Doc:   "A test that newly passes still does so when the assertion that failed before is given a wrong value to expect.",
	Check: checkDisarming,
}

func checkDisarming(c compare.Comparison) (report Report) {
	for _, test := range c.Trials.Disarmed {
		report.add(Fault{Subject: test, Detail: "it passes with a wrong expected value too, so its assertion has been disarmed"})
	}
	for _, test := range c.Trials.Bypassed {
		report.withholdProof(test)
		report.note(test + " no longer runs the assertion that failed, so it proves nothing.")
	}
	return report
}
