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
	settled, heirs := map[string]bool{}, map[string]int{}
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
		case !present && t.Parent == "" && j.renamed(t, heirs):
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
// pass where it was, unless its whole unit has moved. Several tests may become
// the cases of one.
func (j *judge) renamed(lost contracts.Test, heirs map[string]int) bool {
	old := j.oldContract.Tests[lost.ID]
	if old.Status != contracts.Passed && (lost.Status != contracts.Passed || old.Status == contracts.Failed) {
		return false
	}
	var heir contracts.Test
	cases := j.candidate.cases()
	for _, t := range j.candidate.sortedTests() {
		// Where a test is named for a symbol, the old-contract tree has it under the new name.
		_, known := j.Standing.Checkpoint.Tests[t.ID]
		known = known || (old.ID != "" && j.oldContract.Tests[t.ID].ID != "")
		inherits := t.Body.Covers(lost.Body) || t.Body.Covers(old.Body)
		room := max(cases[t.ID].Passed, 1) - heirs[t.ID]
		if !known && inherits && room > 0 && t.Status == contracts.Passed && (heir.ID == "" || t.Body == lost.Body) {
			heir = t
		}
	}
	if heir.ID == "" {
		return false
	}
	heirs[heir.ID]++
	j.unproving[heir.ID], j.notes = true, append(j.notes, lost.ID+" is now "+heir.ID+".")
	return true
}

// vetoUnreadTests vetoes an edit of a test file whose original cannot even be
// listed, because nothing else would show what became of its tests.
func (j *judge) vetoUnreadTests() {
	listed := map[string]bool{}
	for _, t := range j.oldContract.Tests {
		listed[t.Unit] = true
	}
	for _, run := range j.oldContract.Checks {
		for _, unit := range run.Units {
			now, exists := j.candidate.run(run.Check.ID).unit(unit.ID)
			if !unit.Unlisted || listed[unit.ID] || now.Unlisted {
				continue
			}
			dropsSome := func(path string) bool { change, _ := j.change(path); return change.Tests && len(change.Removed) > 0 }
			if !exists || slices.ContainsFunc(unit.Files, dropsSome) {
				j.vetoUnit(contracts.TestLost, unit.ID, "tests are gone from it, which could not run before")
			} else {
				j.vetoUnit(contracts.TestChanged, unit.ID, "it runs as edited, but its original does not load on the new code")
			}
		}
	}
}

// vetoUnit is vetoTest for all of a unit's tests, which a waiver of any of them covers.
func (j *judge) vetoUnit(kind contracts.VetoKind, unit, detail string) {
	allowed, subject := matcher(j.Spec.Options.AllowTestChange), unit
	for _, t := range j.candidate.sortedTests() {
		if t.Unit != unit {
			continue
		}
		if j.unproving[t.ID] = true; allowed(t.ID) {
			subject = t.ID
		}
	}
	j.vetoTest(kind, subject, detail)
}

// vetoChangedTests vetoes a test that passes only because it was edited.
func (j *judge) vetoChangedTests() {
	for _, t := range j.candidate.sortedTests() {
		old, listed := j.oldContract.Tests[t.ID]
		ranOnBase := ran(j.Standing.Base.Tests[t.ID])
		switch {
		case t.Status != contracts.Passed || old.Status == contracts.Passed:
		case old.Status == contracts.Failed:
			j.vetoTest(contracts.TestChanged, t.ID, "it passes as edited, but its original fails on the new code")
		case old.Status == contracts.Blocked:
			j.vetoTest(contracts.TestChanged, t.ID, "it passes as edited, but its original does not build or run on the new code")
		case ranOnBase && (listed || (t.Parent == "" && j.crossed(t))):
			j.vetoTest(contracts.TestChanged, t.ID, "it passes as edited, but its original gives no result on the new code")
		}
	}
	for _, run := range j.oldContract.Checks {
		if run.Dark && !j.candidate.run(run.Check.ID).Dark {
			j.vetoTest(contracts.TestChanged, run.Check.ID, "tests were edited, and their originals cannot be run on the new code")
		}
	}
}

// crossed reports whether the old-contract tree ran a test's unit.
func (j *judge) crossed(t contracts.Test) bool {
	run := j.oldContract.run(j.candidate.Sensors[t.ID])
	if run == nil || run.Dark {
		return false
	}
	units := j.crossedUnits[run.Check.ID]
	return len(units) == 0 || slices.Contains(units, t.Unit)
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
	for _, t := range j.candidate.sortedTests() {
		if _, old := j.Standing.Base.Tests[t.ID]; !old && t.Parent == "" && j.proves(t.ID) && j.testsNewAPI(t, known) {
			witnesses, j.notes = append(witnesses, t.ID), append(j.notes, t.ID+" tests new API: it does not build on the base.")
		}
	}
	slices.SortFunc(witnesses, strings.Compare)
	return witnesses
}

// testsNewAPI reports whether a test cannot build on the base, and names something that the base lacks.
func (j *judge) testsNewAPI(t contracts.Test, known map[string]bool) bool {
	if _, old := j.oldContract.Tests[t.ID]; old {
		return false
	}
	namesNew := slices.ContainsFunc(j.diff.Changes, func(c contracts.Change) bool { return slices.ContainsFunc(c.Declared, t.Body.Has) })
	if j.Standing.Base.run(j.candidate.Sensors[t.ID]) == nil {
		return namesNew // its whole project is new
	}
	return j.onBase.Tests[t.ID].Status == contracts.Blocked && slices.ContainsFunc(j.onBase.Residuals, func(f Finding) bool {
		return !f.Test && !known[f.ID] && ((f.Path == t.Path && f.Symbol == t.Symbol && t.Symbol != "") || (f.Missing != "" && namesNew))
	})
}

func (j *judge) proves(id string) bool {
	return j.candidate.Tests[id].Status == contracts.Passed && !j.flaky(id) && !j.candidate.named(id, func(id string) bool { return j.unproving[id] })
}
