package gate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// partial reports whether the tree answers for only a part of the goal.
func (j *judge) partial() bool {
	return j.Purpose == contracts.ForMerge || (j.Scope != nil && !slices.Contains(j.Scope.Targets, "*"))
}

// claimer returns a test for the findings that are the step's to remove. A merge has none.
func (j *judge) claimer() func(Finding) bool {
	if j.Scope == nil {
		return func(Finding) bool { return false }
	}
	if len(j.Scope.Targets) == 0 {
		return func(f Finding) bool {
			return len(j.Scope.Writes) > 0 && f.Path != "" && plan.Covers(j.Scope.Writes, f.Path)
		}
	}
	named := matcher(j.Scope.Targets)
	return func(f Finding) bool {
		return slices.ContainsFunc(append([]string{f.Subject, f.Path}, f.Checks...), named) || (f.Test && j.candidate.named(f.ID, named))
	}
}

// share tells a step what is wrong with the tree that it starts from. That needs no new evidence.
func (j *judge) share() (Judgement, error) {
	j.candidate = j.Standing.Checkpoint
	return j.conclude(contracts.Measured, "", &j.Standing), j.checkClasses(j.candidate)
}

// merge judges a merged tree against what its two sides promised together.
func (j *judge) merge() (Judgement, error) {
	trunk := j.Standing
	if j.join(); len(j.Conflicts) > 0 {
		j.candidate = j.Standing.Checkpoint
		for _, path := range j.Conflicts {
			j.inconsistency(path, path, "both sides changed this file, and the changes conflict. The draft has both between conflict marks or, if they cannot be marked, the other steps' version")
		}
		return j.inconsistent(fmt.Sprintf("%s in conflict", plural(len(j.Conflicts), "file is", "files are"))), nil
	}
	if err := j.examine(); err != nil || len(j.needs) > 0 {
		return Judgement{}, err
	}
	j.reveal()
	broken := ids(j.targets())
	if len(broken)+len(j.vetoes) == 0 {
		// The last point of the curve was only what was expected.
		j.Standing.Curve, j.Standing.Tree = j.Standing.Curve[:len(j.Standing.Curve)-1], trunk.Tree
		return j.conclude(contracts.HardPass, "", j.advance()), nil
	}
	j.candidate.Residuals = slices.Clone(j.candidate.Residuals)
	for i, f := range j.candidate.Residuals {
		if broken[f.ID] {
			j.candidate.Residuals[i].Class, j.candidate.Residuals[i].Message = contracts.InconsistencyClass, f.Class+": "+f.Message
		}
	}
	if len(broken) == 0 {
		j.inconsistency(j.vetoes[0].Subject, j.vetoes[0].Path, fmt.Sprintf("%s: %s", j.vetoes[0].Kind, j.vetoes[0].Detail))
	}
	return j.inconsistent(plural(max(len(broken), 1), "thing is", "things are") + " wrong only once they are merged"), nil
}

func (j *judge) inconsistency(subject, path, message string) {
	j.candidate.Residuals = append(slices.Clip(j.candidate.Residuals), Finding{Required: true, Residual: contracts.Residual{
		ID: contracts.InconsistencyClass + "|" + subject, Class: contracts.InconsistencyClass, Sensor: "merge", Subject: subject, Path: path, Message: message, Magnitude: 1,
	}})
}

// inconsistent rejects the merge. The repair is held to what both sides promised.
func (j *judge) inconsistent(what string) Judgement {
	verdict := contracts.NoDescent
	if len(j.vetoes) > 0 {
		verdict = contracts.Vetoed
	}
	judgement := j.conclude(verdict, fmt.Sprintf("A %s: the steps pass alone, but %s. The draft now holds the merged tree.", contracts.InconsistencyClass, what), nil)
	judgement.Standing = &j.Standing
	return judgement
}

// join adds to the trunk's standing what the step achieved alone.
func (j *judge) join() {
	s, alone := &j.Standing, j.Alone
	base, trunk := ids(s.Base.Residuals), s.Checkpoint
	// A finding is expected if both sides have it, or if one has it and the other never knew of it.
	keep := func(own []Finding, other Standing) []Finding {
		has, knew := ids(other.Checkpoint.Residuals), ids(other.Revealed)
		return slices.DeleteFunc(slices.Clone(own), func(f Finding) bool { return !has[f.ID] && (base[f.ID] || knew[f.ID]) })
	}
	s.Checkpoint.Residuals = union(keep(trunk.Residuals, alone), keep(alone.Checkpoint.Residuals, *s))
	revealed := union(s.Revealed, alone.Revealed)
	s.Curve = slices.Clone(s.Curve)
	for i := range s.Curve {
		s.Curve[i] = rounded(s.Curve[i] + j.energy(revealed[len(s.Revealed):]))
	}
	s.Revealed, s.Curve = revealed, append(s.Curve, j.energy(s.Checkpoint.Residuals))
	s.Flaky = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Flaky, alone.Flaky))))
	s.Checkpoint.Checks = deepest(trunk, alone.Checkpoint)
	s.Checkpoint.Tests, s.Checkpoint.Sensors, s.Aside = map[string]contracts.Test{}, map[string]string{}, &Aside{Tree: alone.Tree}
	maps.Copy(s.Checkpoint.Tests, trunk.Tests)
	maps.Copy(s.Checkpoint.Sensors, trunk.Sensors)
	for _, t := range alone.Checkpoint.sortedTests() {
		before, present := trunk.Tests[t.ID]
		_, old := s.Base.Tests[t.ID]
		if (present || !old) && ran(t) && before.Status != contracts.Passed && before.Status != t.Status {
			s.Checkpoint.Tests[t.ID], s.Checkpoint.Sensors[t.ID], s.Aside.Tests = t, alone.Checkpoint.Sensors[t.ID], append(s.Aside.Tests, t.ID)
		}
	}
}

func union(first, second []Finding) []Finding {
	known := ids(first)
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(second), func(f Finding) bool { return known[f.ID] }))
}

// deepest returns how far each check got with each unit, on the side where it got further.
func deepest(trunk, alone Survey) (runs []Run) {
	for _, run := range trunk.Checks {
		other := alone.run(run.Check.ID)
		if other != nil && run.Dark {
			run = *other
		}
		run.Units = slices.Clone(run.Units)
		for i, unit := range run.Units {
			if other != nil && other.depth(unit.ID) > run.depth(unit.ID) {
				if further, covered := other.unit(unit.ID); covered {
					run.Units[i] = further
				}
			}
		}
		runs = append(runs, run)
	}
	return runs
}
