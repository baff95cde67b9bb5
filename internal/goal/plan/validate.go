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
	maxFindings = 50
	maxFinding  = 600
	maxAmount   = 1_000_000
)

// OwnPrefix starts the ids of the steps that the runtime adds. The domain's rules do not apply to them.
const OwnPrefix = "pawl-"

// IsOwn reports whether an id is that of such a step.
func IsOwn(id string) bool { return strings.HasPrefix(strings.ToLower(id), OwnPrefix) }

// Findings says what is wrong with a proposal, and how to mend it.
type Findings []string

func (f *Findings) need(holds bool, format string, args ...any) {
	if !holds {
		*f = append(*f, fmt.Sprintf(format, args...))
	}
}

// Error lists the first of the findings.
func (f Findings) Error() string {
	var lines []string
	for _, finding := range f[:min(len(f), maxFindings)] {
		lines = append(lines, "- "+clip.Middle(finding, maxFinding))
	}
	if len(f) > maxFindings {
		lines = append(lines, fmt.Sprint("- and ", len(f)-maxFindings, " more"))
	}
	return strings.Join(lines, "\n")
}

func (f Findings) err() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Validate is the one validator, for first plans, edited ones and patched ones. It
// reports every fault, and takes time in proportion to the plan's size.
func (r Rules) Validate(p contracts.Plan) Findings {
	p.Steps = lists.Without(p.Steps, func(step contracts.Step) bool { _, adopted := r.finished[step.ID]; return adopted && IsOwn(step.ID) })
	v := validation{Rules: r, plan: p, planning: r.Domain.Plans(), ids: map[string]bool{}}
	v.need(p.Domain == nil || *p.Domain == r.Spec.Domain, "the plan is stamped for another domain or version: this goal has version %d of %s", r.Spec.Domain.Version, r.Spec.Domain.ID)
	v.need(len(p.Steps) > 0, "the plan has no steps")
	for _, name := range slices.Sorted(maps.Keys(p.Resources)) {
		v.need(p.Resources[name] >= 0 && p.Resources[name] <= maxAmount, "the capacity of the resource %q must be from 0 to %d", name, maxAmount)
	}
	v.checkStructure()
	data, _ := v.planning.Schemas.StepData.Checker() // the domain is valid
	for _, step := range p.Steps {
		v.needNoError(step, "its data does not fit the domain's schema", data(step.Data))
		v.checkExecutor(step)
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

type validation struct {
	Rules
	Findings
	plan     contracts.Plan
	planning domain.Planning
	ids      map[string]bool
}

func (v *validation) needNoError(step contracts.Step, what string, err error) {
	v.need(err == nil, "step %s: %s: %v", step.ID, what, err)
}

func (v *validation) checkStructure() {
	folded := map[string]bool{}
	for _, step := range v.plan.Steps {
		v.need(contracts.ValidID(step.ID), "the step id %q is not 1 to 64 letters, digits, - or _", step.ID)
		v.need(!IsOwn(step.ID), "the step id %s starts with %s, which is kept for Pawl's own steps", step.ID, OwnPrefix)
		v.need(!folded[strings.ToLower(step.ID)], "duplicate id: more than one step is called %s", step.ID)
		v.ids[step.ID] = true
		folded[strings.ToLower(step.ID)] = true
	}
	for _, step := range v.plan.Steps {
		for _, id := range step.After {
			v.need(v.ids[id], "unknown dependency: step %s is after %s, and there is no such step", step.ID, id)
		}
		for _, name := range slices.Sorted(maps.Keys(step.Resources)) {
			capacity, declared := v.plan.Resources[name]
			v.need(declared, "step %s needs the resource %q: give its capacity under the plan's resources", step.ID, name)
			v.need(step.Resources[name] > 0, "step %s must need at least 1 of the resource %q, or not name it", step.ID, name)
			v.need(!declared || step.Resources[name] <= capacity || v.finished[step.ID], "step %s needs %d of the resource %q, whose capacity is %d", step.ID, step.Resources[name], name, capacity)
		}
		v.need(step.Estimate >= 0, "step %s: its estimate is negative", step.ID)
		v.need(size(step) <= contracts.MaxStepBytes, "step %s is over the limit of %d KiB", step.ID, contracts.MaxStepBytes>>10)
	}
	for _, group := range graphOf(v.plan.Steps).cycles() {
		ids := make([]string, len(group))
		for i, index := range group {
			ids[i] = v.plan.Steps[index].ID
		}
		v.need(false, "cycle: these steps wait for one another, so drop one of the dependencies among them: %s", strings.Join(ids, ", "))
	}
}

func (v *validation) checkExecutor(step contracts.Step) {
	agent := step.Executor == contracts.ByAgent
	waits := step.Executor == contracts.ByWaiting
	v.need(agent || waits || step.Executor == contracts.ByHuman, "step %s: the executor %q is not one of agent, human, wait", step.ID, step.Executor)
	v.need(agent || (len(step.Writes)+len(step.Targets) == 0 && step.Capability == ""), "step %s: only an agent step has writes, targets or a capability", step.ID)
	v.need(!agent || v.Domain.Measures() || v.hasActingModel(), "step %s: an agent step of this domain needs a model, and the goal has none", step.ID)
	for _, glob := range step.Writes {
		v.need(filepath.IsLocal(glob) && doublestar.ValidatePattern(glob), "step %s: %q is not a path or a glob within the workspace", step.ID, glob)
	}
	v.need(waits || step.Wait == nil, "step %s: only a wait step has a wait", step.ID)
	if w := step.Wait; waits {
		one := w != nil && w.For >= 0 && len(slices.DeleteFunc([]bool{w.For > 0, !w.Until.IsZero(), w.Event != ""}, func(set bool) bool { return !set })) == 1
		v.need(one, "step %s: its wait needs exactly one of for, until and event", step.ID)
		v.need(!one || w.Event == "" || v.planning.Schemas.Events != "", "step %s waits for an event, and the domain takes none", step.ID)
	}
}

func (v *validation) checkCapability(step contracts.Step) {
	c, known := v.Capability(step.Capability)
	switch {
	case step.Capability == "":
		v.need(step.Input == "", "step %s has an input and no capability to give it to", step.ID)
	case !known:
		names := []string{"none"}
		for _, c := range v.planning.Capabilities {
			names = append(names, c.ID)
		}
		v.need(false, "step %s: the domain has no capability %q. Use one of: %s", step.ID, step.Capability, strings.Join(names, ", "))
	default:
		v.needNoError(step, "its input does not fit the capability "+c.ID, c.Input.Check(step.Input))
		v.need(c.Output == "" || v.hasActingModel(), "step %s: only a model can hand back the output of %s, and the goal has none", step.ID, c.ID)
	}
}

// size is that of a value in a message.
func size(value any) int {
	data, _ := json.Marshal(value) // it is plain data
	return len(data)
}
