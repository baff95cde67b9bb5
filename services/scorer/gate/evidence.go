package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// evidence returns a measurement's evidence, or notes that it is needed.
func (j *judge) evidence(m contracts.Measurement) (contracts.Evidence, bool) {
	e, found := j.Evidence[m.Key()]
	if !found {
		j.needs = append(j.needs, m)
	}
	return e, found
}

// survey reads the evidence of several checks on one tree.
func (j *judge) survey(checks []contracts.Check, on contracts.Measurement) (s Survey) {
	for _, check := range checks {
		on.Check = &check
		if e, found := j.evidence(on); found {
			s.add(check, e)
		}
	}
	s.explainBlocked()
	return s
}

// surveyBase repeats a check that was interrupted. A base that merely ran slowly
// once would make any candidate look like a fix.
func (j *judge) surveyBase() (s Survey) {
	for _, check := range j.Spec.Checks {
		m := contracts.Measurement{Snapshot: j.Candidate, Check: &check}
		e, found := j.evidence(m)
		if m.Repeat = 1; e.Interrupted != "" {
			e, found = j.evidence(m)
		}
		if found {
			s.add(check, e)
		}
	}
	s.explainBlocked()
	return s
}

// gather asks in two rounds: for the diff and the checks, and then for what those call for.
func (j *judge) gather() {
	on := contracts.Measurement{Snapshot: j.Candidate}
	if e, _ := j.evidence(on); e.Diff != nil {
		j.diff = *e.Diff
	}
	if j.candidate = j.survey(slices.Concat(j.Spec.Checks, j.diff.Checks), on); len(j.needs) > 0 {
		return
	}
	base := *j.Spec.Workspace.Snapshot
	for _, run := range j.candidate.Checks {
		units, concerned := j.unitsWithChangedTests(run)
		if !concerned || !run.Check.Tests || j.Standing.Base.run(run.Check.ID) == nil {
			continue
		}
		if e, found := j.evidence(contracts.Measurement{Snapshot: j.Candidate, TestsFrom: &base, Check: &run.Check, Units: units}); found {
			j.oldContract.add(run.Check, e)
		}
		if e, found := j.evidence(contracts.Measurement{Snapshot: base, TestsFrom: &j.Candidate, Check: &run.Check, Units: units}); found {
			j.onBase.add(run.Check, e)
		}
	}
}

// unitsWithChangedTests returns no units if any of them may be concerned, as
// they may by test data, which no unit lists.
func (j *judge) unitsWithChangedTests(run Run) (units []string, concerned bool) {
	for _, change := range j.diff.Changes {
		if !change.Test || change.Cosmetic {
			continue
		}
		owners := slices.Concat(j.candidate.owners(change.Path), j.Standing.Base.owners(change.Path))
		if len(owners) == 0 {
			return nil, true
		}
		for _, owner := range owners {
			if owner.check == run.Check.ID {
				units = append(units, owner.unit)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(units))), len(units) > 0
}
