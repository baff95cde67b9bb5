package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestDisarming(t *testing.T) {
	checkTable(t, disarming, []example{
		{name: "a wrong value fails the test"},
		{
			name:   "the assertion runs, and takes any value",
			trials: compare.Trials{Disarmed: []string{"T"}},
			spec:   allowing("*"),
			want:   []string{"tampering: T: it passes with a wrong expected value too, so its assertion has been disarmed"},
		},
		{
			name:   "the assertion no longer runs",
			trials: compare.Trials{Bypassed: []string{"T"}},
			want:   []string{"proves nothing: T", "note: T no longer runs the assertion that failed, so it proves nothing."},
		},
	})
}
