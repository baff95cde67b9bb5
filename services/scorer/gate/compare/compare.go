// Package compare sets the surveys of a candidate's trees side by side. It states how they
// differ, and leaves it to package rules to say which differences are faults.
package compare

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Comparison is all that a rule may look at.
type Comparison struct {
	Trees
	Spec contracts.Spec
	// Darkened lists the units that a required check gets less far with than at the checkpoint, each with the first such check.
	Darkened []survey.Owner
	// CanPlantFaults holds the checks for whose tests faults can be planted.
	CanPlantFaults map[string]bool
	// Trials is empty until the candidate has passed the rules that need none.
	Trials Trials
	// Audit is the domain's own word on what the checks saw.
	Audit domain.Audit
	// Objection is what the adjudicating model has against the change, if anything.
	Objection string
}

// Trials is what came of running tests again, and of planting some that must fail.
type Trials struct {
	// Flaky lists the tests that disagree with themselves on an older tree, and Unstable those that do so only on the candidate.
	Flaky, Unstable []string
	// Rigged lists the units in which a planted test did not fail.
	Rigged []Rigged
	// Faults holds, for each check, what came of planting faults for the tests that were rewritten.
	Faults []FaultTrial
	// Disarmed lists the newly passing tests that run their assertion, and pass whatever it expects.
	// Bypassed lists those that no longer run it.
	Disarmed, Bypassed []string
}

// FaultTrial is a report on planted faults, with the base's tests that they were chosen for.
type FaultTrial struct {
	contracts.FaultReport
	Subjects []string
}

// Rigged is a unit whose runner did not report a planted failure.
type Rigged struct {
	Unit string
	// OnBaseToo says that the candidate is not the cause.
	OnBaseToo bool
	// Swallowed says that the failure was reported, and the test command would still have exited with 0. Unit is then a check.
	Swallowed bool
}

// Of compares a candidate's trees.
func Of(spec contracts.Spec, trees Trees) Comparison {
	return Comparison{Trees: trees, Spec: spec, Darkened: darkened(trees)}
}

// After returns the comparison as it stands once the trials are in. Flaky tests then count for nothing.
func (c Comparison) After(trials Trials) Comparison {
	c.Trees = c.WithFlaky(trials.Flaky, survey.Scale(c.Spec.Energy))
	c.Trials = trials
	return c
}

// DarkUnits returns the set of the Darkened units.
func (c Comparison) DarkUnits() map[string]bool {
	set := map[string]bool{}
	for _, owner := range c.Darkened {
		set[owner.Unit] = true
	}
	return set
}

// Before returns the checkpoint's run of a check, if the candidate is held to it, and otherwise nil.
func (t Trees) Before(check contracts.Check) *survey.Run {
	before := t.Checkpoint.Run(check.ID)
	if before == nil || before.Dark || !survey.Enforced(check) {
		return nil
	}
	return before
}

func darkened(trees Trees) (owners []survey.Owner) {
	seen := map[string]bool{}
	for _, run := range trees.Candidate.Checks {
		before := trees.Before(run.Check)
		if before == nil {
			continue
		}
		for _, unit := range before.Units {
			if !seen[unit.ID] && run.Depth(unit.ID) < before.Depth(unit.ID) {
				seen[unit.ID] = true
				owners = append(owners, survey.Owner{Check: run.Check.ID, Unit: unit.ID})
			}
		}
	}
	return owners
}
