package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxNote bounds what is noted about a step or a branch.
const maxNote = contracts.MaxNote

func moveTo(step string, state contracts.StepState, note string) contracts.Move {
	return contracts.Move{Step: step, Progress: contracts.Progress{State: state, Note: clip.Line(note, maxNote)}}
}

// move changes the states that the plan's steps are in.
func (d *decider) move(moves ...contracts.Move) {
	if len(moves) > 0 {
		d.emit(contracts.Event{Moved: &contracts.Moved{Moves: moves}})
	}
}

// schedule moves on every step of the plan that can, and starts the work on the agent steps that have become active.
func (d *decider) schedule() {
	if !d.hasPlan() {
		return
	}
	asksAboutDroppedStep := d.Result.Question != nil && !isGoal(d.WaitsAt) && d.step(d.WaitsAt) == nil
	if asksAboutDroppedStep {
		d.closeQuestion(contracts.Withdraw, "")
	}
	d.move(d.dueMoves()...)
	for _, step := range d.world().Steps {
		if isActiveAgentStep(step) && d.step(atStep(step.ID)) == nil {
			d.beginStep(step.Step)
		}
	}
}

func isActiveAgentStep(step contracts.LiveStep) bool {
	return step.State == contracts.StepActive && step.Executor == contracts.ByAgent
}

// dueMoves returns the moves that need no person, in the plan's order. One step may become ready, active and completed in a row.
func (d *decider) dueMoves() []contracts.Move {
	board := newBoard(d.world())
	underReplan := d.stepsUnderReplan()
	var moves []contracts.Move
	for _, step := range d.world().Steps {
		if step.State == contracts.StepBlocked && len(board.unfinishedBefore(step.Step)) == 0 {
			step.State = contracts.StepReady
			moves = append(moves, moveTo(step.ID, contracts.StepReady, ""))
		}
		// A person's step stays ready until they report on it.
		agentMayStart := step.Executor == contracts.ByAgent && !underReplan[step.ID] && board.agents < d.Terms.Limits.MaxParallel
		startsByItself := agentMayStart || step.Executor == contracts.ByWaiting
		if step.State == contracts.StepReady && startsByItself && board.scarceResource(step.Step) == "" {
			board.occupy(step.Step)
			step.Progress = contracts.Progress{State: contracts.StepActive, Note: step.Note, Due: d.timerOf(step.Wait)}
			moves = append(moves, contracts.Move{Step: step.ID, Progress: step.Progress})
		}
		if event, isOver := d.waitIsOver(step); isOver {
			moves = append(moves, contracts.Move{Step: step.ID, Progress: contracts.Progress{State: contracts.StepCompleted}, Event: event})
		}
	}
	return moves
}

// timerOf returns when a wait that starts now is over. It returns the zero time if there is no wait, or it is for an event.
func (d *decider) timerOf(wait *contracts.Wait) time.Time {
	switch {
	case wait == nil:
		return time.Time{}
	case wait.For > 0:
		return d.now.Add(time.Duration(wait.For))
	default:
		return wait.Until.UTC()
	}
}

// waitIsOver reports whether a step's wait has ended, with the id of the event that ended it, if one did.
// An event that came before the wait began counts too, unless it has ended another wait.
func (d *decider) waitIsOver(step contracts.LiveStep) (event string, isOver bool) {
	if step.State != contracts.StepActive || step.Wait == nil {
		return "", false
	}
	if awaited, found := lists.Find(d.Unclaimed, func(o contracts.Observation) bool { return o.Type == step.Wait.Event }); found {
		return awaited.ID, true
	}
	isTimer := step.Wait.Event == ""
	return "", isTimer && !d.now.Before(step.Due)
}

// beginStep starts an agent step from the trunk, which holds the work of all that it depends on.
func (d *decider) beginStep(step contracts.Step) {
	at := atStep(step.ID)
	scope := contracts.StepScope{Step: step.ID, Writes: step.Writes, Targets: step.Targets, Capability: step.Capability}
	began := contracts.Began{From: d.Trunk.Snapshot, Scope: scope, Rejections: d.Terms.Rejections}
	if ownBudget := d.rules.Domain.Within(scope).Energy.Budget; ownBudget > 0 {
		began.Rejections = ownBudget
	}
	d.emit(contracts.Event{Place: at, Began: &began})
	d.offer(at, contracts.ForStep, began.From)
}

// board is a scratch summary of a plan, from which to tell whether a step may start.
type board struct {
	finished  map[string]bool
	resources map[string]contracts.Resource
	// agents counts the agent steps that are active.
	agents int
}

func newBoard(world contracts.World) *board {
	b := &board{finished: map[string]bool{}, resources: maps.Clone(world.Resources)}
	for _, step := range world.Steps {
		b.finished[step.ID] = step.State.Final()
		if isActiveAgentStep(step) {
			b.agents++
		}
	}
	return b
}

// unfinishedBefore returns the steps that a step still has to wait for.
func (b *board) unfinishedBefore(step contracts.Step) []string {
	return lists.Without(step.After, func(id string) bool { return b.finished[id] })
}

// scarceResource names a resource of which too little is free for the step, or returns "".
func (b *board) scarceResource(step contracts.Step) string {
	for _, name := range slices.Sorted(maps.Keys(step.Resources)) {
		resource := b.resources[name]
		if resource.Used+step.Resources[name] > resource.Capacity {
			return name
		}
	}
	return ""
}

// occupy takes what a step holds while it is active.
func (b *board) occupy(step contracts.Step) {
	for name, amount := range step.Resources {
		resource := b.resources[name]
		resource.Used += amount
		b.resources[name] = resource
	}
	if step.Executor == contracts.ByAgent {
		b.agents++
	}
}
