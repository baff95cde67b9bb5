package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// maxFindings bounds how many findings are listed, and maxFinding the bytes of each.
	maxFindings = 50
	maxFinding  = 600
	// maxCapacity bounds the capacity of a resource.
	maxCapacity = 1_000_000
)

// OwnPrefix starts the ids of the steps that the runtime adds. The domain's rules do not apply to them.
const OwnPrefix = "pawl-"

// IsOwn reports whether an id is that of such a step.
func IsOwn(id string) bool { return strings.HasPrefix(strings.ToLower(id), OwnPrefix) }

// Findings says what is wrong with a proposal, and how to mend it.
type Findings []string

func (f *Findings) add(format string, args ...any) {
	*f = append(*f, fmt.Sprintf(format, args...))
}

// need adds a finding unless something holds.
func (f *Findings) need(holds bool, format string, args ...any) {
	if !holds {
		f.add(format, args...)
	}
}

// Error lists the first of the findings.
func (f Findings) Error() string {
	var lines []string
	for _, finding := range lists.First(f, maxFindings) {
		lines = append(lines, "- "+clip.Middle(finding, maxFinding))
	}
	if len(f) > maxFindings {
		lines = append(lines, fmt.Sprint("- and ", len(f)-maxFindings, " more"))
	}
	return strings.Join(lines, "\n")
}

// err returns the findings as an error, which is nil if there are none.
func (f Findings) err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Validate is the one validator, for first plans, edited ones and patched ones. It
// reports every fault, and takes time in proportion to the plan's size.
func (r Rules) Validate(p contracts.Plan) Findings {
	// A step that the runtime has added is exempt. A new one with such an id is not.
	p.Steps = lists.Without(p.Steps, func(step contracts.Step) bool {
		_, isInForce := r.finished[step.ID]
		return isInForce && IsOwn(step.ID)
	})
	v := validation{Rules: r, plan: p, planning: r.Domain.Plans()}
	v.checkWhole()
	ids := v.checkIDs()
	for _, step := range p.Steps {
		v.checkNeeds(step, ids)
	}
	v.checkCycles()

	// The domain's schemas were found valid at start-up.
	checkData, _ := v.planning.Schemas.StepData.Checker()
	for _, step := range p.Steps {
		v.needNoError(step, "its data does not fit the domain's schema", checkData(step.Data))
		v.checkExecutor(step)
		v.checkWait(step)
		v.checkCapability(step)
		for _, ref := range step.Refs {
			v.needNoError(step, "its provenance is wrong", r.checkQuote(ref))
		}
	}
	if v.planning.Validate != nil {
		v.Findings = append(v.Findings, v.planning.Validate(p)...)
	}
	return v.Findings
}

// validation is the work on one plan. Each of its check methods adds to the Findings.
type validation struct {
	Rules
	Findings
	plan     contracts.Plan
	planning domain.Planning
}

func (v *validation) needNoError(step contracts.Step, what string, err error) {
	v.need(err == nil, "step %s: %s: %v", step.ID, what, err)
}

func (v *validation) checkWhole() {
	own := v.Spec.Domain
	if v.plan.Domain != nil && *v.plan.Domain != own {
		v.add("the plan is stamped for another domain or version: this goal has version %d of %s", own.Version, own.ID)
	}
	v.need(len(v.plan.Steps) > 0, "the plan has no steps")
	for _, name := range slices.Sorted(maps.Keys(v.plan.Resources)) {
		capacity := v.plan.Resources[name]
		v.need(0 <= capacity && capacity <= maxCapacity, "the capacity of the resource %q must be from 0 to %d", name, maxCapacity)
	}
}

// checkIDs also returns the set of the steps' ids. Two that differ only in letter case clash, because a person may type either.
func (v *validation) checkIDs() map[string]bool {
	ids := map[string]bool{}
	inLowerCase := map[string]bool{}
	for _, step := range v.plan.Steps {
		v.need(contracts.ValidID(step.ID), "the step id %q is not 1 to 64 letters, digits, - or _", step.ID)
		v.need(!IsOwn(step.ID), "the step id %s starts with %s, which is kept for Pawl's own steps", step.ID, OwnPrefix)
		v.need(!inLowerCase[strings.ToLower(step.ID)], "duplicate id: more than one step is called %s", step.ID)
		ids[step.ID] = true
		inLowerCase[strings.ToLower(step.ID)] = true
	}
	return ids
}

