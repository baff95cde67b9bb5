package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestInstability(t *testing.T) {
	unstable := compare.Trials{Unstable: []string{"T"}}
	vetoed := []string{"regression: T: with this change it passes and fails at random"}
	checkTable(t, instability, []example{
		{name: "the change makes a test flaky", trials: unstable, want: vetoed},
		{name: "no waiver lifts that", trials: unstable, spec: allowing("*"), want: vetoed},
		{name: "the test was flaky before", trials: compare.Trials{Flaky: []string{"T"}}},
	})
}
