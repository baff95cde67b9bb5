package domain

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Validate returns an error that names each member that is missing or wrong.
func (d Domain) Validate() error {
	var faults []error
	need := func(holds bool, member, rule string) {
		if !holds {
			faults = append(faults, fmt.Errorf("domain %q: %s %s", d.ID, member, rule))
		}
	}
	need(contracts.ValidID(d.ID), "ID", "must be 1 to 64 letters, digits, - or _")
	need(d.Version >= 1, "Version", "must be at least 1")
	need(d.Detect != nil, "Detect", "is required")

	hasChannels := len(d.Barrier.Channels) > 0
	need(exactlyOne(hasChannels, d.Barrier.NotClaimed != ""), "Barrier", "needs either Channels or the reason why it is NotClaimed")

	completions := []Completion{"", CompleteAutomatically, CompleteOnConfirmation}
	need(slices.Contains(completions, d.Completion), "Completion", "must be automatic or human_confirmation")

	if g := d.Geometry; g != nil {
		need(g.Proposed != nil && g.Realized != nil && positive(g.Bound), "Geometry", "needs Proposed, Realized and a positive Bound")
	}
	if d.Measures() {
		d.validateSuite(need)
		validateEnergy(d.Energy, need)
		validateToolchains(d.Toolchains, need)
	}
	if d.Planning != nil {
		d.Planning.validate(need)
	}
	return errors.Join(faults...)
}

// requirement notes that a member breaks a rule, unless the condition holds.
type requirement func(holds bool, member, rule string)

func (d Domain) validateSuite(need requirement) {
	need(d.Direct != nil || d.Packet != nil, "Direct", "is required")
	need(d.Suite.Checks != nil, "Suite.Checks", "is required")
	need(d.Suite.Measure != nil, "Suite.Measure", "is required")
	need(d.Suite.Cadence >= 1 && d.Suite.Cadence <= MaxCadence, "Suite.Cadence", fmt.Sprint("must be from 1 to ", MaxCadence))
}

func validateEnergy(energy contracts.EnergyModel, need requirement) {
	need(positive(energy.Rho), "Energy.Rho", "must be positive")
	need(energy.Tolerance == 0 || positive(energy.Tolerance), "Energy.Tolerance", "must not be negative")
	need(energy.Budget >= 1, "Energy.Budget", "must be at least 1")

	isClaimed := energy.Stability.Claimed != ""
	need(exactlyOne(isClaimed, energy.Stability.NotClaimed != ""), "Energy.Stability", "needs either a claim or the reason why there is none")

	need(len(energy.Weights) > 0, "Energy.Weights", "must list the classes of residual")
	seen := map[string]bool{}
	for i, w := range energy.Weights {
		member := fmt.Sprintf("Energy.Weights[%d]", i)
		need(w.Class != "" && w.Component != "" && positive(w.Weight), member, "needs a class, a component and a positive weight")
		need(!seen[w.Class], member, "repeats the class "+w.Class)
		seen[w.Class] = true
	}
}

func validateToolchains(toolchains []Toolchain, need requirement) {
	seen := map[string]bool{}
	for i, t := range toolchains {
		member := fmt.Sprintf("Toolchains[%d]", i)
		need(contracts.ValidID(t.ID) && t.Locate != nil, member, "needs an ID and Locate")
		need(!seen[t.ID], member, "repeats the id "+t.ID)
		seen[t.ID] = true
	}
}

func (p Planning) validate(need requirement) {
	schema := func(member string, s Schema) {
		_, err := s.Checker()
		need(err == nil, "Planning."+member, fmt.Sprint("is not a JSON Schema: ", err))
	}
	schema("Schemas.Input", p.Schemas.Input)
	schema("Schemas.Interpretation", p.Schemas.Interpretation)
	schema("Schemas.StepData", p.Schemas.StepData)
	schema("Schemas.Facts", p.Schemas.Facts)
	schema("Schemas.Events", p.Schemas.Events)
	need(p.Instructions != "", "Planning.Instructions", "is required")
	need(p.Replanning.Mode.Valid(), "Planning.Replanning.Mode", "must be automatic, confirm or suggest")
	need(p.Replanning.Reconcile != nil, "Planning.Replanning.Reconcile", "is required")

	seen := map[string]bool{}
	for i, c := range p.Capabilities {
		member := fmt.Sprintf("Capabilities[%d]", i)
		need(contracts.ValidID(c.ID) && c.Mode.Valid(), "Planning."+member, "needs an ID, and a Mode of automatic, confirm or suggest")
		need(!seen[c.ID], "Planning."+member, "repeats the id "+c.ID)
		seen[c.ID] = true
		schema(member+".Input", c.Input)
		schema(member+".Output", c.Output)
	}
}

// positive reports whether a number is above zero and finite. NaN is not.
func positive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

func exactlyOne(a, b bool) bool { return a != b }
