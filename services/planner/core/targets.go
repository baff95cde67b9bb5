package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A failure of the base is a target only if the goal is about it. So the base is judged twice, on the same
// evidence: first to list all that is wrong with it, and then against the targets that were chosen from that list.

const targetsMatchNothing = "--target matches none of the base's failures, so all of them were tolerated."

// afterBaseline settles the targets if that has yet to be done, and otherwise starts the work.
func (d *decider) afterBaseline(base contracts.Decision) {
	named := d.rules.Spec.Options.Target
	earlier := d.Terms.Continues
	switch {
	case d.Targets != nil:
		d.startWork(base)
	case len(named) > 0:
		d.setTargets(contracts.Targets{Patterns: named, By: contracts.ChosenByUser})
	case earlier != nil && earlier.Targets != nil && earlier.More == "":
		d.setTargets(*earlier.Targets)
	case base.Targets > 0 && d.leavesTargetsToModel():
		d.askForTargets()
	default:
		d.startWork(base)
	}
}

// leavesTargetsToModel reports whether the goal has a model to choose its targets, and no setting that says what they are.
func (d *decider) leavesTargetsToModel() bool {
	options := d.rules.Spec.Options
	isSaidOutright := d.Terms.Acceptance || len(options.Tolerate) > 0
	// The choice takes a turn, and is of no use if that is the only one.
	hasTurnToSpare := d.Terms.Limits.MaxTurns > 1
	return options.Plan == "auto" && hasTurnToSpare && !isSaidOutright && d.hasModelFor(d.targetingDuty())
}

// targetingDuty returns the duty whose model chooses. Where an outside agent acts, only a graph has a model to do so.
func (s State) targetingDuty() contracts.Duty {
	if s.hasModelFor(contracts.Acting) {
		return contracts.Acting
	}
	return contracts.Planning
}

func (d *decider) askForTargets() {
	d.requestWithinBudget(atGoal, contracts.Asked{Job: contracts.Think.Name, Duty: d.targetingDuty(), Targeting: true})
}

// advanceTargeting asks again once an outage has been waited out.
func (d *decider) advanceTargeting() {
	if d.Targeting && !d.isBusyAt(atGoal) {
		d.askForTargets()
	}
}

// onChoiceOfTargets takes the model's choice, which is nil if it made no valid one.
func (d *decider) onChoiceOfTargets(chosen *contracts.Targets) {
	if chosen == nil {
		chosen = &contracts.Targets{Patterns: []string{"*"}, By: contracts.ChosenByDefault}
	}
	d.setTargets(*chosen)
}

// setTargets freezes the targets, and has the base judged against them.
func (d *decider) setTargets(targets contracts.Targets) {
	wasChosenNow := d.Targeting
	d.emit(contracts.Event{Targeted: &targets})
	if wasChosenNow && slices.Contains(targets.Patterns, "*") {
		// The first judging took every failure for a target, so it stands.
		d.startWork(d.Base.Decision)
		return
	}
	d.offer(atGoal, contracts.ForBaseline, d.Base.Snapshot)
}

// startWork starts on the goal, now that it is known what the base must be rid of.
func (d *decider) startWork(base contracts.Decision) {
	switch {
	case base.Outcome == contracts.NoChange && d.Terms.Continues == nil:
		d.end(contracts.NoChange, "", base.Why)
	case d.Terms.Graph != nil:
		d.startPlanning()
	default:
		d.planOneStep()
	}
}

// hasIdleTargets reports whether the user named targets, and the base has no failure by those names.
func (s State) hasIdleTargets() bool {
	return s.Targets != nil && s.Targets.By == contracts.ChosenByUser && s.Base.Decision.Targets == 0
}

// toleratesForTargets reports whether the base has failures that the goal's targets leave out.
func (s State) toleratesForTargets() bool {
	account := s.Base.Decision.Account
	return s.Targets != nil && !slices.Contains(s.Targets.Patterns, "*") && account != nil && len(account.Tolerated) > 0
}
