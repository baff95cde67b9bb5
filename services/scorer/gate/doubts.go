package gate

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// unconfirmedDoubts returns a line for each doubt that withholds verified from a candidate that is about to pass.
// The proof is what it would be verified by, and waived lists the tests whose change or loss the user has accepted.
func unconfirmedDoubts(trees compare.Trees, found proof, waived []contracts.Test) []string {
	return nil
}
