package core

import (
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// askNextQuestion puts the next question to a person. Only one is open at a time, and the wait is state.
func (d *decider) askNextQuestion() {
	if d.Result.Question != nil {
		return
	}
	expires := d.now.Add(time.Duration(d.Terms.Limits.ApprovalTimeout))
	for _, step := range d.Steps {
		if step.Rung != nil && step.Rung.Person {
			text := "The work is stuck. " + step.Rung.Detail + " What should it try?"
			d.putQuestion(contracts.Place{Step: step.ID}, contracts.Question{Kind: contracts.NeedAdvice, Digest: contracts.DigestOf([]byte(text)), Text: text, Expires: expires})
			return
		}
		for i, branch := range step.Branches {
			if branch.Held != nil {
				q := *branch.Held.Question
				q.ID = branch.HeldBy
				q.Expires = expires
				d.putQuestion(contracts.Place{Step: step.ID, Branch: i + 1}, q)
				return
			}
		}
	}
	if d.Drafting != nil && d.Drafting.Case.Question != "" {
		text := d.Drafting.Case.Question
		d.putQuestion(contracts.Place{}, contracts.Question{Kind: contracts.NeedAnswer, Digest: contracts.DigestOf([]byte(text)), Text: text, Expires: expires})
	} else if p := d.proposalToApprove(); p != nil {
		text := "Go ahead with this plan?"
		if p.Patch != nil {
			text = "Change the plan? " + p.Cause.Text
		}
		d.putQuestion(contracts.Place{}, contracts.Question{Kind: contracts.ApprovePlan, Digest: contracts.DigestOf([]byte(contracts.JSONOf(p))), Text: text})
	}
}

func (d *decider) putQuestion(at contracts.Place, q contracts.Question) {
	if q.ID == 0 {
		q.ID = d.Requests + 1
	}
	d.emit(contracts.Event{Place: at, Waited: &q})
}

// respond counts a response only for the very question that is open.
func (d *decider) respond(r contracts.Response) error {
	switch q := d.Result.Question; {
	case q == nil || r.Question != q.ID || r.Digest != q.Digest || q.Expired(d.now):
		return errors.New("that question is no longer open")
	case !q.Takes(r.Choice) || (r.Plan != "" && (q.Kind != contracts.ApprovePlan || r.Choice != contracts.Approve)):
		return fmt.Errorf("the question does not take that response: it is of the kind %s", q.Kind)
	case q.Kind == contracts.ApprovePlan && r.Choice == contracts.Approve:
		return d.approve(r.Plan)
	default:
		d.endWait(r.Choice, clip.Middle(r.Text, contracts.MaxResponse))
		return nil
	}
}

// closeQuestion closes the open question, and does nothing about it.
func (d *decider) closeQuestion(choice contracts.Choice, text string) {
	q := d.Result.Question
	d.emit(contracts.Event{Place: d.WaitsAt, Responded: &contracts.Response{Goal: d.Terms.ID, Question: q.ID, Digest: q.Digest, Choice: choice, Text: text}})
}

// endWait ends the wait.
func (d *decider) endWait(choice contracts.Choice, text string) {
	at := d.WaitsAt
	q := *d.Result.Question
	branch := d.branch(d.WaitsAt)
	d.closeQuestion(choice, text)
	switch {
	case q.Kind == contracts.ApproveEnd && choice == contracts.Approve:
		d.complete()
	case q.Kind == contracts.ApproveEnd:
		d.stop(contracts.ReasonVetoed, "The work passed, and a person did not confirm it. "+text)
	case q.Kind == contracts.ApprovePlan:
		d.rejectProposal(text)
	case q.Kind == contracts.NeedAdvice:
		d.onAdvice(at.Step, choice, text)
	case at.Step == "":
		d.onClarification(q.Text, choice, text)
	default:
		d.releaseHeldEffect(at, *branch, q, choice, text)
	}
}

func (d *decider) releaseHeldEffect(at contracts.Place, branch Branch, q contracts.Question, choice contracts.Choice, text string) {
	switch held := *branch.Held; {
	case choice == contracts.Approve && q.Kind == contracts.ApproveCall:
		// The next move makes the call again, now with the approval.
	case choice == contracts.Approve:
		held.Question = nil
		held.Stored = 0
		d.onEffect(at, 0, held)
	case choice == contracts.Tell:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryAnswer, Text: q.Text, Reply: text})
	case readsTheGoal(branch.Actuator):
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryDeclined, Text: q.Text, Reply: text})
	case branch.Actuator == contracts.Mechanical:
		d.handToReader(at, d.step(at).Checkpoint)
	default:
		d.stop(contracts.ReasonVetoed, "The change was not approved: "+q.Text)
	}
}

// recordPace says whether the goal now only waits, and when its next timer fires, unless its result says so already.
func (d *decider) recordPace() {
	paced := contracts.Paced{Resting: d.Resting()}
	for _, step := range d.world().Steps {
		paced.Until = sooner(paced.Until, step.Due)
	}
	if paced.Resting != (d.Result.Outcome == contracts.Waiting) || !paced.Until.Equal(d.Result.Until) {
		d.emit(contracts.Event{Paced: &paced})
	}
}
