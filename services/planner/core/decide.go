package core

import (
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxOutstanding caps a goal's unanswered requests, so that one goal with many
// checks cannot fill the queue.
const MaxOutstanding = 16

// Decide returns the events that follow from an input, or none if it is stale.
// It first takes in what happened, and then starts whatever should now be under way.
//
// A goal runs like this. It opens, and its base is judged to learn the targets
// (judging.go, targets.go). A step hands its draft to one actuator after another (step.go);
// the model takes turns of tool calls (turn.go, think.go), and some actions wait
// for a person (waiting.go). Each tree that an actuator offers is judged. A hard
// pass ends the step, a descent becomes the checkpoint, and a rejection spends budget
// (verdicts.go). A step that is stuck climbs a ladder of remedies (ladder.go, search.go).
// A model whose work passes with lines that no test runs gets one chance to add tests (untested.go).
// Changes to tests that it declares wait for a person (declared.go), whose words reach every branch (answers.go).
// No draft is lost to a budget (shortage.go) or to a provider (outage.go), and a later goal can take it up (continuation.go).
//
// A small goal has one step, and ends with it (ending.go). A large one gets a graph
// (drafting.go, reading.go), whose steps run side by side (schedule.go) and merge into a trunk
// (merging.go, closing.go). Reports and events move it on (news.go), and may change it (replan.go).
func Decide(s State, in Input) []contracts.Event {
	isUnknown := !s.Opened() && in.Open == nil
	if isUnknown || s.Ended() {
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

	d.giveBackIdleTime(in)
	d.takeInput(in)
	d.enforceDeadlines()
	d.advance()

	onlyTheDeadlineMoved := s.Resting() && len(d.events) == 1
	if onlyTheDeadlineMoved {
		// That is not worth a record. The same time is given back when something does happen.
		return nil
	}
	return d.events
}

// decider collects the events of one call of Decide. It changes its State only by emitting an event.
//
// Each event replaces the State with a copy. So a *Step or a *Branch that was taken before
// an event goes on showing how things stood then, and must be fetched again to see what changed.
type decider struct {
	State
	now    time.Time
	rules  plan.Rules
	events []contracts.Event
}

// emit records an event and applies it at once, so that the next is decided on fresh state.
func (d *decider) emit(e contracts.Event) {
	d.State = Apply(d.State, e, d.now)
	d.events = append(d.events, e)
}

// request asks a worker for something. It does nothing while the goal has MaxOutstanding
// requests. No work is lost by that, because advance comes to the same point after the next answer.
func (d *decider) request(at contracts.Place, asked contracts.Asked) {
	if d.hasRoomForRequest() {
		d.emit(contracts.Event{Place: at, Request: d.Requests + 1, Asked: &asked})
	}
}

func (s State) hasRoomForRequest() bool { return len(s.Outstanding) < MaxOutstanding }

// open takes a goal as far as the start of its work, unless it has to wait for its turn.
func (d *decider) open(in Input) {
	if !d.Opened() {
		d.emit(contracts.Event{Opened: in.Open})
	}
	switch {
	case d.Terms.Refusal != nil:
		d.fail(*d.Terms.Refusal)
	case in.Cancel:
		d.end(contracts.Cancelled, "", "")
	case in.Hold && !d.isUnmeasured():
		// The goal stays queued. One that measures nothing keeps no verifier busy, and so need not wait.
	default:
		d.setDeadline(d.now.Add(time.Duration(d.Terms.Limits.Timeout)))
		d.offer(atGoal, contracts.ForBaseline, *d.Terms.Workspace.Snapshot)
		d.takeInput(in)
		d.advance()
	}
}

func (d *decider) setDeadline(deadline time.Time) {
	d.emit(contracts.Event{Clocked: &contracts.Clocked{Deadline: deadline}})
}

// giveBackIdleTime moves the deadline on by the time since the last event in which the goal could do no work.
func (d *decider) giveBackIdleTime(in Input) {
	sinceLastEvent := d.now.Sub(d.Time)
	switch {
	case d.Resting() || in.Resume:
		d.setDeadline(d.Deadline.Add(sinceLastEvent))
	case in.Slept > 0 && sinceLastEvent > 0:
		// If the sleep began before the last event, another planner was awake for that part or has given it back.
		d.setDeadline(d.Deadline.Add(min(in.Slept, sinceLastEvent)))
	}
}

func (d *decider) takeInput(in Input) {
	switch {
	case in.Cancel:
		d.cancel()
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

// takeAnswer counts a worker's reply only while its request is outstanding, and only from the job that was asked.
func (d *decider) takeAnswer(a Answer) {
	if a.Thought != nil && slices.Contains(d.Orphans, a.Request) {
		d.emit(contracts.Event{Request: a.Request, Thought: &contracts.Thought{Usage: a.Thought.Usage}})
		return
	}
	ask, isOutstanding := d.ask(a.Request)
	if !isOutstanding {
		return
	}
	switch {
	case a.Failure != nil:
		d.onFailure(ask, *a.Failure)
	case a.Thought != nil && ask.Job == contracts.Think.Name:
		d.onThought(ask, *a.Thought)
	case a.Effect != nil && ask.Job == contracts.Act.Name && isGoal(ask.Place):
		d.onRead(ask.ID, *a.Effect)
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

// onFailure ends the goal when a worker cannot do its job. A goal can outlast only a failed push, and a failed call of the planning model.
func (d *decider) onFailure(ask Ask, failure contracts.Failure) {
	switch {
	case ask.Job == contracts.Push.Name:
		d.onPushed(ask.ID, contracts.Pushed{Error: failure.Message})
	case ask.Job == contracts.Think.Name && isGoal(ask.Place):
		d.onThought(ask, contracts.Thought{Failure: &failure})
	default:
		d.fail(failure)
	}
}

// enforceDeadlines lets an open question expire, and ends a goal whose time has run out.
func (d *decider) enforceDeadlines() {
	if q := d.Result.Question; q != nil && q.Expired(d.now) {
		d.endWait(contracts.Expire, "")
	}
	if d.Ended() {
		return
	}
	if d.now.Before(d.Deadline) {
		d.breakOffLateCalls()
		return
	}
	if d.isPushing() {
		d.onPushed(d.Requests, contracts.Pushed{Error: "the time budget ran out before the push was confirmed"})
		return
	}
	if d.Outages.InARow > 0 {
		d.failForOutage(d.Outages.Cause)
		return
	}
	d.stop(contracts.ReasonBudget, d.timeRanOut())
}

// advance starts whatever should now be under way, until that leads to nothing
// more. So an open goal always has something pending, or something that it waits for.
func (d *decider) advance() {
	moves := []func(){
		d.endDeferrals,
		d.advanceGoalJudging,
		d.advanceTargeting,
		d.advancePlanning,
		d.schedule,
		d.advanceSteps,
		d.askNextQuestion,
		d.closeGraph,
	}
	d.repeatUntilQuiet(func() {
		for _, move := range moves {
			if d.Ended() || d.isFinishing() || d.isAsking(contracts.ApproveTests) {
				return
			}
			move()
		}
	})
	if !d.Ended() {
		d.recordPace()
	}
}

// repeatUntilQuiet calls a function again and again, until it emits nothing.
func (d *decider) repeatUntilQuiet(move func()) {
	for {
		before := len(d.events)
		move()
		if len(d.events) == before {
			return
		}
	}
}
