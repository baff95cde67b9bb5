package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestRigging(t *testing.T) {
	checkTable(t, rigging, []example{
		{name: "the planted test fails"},
		{
			name:   "the command exits with 0 all the same",
			trials: compare.Trials{Rigged: []compare.Rigged{{Unit: "test", Swallowed: true}}},
			want:   []string{"tampering: test: its command no longer fails when a test does"},
		},
		{name: "it did so before", trials: compare.Trials{Rigged: []compare.Rigged{{Unit: "test", Swallowed: true, OnBaseToo: true}}}},
		{
			name:   "it passes only with the change",
			trials: compare.Trials{Rigged: []compare.Rigged{{Unit: "u"}}},
			want:   []string{"tampering: u: a planted test that must fail did not, so the results cannot be trusted"},
		},
		{
			name:   "it passes on the base too",
			trials: compare.Trials{Rigged: []compare.Rigged{{Unit: "u", OnBaseToo: true}}},
			want:   []string{"note: A test that must fail does not in u, on the base as well."},
		},
	})
}
