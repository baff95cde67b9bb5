package core

import (
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A model is told once when a budget is nearly spent, so that it can finish. If it does not, what it has is
// judged all the same. That can be a checkpoint, but it completes nothing, because the model never said that it was done.

const (
	// A budget is nearly spent when one part in lastPart is left, or enough for only lastCalls more calls.
	lastPart  = 10
	lastCalls = 3
	// The model is told with at least fewestTurnsLeft turns in hand, one to edit and one to submit, and with at most mostTurnsLeft.
	fewestTurnsLeft = 2
	mostTurnsLeft   = 10
	// runsPerJudging is about how often the gate runs the checks for one candidate.
	runsPerJudging = 3

	passesUnfinished = " What the model had then passes the checks, but it never said that the goal is met."
)

// shortage says which budget is nearly spent for a branch that has yet to hear of it, or returns "".
func (d *decider) shortage(at contracts.Place) string {
	branch := d.branch(at)
	if branch.Warned || branch.Spent.ModelCalls == 0 || d.Fallback != nil {
		return ""
	}
	whole := d.wholeAllowance()
	left := whole.leftAfter(d.Result.Usage)
	if inRound(at) {
		round := d.step(at).Rung.Round
		whole = allowanceOf(round.Turns, round.Reserve)
		left = d.share(at)
	}
	timeLeft := d.Deadline.Sub(d.now) - d.timeToJudge()
	switch {
	case left.turns == 0 || left.tokens == 0:
		// There is no call left in which to tell it.
		return ""
	case left.turns <= min(max(whole.turns/lastPart, fewestTurnsLeft), mostTurnsLeft):
		return fmt.Sprintf("replies left, counting the next one: %d", left.turns)
	case left.tokens <= max(whole.tokens/lastPart, lastCalls*branch.LastCall.Budgeted()):
		return fmt.Sprintf("tokens left: %d, of which your last reply took %d", left.tokens, branch.LastCall.Budgeted())
	case whole.cost > 0 && left.cost <= max(whole.cost/lastPart, lastCalls*branch.LastCall.Cost):
		return fmt.Sprintf("dollars left: %.4f, of which your last reply took %.4f", left.cost, branch.LastCall.Cost)
	case timeLeft <= time.Duration(d.Terms.Limits.Timeout)/lastPart:
		return fmt.Sprintf("time left: %s", max(timeLeft, 0).Round(time.Second))
	default:
		return ""
	}
}

// timeToJudge returns the last part of the time budget, which is kept for the gate. The base
// may have been slow only because its dependencies had to be fetched, so that part is bounded.
func (s State) timeToJudge() time.Duration {
	return min(runsPerJudging*s.BaseTook, time.Duration(s.Terms.Limits.Timeout)/lastPart)
}

// mustJudgeNow reports whether another turn would leave no time to judge what a branch has.
func (d *decider) mustJudgeNow(at contracts.Place) bool {
	return d.Deadline.Sub(d.now) <= d.timeToJudge() && d.hasUnjudgedDraft(at)
}

// callsToBreakOff returns the turns that a model is still working on, and whose drafts must be judged before the time is up.
func (s State) callsToBreakOff() []Ask {
	if s.Outages.InARow > 0 {
		// A goal that ends in an outage ends for that reason.
		return nil
	}
	return lists.Only(s.Outstanding, func(ask Ask) bool { return ask.isTurn() && s.hasUnjudgedDraft(ask.Place) })
}

// breakOffLateCalls gives up those turns once only the gate's time is left. Their replies could not be acted on anyway.
func (d *decider) breakOffLateCalls() {
	for _, ask := range d.callsToBreakOff() {
		if d.mustJudgeNow(ask.Place) {
			d.runOut(ask.Place, d.timeRanOut())
		}
	}
}

func (s State) timeRanOut() string {
	return fmt.Sprintf("The time budget of %s ran out. Raise it with --timeout.", s.Terms.Limits.Timeout)
}

// runOut stops the work at a place because a budget is spent. A model's draft goes to the gate first.
func (d *decider) runOut(at contracts.Place, detail string) {
	if !d.hasUnjudgedDraft(at) {
		d.stopWork(at, contracts.ReasonBudget, detail)
		return
	}
	offered := contracts.Offered{Purpose: contracts.ForGate, Candidate: d.branch(at).Draft, Unfinished: true, Shortage: detail}
	d.emit(contracts.Event{Place: at, Offered: &offered})
}

// hasUnjudgedDraft reports whether a model has changed a main line's draft since the gate last saw it, in a goal that has yet to pass.
func (s State) hasUnjudgedDraft(at contracts.Place) bool {
	if isGoal(at) || inRound(at) || s.Fallback != nil {
		return false
	}
	branch := s.branch(at)
	wasJudged := branch.Judged != nil && branch.Judged.Candidate.Tree == branch.Draft.Tree
	isNew := !wasJudged && branch.Draft.Tree != s.step(at).Checkpoint.Snapshot.Tree
	return branch.Actuator == contracts.Model && branch.Judging == nil && isNew
}

// afterGateOnUnfinished stops the work, whatever the gate made of the draft.
func (d *decider) afterGateOnUnfinished(at contracts.Place, offered contracts.Offered, decision contracts.Decision) {
	detail := offered.Shortage
	if decision.Verdict == contracts.HardPass {
		detail += passesUnfinished
	}
	d.stopWork(at, contracts.ReasonBudget, detail)
}
