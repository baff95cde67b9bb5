package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestChangedTests(t *testing.T) {
	const edited = "test_changed: T: it passes as edited, but its original "
	checkTable(t, changedTests, []example{
		{name: "no test was edited", base: ran("!T"), candidate: ran("T")},
		{name: "the original passes too", base: ran("!T"), oldTests: ran("T"), candidate: ran("T")},
		{name: "the test is new", base: ran("S"), oldTests: ran("S"), candidate: ran("S T")},
		{name: "it fails as edited too", base: ran("!T"), oldTests: ran("!T"), candidate: ran("!T")},
		{name: "the original fails", oldTests: ran("!T"), candidate: ran("T"), want: []string{edited + "fails on the new code"}},
		{
			name:      "the original does not build",
			oldTests:  ran("?T"),
			candidate: ran("T"),
			want:      []string{edited + "does not build or run on the new code"},
		},
		{
			name:      "the original is not reported",
			base:      ran("S T"),
			oldTests:  ran("S"),
			candidate: ran("S T"),
			want:      []string{edited + "gives no result on the new code"},
		},
		{name: "a case has another name among the originals", base: ran("T T/1"), oldTests: ran("T T/2"), candidate: ran("T T/1")},
		{name: "the test is flaky", oldTests: ran("!T"), candidate: ran("T"), trials: compare.Trials{Flaky: []string{"T"}}},
		{
			name:      "a waiver for a test covers its cases",
			oldTests:  ran("!T !T/a"),
			candidate: ran("T T/a"),
			spec:      allowing("T"),
			want:      []string{"waived test_changed: T", "waived test_changed: T/a", "proves nothing: T", "proves nothing: T/a"},
		},
	})
}
