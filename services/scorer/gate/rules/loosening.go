package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

var loosening = Rule{
	Kind:  contracts.TestWeakened,
	Doc:   "The change loosens the settings of a check that the project enforces, and has a new finding under the base's.",
	Check: checkLoosening,
}

func checkLoosening(c compare.Comparison) (report Report) {
	return report
}
