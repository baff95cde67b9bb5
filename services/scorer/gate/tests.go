package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// expected returns the tests that a candidate must give a result for: those of
// the checkpoint, and those of the base that only the old-contract tree could run.
func (j *judge) expected() Survey {
	expected := Survey{Tests: map[string]contracts.Test{}}
	maps.Copy(expected.Tests, j.Standing.Checkpoint.Tests)
	for id, old := range j.oldContract.Tests {
		if ran(old) && !ran(expected.Tests[id]) {
			expected.Tests[id] = old
		}
	}
	return expected
}

func (j *judge) vetoLostTests(dark map[string]bool) {
	expected := j.expected()
	before, now := expected.cases(), j.candidate.cases()
	// A test's cases go with it, whether it is excused or vetoed. Parents sort first.
	settled := map[string]bool{}
	for _, t := range expected.sortedTests() {
		after, present := j.candidate.Tests[t.ID]
		detail := loss(t, after, present)
		settled[t.ID] = detail != "" || settled[t.Parent]
		parent := j.candidate.Tests[t.Parent]
		switch {
		case detail == "", settled[t.Parent]:
		case dark[t.Unit] && (after.Status == contracts.Blocked || t.Parent != "" || len(j.candidate.Tests) == 0):
		case parent.Status == contracts.Blocked:
		case !present && t.Parent != "" && keepsAsMany(before[t.Parent], now[t.Parent]):
			j.excuseNewCases(t.Parent, expected)
		case !present && j.renamed(t, expected):
		default:
			j.vetoTest(contracts.TestLost, t.ID, detail)
		}
	}
}

// loss says how a test was lost, or returns "".
func loss(before, after contracts.Test, present bool) string {
	switch {
	case before.Status == contracts.Skipped:
		return ""
	case !present:
		return "it is gone, or no longer built"
	case after.Unreported:
		return "the runner gave no result for it"
	case after.Status == contracts.Skipped && ran(before):
		return "it ran before and is skipped now"
	case after.Status == contracts.Blocked && before.Status == contracts.Failed:
		return "it ran before and is not reached now"
	default:
		return ""
	}
}

// keepsAsMany allows for cases whose names are generated, or were tidied.
func keepsAsMany(before, now contracts.Counts) bool {
	return now.Passed >= before.Passed && now.Passed+now.Failed >= before.Passed+before.Failed
}

func (j *judge) excuseNewCases(parent string, expected Survey) {
	for id, t := range j.candidate.Tests {
		if _, known := expected.Tests[id]; t.Parent == parent && !known {
			j.unproving[id] = true
		}
	}
}

// renamed looks for a lost test's code under a new name. The old test must still
// pass where it was, unless its whole unit has moved.
func (j *judge) renamed(lost contracts.Test, expected Survey) bool {
	old := j.oldContract.Tests[lost.ID].Status
	if lost.Body == "" || lost.Parent != "" || (old != contracts.Passed && (lost.Status != contracts.Passed || old == contracts.Failed)) {
		return false
	}
	for _, t := range j.candidate.sortedTests() {
		if _, known := expected.Tests[t.ID]; !known && !j.unproving[t.ID] && t.Parent == "" && t.Body == lost.Body && t.Status == contracts.Passed {
			j.unproving[t.ID], j.notes = true, append(j.notes, lost.ID+" is now "+t.ID+".")
			return true
		}
	}
	return false
}

// vetoChangedTests vetoes a test that passes only because it was edited.
func (j *judge) vetoChangedTests() {
	for _, old := range j.oldContract.sortedTests() {
		if j.candidate.Tests[old.ID].Status != contracts.Passed {
			continue
		}
		switch old.Status {
		case contracts.Failed:
			j.vetoTest(contracts.TestChanged, old.ID, "it passes as edited, but its original fails on the new code")
		case contracts.Blocked:
			j.vetoTest(contracts.TestChanged, old.ID, "it passes as edited, but its original does not build or run on the new code")
		case contracts.Passed, contracts.Skipped:
		}
	}
	for _, run := range j.oldContract.Checks {
		if run.Dark && !j.candidate.run(run.Check.ID).Dark {
			j.vetoTest(contracts.TestChanged, run.Check.ID, "tests were edited, and their originals cannot be run on the new code")
		}
	}
}

// witnesses returns the tests that pass on the candidate and, as the candidate
// has them, fail on the base. It notes those that only name new API.
func (j *judge) witnesses() (witnesses []string) {
	known := ids(j.Standing.Base.Residuals)
	for _, f := range j.onBase.Residuals {
		if f.Test && !known[f.ID] && j.proves(f.ID) && j.Standing.Base.Tests[f.ID].Status != contracts.Failed {
			witnesses = append(witnesses, f.ID)
		}
	}
	for _, t := range j.onBase.sortedTests() {
		_, old := j.Standing.Base.Tests[t.ID]
		namesIt := func(f Finding) bool { return !f.Test && !known[f.ID] && f.Path == t.Path && f.Symbol == t.Symbol }
		if t.Status == contracts.Blocked && !old && j.proves(t.ID) && slices.ContainsFunc(j.onBase.Residuals, namesIt) {
			witnesses, j.notes = append(witnesses, t.ID), append(j.notes, t.ID+" tests new API: it does not build on the base.")
		}
	}
	slices.SortFunc(witnesses, strings.Compare)
	return witnesses
}

func (j *judge) proves(id string) bool {
	return j.candidate.Tests[id].Status == contracts.Passed && !j.candidate.named(id, func(id string) bool { return j.unproving[id] })
}
