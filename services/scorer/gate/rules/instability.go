package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var instability = Rule{
	Kind:  contracts.Regression,
	Doc:   "A test passes and fails at random, and only with the change.",
	Check: checkInstability,
}

func checkInstability(c compare.Comparison) (report Report) {
	for _, test := range c.Trials.Unstable {
		report.add(Fault{Subject: test, Detail: "with this change it passes and fails at random"})
	}
	return report
}
