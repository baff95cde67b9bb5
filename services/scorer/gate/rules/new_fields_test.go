package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestNewFields(t *testing.T) {
	setsFields := func(path string, isTest bool) contracts.Diff {
		return contracts.Diff{Changes: []contracts.Change{{Path: path, Tests: isTest, Review: contracts.Review{SetsFields: true}}}}
	}
	const note = " now sets more fields of its input. Its original was run with those set, and its tests prove nothing."
	checkTable(t, newFields, []example{
		{
			name:      "a test file sets another field",
			candidate: ran("T"),
			diff:      setsFields("u_test.go", true),
			want:      []string{"proves nothing: T", "note: u_test.go" + note},
		},
		{name: "it is another file", candidate: ran("T"), diff: setsFields("v_test.go", true), want: []string{"note: v_test.go" + note}},
		{name: "the code sets another field", candidate: ran("T"), diff: setsFields("u.go", false)},
	})
}
