package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const maxNote = 300

func moveTo(step string, state contracts.StepState, note string) contracts.Move {
	return contracts.Move{Step: step, Progress: contracts.Progress{State: state, Note: clip.Line(note, maxNote)}}
}

func (d *decider) move(moves ...contracts.Move) {
	if len(moves) > 0 {
		d.emit(contracts.Event{Moved: &contracts.Moved{Moves: moves}})
	}
}

// schedule moves on every step that can, in the plan's order. A person's step stays ready until they report on it.
func (d *decider) schedule() {
	if d.world().Version == 0 {
		return
	}
	if d.Result.Question != nil && d.WaitsAt.Step != "" && d.step(d.WaitsAt) == nil {
		d.closeQuestion(contracts.Withdraw, "")
	}
	b := newBoard(d.world())
	held := d.stepsUnderReplan()
	var moves []contracts.Move
	for _, step := range d.world().Steps {
		if step.State == contracts.StepBlocked && len(b.unfinishedBefore(step.Step)) == 0 {
			step.State = contracts.StepReady
			moves = append(moves, moveTo(step.ID, contracts.StepReady, ""))
		}
		if step.State == contracts.StepReady && b.scarceResource(step.Step) == "" &&
			(step.Executor == contracts.ByWaiting || (step.Executor == contracts.ByAgent && !held[step.ID] && b.agents < d.Terms.Limits.MaxParallel)) {
			b.occupy(step.Step)
			step.Progress = contracts.Progress{State: contracts.StepActive, Note: step.Note, Due: d.timerOf(step.Wait)}
			moves = append(moves, contracts.Move{Step: step.ID, Progress: step.Progress})
		}
		if event, over := d.waitIsOver(step); over {
			moves = append(moves, contracts.Move{Step: step.ID, Progress: contracts.Progress{State: contracts.StepCompleted}, Event: event})
		}
	}
	d.move(moves...)
	for _, step := range d.world().Steps {
		if step.State == contracts.StepActive && step.Executor == contracts.ByAgent && d.step(mainLine(step.ID)) == nil {
			d.beginStep(step.Step)
		}
	}
}

func (d *decider) timerOf(w *contracts.Wait) time.Time {
	switch {
	case w == nil:
		return time.Time{}
	case w.For > 0:
		return d.now.Add(time.Duration(w.For))
	default:
		return w.Until.UTC()
	}
}

// waitIsOver counts an event that came before the wait began, unless that has ended another wait.
func (d *decider) waitIsOver(step contracts.LiveStep) (event string, over bool) {
	if step.State != contracts.StepActive || step.Wait == nil {
		return "", false
	}
	if i := slices.IndexFunc(d.Unclaimed, func(o contracts.Observation) bool { return o.Type == step.Wait.Event }); i >= 0 {
		return d.Unclaimed[i].ID, true
	}
	return "", step.Wait.Event == "" && !d.now.Before(step.Due)
}

// beginStep starts an agent step from the trunk, which holds the work of all that it depends on.
func (d *decider) beginStep(step contracts.Step) {
	at := contracts.Place{Step: step.ID}
	scope := contracts.StepScope{Step: step.ID, Writes: step.Writes, Targets: step.Targets, Capability: step.Capability}
	began := contracts.Began{From: d.Trunk.Snapshot, Scope: scope, Rejections: d.Terms.Rejections}
	if own := d.rules.Domain.Within(scope).Energy.Budget; own > 0 {
		began.Rejections = own
	}
	d.emit(contracts.Event{Place: at, Began: &began})
	d.offer(at, contracts.ForStep, began.From, "")
}

// board is what decides whether a step may start.
type board struct {
	finished  map[string]bool
	resources map[string]contracts.Resource
	agents    int
}

func newBoard(world contracts.World) *board {
	b := &board{finished: map[string]bool{}, resources: maps.Clone(world.Resources)}
	for _, step := range world.Steps {
		b.finished[step.ID] = step.State.Final()
		if step.State == contracts.StepActive && step.Executor == contracts.ByAgent {
			b.agents++
		}
	}
	return b
}

// unfinishedBefore returns the unfinished steps that one is after.
func (b *board) unfinishedBefore(step contracts.Step) []string {
	return lists.Without(step.After, func(id string) bool { return b.finished[id] })
}

// scarceResource names a resource of which too little is free, or returns "".
func (b *board) scarceResource(step contracts.Step) string {
	for _, name := range slices.Sorted(maps.Keys(step.Resources)) {
		if r := b.resources[name]; r.Used+step.Resources[name] > r.Capacity {
			return name
		}
	}
	return ""
}

func (b *board) occupy(step contracts.Step) {
	for name, amount := range step.Resources {
		b.resources[name] = contracts.Resource{Capacity: b.resources[name].Capacity, Used: b.resources[name].Used + amount}
	}
	if step.Executor == contracts.ByAgent {
		b.agents++
	}
}
