package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Patch returns the proposal for a patch, or its Findings.
func (r Rules) Patch(patch contracts.PlanPatch, world contracts.World, cause contracts.Cause, assessed []string) (contracts.Proposal, error) {
	patch.Add = r.withDefaults(patch.Add)
	patch.Update = r.withDefaults(patch.Update)
	proposal := contracts.Proposal{
		Domain: r.Spec.Domain, Base: world.Version, Patch: &patch, Cause: cause, Assessed: assessed, States: map[string]contracts.StepState{},
		Mode: r.Domain.Plans().Replanning.Mode.And(r.Spec.Options.Replan).And(r.modeFor(slices.Concat(patch.Add, patch.Update))),
	}
	var f Findings
	f.need(size(patch) <= contracts.MaxPatchBytes, "the patch is over the limit of %d KiB", contracts.MaxPatchBytes>>10)
	f.need(size(patch) > len("{}"), "the patch changes nothing")
	reach := Reach(world, assessed)
	steps := byID(world)
	for _, id := range patch.Touched() {
		step, known := steps[id]
		_, twice := proposal.States[id]
		f.need(!twice, "the patch has more than one operation for step %s", id)
		f.need(!IsOwn(id), "step %s is Pawl's own", id)
		f.need(known, "there is no step %s to update or remove", id)
		f.need(!step.State.Final(), "step %s is %s, and never changes", id, step.State)
		f.need(!known || step.State.Final() || reach[id], "step %s is not affected: a patch may touch only the assessed steps and those that depend on them", id)
		proposal.States[id] = step.State
		proposal.Mode = proposal.Mode.And(r.modeFor([]contracts.Step{step.Step}))
		recovering := cause.Recovery && cause.Step == id && step.State == contracts.StepFailed
		if step.State != contracts.StepBlocked && step.State != contracts.StepReady && !recovering {
			proposal.Mode = proposal.Mode.And(contracts.Confirm)
		}
	}
	for _, step := range patch.Add {
		_, known := steps[step.ID]
		f.need(!known, "step %s is already in the plan: update it, or give the new one another id", step.ID)
	}
	_, mends := proposal.States[cause.Step]
	f.need(!cause.Recovery || mends, "the patch must update or remove the failed step %s", cause.Step)
	if len(f) > 0 {
		return proposal, f
	}
	_, err := r.Adopt(proposal, world)
	return proposal, err
}

// Edit returns the proposal for a whole plan that a person puts in place of the one proposed.
func (r Rules) Edit(j contracts.JSON, world contracts.World) (contracts.Proposal, error) {
	if world.Version == 0 {
		return r.First(j, world)
	}
	p, err := Decode[contracts.Plan]("plan", j)
	if err != nil {
		return contracts.Proposal{}, err
	}
	p.Steps = r.withDefaults(p.Steps)
	r.finished = finishedSteps(world)
	if err := r.Validate(p).err(); err != nil {
		return contracts.Proposal{}, err
	}
	return r.Patch(patchTo(world, p), world, world.Proposal.Cause, world.Proposal.Assessed)
}

// patchTo returns the patch that leads to a plan.
func patchTo(world contracts.World, p contracts.Plan) (patch contracts.PlanPatch) {
	old := byID(world)
	for _, step := range p.Steps {
		if before, known := old[step.ID]; !known {
			patch.Add = append(patch.Add, step)
		} else if contracts.JSONOf(before.Step) != contracts.JSONOf(step) {
			patch.Update = append(patch.Update, step)
		}
		delete(old, step.ID)
	}
	patch.Remove = slices.Sorted(maps.Keys(old))
	patch.Resources = maps.Clone(p.Resources)
	maps.DeleteFunc(patch.Resources, func(name string, capacity int) bool {
		resource, known := world.Resources[name]
		return known && resource.Capacity == capacity
	})
	if !slices.Equal(p.Constraints, world.Constraints) {
		patch.Constraints = p.Constraints
	}
	return patch
}

// Stale says why a proposal no longer fits the world. Events that concern none of its steps leave it valid.
func Stale(proposal contracts.Proposal, world contracts.World) error {
	if proposal.Base != world.Version {
		return fmt.Errorf("it was made for version %d of the plan, which is now at version %d", proposal.Base, world.Version)
	}
	for _, step := range world.Steps {
		if was, touched := proposal.States[step.ID]; touched && step.State != was {
			return fmt.Errorf("step %s was %s when it was made, and is now %s", step.ID, was, step.State)
		}
	}
	return nil
}

func byID(world contracts.World) map[string]contracts.LiveStep {
	steps := make(map[string]contracts.LiveStep, len(world.Steps))
	for _, step := range world.Steps {
		steps[step.ID] = step
	}
	return steps
}

func finishedSteps(world contracts.World) map[string]bool {
	done := map[string]bool{}
	for _, step := range world.Steps {
		done[step.ID] = step.State.Final()
	}
	return done
}

func overusedResources(world contracts.World) (f Findings) {
	for _, name := range slices.Sorted(maps.Keys(world.Resources)) {
		resource := world.Resources[name]
		f.need(resource.Used <= max(resource.Capacity, 0), "active steps hold %d of the resource %q, so its capacity cannot be %d", resource.Used, name, resource.Capacity)
	}
	return f
}
