package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Standing is what the gate remembers from one decision to the next.
type Standing struct {
	Format     int    `json:"format"`
	Base       Survey `json:"base"`
	Checkpoint Survey `json:"checkpoint"`
	// Tree is the checkpoint's.
	Tree contracts.Snapshot `json:"tree"`
	// Flaky holds the tests that were seen to disagree with themselves.
	Flaky []string `json:"flaky"`
	// Revealed holds the base's residuals that only came to light once something else was repaired.
	Revealed []Finding `json:"revealed"`
	// Curve holds the energy of the base and of each checkpoint, as restated.
	Curve []float64 `json:"curve"`
	// Aside is set while the checkpoint is only what a merge is expected to come to.
	Aside *Aside `json:"aside,omitempty"`
}

// Aside lists the checkpoint's tests whose results are from a step's tree, and not from its own.
type Aside struct {
	Tree  contracts.Snapshot `json:"tree"`
	Tests []string           `json:"tests"`
}

func (s Standing) best() float64 { return s.Curve[len(s.Curve)-1] }

// reveal charges what the candidate uncovered to the base and to every checkpoint too.
func (j *judge) reveal() {
	known := ids(j.Standing.Base.Residuals, j.Standing.Revealed, j.Standing.Checkpoint.Residuals)
	cases := j.Standing.Checkpoint.cases()
	revealed := slices.DeleteFunc(slices.Clone(j.candidate.Residuals), func(f Finding) bool {
		if change, _ := j.change(f.Path); known[f.ID] || change.Added {
			return true
		}
		if f.Test {
			return !j.testWasHidden(f, cases)
		}
		return slices.ContainsFunc(f.Checks, func(check string) bool { return !j.gotDeeper(check, f.Unit) })
	})
	s := &j.Standing
	s.Revealed, s.Checkpoint.Residuals = slices.Concat(s.Revealed, revealed), slices.Concat(s.Checkpoint.Residuals, revealed)
	s.Curve = slices.Clone(s.Curve)
	for i := range s.Curve {
		s.Curve[i] = rounded(s.Curve[i] + j.energy(revealed))
	}
}

// discount takes flaky tests out of the base and every checkpoint.
func (j *judge) discount(flaky []string) {
	s := &j.Standing
	s.Flaky, s.Curve = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.Flaky, flaky)))), slices.Clone(s.Curve)
	revealed := Survey{Residuals: s.Revealed}
	for _, survey := range []*Survey{&s.Base, &s.Checkpoint, &revealed, &j.candidate, &j.onBase} {
		survey.forget(s.Flaky)
	}
	s.Revealed = revealed.Residuals
	s.Curve[0] = j.energy(slices.Concat(s.Base.Residuals, s.Revealed))
	s.Curve[len(s.Curve)-1] = j.energy(s.Checkpoint.Residuals)
}

func (j *judge) gotDeeper(check, unit string) bool {
	return j.candidate.run(check).depth(unit) > j.Standing.Checkpoint.run(check).depth(unit)
}

// testWasHidden reports whether a failing test is the base's own, and could not be reached before.
func (j *judge) testWasHidden(f Finding, cases map[string]contracts.Counts) bool {
	checkpoint := j.Standing.Checkpoint
	// A case is not listed until its parent runs, so the nearest known test speaks for it.
	for id := f.ID; id != ""; id = j.candidate.Tests[id].Parent {
		before, known := checkpoint.Tests[id]
		if !known {
			continue
		}
		if _, own := j.Standing.Base.Tests[id]; !own && j.changed(f.Path) {
			return false
		}
		stoppedEarly := before.Status == contracts.Failed && id != f.ID && !j.changed(f.Path) &&
			(cases[id] == contracts.Counts{} || checkpoint.run(f.Sensor).depth(f.Unit) < fullDepth)
		return before.Status == contracts.Blocked || stoppedEarly
	}
	run := checkpoint.run(f.Sensor)
	if run == nil || run.Dark {
		return run != nil
	}
	_, old := j.oldContract.Tests[f.ID]
	unit, _ := run.unit(f.Unit)
	return unit.Unlisted && (old || !j.changed(f.Path))
}

// advance makes the candidate the checkpoint.
func (j *judge) advance() *Standing {
	next := j.Standing
	if j.Candidate.Tree != next.Tree.Tree {
		next.Curve = append(slices.Clip(next.Curve), j.energy(j.candidate.Residuals))
	}
	next.Checkpoint, next.Tree, next.Aside = j.candidate, j.Candidate, nil
	return &next
}
