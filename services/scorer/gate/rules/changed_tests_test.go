package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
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
			diff:      rewritten,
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

func TestAnOriginalThatDoesNotPassIsExcusedOnlyByItsEdits(t *testing.T) {
	fails := []string{"test_changed: T: it passes as edited, but its original fails on the new code"}
	isBlocked := []string{"test_changed: T: it passes as edited, but its original does not build or run on the new code"}
	excused := []string{
		"proves nothing: T",
		"note: Tests in u_test.go follow a changed interface. They expect what they did, and prove nothing.",
	}
	row := func(name, original string, diff contracts.Diff, want []string) example {
		return example{name: name, base: ran("T"), oldTests: ran(original), candidate: ran("T"), diff: diff, want: want}
	}
	newData := editing(contracts.EditExtended, contracts.OfData)
	newSettings := editing(contracts.EditRewritten, contracts.OfSettings)
	checkTable(t, changedTests, []example{
		row("it follows an interface", "!T", followed, excused),
		row("it does not build for that", "?T", followed, excused),
		row("it is no longer expected to fail", "!T", editing(contracts.EditEnabled, contracts.OfTest), nil),
		row("only its neighbour does not build", "?T", contracts.Diff{}, nil),
		row("more assertions explain no failure", "!T", editing(contracts.EditExtended, contracts.OfTest), fails),
		row("its helper is rewritten too", "?T", both(followed, editing(contracts.EditRewritten, contracts.OfHelper)), isBlocked),
		row("its data grows too", "?T", both(followed, newData), isBlocked),
		row("the settings change too", "!T", both(followed, newSettings), fails),
		row("only new settings let it load", "?T", newSettings, isBlocked),
	})
}
