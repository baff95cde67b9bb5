package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxName bounds a name that comes from outside, such as a receipt, before it is recorded or quoted.
const maxName = 100

// errRepeat says that a message has been taken before, so that nothing is recorded of it.
var errRepeat = errors.New("it has been heard before")

// hear takes a message from outside once, however often it is delivered. It records
// under the message's receipt whether take refused it, which is how the sender finds out.
func (d *decider) hear(receipt string, take func() error) {
	receipt = clip.Line(receipt, maxName)
	if slices.Contains(d.Receipts, receipt) {
		return
	}
	// An overdue timer comes first, since it may be all that a reported step waits for.
	if until := d.Result.Until; !until.IsZero() && !d.now.Before(until) {
		d.repeatUntilQuiet(d.schedule)
	}
	err := take()
	if errors.Is(err, errRepeat) || receipt == "" || d.Ended() {
		return
	}
	heard := contracts.Heard{Receipt: receipt}
	if err != nil {
		heard.Refusal = err.Error()
	}
	d.emit(contracts.Event{Heard: &heard})
}

// checkTakesNews returns an error that says why the goal has no use for a report or an event, or nil if it has.
func (s State) checkTakesNews() error {
	switch {
	case s.Result.World == nil:
		return errors.New("the goal has one step, and no graph")
	case !s.hasPlan():
		return errors.New("the goal has no plan yet")
	case s.Judging != nil || s.isFinishing():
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
	if earlier, found := lists.Find(d.Observations, func(old contracts.Observation) bool { return old.ID == o.ID }); found {
		if earlier.Event == o.Event {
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

// report takes a person's word on a step, such as that it is done.
func (d *decider) report(r contracts.StepReport) error {
	if err := d.checkTakesNews(); err != nil {
		return err
	}
	step, found := plan.Find(d.world(), r.Step)
	if !found {
		return fmt.Errorf("the plan has no step %q", clip.Line(r.Step, maxName))
	}
	board := newBoard(d.world())
	if err := board.checkAction(step, r.Action); err != nil {
		return err
	}
	moves, err := board.movesFor(step, r)
	if err != nil {
		return err
	}

	r.Step = step.ID
	r.Note = clip.Line(r.Note, maxNote)
	if !d.isUnmeasured() {
		r.Snapshot = nil
	}
	d.emit(contracts.Event{Reported: &r})
	d.move(moves...)
	if r.Action == contracts.ActionFail && !plan.IsOwn(step.ID) {
		d.flag(contracts.Cause{Step: step.ID, Text: strings.TrimSpace("Step " + step.ID + " was reported as failed. " + r.Note)})
	}
	return nil
}

// routes holds the states that each action takes a step through. A step skips those that it is past.
var routes = map[contracts.StepAction][]contracts.StepState{
	contracts.ActionStart: {contracts.StepReady, contracts.StepActive},
	contracts.ActionDone:  {contracts.StepReady, contracts.StepActive, contracts.StepCompleted},
	contracts.ActionFail:  {contracts.StepActive, contracts.StepFailed},
	contracts.ActionPause: {contracts.StepPaused},
	contracts.ActionRetry: {contracts.StepReady},
	contracts.ActionSkip:  {contracts.StepSkipped},
}

// checkAction returns an error unless a person may take the action on such a step.
func (b *board) checkAction(step contracts.LiveStep, action contracts.StepAction) error {
	isSkip := action == contracts.ActionSkip
	switch {
	case routes[action] == nil:
		return fmt.Errorf("%q is not one of done, skip, fail, start, pause, retry", clip.Line(string(action), maxName))
	case step.State.Final():
		return fmt.Errorf("step %s is %s, and never changes", step.ID, step.State)
	case step.Executor == contracts.ByAgent && !isSkip && action != contracts.ActionRetry:
		return fmt.Errorf("step %s is an agent's, so only the gate can complete it. You can skip it, or retry it once it has failed", step.ID)
	case step.Executor == contracts.ByWaiting && (action == contracts.ActionStart || action == contracts.ActionPause):
		return fmt.Errorf("step %s is a wait, which starts by itself and cannot be paused", step.ID)
	case step.State == contracts.StepBlocked && !isSkip:
		return fmt.Errorf("step %s is blocked until these are finished: %s", step.ID, strings.Join(b.unfinishedBefore(step.Step), ", "))
	default:
		return nil
	}
}

// movesFor returns the moves that take a step along the route of a report's action.
func (b *board) movesFor(step contracts.LiveStep, r contracts.StepReport) ([]contracts.Move, error) {
	route := routes[r.Action]
	end := route[len(route)-1]
	impossible := fmt.Errorf("step %s is %s, and cannot become %s", step.ID, step.State, end)
	if step.State == end {
		return nil, impossible
	}
	var moves []contracts.Move
	for state := step.State; state != end; {
		next, found := furthestFrom(state, route)
		if !found {
			return nil, impossible
		}
		if scarce := b.scarceResource(step.Step); next == contracts.StepActive && scarce != "" {
			return nil, fmt.Errorf("step %s needs the resource %q, which active steps hold: finish or pause one of them first", step.ID, scarce)
		}
		note := ""
		if next == end && !end.Final() {
			note = r.Note
		}
		moves = append(moves, moveTo(step.ID, next, note))
		state = next
	}
	return moves, nil
}

// furthestFrom returns the last state of a route that one move can reach. So a paused step is completed without taking its resources again.
func furthestFrom(state contracts.StepState, route []contracts.StepState) (contracts.StepState, bool) {
	for _, next := range slices.Backward(route) {
		if state.MayBecome(next) {
			return next, true
		}
	}
	return "", false
}
