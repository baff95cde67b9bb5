package core

import (
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Input is something that happened to a goal. With only Now set, it is a tick.
type Input struct {
	Now      time.Time
	Open     *contracts.Opened
	Answer   *Answer
	Response *contracts.Response
	Cancel   bool
	// Resume says that nothing has run since the goal's last event.
	Resume bool
}

// Answer is a worker's reply. One field is set beside Request.
type Answer struct {
	Request int
	Thought *contracts.Thought
	Effect  *contracts.Effect
	Reading *contracts.Reading
	Ruling  *contracts.Ruling
	Failure *contracts.Failure
}

// Decide returns the events that follow from an input, or none if it is stale.
//
// A goal runs like this. It opens, and its base is judged to learn the targets
// (judging.go). That gives it a plan. A step hands its draft to one actuator
// after another (step.go); the model takes turns of tool calls (turn.go, think.go),
// and some actions wait for a person (waiting.go). Each tree that an actuator
// offers is judged. A hard pass ends the goal, a descent becomes the checkpoint,
// and a rejection spends budget (ending.go).
func Decide(s State, in Input) []contracts.Event {
	if s.Ended() || (!s.Opened() && in.Open == nil) {
		return nil
	}
	d := &decider{State: s, now: in.Now}
	switch {
	case !s.Opened():
		d.open(*in.Open)
	case in.Cancel:
		d.end(contracts.Cancelled, "", "")
	case in.Resume:
		d.discountIdleTime()
	case in.Answer != nil:
		d.answer(*in.Answer)
	case in.Response != nil:
		d.respond(*in.Response)
	}
	switch {
	case d.Ended() || in.Now.Before(d.Due()):
	case d.Result.Question != nil:
		d.release(contracts.Expire, "")
	default:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The time budget of %s ran out. Raise it with --timeout.", d.Terms.Limits.Timeout))
	}
	d.advance()
	return d.events
}

// decider collects events, applying each so that the next is decided on fresh state.
type decider struct {
	State
	now    time.Time
	events []contracts.Event
}

func (d *decider) emit(e contracts.Event) {
	d.State = Apply(d.State, e, d.now)
	d.events = append(d.events, e)
}

func (d *decider) discountIdleTime() {
	d.emit(contracts.Event{Clocked: &contracts.Clocked{Deadline: d.Deadline.Add(d.now.Sub(d.Time))}})
}

func (d *decider) open(o contracts.Opened) {
	d.emit(contracts.Event{Opened: &o})
	if o.Refusal != nil {
		d.fail(*o.Refusal)
		return
	}
	d.emit(contracts.Event{Clocked: &contracts.Clocked{Deadline: d.now.Add(time.Duration(o.Limits.Timeout))}})
	d.offer(contracts.Place{}, contracts.ForBaseline, *o.Workspace.Snapshot, "")
}

// answer counts a reply only while its request is outstanding, and only from
// the job that was asked.
func (d *decider) answer(a Answer) {
	ask, outstanding := d.ask(a.Request)
	switch {
	case !outstanding:
	case a.Failure != nil:
		d.fail(*a.Failure)
	case a.Thought != nil && ask.Job == contracts.Think.Name:
		d.thought(ask, *a.Thought)
	case a.Effect != nil && ask.Job == contracts.Act.Name:
		d.acted(ask.Place, ask.ID, *a.Effect)
	case a.Reading != nil && ask.Job == contracts.Verify.Name:
		d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Measured: a.Reading})
	case a.Ruling != nil && ask.Job == contracts.Score.Name:
		d.ruled(ask, *a.Ruling)
	}
}

// advance asks for whatever should now be under way, so an open goal always
// has something pending, or waits for a person.
func (d *decider) advance() {
	if !d.Ended() && d.Judging != nil {
		d.gather(contracts.Place{})
	}
	for _, step := range d.Steps {
		for i := range step.Branches {
			d.advanceBranch(contracts.Place{Step: step.ID, Branch: i + 1})
		}
	}
}

// plan gives the goal its single step, once the base is known.
func (d *decider) plan() {
	step := contracts.Step{ID: "main"}
	d.emit(contracts.Event{Planned: &contracts.Planned{Version: 1, Steps: []contracts.Step{step}}})
	start := *d.Base
	if d.Terms.Start != nil {
		start.Snapshot = *d.Terms.Start
	}
	d.engage(contracts.Place{Step: step.ID, Branch: 1}, d.Terms.Actuators[0], start)
}

func (d *decider) request(at contracts.Place, asked contracts.Asked) {
	d.emit(contracts.Event{Place: at, Request: d.Requests + 1, Asked: &asked})
}
