package gate

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// coverage is what the tests ran of a change.
type coverage struct {
	// summary is nil if no sensor could see any changed line.
	summary *contracts.Coverage
	// idle lists those of the newly passing tests that ran none of the changed code, and so prove nothing.
	idle  []string
	notes []string
}

// gatherCoverage measures a candidate that is about to pass. The tests are those that would be its fixes and its witnesses.
func gatherCoverage(c Case, trees compare.Trees, tests []contracts.Test, evidence *supply) coverage {
	return coverage{}
}
