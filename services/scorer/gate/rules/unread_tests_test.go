package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestUnreadTests(t *testing.T) {
	unit := contracts.Unit{ID: "u", Files: []string{"u_test.go"}}
	loads := reported(testCheck, contracts.Report{Units: []contracts.Unit{unit}, Tests: testsOf("T")})
	unit.BlockedAt = 1
	unit.Unlisted = true
	doesNotLoad := reported(testCheck, contracts.Report{Units: []contracts.Unit{unit}})
	drops := contracts.Change{Path: "u_test.go", Tests: true, Review: contracts.Review{Removed: []string{"TestHard"}}}
	const lost = "test_lost: u: tests are gone from it, which could not run before"
	checkTable(t, unreadTests, []example{
		{name: "the original loads", oldTests: loads, candidate: loads},
		{name: "neither loads", oldTests: doesNotLoad, candidate: doesNotLoad},
		{
			name:      "only the edited file loads",
			oldTests:  doesNotLoad,
			candidate: loads,
			want:      []string{"test_changed: u: it runs as edited, but its original does not load on the new code", "proves nothing: T"},
		},
		{
			name:      "the edit removes a declaration",
			oldTests:  doesNotLoad,
			candidate: loads,
			diff:      contracts.Diff{Changes: []contracts.Change{drops}},
			want:      []string{lost, "proves nothing: T"},
		},
		{name: "the file is deleted", oldTests: doesNotLoad, candidate: ran(""), want: []string{lost}},
		{
			name:      "a waiver for one test covers the file",
			oldTests:  doesNotLoad,
			candidate: loads,
			spec:      allowing("T"),
			want:      []string{"waived test_changed: T", "proves nothing: T", "proves nothing: T"},
		},
	})
}
