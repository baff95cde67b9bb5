package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Rules is a domain's pure hooks, as they apply to one goal.
type Rules struct {
	Spec   contracts.Spec
	Domain domain.Domain
	// Installed is the version of the domain that a new goal would get.
	Installed contracts.DomainRef
	// Later holds the sources that have come since the spec was made.
	Later []contracts.Source

	// finished says of each step in force whether it is.
	finished map[string]bool
}

// Current refuses to go on with data from another version of the domain.
func (r Rules) Current(made contracts.DomainRef) error {
	if made != r.Installed {
		return fmt.Errorf("it was made under version %d of the domain %s, which is now at version %d", made.Version, made.ID, r.Installed.Version)
	}
	return nil
}

// Capability returns the domain's with an id.
func (r Rules) Capability(id string) (domain.Capability, bool) {
	if r.Domain.Planning != nil {
		for _, c := range r.Domain.Planning.Capabilities {
			if c.ID == id {
				return c, true
			}
		}
	}
	return domain.Capability{}, false
}

func (r Rules) hasActingModel() bool { return len(r.Spec.Models[contracts.Acting]) > 0 }

// Decode reads a document, and refuses a field that it does not have.
func Decode[T any](what string, j contracts.JSON) (document T, err error) {
	if err := strict.Decode([]byte(cmp.Or(j, "{}")), &document); err != nil {
		return document, Findings{fmt.Sprintf("the %s cannot be read: %s", what, err)}
	}
	return document, nil
}

// withDefaults fills in what steps may leave out.
func (r Rules) withDefaults(steps []contracts.Step) []contracts.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		usual := contracts.ByHuman
		if step.Wait != nil {
			usual = contracts.ByWaiting
		} else if r.Domain.Measures() || step.Capability != "" {
			usual = contracts.ByAgent
		}
		steps[i].Executor = cmp.Or(contracts.Executor(strings.ToLower(string(step.Executor))), usual)
		steps[i].Writes = nil
		for _, glob := range step.Writes {
			steps[i].Writes = append(steps[i].Writes, path.Clean(glob))
		}
	}
	return steps
}

// modeFor returns the strictest that the steps' capabilities call for.
func (r Rules) modeFor(steps []contracts.Step) contracts.ReplanMode {
	mode := contracts.Automatic
	for _, step := range steps {
		c, _ := r.Capability(step.Capability)
		mode = mode.And(c.Mode)
		if c.HighRisk {
			mode = mode.And(contracts.Confirm)
		}
	}
	return mode
}

// First returns the proposal for a first plan, or its Findings.
func (r Rules) First(j contracts.JSON, world contracts.World) (contracts.Proposal, error) {
	p, err := Decode[contracts.Plan]("plan", j)
	if err != nil {
		return contracts.Proposal{}, err
	}
	p.Steps = r.withDefaults(p.Steps)
	proposal := contracts.Proposal{Domain: r.Spec.Domain, Plan: &p, Mode: contracts.Automatic}
	// A first plan that could never be activated would be of no use.
	if r.modeFor(p.Steps) != contracts.Automatic {
		proposal.Mode = contracts.Confirm
	}
	_, err = r.Adopt(proposal, world)
	return proposal, err
}

// Adopt validates the plan that a proposal leads to, and has the domain reconcile the world with it.
func (r Rules) Adopt(proposal contracts.Proposal, world contracts.World) (contracts.Adopted, error) {
	adopted := contracts.Adopted{Version: world.Version + 1, Plan: proposal.Plan, Patch: proposal.Patch, Cause: proposal.Cause}
	next := Under(world, proposal.Plan, proposal.Patch)
	p := *cmp.Or(proposal.Plan, new(Of(next)))
	if len(p.Steps) > contracts.MaxSteps || size(p) > contracts.MaxPlanBytes {
		return adopted, Findings{fmt.Sprintf("the plan has %d steps in %d KiB, and the limits are %d and %d KiB", len(p.Steps), size(p)>>10, contracts.MaxSteps, contracts.MaxPlanBytes>>10)}
	}
	r.finished = finishedSteps(world)
	if f := append(r.Validate(p), overusedResources(next)...); len(f) > 0 {
		return adopted, f
	}
	planning := r.Domain.Plans()
	next.Version = adopted.Version
	next.Proposal = nil
	facts, err := planning.Replanning.Reconcile(p, next)
	if err != nil {
		return adopted, Findings{"the domain vetoes the plan: " + err.Error()}
	}
	adopted.Facts = facts
	if size(facts) > contracts.MaxFactBytes {
		err = fmt.Errorf("they are over the limit of %d KiB", contracts.MaxFactBytes>>10)
	}
	err = cmp.Or(err, planning.Schemas.Facts.Check(facts))
	if err != nil {
		return adopted, Findings{"the facts that the domain's reconciler makes of this plan do not fit its own schema: " + err.Error()}
	}
	return adopted, nil
}

// Identify takes the id off a domain event. One that has none is known by its content.
func Identify(event contracts.JSON) (o contracts.Observation, err error) {
	var fields map[string]contracts.JSON
	if size(event) > contracts.MaxEventBytes {
		return o, fmt.Errorf("the event has %d bytes, and the limit is %d", size(event), contracts.MaxEventBytes)
	}
	if event.Decode(&fields) != nil || fields["type"].Decode(&o.Type) != nil || o.Type == "" {
		return o, errors.New(`an event is an object with a type, as in {"id": "e1", "type": "constraint_changed", "note": "…"}`)
	}
	id := fields["id"]
	delete(fields, "id")
	o.Event = contracts.JSONOf(fields)
	o.ID = strings.Trim(string(id), `"`)
	if id == "" {
		o.ID = contracts.DigestOf([]byte(o.Event)).Hex()[:12]
	}
	if !contracts.ValidID(o.ID) {
		return o, fmt.Errorf("the event's id %s is not 1 to 64 letters, digits, - or _", clip.Line(string(id), 100))
	}
	return o, nil
}

// Observe checks a domain event against the domain's schema.
func (r Rules) Observe(event contracts.JSON, now time.Time) (contracts.Observation, error) {
	o, err := Identify(event)
	schema := r.Domain.Plans().Schemas.Events
	o.Time = now
	if err != nil {
		return o, err
	}
	if schema == "" {
		return o, fmt.Errorf("the domain %s takes no events", r.Spec.Domain.ID)
	}
	if err := schema.Check(o.Event); err != nil {
		return o, fmt.Errorf("the event does not fit the schema of the domain %s: %w", r.Spec.Domain.ID, err)
	}
	return o, nil
}

// Output says why a value is not what a capability hands back.
func (r Rules) Output(capability string, output contracts.JSON) error {
	c, _ := r.Capability(capability)
	if size(output) > contracts.MaxOutputBytes {
		return Findings{fmt.Sprintf("the output is over the limit of %d bytes", contracts.MaxOutputBytes)}
	}
	if err := c.Output.Check(output); err != nil {
		return Findings{fmt.Sprintf("the output does not fit the capability %s: %v", c.ID, err)}
	}
	return nil
}
