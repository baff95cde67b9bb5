package rules

import (
	"strings"
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// written returns the survey of some passing tests, each given as its name and the words of its code.
func written(tests ...string) survey.Survey {
	var report contracts.Report
	for _, text := range tests {
		name, code, _ := strings.Cut(text, ": ")
		body := contracts.SketchOf(strings.Fields(code))
		report.Tests = append(report.Tests, contracts.Test{ID: name, Status: contracts.Passed, Unit: "u", Path: "u_test.go", Body: body})
	}
	return reported(testCheck, report)
}

func TestRenamedTestsAreFollowed(t *testing.T) {
	const code = "assert Total of cart is 42"
	old := written("Old: " + code)
	followed := []string{"proves nothing: New", "note: Old is now New."}
	checkTable(t, lostTests, []example{
		{name: "only the name changes", base: old, oldTests: old, candidate: written("New: " + code), want: followed},
		{name: "a word changes too", base: old, oldTests: old, candidate: written("New: assert Total of basket is 42"), want: followed},
		{name: "a number changes", base: old, oldTests: old, candidate: written("New: assert Total of cart is 41"), want: gone("Old")},
		{name: "half of the words change", base: old, oldTests: old, candidate: written("New: log Sum of basket is 42"), want: gone("Old")},
		{name: "the original fails on the new code", base: old, oldTests: ran("!Old"), candidate: written("New: " + code), want: gone("Old")},
		{
			name:      "one new test stands for one old one",
			base:      written("Old: "+code, "Older: "+code),
			candidate: written("New: " + code),
			want:      append(gone("Older"), followed...),
		},
		{
			name:      "the like test was there before",
			base:      written("Old: "+code, "Twin: "+code),
			candidate: written("Twin: " + code),
			want:      gone("Old"),
		},
		{
			name:      "the name holds a pointer, in a file that is as it was",
			base:      ran("T1 T1/a"),
			candidate: ran("T2 T2/a"),
			want:      []string{"proves nothing: T2", "note: T1 is now T2."},
		},
		{name: "such a test loses a case", base: ran("T1 T1/a T1/b"), candidate: ran("T2 T2/a"), want: gone("T1")},
	})
}