// checkNeeds checks what a step asks for: other steps, resources, time, and room in a message.
func (v *validation) checkNeeds(step contracts.Step, ids map[string]bool) {
	for _, id := range step.After {
		v.need(ids[id], "unknown dependency: step %s is after %s, and there is no such step", step.ID, id)
	}
	for _, name := range slices.Sorted(maps.Keys(step.Resources)) {
		amount := step.Resources[name]
		capacity, isDeclared := v.plan.Resources[name]
		v.need(isDeclared, "step %s needs the resource %q: give its capacity under the plan's resources", step.ID, name)
		v.need(amount > 0, "step %s must need at least 1 of the resource %q, or not name it", step.ID, name)
		// A capacity may be lowered below what a finished step once needed.
		if isDeclared && amount > capacity && !v.finished[step.ID] {
			v.add("step %s needs %d of the resource %q, whose capacity is %d", step.ID, amount, name, capacity)
		}
	}
	v.need(step.Estimate >= 0, "step %s: its estimate is negative", step.ID)
	v.need(size(step) <= contracts.MaxStepBytes, "step %s is over the limit of %d KiB", step.ID, contracts.MaxStepBytes>>10)
}

func (v *validation) checkCycles() {
	for _, group := range graphOf(v.plan.Steps).cycles() {
		ids := make([]string, len(group))
		for i, index := range group {
			ids[i] = v.plan.Steps[index].ID
		}
		v.add("cycle: these steps wait for one another, so drop one of the dependencies among them: %s", strings.Join(ids, ", "))
	}
}

func (v *validation) checkExecutor(step contracts.Step) {
	isAgents := step.Executor == contracts.ByAgent
	isKnown := isAgents || step.Executor == contracts.ByWaiting || step.Executor == contracts.ByHuman
	v.need(isKnown, "step %s: the executor %q is not one of agent, human, wait", step.ID, step.Executor)
	if isAgents {
		v.need(v.Domain.Measures() || v.hasActingModel(), "step %s: an agent step of this domain needs a model, and the goal has none", step.ID)
	} else {
		hasAgentsFields := len(step.Writes) > 0 || len(step.Targets) > 0 || step.Capability != ""
		v.need(!hasAgentsFields, "step %s: only an agent step has writes, targets or a capability", step.ID)
	}
	for _, glob := range step.Writes {
		isValid := filepath.IsLocal(glob) && doublestar.ValidatePattern(glob)
		v.need(isValid, "step %s: %q is not a path or a glob within the workspace", step.ID, glob)
	}
}

func (v *validation) checkWait(step contracts.Step) {
	switch {
	case step.Executor != contracts.ByWaiting:
		v.need(step.Wait == nil, "step %s: only a wait step has a wait", step.ID)
	case !waitsForOneThing(step.Wait):
		v.add("step %s: its wait needs exactly one of for, until and event", step.ID)
	case step.Wait.Event != "":
		v.need(v.planning.Schemas.Events != "", "step %s waits for an event, and the domain takes none", step.ID)
	}
}

func waitsForOneThing(wait *contracts.Wait) bool {
	if wait == nil || wait.For < 0 {
		return false
	}
	things := 0
	for _, isSet := range []bool{wait.For > 0, !wait.Until.IsZero(), wait.Event != ""} {
		if isSet {
			things++
		}
	}
	return things == 1
}

func (v *validation) checkCapability(step contracts.Step) {
	c, isKnown := v.Capability(step.Capability)
	switch {
	case step.Capability == "":
		v.need(step.Input == "", "step %s has an input and no capability to give it to", step.ID)
	case !isKnown:
		names := []string{"none"}
		for _, c := range v.planning.Capabilities {
			names = append(names, c.ID)
		}
		v.add("step %s: the domain has no capability %q. Use one of: %s", step.ID, step.Capability, strings.Join(names, ", "))
	default:
		v.needNoError(step, "its input does not fit the capability "+c.ID, c.Input.Check(step.Input))
		v.need(c.Output == "" || v.hasActingModel(), "step %s: only a model can hand back the output of %s, and the goal has none", step.ID, c.ID)
	}
}

// size returns the bytes that a value takes in a message. The value must be plain data.
func size(value any) int {
	data, _ := json.Marshal(value)
	return len(data)
}
