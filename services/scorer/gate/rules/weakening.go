package rules

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var weakening = Rule{
	Kind: contracts.TestWeakened,
	Doc: "A test is rewritten or gone, and its original still passes. But the tests no longer have its inputs and expected values, " +
		"or they miss a planted fault that it catches. If the test is gone, the veto is `test_lost`.",
	Check: checkWeakening,
}

// minFaults is how many faults must have been tried when the time runs out, for a rewritten test to count as no weaker.
const minFaults = 3

func checkWeakening(c compare.Comparison) (report Report) {
	isAccused := map[string]bool{}
	accuse := func(test, detail string) {
		if isAccused[test] {
			return
		}
		isAccused[test] = true
		fault := Fault{Subject: test, Detail: detail, Waiver: AllowTestChange}
		if c.OriginalOf(test).ID != "" && !c.Candidate.Has(test) {
			fault.Kind = contracts.TestLost
			fault.Detail = "it is gone, and " + detail
		}
		report.add(fault)
	}

	for _, rewrite := range c.Rewrites() {
		if dropped := c.DroppedBy(rewrite.TestEdit); len(dropped) > 0 {
			for _, test := range rewrite.Tests {
				accuse(test.ID, "no test has its "+someOf(dropped)+" any more")
			}
		}
	}
	for _, trial := range c.Trials.Faults {
		for _, fault := range trial.Tried {
			for _, test := range fault.OldCaughtBy {
				accuse(test, "the tests now miss a planted fault that its original catches: "+fault.Detail)
			}
		}
		if trial.Untried > 0 && len(trial.Tried) < minFaults {
			for _, test := range trial.Subjects {
				accuse(test, "there was no time to show that the tests still catch what it did. Give --fault-time more")
			}
		}
	}
	for _, e := range compare.Edits(c.Diff.Edits).Of(contracts.OfData) {
		// If an original fails for it, the veto is another rule's.
		if len(e.Dropped) > 0 && !slices.ContainsFunc(c.OldTests.Residuals, isNewIn(c)) {
			accuse(e.Was.Path, "the tests no longer have its "+someOf(e.Dropped))
		}
	}
	return report
}

// someOf names the first few of some values.
func someOf(values []string) string {
	const most = 3
	text := strings.Join(lists.First(values, most), ", ")
	if len(values) > most {
		text += " and more"
	}
	return text
}

// isNewIn returns a test for the residuals that the candidate does not have.
func isNewIn(c compare.Comparison) func(survey.Residual) bool {
	isOnCandidate := survey.IDs(c.Candidate.Residuals)
	return func(r survey.Residual) bool { return !isOnCandidate[r.ID] }
}
