// Package plan holds the rules of plans: the one validator, patches, and the
// world that events fold into. Like the planner's core, it is pure.
//
// A plan is a graph of steps. The world is the plan in force, with how far each step has got.
// Whether a model or a person wrote it, a change to the plan goes the same way:
//
//	document → Rules.First, Rules.Patch or Rules.Edit → proposal → Rules.Adopt → event → Under → the next world
//
// Each of the Rules returns Findings if the change is not valid. They name every fault
// at once and say how to mend it, because they are what the model is sent to try again with.
package plan

import (
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Of returns the plan that is in force.
func Of(world contracts.World) contracts.Plan {
	p := contracts.Plan{
		Domain:      &world.Domain,
		Steps:       make([]contracts.Step, len(world.Steps)),
		Constraints: world.Constraints,
		Resources:   map[string]int{},
	}
	for i, step := range world.Steps {
		p.Steps[i] = step.Step
	}
	for name, resource := range world.Resources {
		p.Resources[name] = resource.Capacity
	}
	return p
}

// Under returns the world as it is under a first plan or a patch. New and updated steps start as blocked.
func Under(world contracts.World, first *contracts.Plan, patch *contracts.PlanPatch) contracts.World {
	if first != nil {
		patch = &contracts.PlanPatch{Add: first.Steps, Resources: first.Resources, Constraints: first.Constraints}
	}
	// A step that is removed maps to nil.
	changed := map[string]*contracts.Step{}
	for _, id := range patch.Remove {
		changed[id] = nil
	}
	for _, step := range patch.Update {
		changed[step.ID] = &step
	}
	fresh := contracts.Progress{State: contracts.StepBlocked}
	steps := make([]contracts.LiveStep, 0, len(world.Steps)+len(patch.Add))
	for _, step := range world.Steps {
		if update, touched := changed[step.ID]; !touched {
			steps = append(steps, step)
		} else if update != nil {
			steps = append(steps, contracts.LiveStep{Step: *update, Progress: fresh})
		}
	}
	for _, step := range patch.Add {
		steps = append(steps, contracts.LiveStep{Step: step, Progress: fresh})
	}
	capacities := Of(world).Resources
	maps.Copy(capacities, patch.Resources)
	world.Steps = steps
	if len(patch.Constraints) > 0 {
		world.Constraints = patch.Constraints
	}
	return withTotals(world, capacities)
}

// After returns the world after some moves.
func After(world contracts.World, moves []contracts.Move) contracts.World {
	latest := map[string]contracts.Progress{}
	for _, move := range moves {
		latest[move.Step] = move.Progress
	}
	world.Steps = slices.Clone(world.Steps)
	for i, step := range world.Steps {
		if progress, moved := latest[step.ID]; moved {
			world.Steps[i].Progress = progress
		}
	}
	return withTotals(world, Of(world).Resources)
}

// withTotals works out what follows from the steps' states: how much of each resource is in use, and the critical path.
func withTotals(world contracts.World, capacities map[string]int) contracts.World {
	used := map[string]int{}
	for _, step := range world.Steps {
		if step.State != contracts.StepActive {
			continue
		}
		for name, amount := range step.Resources {
			used[name] += amount
		}
	}
	world.Resources = map[string]contracts.Resource{}
	for name, capacity := range capacities {
		world.Resources[name] = contracts.Resource{Capacity: capacity, Used: used[name]}
	}
	world.CriticalPath = criticalPath(world)
	return world
}

// Find returns the step with an id, in any letter case.
func Find(world contracts.World, id string) (contracts.LiveStep, bool) {
	return lists.Find(world.Steps, func(step contracts.LiveStep) bool { return strings.EqualFold(step.ID, id) })
}

// Covers reports whether a write scope takes in a file. An empty one takes in all.
func Covers(writes []string, path string) bool {
	return len(writes) == 0 || slices.ContainsFunc(writes, func(glob string) bool {
		return glob == "." || glob == path || doublestar.MatchUnvalidated(glob, path) || doublestar.MatchUnvalidated(glob+"/**", path)
	})
}
