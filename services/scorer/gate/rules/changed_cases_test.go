package rules

import (
	"testing"
)

// Numbers in these names stand for pointers, which differ in every run.
func TestChangedCases(t *testing.T) {
	checkTable(t, changedCases, []example{
		{
			name:      "an expectation is changed beside an old failure",
			oldTests:  ran("!T !T/a !T/2"),
			candidate: ran("!T !T/a T/3"),
			want:      []string{"test_changed: T: a case of it passes as edited, but its original fails on the new code"},
		},
		{name: "the case fails under its new name too", oldTests: ran("!T !T/2"), candidate: ran("!T !T/3")},
		{name: "the original passes", oldTests: ran("!T !T/a T/2"), candidate: ran("!T !T/a T/3")},
		{name: "a test that passes as a whole is another rule's", oldTests: ran("!T !T/2"), candidate: ran("T T/3")},
	})
}
