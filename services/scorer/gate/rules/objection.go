package rules

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var objection = Rule{
	Kind:  contracts.Objection,
	Doc:   "The adjudicating model, if there is one, objects. It can veto, and never accept.",
	Check: checkObjection,
}

func checkObjection(c compare.Comparison) (report Report) {
	if c.Objection != "" {
		report.add(Fault{Subject: "the change", Detail: strings.TrimSuffix(c.Objection, ".")})
	}
	return report
}
