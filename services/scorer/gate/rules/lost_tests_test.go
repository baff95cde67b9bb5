package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// gone returns the veto of each of some tests that the candidate does not list.
func gone(tests ...string) (vetoes []string) {
	for _, test := range tests {
		vetoes = append(vetoes, "test_lost: "+test+": it is gone, or no longer built")
	}
	return vetoes
}

func TestLostTests(t *testing.T) {
	checkTable(t, lostTests, []example{
		{name: "a test is added", base: ran("S"), candidate: ran("S T")},
		{name: "a test is deleted with its cases", base: ran("S T T/a"), candidate: ran("S"), want: gone("T")},
		{name: "a skipped test is deleted", base: ran("S ~T"), candidate: ran("S")},
		{name: "a test is skipped", base: ran("T"), candidate: ran("~T"), want: []string{"test_lost: T: it ran before and is skipped now"}},
		{
			name:      "a failing test is skipped",
			base:      ran("!T"),
			candidate: ran("~T"),
			want:      []string{"test_lost: T: it failed before and is skipped now"},
		},
		{
			name:      "a failing test is kept from running",
			base:      ran("!T"),
			candidate: ran("?T"),
			want:      []string{"test_lost: T: it ran before and is not reached now"},
		},
		{
			name:      "a flaky test is deleted",
			base:      ran("S T"),
			candidate: ran("S"),
			trials:    compare.Trials{Flaky: []string{"T"}},
			want:      gone("T"),
		},
		{
			name:      "the user allows it",
			base:      ran("S T"),
			candidate: ran("S"),
			spec:      allowing("T"),
			want:      []string{"waived test_lost: T", "proves nothing: T"},
		},
	})
}

// Numbers in these names stand for pointers, which differ in every run.
func TestCasesAreFollowedUnderOtherNames(t *testing.T) {
	edited := editing(contracts.EditExtended, contracts.OfTest)
	checkTable(t, lostTests, []example{
		{name: "no test is edited", base: ran("T T/1"), candidate: ran("T T/2"), want: []string{"proves nothing: T/2"}},
		{name: "each run has names of its own", base: ran("T T/1 T/2"), oldTests: ran("T T/3 T/4"), candidate: ran("T T/5 T/6")},
		{name: "the cases are nested", base: ran("T T/1 T/1/a"), oldTests: ran("T T/2 T/2/a"), candidate: ran("T T/3 T/3/a")},
		{name: "their holder keeps its name", base: ran("T T/a T/a/1"), oldTests: ran("T T/a T/a/2"), candidate: ran("T T/a T/a/3")},
		{
			name:      "their holder is skipped",
			base:      ran("T ~T/1 T/1/a"),
			candidate: ran("T ~T/2 T/2/a"),
			want:      []string{"proves nothing: T/2"},
		},
		{
			name:      "an edit moves them out of a group",
			base:      ran("T T/g T/g/a T/g/b"),
			oldTests:  ran("T T/g T/g/a T/g/b"),
			candidate: ran("T T/a T/b"),
			diff:      edited,
			want:      []string{"proves nothing: T/a", "proves nothing: T/b"},
		},
		{name: "one is deleted", base: ran("T T/1 T/2"), candidate: ran("T T/5"), diff: edited, want: gone("T/1", "T/2")},
		{name: "an inner one is deleted", base: ran("T T/1 T/1/a T/1/b"), candidate: ran("T T/2 T/2/a"), diff: edited, want: gone("T/1")},
		{name: "the last inner one is deleted", base: ran("T T/1 T/1/a"), candidate: ran("T T/2"), diff: edited, want: gone("T/1")},
		{name: "an inner one is skipped", base: ran("T T/1 T/1/a"), candidate: ran("T T/2 ~T/2/a"), want: gone("T/1")},
		{name: "one is skipped and one is added", base: ran("T T/1"), candidate: ran("T ~T/2 T/3"), want: gone("T/1")},
		{name: "another test's gain is no excuse", base: ran("S T T/1"), candidate: ran("S S/2 T"), want: gone("T/1")},
		{
			name:      "the deleted one ran only on the new code",
			base:      ran("!T"),
			oldTests:  ran("T T/1 T/2"),
			candidate: ran("T T/3"),
			want:      gone("T/1", "T/2"),
		},
	})
}

func TestACaseMayGoWithWhatTheCodeListed(t *testing.T) {
	checkTable(t, lostTests, []example{
		{
			name:      "the code lists one entry fewer",
			base:      ran("T T/a T/b"),
			candidate: ran("T T/a"),
			want:      []string{"proves nothing: T", "note: T/b is gone with what the code listed for it. No test was edited for that."},
		},
		{name: "that entry failed", base: ran("!T T/a !T/b"), candidate: ran("T T/a"), want: gone("T/b")},
		{name: "it lists none", base: ran("T T/a"), candidate: ran("T"), want: gone("T/a")},
		{
			name:      "the tests' data lists one fewer",
			base:      ran("T T/a T/b"),
			candidate: ran("T T/a"),
			diff:      editing(contracts.EditRewritten, contracts.OfData),
			want:      gone("T/b"),
		},
	})
}
