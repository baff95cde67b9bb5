package survey

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Join returns what a merge is expected to come to: the trunk's standing, with all that a step achieved alone.
// The merged tree is then held to that, as a candidate is held to its checkpoint.
func Join(trunk, step Standing, scale Scale) Standing {
	joined := trunk
	joined.Checkpoint.Residuals = union(expectedOf(trunk, step, trunk.Base), expectedOf(step, trunk, trunk.Base))
	joined.Checkpoint.Checks = deepest(trunk.Checkpoint, step.Checkpoint)
	joined.Flaky = lists.SortedSet(trunk.Flaky, step.Flaky)

	joined.Revealed = union(trunk.Revealed, step.Revealed)
	newlyRevealed := joined.Revealed[len(trunk.Revealed):]
	joined.Curve = raised(trunk.Curve, scale.Energy(newlyRevealed...))
	joined.Curve = append(joined.Curve, scale.Energy(joined.Checkpoint.Residuals...))

	joined.Checkpoint.Tests = map[string]contracts.Test{}
	joined.Checkpoint.Sensors = map[string]string{}
	maps.Copy(joined.Checkpoint.Tests, trunk.Checkpoint.Tests)
	maps.Copy(joined.Checkpoint.Sensors, trunk.Checkpoint.Sensors)
	joined.Aside = &Aside{Tree: step.Tree}
	for _, t := range step.Checkpoint.SortedTests() {
		if trunk.takes(t) {
			joined.Checkpoint.Tests[t.ID] = t
			joined.Checkpoint.Sensors[t.ID] = step.Checkpoint.Sensors[t.ID]
			joined.Aside.Tests = append(joined.Aside.Tests, t.ID)
		}
	}
	return joined
}

// expectedOf returns the residuals of one side that a merge may keep: those that the other side has too, or never knew of.
func expectedOf(side, other Standing, base Survey) []Residual {
	otherHas := IDs(other.Checkpoint.Residuals)
	otherKnew := IDs(base.Residuals, other.Revealed)
	return lists.Only(side.Checkpoint.Residuals, func(r Residual) bool { return otherHas[r.ID] || !otherKnew[r.ID] })
}

// takes reports whether a step's result for a test replaces the trunk's. A pass on the trunk
// always stands, and a test of the base that the trunk has dropped does not come back.
func (s Standing) takes(t contracts.Test) bool {
	wasDropped := s.Base.Has(t.ID) && !s.Checkpoint.Has(t.ID)
	own := s.Checkpoint.Tests[t.ID].Status
	return Ran(t) && !wasDropped && own != contracts.Passed && own != t.Status
}

func union(first, second []Residual) []Residual {
	inFirst := IDs(first)
	return slices.Concat(first, lists.Without(second, func(r Residual) bool { return inFirst[r.ID] }))
}

// deepest returns how far each check got with each unit, on the side where it got further.
func deepest(trunk, step Survey) (runs []Run) {
	for _, run := range trunk.Checks {
		if other := step.Run(run.Check.ID); other != nil {
			run = deeper(run, *other)
		}
		runs = append(runs, run)
	}
	return runs
}

func deeper(run, other Run) Run {
	if run.Dark {
		return other
	}
	run.Units = slices.Clone(run.Units)
	for i, unit := range run.Units {
		further, isCovered := other.Unit(unit.ID)
		if isCovered && other.Depth(unit.ID) > run.Depth(unit.ID) {
			run.Units[i] = further
		}
	}
	return run
}
