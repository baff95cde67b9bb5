package rules

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var unreadTests = Rule{
	Kind: contracts.TestChanged,
	Doc: "A test file runs as edited, but its original does not even load on the new code, so nothing shows what became of its tests. " +
		"If the edit removes declarations, the veto is `test_lost`.",
	Check: checkUnreadTests,
}

func checkUnreadTests(c compare.Comparison) (report Report) {
	hasListedTests := map[string]bool{}
	for _, t := range c.OldTests.Tests {
		hasListedTests[t.Unit] = true
	}
	dropsDeclarations := func(path string) bool {
		change := c.Change(path)
		return change.Tests && len(change.Removed) > 0
	}
	for _, run := range c.OldTests.Checks {
		for _, original := range run.Units {
			now, exists := c.Candidate.Run(run.Check.ID).Unit(original.ID)
			if !original.Unlisted || hasListedTests[original.ID] || now.Unlisted {
				continue
			}
			tests := testsOfUnit(c.Candidate, original.ID)
			report.Unproving = append(report.Unproving, tests...)
			if onlyFollows(c, original) {
				continue
			}
			fault := Fault{
				Subject: waivedOrUnit(c.Spec, tests, original.ID),
				Detail:  "it runs as edited, but its original does not load on the new code",
				Waiver:  AllowTestChange,
			}
			if !exists || slices.ContainsFunc(original.Files, dropsDeclarations) {
				fault.Kind = contracts.TestLost
				fault.Detail = "tests are gone from it, which could not run before"
			}
			report.add(fault)
		}
	}
	return report
}

// onlyFollows reports whether the edits of a unit's files keep every expectation, and explain why the originals do not load.
func onlyFollows(c compare.Comparison, unit contracts.Unit) bool {
	edits := lists.Only(c.Diff.Edits, func(e contracts.TestEdit) bool { return !e.Of.IsCode() || slices.Contains(unit.Files, e.Was.Path) })
	return compare.Edits(edits).ExplainFailure()
}

func testsOfUnit(s survey.Survey, unit string) (ids []string) {
	for _, t := range s.SortedTests() {
		if t.Unit == unit {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// waivedOrUnit returns one of a unit's tests that the user has waived, since that covers the whole unit, or else the unit.
func waivedOrUnit(spec contracts.Spec, tests []string, unit string) string {
	waived := lists.Only(tests, survey.Matching(spec.Options.AllowTestChange))
	if len(waived) == 0 {
		return unit
	}
	return waived[len(waived)-1]
}
