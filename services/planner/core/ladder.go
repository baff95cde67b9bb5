package core

import (
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// stuck says that the work at a place cannot go on as it is, and tries the next remedy.
func (d *decider) stuck(at contracts.Place, reason contracts.Reason, detail string) {
	d.climb(at, contracts.Impasse{Reason: reason, Detail: detail})
}

// climb takes a step that is stuck to the next rung that it has: a round of
// branches, the stronger model, a replan, a person, the end. In a graph the last
// three come once the step has failed, so that the other steps go on meanwhile.
func (d *decider) climb(at contracts.Place, impasse contracts.Impasse) {
	if inRound(at) {
		// A branch of a round has no ladder of its own.
		d.stopWork(at, impasse.Reason, impasse.Detail)
		return
	}
	if d.Fallback != nil {
		// More tests are not worth a remedy, when the work has already passed.
		d.fallBack()
		return
	}
	step := d.step(at)
	round := d.proposeRound(at, impasse)
	canAskForAdvice := d.Terms.Ask && !step.isOfGraph() && !step.Advised
	switch {
	case round != nil:
		d.startRound(at, impasse, *round)
	case d.canEscalate(at):
		d.restart(at, contracts.Model, contracts.Escalating, contracts.Entry{Kind: contracts.EntryTakeover, Text: impasse.Detail})
	case impasse.Recurring:
		// Nothing better is on offer, and the same model may yet get further.
		d.answerCall(at, d.branch(at).lastCorrection())
	case canAskForAdvice:
		d.emit(contracts.Event{Place: atStep(at.Step), Climbed: &contracts.Climbed{Impasse: impasse, Person: true}})
	default:
		d.stopWork(at, impasse.Reason, impasse.Detail)
	}
}

// canEscalate reports whether the goal has a stronger model that the branch is not using yet.
func (s State) canEscalate(at contracts.Place) bool {
	return s.hasModelFor(contracts.Escalating) && s.branch(at).Duty != contracts.Escalating
}

// restart has an actuator start again from the step's checkpoint, and tells it why.
func (d *decider) restart(at contracts.Place, actuator contracts.Actuator, duty contracts.Duty, why contracts.Entry) {
	from := d.step(at).Checkpoint
	if !d.step(at).isOfGraph() && !from.Decision.Verdict.Accepted() {
		// Nothing has been accepted yet, and what the goal was given to start from must not be lost.
		from.Snapshot = d.firstDraft()
	}
	d.brief(at, contracts.Engaged{Actuator: actuator, Duty: duty, Draft: from.Snapshot, Packet: from.Decision.Packet}, why)
}

// onAdvice starts a stuck step again with what a person said. If they said nothing, the step ends.
func (d *decider) onAdvice(step string, choice contracts.Choice, advice string) {
	at := mainLine(step)
	impasse := d.step(at).Rung.Impasse
	if choice != contracts.Tell {
		d.stopWork(at, impasse.Reason, impasse.Detail)
		return
	}
	branch := d.branch(at)
	d.restart(at, branch.Actuator, branch.Duty, contracts.Entry{Kind: contracts.EntryAdvice, Text: impasse.Detail, Reply: advice})
}

// stopWork ends the work at a place, and as little else as it can: the planning
// model's conversation, a branch of a round, a step of a graph, or a goal with only that step.
func (d *decider) stopWork(at contracts.Place, reason contracts.Reason, detail string) {
	impasse := contracts.Impasse{Reason: reason, Detail: detail}
	switch {
	case isGoal(at):
		d.abandonDrafting(contracts.Failure{Reason: reason, Message: detail})
	case inRound(at):
		d.emit(contracts.Event{Place: at, Parked: &impasse})
	case d.step(at).isOfGraph():
		d.failStep(at.Step, impasse)
	default:
		d.stop(reason, detail)
	}
}

// failStep marks a step of a graph as failed. What it did achieve is still merged, and the planning model is asked for another way.
func (d *decider) failStep(step string, impasse contracts.Impasse) {
	at := atStep(step)
	d.emit(contracts.Event{Place: at, Climbed: &contracts.Climbed{Impasse: impasse}})
	d.move(moveTo(step, contracts.StepFailed, impasse.Detail))
	if checkpoint := d.step(at).Checkpoint; checkpoint.Decision.Verdict.Accepted() {
		d.emit(contracts.Event{Place: at, Queued: &checkpoint.Snapshot})
	}
	if !plan.IsOwn(step) {
		d.flag(contracts.Cause{Step: step, Text: "Step " + step + " failed. " + clip.Line(impasse.Detail, maxCause), Recovery: true})
	}
}
