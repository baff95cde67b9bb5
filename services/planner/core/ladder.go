package core

import (
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (d *decider) stuck(at contracts.Place, reason contracts.Reason, detail string) {
	d.climb(at, contracts.Impasse{Reason: reason, Detail: detail})
}

// climb takes a step that is stuck to the next rung that it has: a round of
// branches, the stronger model, a replan, a person, the end. In a graph the last
// three come once the step has failed, so that the other steps go on meanwhile.
func (d *decider) climb(at contracts.Place, impasse contracts.Impasse) {
	if inRound(at) {
		d.stopWork(at, impasse.Reason, impasse.Detail)
		return
	}
	step := d.step(at)
	switch round := d.proposeRound(at, impasse); {
	case round != nil:
		d.startRound(at, impasse, *round)
	case d.canEscalate(at):
		d.restart(at, contracts.Model, contracts.Escalating, contracts.Entry{Kind: contracts.EntryTakeover, Text: impasse.Detail})
	case impasse.Recurring:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryCorrection, Blob: d.branch(at).Packet})
	case d.Terms.Ask && step.Scope == nil && !step.Advised:
		d.emit(contracts.Event{Place: contracts.Place{Step: at.Step}, Climbed: &contracts.Climbed{Impasse: impasse, Person: true}})
	default:
		d.stopWork(at, impasse.Reason, impasse.Detail)
	}
}

func (d *decider) canEscalate(at contracts.Place) bool {
	return d.hasModelFor(contracts.Escalating) && d.branch(at).Duty != contracts.Escalating
}

// restart has an actuator start again from the step's checkpoint.
func (d *decider) restart(at contracts.Place, actuator contracts.Actuator, duty contracts.Duty, told ...contracts.Entry) {
	from := d.step(at).Checkpoint
	d.brief(at, contracts.Engaged{Actuator: actuator, Duty: duty, Draft: from.Snapshot, Packet: from.Decision.Packet}, told...)
}

// onAdvice goes on with what a person said of a step that was stuck, or else ends it.
func (d *decider) onAdvice(id string, choice contracts.Choice, advice string) {
	at := mainLine(id)
	impasse := d.step(at).Rung.Impasse
	branch := *d.branch(at)
	if choice != contracts.Tell {
		d.stopWork(at, impasse.Reason, impasse.Detail)
		return
	}
	d.restart(at, branch.Actuator, branch.Duty, contracts.Entry{Kind: contracts.EntryAdvice, Text: impasse.Detail, Reply: advice})
}

// stopWork ends the work at a place, and no more than that.
func (d *decider) stopWork(at contracts.Place, reason contracts.Reason, detail string) {
	impasse := contracts.Impasse{Reason: reason, Detail: detail}
	switch {
	case at.Step == "":
		d.abandon(contracts.Failure{Reason: reason, Message: detail})
	case inRound(at):
		d.emit(contracts.Event{Place: at, Parked: &impasse})
	case d.step(at).Scope == nil:
		d.stop(reason, detail)
	default:
		d.failStep(contracts.Place{Step: at.Step}, impasse)
	}
}

// failStep keeps what the step did achieve, and has it replanned.
func (d *decider) failStep(at contracts.Place, impasse contracts.Impasse) {
	d.emit(contracts.Event{Place: at, Climbed: &contracts.Climbed{Impasse: impasse}})
	d.move(moveTo(at.Step, contracts.StepFailed, impasse.Detail))
	if checkpoint := d.step(at).Checkpoint; checkpoint.Decision.Verdict.Accepted() {
		d.emit(contracts.Event{Place: at, Queued: &checkpoint.Snapshot})
	}
	if !plan.IsOwn(at.Step) {
		d.flag(contracts.Cause{Step: at.Step, Text: "Step " + at.Step + " failed. " + clip.Line(impasse.Detail, maxCause), Recovery: true})
	}
}
