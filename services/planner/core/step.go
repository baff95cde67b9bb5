package core

import (
	"fmt"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const needsModel = "Mechanical fixers cannot repair what is left. Set a provider's key, or name a model or an agent: " +
	"--model openai-compatible/NAME --base-url URL, or --agent CMD"

// planOneStep gives the goal its only step, once the base is known.
func (d *decider) planOneStep() {
	step := contracts.Step{ID: "main"}
	d.emit(contracts.Event{Planned: &contracts.Planned{Version: 1, Steps: []contracts.Step{step}}})
	start := *d.Base
	start.Snapshot = d.firstDraft()
	if d.hasWorkToTakeUp() {
		d.takeUp(mainLine(step.ID), start)
		return
	}
	d.engage(mainLine(step.ID), d.Terms.Actuators[0], start)
}

// isOfGraph reports whether the step is one of a graph, and not a goal's only step.
func (s Step) isOfGraph() bool { return s.Scope != nil }

// engage hands a branch to an actuator, which starts from the given tree.
// Fixers that would have nothing to fix are passed over for the reader. Without a reader, the tree goes to the gate as it is.
func (d *decider) engage(at contracts.Place, actuator contracts.Actuator, from Checkpoint) {
	hasNothingToFix := actuator == contracts.Mechanical && from.Decision.Targets == 0
	reader, hasReader := d.reader()
	if hasNothingToFix && hasReader {
		actuator = reader
	}
	engaged := contracts.Engaged{Actuator: actuator, Draft: from.Snapshot, Packet: from.Decision.Packet}
	if actuator == contracts.Model {
		engaged.Duty = contracts.Acting
	}
	d.brief(at, engaged)
	if hasNothingToFix && !hasReader {
		d.offer(at, contracts.ForGate, from.Snapshot)
	}
}

// brief starts a branch afresh. A reader is then told the goal, its step, and any more entries.
func (d *decider) brief(at contracts.Place, engaged contracts.Engaged, more ...contracts.Entry) {
	d.emit(contracts.Event{Place: at, Engaged: &engaged})
	if !isReader(engaged.Actuator) {
		return
	}
	d.tell(at, contracts.Entry{Kind: contracts.EntryBrief, Blob: engaged.Packet, Tolerates: d.toleratesForTargets()})
	if world := d.Result.World; world != nil {
		step, _ := plan.Find(*world, at.Step)
		// The scope may have been widened since the plan was made.
		step.Writes = d.step(at).Scope.Writes
		d.tell(at, contracts.Entry{Kind: contracts.EntryStep, Text: plan.Describe(step, *world)})
	}
	d.tellWords(at)
	for _, entry := range more {
		d.tell(at, entry)
	}
}

// isReader reports whether an actuator can read the goal. Fixers and a patch cannot.
func isReader(a contracts.Actuator) bool { return a == contracts.Model || a == contracts.Agent }

// reader returns the goal's model or outside agent, and whether it has one.
func (s State) reader() (contracts.Actuator, bool) {
	last := s.Terms.Actuators[len(s.Terms.Actuators)-1]
	return last, isReader(last)
}

// handToReader passes the branch on when the mechanical fixers have done all they can.
func (d *decider) handToReader(at contracts.Place, from Checkpoint) {
	reader, hasReader := d.reader()
	if !hasReader {
		d.stopWork(at, contracts.ReasonNeedsModel, needsModel)
		return
	}
	d.engage(at, reader, from)
}

func (d *decider) advanceSteps() {
	for _, listed := range d.Steps {
		// A move on one step can drop another, or end the goal.
		step := d.step(atStep(listed.ID))
		if step != nil && !d.Ended() {
			d.advanceStep(*step)
		}
	}
}

// advanceStep makes one move, if the step has one.
func (d *decider) advanceStep(step Step) {
	at := atStep(step.ID)
	switch step.Phase() {
	case StepStarting, StepMerging:
		d.advanceJudging(at)
	case StepWorking:
		d.advanceBranch(mainLine(step.ID))
	case StepInRound:
		d.advanceRound(at)
	case StepQueued:
		d.merge(at)
	case StepAwaitingAdvice, StepStopped:
		// Only a person or a change of plan moves it on.
	}
}

// advanceBranch makes one move, if the branch has one.
func (d *decider) advanceBranch(at contracts.Place) {
	switch d.branch(at).Phase() {
	case BranchActing:
		d.act(at)
	case BranchJudging:
		d.advanceJudging(at)
	case BranchHeld, BranchParked:
		// It waits for a person, or for the rest of its round.
	}
}

// act asks for the actuator's next piece of work, once its last is in.
func (d *decider) act(at contracts.Place) {
	if d.isBusyAt(at) {
		return
	}
	branch := d.branch(at)
	switch {
	case branch.Actuator == contracts.Model:
		d.takeTurn(at)
	case branch.Actuator == contracts.Agent && branch.Rounds >= d.Terms.Limits.MaxRounds:
		d.stuck(at, contracts.ReasonBudget, fmt.Sprintf("The agent's budget of %d rounds ran out. Raise it with --max-rounds.", branch.Rounds))
	case branch.Actuator == contracts.Agent:
		d.tellWords(at)
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name})
	}
}

// onEffect takes toolexec's reply. A model goes on until it submits, while the work of any other actuator goes straight to the gate.
func (d *decider) onEffect(at contracts.Place, request int, effect contracts.Effect) {
	before := d.branch(at)
	d.emit(contracts.Event{Place: at, Request: request, Acted: &effect})
	if before == nil {
		// The only action that belongs to no branch is a merge.
		joined := contracts.Offered{Purpose: contracts.ForMerge, Candidate: effect.Draft, Conflicts: effect.Conflicts}
		d.emit(contracts.Event{Place: at, Offered: &joined})
		return
	}
	isUnchanged := effect.Draft.Tree == before.Draft.Tree
	switch {
	case effect.Question != nil:
		// The branch is now held, and askNextQuestion puts the question to a person.
	case before.Actuator == contracts.Model:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryOutput, Blob: effect.Output})
	case before.Actuator == contracts.Mechanical && isUnchanged:
		d.handToReader(at, d.step(at).Checkpoint)
	case before.Actuator == contracts.Agent && effect.Refused:
		d.tell(at, contracts.Entry{Kind: contracts.EntryRefusal, Blob: effect.Output})
	default:
		d.emit(contracts.Event{Place: at, Offered: offerOf(effect)})
	}
}

// offerOf returns the submission that an effect stands for. An outside agent's own words go before Pawl's summary of its run.
func offerOf(effect contracts.Effect) *contracts.Offered {
	offered := &contracts.Offered{
		Purpose:     contracts.ForGate,
		Candidate:   effect.Draft,
		Summary:     effect.Summary,
		TestChanges: effect.TestChanges,
	}
	if effect.Explanation != "" {
		offered.Summary = effect.Explanation
		offered.By = contracts.Agent
	}
	return offered
}
