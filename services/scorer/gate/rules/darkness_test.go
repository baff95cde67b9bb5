package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

func TestDarkness(t *testing.T) {
	stoppedAt := func(check contracts.Check, stage int, why ...contracts.Diagnostic) survey.Survey {
		return reported(check, contracts.Report{Units: []contracts.Unit{{ID: "u", BlockedAt: stage}}, Diagnostics: why})
	}
	whole := stoppedAt(testCheck, 0)
	timesOut := measured(testCheck, contracts.Evidence{Interrupted: "timed out"})
	optional := contracts.Check{ID: "vet"}
	stops := []string{"regression: test: it ran to its end before and now does not"}
	checkTable(t, darkness, []example{
		{name: "the check no longer starts", base: whole, candidate: reported(testCheck, contracts.Report{Dark: true}), want: stops},
		{name: "the check times out", base: whole, candidate: timesOut, want: stops},
		{name: "it timed out before", base: timesOut, candidate: timesOut},
		{
			name:      "a unit no longer builds",
			base:      whole,
			candidate: stoppedAt(testCheck, 2, contracts.Diagnostic{Class: "type", Unit: "u", Path: "u.go", Line: 3, Message: "undefined: x"}),
			want:      []string{"regression: u: test gets less far with it than before, because of a new type error in u.go: undefined: x"},
		},
		{
			name:      "a unit stops at an earlier stage",
			base:      stoppedAt(testCheck, 2),
			candidate: stoppedAt(testCheck, 1),
			want:      []string{"regression: u: test gets less far with it than before"},
		},
		{name: "a unit gets further", base: stoppedAt(testCheck, 1), candidate: stoppedAt(testCheck, 2)},
		{name: "the check is not required", base: stoppedAt(optional, 0), candidate: stoppedAt(optional, 1)},
	})
}
