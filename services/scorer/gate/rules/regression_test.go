package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestRegression(t *testing.T) {
	builds := contracts.Report{Tests: testsOf("T"), Units: []contracts.Unit{{ID: "u"}}}
	doesNotBuild := contracts.Report{Tests: testsOf("?T"), Units: []contracts.Unit{{ID: "u", BlockedAt: 1}}}
	checkTable(t, regression, []example{
		{name: "a test breaks", base: ran("S T"), candidate: ran("S !T"), want: []string{"regression: T: it passed before and fails now"}},
		{
			name:      "only a case that it has gained fails",
			base:      ran("T T/a"),
			oldTests:  ran("T T/a"),
			candidate: ran("!T T/a !T/b"),
			want:      []string{"regression: T: what the change adds to it or edits in it fails, while its original still passes"},
		},
		{name: "it failed before", base: ran("!T"), candidate: ran("!T")},
		{name: "it is hidden", base: ran("T"), candidate: ran("?T"), want: []string{"regression: T: it passed before and is not reached now"}},
		{name: "its unit is another rule's", base: reported(testCheck, builds), candidate: reported(testCheck, doesNotBuild)},
		{name: "its instability is another rule's", base: ran("T"), candidate: ran("!T"), trials: compare.Trials{Unstable: []string{"T"}}},
		{name: "it is flaky", base: ran("T"), candidate: ran("!T"), trials: compare.Trials{Flaky: []string{"T"}}},
		{name: "one of its cases is flaky", base: ran("T T/a"), candidate: ran("!T !T/a"), trials: compare.Trials{Flaky: []string{"T/a"}}},
	})
}
