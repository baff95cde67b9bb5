package rules

import (
	"testing"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

func TestWeakening(t *testing.T) {
	row := func(name, candidate string, diff contracts.Diff, report contracts.FaultReport, want ...string) example {
		trials := compare.Trials{Faults: []compare.FaultTrial{{FaultReport: report, Subjects: []string{"T"}}}}
		original := ran("T T/two_words")
		return example{name: name, base: original, oldTests: original, candidate: ran(candidate), diff: diff, trials: trials, want: want}
	}
	dropping := func(part contracts.TestPart, values ...string) contracts.Diff {
		return editing(contracts.EditRewritten, part, values...)
	}
	caught := contracts.TriedFault{CaughtBy: []string{"T"}}
	allCaught := contracts.FaultReport{Tried: []contracts.TriedFault{caught}}
	oneMissed := contracts.FaultReport{Tried: []contracts.TriedFault{caught, {Detail: "u.go:3 has - for +", OldCaughtBy: []string{"T"}}}}
	const missed = "the tests now miss a planted fault that its original catches: u.go:3 has - for +"
	checkTable(t, weakening, []example{
		row("every fault is caught", "T", rewritten, allCaught),
		row("one is missed", "T", rewritten, oneMissed, "test_weakened: T: "+missed),
		row("one is missed, and the test is gone", "S", rewritten, oneMissed, "test_lost: T: it is gone, and "+missed),
		row("a value is dropped", "T", dropping(contracts.OfTest, "42"), allCaught, "test_weakened: T: no test has its 42 any more"),
		row("only a case's name is dropped", "T", dropping(contracts.OfTest, "two words"), allCaught),
		row("data drops a value", "T", dropping(contracts.OfData, "7"), allCaught, "test_weakened: u_test.go: the tests no longer have its 7"),
		row("time runs out late", "T", rewritten, contracts.FaultReport{Tried: []contracts.TriedFault{caught, caught, caught}, Untried: 5}),
		row("time runs out early", "T", rewritten, contracts.FaultReport{Tried: allCaught.Tried, Untried: 5},
			"test_weakened: T: there was no time to show that the tests still catch what it did. Give --fault-time more"),
	})
}
