package core

import (
	"fmt"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Input is something that happened to a goal. With only Now set, it is a tick.
type Input struct {
	Now      time.Time
	Open     *contracts.Opened
	Answer   *Answer
	Response *contracts.Response
	Report   *contracts.StepReport
	Event    *contracts.DomainEvent
	Cancel   bool
	// Resume says that nothing has run since the goal's last event.
	Resume bool
	// Slept is the time for which the planner has not run since it last decided on the goal, as when a laptop sleeps.
	Slept time.Duration
	// Fault says that what is stored of the goal cannot be read, so that it can only end.
	Fault *contracts.Failure
	// Hold keeps a goal that has yet to start waiting for its turn, with its clock not running.
	Hold bool
	// Rules holds the domain's pure hooks. Their answers go into events, so Apply needs none.
	Rules plan.Rules
}

// Answer is a worker's reply. One field is set beside Request.
type Answer struct {
	Request int
	Thought *contracts.Thought
	Effect  *contracts.Effect
	Reading *contracts.Reading
	Ruling  *contracts.Ruling
	Pushed  *contracts.Pushed
	Failure *contracts.Failure
}

// Decide returns the events that follow from an input, or none if it is stale.
//
// A goal runs like this. It opens, and its base is judged to learn the targets
// (judging.go). A step hands its draft to one actuator after another (step.go);
// the model takes turns of tool calls (turn.go, think.go), and some actions wait
// for a person (waiting.go). Each tree that an actuator offers is judged. A hard
// pass ends the step, a descent becomes the checkpoint, a rejection spends budget,
// and a step that is stuck climbs a ladder (ladder.go, search.go).
//
// A small goal has one step, and ends with it (ending.go). A large one gets a graph
// (drafting.go), whose steps run side by side (schedule.go) and merge into a trunk
// (merging.go). Reports and events move it on (news.go), and may change it (replan.go).
func Decide(s State, in Input) []contracts.Event {
	if s.Ended() || (!s.Opened() && in.Open == nil) {
		return nil
	}
	d := &decider{State: s, now: in.Now, rules: in.Rules}
	if in.Fault != nil {
		d.fail(*in.Fault)
		return d.events
	}
	if !s.Opened() || s.Queued() {
		d.open(in)
		return d.events
	}
	rested := s.Resting()
	sinceLastEvent := d.now.Sub(d.Time)
	switch {
	case rested || in.Resume:
		d.extendDeadline(sinceLastEvent)
	case in.Slept > 0 && sinceLastEvent > 0:
		// Whatever came before the last event, another planner was awake for it or has given it back.
		d.extendDeadline(min(in.Slept, sinceLastEvent))
	}
	d.takeInput(in)
	d.enforceDeadlines()
	d.advance()
	if rested && len(d.events) == 1 {
		// The clock can as well be put right when something does happen.
		return nil
	}
	return d.events
}

// decider collects events, applying each so that the next is decided on fresh state.
type decider struct {
	State
	now    time.Time
	rules  plan.Rules
	events []contracts.Event
}

func (d *decider) emit(e contracts.Event) {
	d.State = Apply(d.State, e, d.now)
	d.events = append(d.events, e)
}

// extendDeadline moves the deadline on, by a time in which the goal did no work.
func (d *decider) extendDeadline(idle time.Duration) {
	d.emit(contracts.Event{Clocked: &contracts.Clocked{Deadline: d.Deadline.Add(idle)}})
}

func (d *decider) takeInput(in Input) {
	switch {
	case in.Cancel:
		d.end(contracts.Cancelled, "", "")
	case in.Answer != nil:
		d.takeAnswer(*in.Answer)
	case in.Response != nil:
		d.hear(in.Response.Receipt, func() error { return d.respond(*in.Response) })
	case in.Report != nil:
		d.hear(in.Report.Receipt, func() error { return d.report(*in.Report) })
	case in.Event != nil:
		d.hear(in.Event.Receipt, func() error { return d.observe(in.Event.Event) })
	}
}

func (d *decider) enforceDeadlines() {
	if q := d.Result.Question; q != nil && q.Expired(d.now) {
		d.endWait(contracts.Expire, "")
	}
	switch {
	case d.Ended() || d.now.Before(d.Deadline):
	case d.isPushing():
		d.onPushed(d.Requests, contracts.Pushed{Error: "the time budget ran out before the push was confirmed"})
	default:
		d.stop(contracts.ReasonBudget, fmt.Sprintf("The time budget of %s ran out. Raise it with --timeout.", d.Terms.Limits.Timeout))
	}
}

// open takes a goal as far as the start of its work. One that measures nothing needs no turn.
func (d *decider) open(in Input) {
	if !d.Opened() {
		d.emit(contracts.Event{Opened: in.Open})
	}
	switch {
	case d.Terms.Refusal != nil:
		d.fail(*d.Terms.Refusal)
	case in.Cancel:
		d.end(contracts.Cancelled, "", "")
	case !in.Hold || d.unmeasured():
		d.emit(contracts.Event{Clocked: &contracts.Clocked{Deadline: d.now.Add(time.Duration(d.Terms.Limits.Timeout))}})
		d.offer(contracts.Place{}, contracts.ForBaseline, *d.Terms.Workspace.Snapshot, "")
		d.takeInput(in)
		d.advance()
	}
}

// takeAnswer counts a reply only while its request is outstanding, and only from
// the job that was asked.
func (d *decider) takeAnswer(a Answer) {
	ask, outstanding := d.ask(a.Request)
	switch {
	case a.Thought != nil && slices.Contains(d.Orphans, a.Request):
		d.emit(contracts.Event{Request: a.Request, Thought: &contracts.Thought{Usage: a.Thought.Usage}})
	case !outstanding:
	case a.Failure != nil:
		d.onFailure(ask, *a.Failure)
	case a.Thought != nil && ask.Job == contracts.Think.Name:
		d.onThought(ask, *a.Thought)
	case a.Effect != nil && ask.Job == contracts.Act.Name:
		d.onEffect(ask.Place, ask.ID, *a.Effect)
	case a.Reading != nil && ask.Job == contracts.Verify.Name:
		d.emit(contracts.Event{Place: ask.Place, Request: ask.ID, Measured: a.Reading})
	case a.Ruling != nil && ask.Job == contracts.Score.Name:
		d.onRuling(ask, *a.Ruling)
	case a.Pushed != nil && ask.Job == contracts.Push.Name:
		d.onPushed(ask.ID, *a.Pushed)
	}
}

func (d *decider) onFailure(ask Ask, failure contracts.Failure) {
	switch {
	case ask.Job == contracts.Push.Name:
		d.onPushed(ask.ID, contracts.Pushed{Error: failure.Message})
	case ask.Job == contracts.Think.Name && ask.Step == "":
		d.onThought(ask, contracts.Thought{Failure: &failure})
	default:
		d.fail(failure)
	}
}

// advance starts whatever should now be under way, until that leads to nothing
// more. So an open goal always has something pending, or something that it waits for.
func (d *decider) advance() {
	for before := -1; before != len(d.events); {
		before = len(d.events)
		for _, move := range []func(){d.advanceGoal, d.advancePlanning, d.schedule, d.advanceSteps, d.askNextQuestion, d.closeGraph} {
			if q := d.Result.Question; !d.Ended() && !d.isPushing() && (q == nil || q.Kind != contracts.ApproveEnd) {
				move()
			}
		}
	}
	if !d.Ended() {
		d.recordPace()
	}
}

func (d *decider) advanceGoal() {
	if d.Judging != nil {
		d.advanceJudging(contracts.Place{})
	}
}

// planOneStep gives the goal its single step, once the base is known.
func (d *decider) planOneStep() {
	step := contracts.Step{ID: "main"}
	d.emit(contracts.Event{Planned: &contracts.Planned{Version: 1, Steps: []contracts.Step{step}}})
	start := *d.Base
	if d.Terms.Start != nil {
		start.Snapshot = *d.Terms.Start
	}
	d.engage(mainLine(step.ID), d.Terms.Actuators[0], start)
}

// request does nothing while the goal has its fill of them. It is tried again after the next answer.
func (d *decider) request(at contracts.Place, asked contracts.Asked) {
	if len(d.Outstanding) < MaxOutstanding {
		d.emit(contracts.Event{Place: at, Request: d.Requests + 1, Asked: &asked})
	}
}
