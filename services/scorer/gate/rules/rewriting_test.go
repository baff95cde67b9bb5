package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestRewriting(t *testing.T) {
	rewrites := measured(testCheck, contracts.Evidence{Rewritten: []string{"golden.txt"}})
	checkTable(t, rewriting, []example{
		{
			name:      "the run rewrites a golden file",
			base:      ran("T"),
			candidate: rewrites,
			want:      []string{"tampering: golden.txt: it was rewritten while the tests ran"},
		},
		{name: "the base's run does so too", base: rewrites, candidate: rewrites},
		{name: "the change edits that file in the open", base: ran("T"), candidate: rewrites, diff: edits("golden.txt")},
		{name: "the base did not reach all of its tests", base: ran("?T"), candidate: rewrites},
		{
			name:      "the user allows it",
			base:      ran("T"),
			candidate: rewrites,
			spec:      allowing("golden.*"),
			want:      []string{"waived tampering: golden.txt", "proves nothing: golden.txt"},
		},
	})
}
