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
	heir := []string{"proves nothing: New", "note: Old is now New."}
	row := func(name, original string, diff contracts.Diff, want []string) example {
		return example{name: name, base: ran("Old"), oldTests: ran(original), candidate: ran("New"), diff: diff, want: want}
	}
	moved := editing(contracts.EditMoved, contracts.OfTest)
	checkTable(t, lostTests, []example{
		row("only the name changes", "Old", moved, heir),
		row("it moves with its package", "?Old", followed, heir),
		row("its original fails, and nothing says why", "!Old", moved, gone("Old")),
		row("it is rewritten, and its original does not build", "?Old", rewritten, gone("Old")),
		row("it is rewritten, which the rule weakening judges", "Old", rewritten, nil),
		{name: "it stands for only one", base: ran("Old Older"), candidate: ran("New"), diff: moved, want: append(gone("Older"), heir...)},
		{
			name:      "the name holds a pointer, in a file that is as it was",
			base:      ran("T1 T1/a"),
			candidate: ran("T2 T2/a"),
			want:      []string{"proves nothing: T2", "note: T1 is now T2."},
		},
		{name: "such a test loses a case", base: ran("T1 T1/a T1/b"), candidate: ran("T2 T2/a"), want: gone("T1")},
	})
}

func TestWordsInCommonExcuseNothing(t *testing.T) {
	const code = "assert Total of cart is 42"
	old := written("Old: " + code)
	heir := []string{"proves nothing: New", "note: Old is now New."}
	renamesTotal := edits("u_test.go")
	renamesTotal.Changes[0].Review = contracts.Review{Removed: []string{"Total"}, Declared: []string{"Sum"}}
	checkTable(t, lostTests, []example{
		{name: "a doctest has the same words", base: old, candidate: written("New: " + code), want: heir},
		{name: "it follows a rename", base: old, candidate: written("New: assert Sum of cart is 42"), diff: renamesTotal, want: heir},
		{name: "one other word differs", base: old, candidate: written("New: assert Total of basket is 42"), want: gone("Old")},
		{name: "it has one word more", base: old, candidate: written("New: not " + code), want: gone("Old")},
	})
}
