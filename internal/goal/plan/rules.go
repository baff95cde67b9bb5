package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/strict"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Rules is a domain's pure hooks, as they apply to one goal.
type Rules struct {
	Spec   contracts.Spec
	Domain domain.Domain
	// Installed is the version of the domain that a new goal would get.
	Installed contracts.DomainRef
	// Later holds the sources that have come since the spec was made.
	Later []contracts.Source

	// finished has a key for each step of the plan in force, and says whether that step is finished.
	finished map[string]bool
}

// Current refuses to go on with data from another version of the domain.
func (r Rules) Current(made contracts.DomainRef) error {
	if made != r.Installed {
		return fmt.Errorf("it was made under version %d of the domain %s, which is now at version %d", made.Version, made.ID, r.Installed.Version)
	}
	return nil
}

// Capability returns the domain's capability with an id, and whether there is one.
func (r Rules) Capability(id string) (domain.Capability, bool) {
	if r.Domain.Planning == nil {
		return domain.Capability{}, false
	}
	return lists.Find(r.Domain.Planning.Capabilities, func(c domain.Capability) bool { return c.ID == id })
}

func (r Rules) hasActingModel() bool { return len(r.Spec.Models[contracts.Acting]) > 0 }

// Decode reads a document, and refuses a field that it does not have.
func Decode[T any](what string, j contracts.JSON) (document T, err error) {
	if err := strict.Decode([]byte(cmp.Or(j, "{}")), &document); err != nil {
		return document, Findings{fmt.Sprintf("the %s cannot be read: %s", what, err)}
	}
	return document, nil
}

// withDefaults returns the steps with what they may leave out filled in, and with their paths in one spelling.
func (r Rules) withDefaults(steps []contracts.Step) []contracts.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		steps[i].Executor = r.executorOf(step)
		steps[i].Writes = nil
		for _, glob := range step.Writes {
			steps[i].Writes = append(steps[i].Writes, path.Clean(glob))
		}
	}
	return steps
}

// executorOf returns the executor that a step names, or else the usual one for such a step.
func (r Rules) executorOf(step contracts.Step) contracts.Executor {
	switch {
	case step.Executor != "":
		return contracts.Executor(strings.ToLower(string(step.Executor)))
	case step.Wait != nil:
		return contracts.ByWaiting
	case r.Domain.Measures() || step.Capability != "":
		return contracts.ByAgent
	default:
		return contracts.ByHuman
	}
}

// modeFor returns the strictest mode that the steps' capabilities call for.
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
	// The strictest mode here is to confirm, because a first plan that is only suggested would be of no use.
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
	p := Of(next)
	if proposal.Plan != nil {
		p = *proposal.Plan
	}
	if len(p.Steps) > contracts.MaxSteps || size(p) > contracts.MaxPlanBytes {
		return adopted, Findings{fmt.Sprintf("the plan has %d steps in %d KiB, and the limits are %d and %d KiB",
			len(p.Steps), size(p)>>10, contracts.MaxSteps, contracts.MaxPlanBytes>>10)}
	}
	r.finished = finishedSteps(world)
	findings := append(r.Validate(p), overusedResources(next)...)
	if len(findings) > 0 {
		return adopted, findings
	}

	planning := r.Domain.Plans()
	next.Version = adopted.Version
	next.Proposal = nil
	facts, err := planning.Replanning.Reconcile(p, next)
	if err != nil {
		return adopted, Findings{"the domain vetoes the plan: " + err.Error()}
	}
	adopted.Facts = facts
	if err := checkFacts(facts, planning.Schemas.Facts); err != nil {
		return adopted, Findings{"the facts that the domain's reconciler makes of this plan do not fit its own schema: " + err.Error()}
	}
	return adopted, nil
}

func checkFacts(facts contracts.JSON, schema domain.Schema) error {
	if size(facts) > contracts.MaxFactBytes {
		return fmt.Errorf("they are over the limit of %d KiB", contracts.MaxFactBytes>>10)
	}
	return schema.Check(facts)
}

// Output returns an error unless a value is what a capability hands back.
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
