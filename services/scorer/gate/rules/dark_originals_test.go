package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestDarkOriginals(t *testing.T) {
	dark := reported(testCheck, contracts.Report{Dark: true})
	checkTable(t, darkOriginals, []example{
		{
			name:      "only the edited tests start",
			oldTests:  dark,
			candidate: ran("T"),
			want:      []string{"test_changed: test: tests were edited, and their originals cannot be run on the new code"},
		},
		{name: "both start", oldTests: ran("T"), candidate: ran("T")},
		{name: "neither starts", oldTests: dark, candidate: dark},
	})
}
