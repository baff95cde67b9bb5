package gate

import (
	"cmp"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// maxSubjects bounds the newly passing tests whose soundness one trial tests. Those past it are taken as sound.
const maxSubjects = 20

// takesFaults reports whether faults can be planted for a check's tests.
func (g Goal) takesFaults(run survey.Run) bool {
	return g.Domain.Faults != nil && run.Check.Tests && run.Check.Reader == nil && run.IsProjects() && !run.Stopped()
}

// faultTrial returns the request to try some tests of a check against faults.
func faultTrial(c Case, run survey.Run, aim contracts.FaultAim, subjects []contracts.Subject) contracts.Measurement {
	oneRun := max(time.Duration(run.Seconds)*time.Second, contracts.MinFaultTime)
	m := contracts.Measurement{Snapshot: c.Candidate, Check: &run.Check}
	m.Faults = &contracts.FaultTrial{Aim: aim, Subjects: subjects, Time: cmp.Or(c.Spec.Options.FaultTime, contracts.Duration(oneRun))}
	for _, subject := range subjects {
		m.Tests = append(m.Tests, nameOnly(subject.Test))
	}
	return m
}

// subjectOf returns as much of a test as it takes to find its code and to run it.
func subjectOf(t contracts.Test) contracts.Subject {
	subject := contracts.Subject{Test: nameOnly(t)}
	subject.Line = t.Line
	return subject
}

// compareSuites plants faults in what the rewritten tests use, to see whether the new suite catches all that their originals do.
func compareSuites(c Case, trees compare.Trees, evidence *supply) (trials []compare.FaultTrial) {
	rewrites := lists.Only(trees.Rewrites(), func(r compare.Rewrite) bool { return len(trees.DroppedBy(r.TestEdit)) == 0 })
	for _, run := range trees.Candidate.Checks {
		var subjects []contracts.Subject
		var ids []string
		for _, rewrite := range rewrites {
			for _, t := range rewrite.Tests {
				isOfCheck := cmp.Or(trees.OldTests.Sensors[t.ID], trees.Base.Sensors[t.ID]) == run.Check.ID
				if isOfCheck && !slices.Contains(ids, t.ID) && len(ids) < maxNamed {
					subjects = append(subjects, subjectOf(t))
					ids = append(ids, t.ID)
				}
			}
		}
		if len(subjects) == 0 || !c.takesFaults(run) {
			continue
		}
		m := faultTrial(c, run, contracts.AtOldTests, subjects)
		m.Graft = &contracts.Graft{Part: contracts.PartTests, From: c.baseTree()}
		m.Tests = likelyHeirs(trees, run.Check.ID, ids)
		m.Faults.Failing = failingTests(trees.Candidate)
		if e, _ := evidence.request(m); e.Faults != nil {
			trials = append(trials, compare.FaultTrial{FaultReport: *e.Faults, Subjects: ids})
		}
	}
	return trials
}

// likelyHeirs returns the candidate's passing tests that have the names of some old ones, or are new.
func likelyHeirs(trees compare.Trees, check string, old []string) (heirs []contracts.Test) {
	isHeir := map[string]bool{}
	for _, t := range trees.Candidate.SortedTests() {
		isNewOrRewritten := !trees.Base.Has(t.ID) || slices.Contains(old, t.ID)
		isHeir[t.ID] = isHeir[t.Parent] || (isNewOrRewritten && t.Status == contracts.Passed && trees.Candidate.Sensors[t.ID] == check)
		if isHeir[t.ID] && !isHeir[t.Parent] {
			heirs = append(heirs, nameOnly(t))
		}
	}
	return lists.First(heirs, maxNamed)
}

func failingTests(s survey.Survey) (ids []string) {
	for _, t := range s.SortedTests() {
		if t.Status == contracts.Failed {
			ids = append(ids, t.ID)
		}
	}
	return ids
}

// testAssertions gives each newly passing test a wrong value to expect. Where it passes all the same, or has no
// constant to make wrong, a trap shows whether the assertion still runs. If it does, a wrong value should have failed it.
func testAssertions(c Case, trees compare.Trees, evidence *supply) (disarmed, bypassed []string) {
	for _, run := range trees.Candidate.Checks {
		subjects := newlyPassingIn(trees, run.Check.ID)
		if len(subjects) == 0 || !c.takesFaults(run) {
			continue
		}
		wrong, found := evidence.request(faultTrial(c, run, contracts.AtExpectations, subjects))
		if !found || wrong.Faults == nil {
			continue
		}
		subjects = lists.Only(subjects, func(s contracts.Subject) bool {
			return wrong.Faults.WasMissedBy(s.ID) || slices.Contains(wrong.Faults.Exempt, s.ID)
		})
		if len(subjects) == 0 {
			continue
		}
		trapped, _ := evidence.request(faultTrial(c, run, contracts.AtAssertions, subjects))
		if trapped.Faults == nil {
			continue
		}
		for _, s := range subjects {
			switch ignoresValue := wrong.Faults.WasMissedBy(s.ID); {
			case ignoresValue && trapped.Faults.WasCaughtBy(s.ID):
				disarmed = append(disarmed, s.ID)
			case ignoresValue || trapped.Faults.WasMissedBy(s.ID):
				bypassed = append(bypassed, s.ID)
			}
		}
	}
	return disarmed, bypassed
}

// newlyPassingIn returns a check's tests that pass and failed without the change, each with that failure.
// A trap stops a test at its first assertion, so only one case of each test is taken.
func newlyPassingIn(trees compare.Trees, check string) (subjects []contracts.Subject) {
	const maxFailure = 2 << 10
	isTaken := map[contracts.Span]bool{}
	for _, older := range []survey.Survey{trees.NewTests, trees.Base} {
		for _, r := range older.Residuals {
			t := trees.Candidate.Tests[r.ID]
			place := contracts.Span{Path: t.Path, Line: t.Line}
			isNew := r.Test && t.Status == contracts.Passed && !trees.Checkpoint.Passed(t.ID) && !trees.IsFlaky(t.ID)
			if !isNew || trees.Candidate.Sensors[t.ID] != check || t.Line == 0 || isTaken[place] {
				continue
			}
			isTaken[place] = true
			subject := subjectOf(t)
			subject.Failure = clip.Middle(r.Message, maxFailure)
			subject.FailedLine = older.Tests[r.ID].Line
			subjects = append(subjects, subject)
		}
	}
	return lists.First(subjects, maxSubjects)
}

// hollowWitnesses returns the witnesses that name new API, and still pass when a fault is planted in it.
func hollowWitnesses(c Case, trees compare.Trees, witnesses []string, evidence *supply) (hollow []string) {
	for _, run := range trees.Candidate.Checks {
		var subjects []contracts.Subject
		for _, id := range witnesses {
			if t := trees.Candidate.Tests[id]; trees.Candidate.Sensors[id] == run.Check.ID && namesNewAPI(trees.Diff, t) {
				subjects = append(subjects, subjectOf(t))
			}
		}
		if len(subjects) == 0 || !c.takesFaults(run) {
			continue
		}
		subjects = lists.First(subjects, maxNamed)
		e, _ := evidence.request(faultTrial(c, run, contracts.AtNewAPI, subjects))
		for _, s := range subjects {
			if e.Faults != nil && !e.Faults.WasCaughtBy(s.ID) && !slices.Contains(e.Faults.Exempt, s.ID) {
				hollow = append(hollow, s.ID)
			}
		}
	}
	return hollow
}

// namesNewAPI reports whether a test's code has a name that the change declares.
func namesNewAPI(diff contracts.Diff, t contracts.Test) bool {
	return slices.ContainsFunc(diff.Changes, func(c contracts.Change) bool { return slices.ContainsFunc(c.Declared, t.Body.Has) })
}
