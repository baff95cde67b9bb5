package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Patch returns the proposal for a patch, or its Findings. The patch may touch only the assessed steps, and those that depend on them.
func (r Rules) Patch(
	patch contracts.PlanPatch, world contracts.World, cause contracts.Cause, assessed []string,
) (contracts.Proposal, error) {
	patch.Add = r.withDefaults(patch.Add)
	patch.Update = r.withDefaults(patch.Update)
	steps := byID(world)
	proposal := contracts.Proposal{
		Domain:   r.Spec.Domain,
		Base:     world.Version,
		Patch:    &patch,
		Mode:     r.patchMode(patch, steps, cause),
		Cause:    cause,
		Assessed: assessed,
		States:   map[string]contracts.StepState{},
	}
	for _, id := range patch.Touched() {
		proposal.States[id] = steps[id].State
	}
	if findings := checkPatch(patch, steps, Reach(world, assessed), cause); len(findings) > 0 {
		return proposal, findings
	}
	_, err := r.Adopt(proposal, world)
	return proposal, err
}

// patchMode returns the strictest of the modes that the domain, the user and the steps concerned call for.
func (r Rules) patchMode(patch contracts.PlanPatch, steps map[string]contracts.LiveStep, cause contracts.Cause) contracts.ReplanMode {
	mode := r.Domain.Plans().Replanning.Mode.And(r.Spec.Options.Replan)
	concerned := slices.Concat(patch.Add, patch.Update)
	for _, id := range patch.Touched() {
		step := steps[id]
		concerned = append(concerned, step.Step)
		// A person must agree before work that has begun is thrown away, unless that is an agent's failed step that is being recovered.
		hasBegun := step.State != contracts.StepBlocked && step.State != contracts.StepReady
		isRecovered := cause.Recovery && cause.Step == id && step.State == contracts.StepFailed
		if hasBegun && !isRecovered {
			mode = mode.And(contracts.Confirm)
		}
	}
	return mode.And(r.modeFor(concerned))
}

// checkPatch returns what is wrong with a patch's own operations. Whether the plan that it leads to is valid is for Adopt to say.
func checkPatch(patch contracts.PlanPatch, steps map[string]contracts.LiveStep, reach map[string]bool, cause contracts.Cause) Findings {
	var f Findings
	f.need(size(patch) <= contracts.MaxPatchBytes, "the patch is over the limit of %d KiB", contracts.MaxPatchBytes>>10)
	f.need(size(patch) > len("{}"), "the patch changes nothing")
	touched := map[string]bool{}
	for _, id := range patch.Touched() {
		step, exists := steps[id]
		f.need(!touched[id], "the patch has more than one operation for step %s", id)
		f.need(!IsOwn(id), "step %s is Pawl's own", id)
		switch {
		case !exists:
			f.add("there is no step %s to update or remove", id)
		case step.State.Final():
			f.add("step %s is %s, and never changes", id, step.State)
		case !reach[id]:
			f.add("step %s is not affected: a patch may touch only the assessed steps and those that depend on them", id)
		}
		touched[id] = true
	}
	for _, step := range patch.Add {
		_, exists := steps[step.ID]
		f.need(!exists, "step %s is already in the plan: update it, or give the new one another id", step.ID)
	}
	if cause.Recovery {
		f.need(touched[cause.Step], "the patch must update or remove the failed step %s", cause.Step)
	}
	return f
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

// patchTo returns the patch that leads from the plan in force to another.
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

// overusedResources finds the resources whose capacity is less than active steps already hold.
func overusedResources(world contracts.World) (f Findings) {
	for _, name := range slices.Sorted(maps.Keys(world.Resources)) {
		resource := world.Resources[name]
		if resource.Used > max(resource.Capacity, 0) {
			f.add("active steps hold %d of the resource %q, so its capacity cannot be %d", resource.Used, name, resource.Capacity)
		}
	}
	return f
}
