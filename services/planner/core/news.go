package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// hear takes a message from outside once, and answers its receipt.
func (d *decider) hear(receipt string, take func() error) {
	receipt = clip.Line(receipt, 100)
	if slices.Contains(d.Receipts, receipt) {
		return
	}
	// An overdue timer comes first, since it may be all that a reported step waits for.
	if until := d.Result.Until; !until.IsZero() && !d.now.Before(until) {
		for before := -1; before != len(d.events); d.schedule() {
			before = len(d.events)
		}
	}
	heard := contracts.Heard{Receipt: receipt}
	switch err := take(); {
	case errors.Is(err, errRepeat) || receipt == "" || d.Ended():
		return
	case err != nil:
		heard.Refusal = err.Error()
	}
	d.emit(contracts.Event{Heard: &heard})
}

var errRepeat = errors.New("it has been heard before")

// checkTakesNews says why the goal has no use for a report or an event.
func (d *decider) checkTakesNews() error {
	switch q := d.Result.Question; {
	case d.Result.World == nil:
		return errors.New("the goal has one step, and no graph")
	case d.world().Version == 0:
		return errors.New("the goal has no plan yet")
	case d.Judging != nil || d.isPushing() || (q != nil && q.Kind == contracts.ApproveEnd):
		return errors.New("every step is finished, and the goal is about to end")
	default:
		return nil
	}
}

// observe turns a domain event into an observation, and has that assessed.
func (d *decider) observe(event contracts.JSON) error {
	if err := d.rules.Current(d.Terms.Domain); err != nil {
		return fmt.Errorf("the goal takes no more events: %w", err)
	}
	o, err := d.rules.Observe(event, d.now)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(d.Observations, func(old contracts.Observation) bool { return old.ID == o.ID }); i >= 0 {
		if d.Observations[i].Event == o.Event {
			return errRepeat
		}
		return fmt.Errorf("an event with the id %s and other content has been accepted: give this one a new id", o.ID)
	}
	if len(d.Observations) >= contracts.MaxObservations {
		return fmt.Errorf("the goal has had %d events, which is the limit", contracts.MaxObservations)
	}
	if err := d.checkTakesNews(); err != nil {
		return err
	}
	d.emit(contracts.Event{Observed: &o})
	d.flag(contracts.Cause{Event: o.ID, Text: clip.Line(fmt.Sprintf("The event %s came: %s", o.ID, o.Event), maxCause)})
	return nil
}

// routes holds the states that each action takes a step through. It skips those that the step is past.
var routes = map[contracts.StepAction][]contracts.StepState{
	contracts.ActionStart: {contracts.StepReady, contracts.StepActive},
	contracts.ActionDone:  {contracts.StepReady, contracts.StepActive, contracts.StepCompleted},
	contracts.ActionFail:  {contracts.StepActive, contracts.StepFailed},
	contracts.ActionPause: {contracts.StepPaused},
	contracts.ActionRetry: {contracts.StepReady},
	contracts.ActionSkip:  {contracts.StepSkipped},
}

func (d *decider) report(r contracts.StepReport) error {
	if err := d.checkTakesNews(); err != nil {
		return err
	}
	step, found := plan.Find(d.world(), r.Step)
	if !found {
		return fmt.Errorf("the plan has no step %q", clip.Line(r.Step, 100))
	}
	moves, err := d.movesFor(step, r)
	if err != nil {
		return err
	}
	r.Step = step.ID
	r.Note = clip.Line(r.Note, maxNote)
	if !d.unmeasured() {
		r.Snapshot = nil
	}
	d.emit(contracts.Event{Reported: &r})
	d.move(moves...)
	if r.Action == contracts.ActionFail && !plan.IsOwn(step.ID) {
		d.flag(contracts.Cause{Step: step.ID, Text: strings.TrimSpace("Step " + step.ID + " was reported as failed. " + r.Note)})
	}
	return nil
}

func (d *decider) movesFor(step contracts.LiveStep, r contracts.StepReport) ([]contracts.Move, error) {
	route := routes[r.Action]
	b := newBoard(d.world())
	switch steers := r.Action == contracts.ActionSkip || r.Action == contracts.ActionRetry; {
	case route == nil:
		return nil, fmt.Errorf("%q is not one of done, skip, fail, start, pause, retry", clip.Line(string(r.Action), 100))
	case step.State.Final():
		return nil, fmt.Errorf("step %s is %s, and never changes", step.ID, step.State)
	case step.Executor == contracts.ByAgent && !steers:
		return nil, fmt.Errorf("step %s is an agent's, so only the gate can complete it. You can skip it, or retry it once it has failed", step.ID)
	case step.Executor == contracts.ByWaiting && (r.Action == contracts.ActionStart || r.Action == contracts.ActionPause):
		return nil, fmt.Errorf("step %s is a wait, which starts by itself and cannot be paused", step.ID)
	case step.State == contracts.StepBlocked && r.Action != contracts.ActionSkip:
		return nil, fmt.Errorf("step %s is blocked until these are finished: %s", step.ID, strings.Join(b.unfinishedBefore(step.Step), ", "))
	}
	var moves []contracts.Move
	for state, last := step.State, route[len(route)-1]; state != last || len(moves) == 0; {
		// The furthest state that can be reached, so that a paused step is completed without taking its resources again.
		i := len(route) - 1
		for i >= 0 && !state.MayBecome(route[i]) {
			i--
		}
		if i < 0 || step.State == last {
			return nil, fmt.Errorf("step %s is %s, and cannot become %s", step.ID, step.State, last)
		}
		state = route[i]
		if state == contracts.StepActive && b.scarceResource(step.Step) != "" {
			return nil, fmt.Errorf("step %s needs the resource %q, which active steps hold: finish or pause one of them first", step.ID, b.scarceResource(step.Step))
		}
		moves = append(moves, moveTo(step.ID, state, ""))
	}
	if last := &moves[len(moves)-1]; !last.State.Final() {
		*last = moveTo(step.ID, last.State, r.Note)
	}
	return moves, nil
}
