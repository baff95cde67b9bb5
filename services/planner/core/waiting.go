package core

import (
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// askNextQuestion puts the next question to a person. Only one is open at a time.
// The wait is part of the goal's state, so that no process has to stay alive for it.
func (d *decider) askNextQuestion() {
	if d.Result.Question != nil {
		return
	}
	if at, q, found := d.nextQuestion(); found {
		d.putQuestion(at, q)
	}
}

// nextQuestion returns the first question that waits to be put, with its place. Those of steps come before those about the plan.
func (d *decider) nextQuestion() (at contracts.Place, q contracts.Question, found bool) {
	expires := d.now.Add(time.Duration(d.Terms.Limits.ApprovalTimeout))
	for _, step := range d.Steps {
		if step.Phase() == StepAwaitingAdvice {
			text := "The work is stuck. " + step.Rung.Detail + " What should it try?"
			return atStep(step.ID), questionInWords(contracts.NeedAdvice, text, expires), true
		}
		for i, branch := range step.Branches {
			if branch.Phase() == BranchHeld {
				q = *branch.Held.Question
				q.ID = branch.HeldBy
				q.Expires = expires
				return contracts.Place{Step: step.ID, Branch: mainBranch + i}, q, true
			}
		}
	}
	if d.Drafting != nil && d.Drafting.Case.Question != "" {
		return atGoal, questionInWords(contracts.NeedAnswer, d.Drafting.Case.Question, expires), true
	}
	if proposal := d.proposalToApprove(); proposal != nil {
		return atGoal, questionOnProposal(*proposal), true
	}
	return at, q, false
}

// questionInWords returns a question that is about nothing but its own text.
func questionInWords(kind contracts.QuestionKind, text string, expires time.Time) contracts.Question {
	return contracts.Question{Kind: kind, Digest: contracts.DigestOf([]byte(text)), Text: text, Expires: expires}
}

func questionOnProposal(p contracts.Proposal) contracts.Question {
	text := "Go ahead with this plan?"
	if p.Patch != nil {
		text = "Change the plan? " + p.Cause.Text
	}
	return contracts.Question{Kind: contracts.ApprovePlan, Digest: contracts.DigestOf([]byte(contracts.JSONOf(p))), Text: text}
}

// putQuestion opens a question. One that no request led to takes the next request's id.
func (d *decider) putQuestion(at contracts.Place, q contracts.Question) {
	if q.ID == 0 {
		q.ID = d.Requests + 1
	}
	d.emit(contracts.Event{Place: at, Waited: &q})
}

// respond takes a person's response, which counts only for the very question that is open.
func (d *decider) respond(r contracts.Response) error {
	q := d.Result.Question
	isOpen := q != nil && r.Question == q.ID && r.Digest == q.Digest && !q.Expired(d.now)
	if !isOpen {
		return errors.New("that question is no longer open")
	}
	approvesPlan := q.Kind == contracts.ApprovePlan && r.Choice == contracts.Approve
	if !q.Takes(r.Choice) || (r.Plan != "" && !approvesPlan) {
		return fmt.Errorf("the question does not take that response: it is of the kind %s", q.Kind)
	}
	if approvesPlan {
		return d.approveProposal(r.Plan)
	}
	d.endWait(r.Choice, clip.Middle(r.Text, contracts.MaxResponse))
	return nil
}

// closeQuestion records what became of the open question, and does nothing about it.
func (d *decider) closeQuestion(choice contracts.Choice, text string) {
	q := d.Result.Question
	response := contracts.Response{Goal: d.Terms.ID, Question: q.ID, Digest: q.Digest, Choice: choice, Text: text}
	d.emit(contracts.Event{Place: d.WaitsAt, Responded: &response})
}

// endWait closes the open question, and goes on as the choice says. The approval of a plan does not come here, as that can be refused.
func (d *decider) endWait(choice contracts.Choice, text string) {
	at := d.WaitsAt
	q := *d.Result.Question
	branchBefore := d.branch(at)
	d.closeQuestion(choice, text)

	switch q.Kind {
	case contracts.ApproveEnd:
		d.onConfirmation(choice, text)
	case contracts.ApproveTests:
		d.onWordOnTests(at, choice, text)
	case contracts.ApprovePlan:
		d.rejectProposal(text)
	case contracts.NeedAdvice:
		d.onAdvice(at.Step, choice, text)
	case contracts.NeedAnswer, contracts.ApproveCall, contracts.ApproveChange:
		if isGoal(at) {
			d.onClarification(q.Text, choice, text)
		} else {
			d.releaseHeldEffect(at, *branchBefore.Held, choice, text)
		}
	}
}

// releaseHeldEffect goes on with a branch whose last action waited for a person.
func (d *decider) releaseHeldEffect(at contracts.Place, held contracts.Effect, choice contracts.Choice, text string) {
	q := held.Question
	actuator := d.branch(at).Actuator
	switch {
	case choice == contracts.Approve && q.Kind == contracts.ApproveCall:
		// The next move makes the call again, now with the approval.
	case choice == contracts.Approve:
		held.Question = nil
		// Its bytes were counted when it was held.
		held.Stored = 0
		d.onEffect(at, 0, held)
	case choice == contracts.Tell:
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryAnswer, Text: q.Text, Reply: text})
	case isReader(actuator):
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryDeclined, Text: q.Text, Reply: text})
	case actuator == contracts.Mechanical:
		d.handToReader(at, d.step(at).Checkpoint)
	default:
		d.stop(contracts.ReasonVetoed, "The change was not approved: "+q.Text)
	}
}

// recordPace records whether the goal now only waits, and when its next timer fires, unless its result says so already.
func (d *decider) recordPace() {
	paced := contracts.Paced{Resting: d.Resting()}
	for _, step := range d.world().Steps {
		paced.Until = sooner(paced.Until, step.Due)
	}
	saysResting := d.Result.Outcome == contracts.Waiting
	if paced.Resting != saysResting || !paced.Until.Equal(d.Result.Until) {
		d.emit(contracts.Event{Paced: &paced})
	}
}
