package core

import (
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A goal that names a branch has the detector push its change before it ends. One that asks for a pull request
// also pushes a change that needs only an approval, as a draft, since a pull request is where its reviewers are.

// push delivers the tree that has passed.
func (d *decider) push(best Checkpoint) {
	passed := d.Result
	passed.Outcome = best.Decision.Outcome
	passed.Detail = best.Decision.Why
	passed.Delivered = &best.Snapshot
	d.deliver(best.Snapshot, passed)
}

// proposeDraft delivers the last candidate of a goal that is about to end short, if that calls for a draft. It reports whether it did.
func (d *decider) proposeDraft(outcome contracts.Outcome, reason contracts.Reason, detail string) bool {
	isQuiet := len(d.Outstanding) == 0 && d.now.Before(d.Deadline)
	if !d.Terms.PR || d.Result.Pushed != nil || !isQuiet {
		return false
	}
	candidate, found := d.candidateToApprove()
	if !found {
		return false
	}
	ending := d.Result
	ending.Outcome = outcome
	ending.Reason = reason
	ending.Detail = detail
	d.deliver(candidate, ending)
	return true
}

// candidateToApprove returns the tree that the result's approval is of, unless a person has refused it.
func (s State) candidateToApprove() (tree contracts.Snapshot, found bool) {
	judgings := []*Judged{s.Judged}
	for _, step := range s.Steps {
		for _, branch := range step.Branches {
			judgings = append(judgings, branch.Judged)
		}
	}
	for _, judged := range judgings {
		if judged == nil || judged.Decision.Approval == nil || s.Result.Approval == nil {
			continue
		}
		isRefused := s.wasRefused(Checkpoint{Snapshot: judged.Candidate, Decision: judged.Decision})
		if judged.Decision.Approval.Digest == s.Result.Approval.Digest && !isRefused {
			return judged.Candidate, true
		}
	}
	return tree, false
}

func (d *decider) deliver(tree contracts.Snapshot, ending contracts.Result) {
	delivery := contracts.Delivery{Snapshot: tree, Message: journal.CommitMessage(ending), Time: d.now}
	if d.Terms.PR {
		// The world could be too large for a message, and a description does not show it.
		ending.World = nil
		delivery.Ending = &ending
	}
	d.request(atGoal, contracts.Asked{Job: contracts.Push.Name, Delivery: &delivery})
}

func (s State) isPushing() bool {
	return slices.ContainsFunc(s.Outstanding, func(a Ask) bool { return a.Delivery != nil })
}

// isFinishing reports whether the goal's work is over, and it waits only for its confirmation or its push.
func (s State) isFinishing() bool { return s.isAsking(contracts.ApproveEnd) || s.isPushing() }

// onPushed ends the goal. A push that failed changes nothing about what was measured.
func (d *decider) onPushed(request int, pushed contracts.Pushed) {
	ask, _ := d.ask(request)
	pushed.Branch = d.Terms.Push
	d.emit(contracts.Event{Request: request, Pushed: &pushed})
	if ending := ask.Delivery.Ending; ending != nil && ending.Approval != nil {
		d.endShort(ending.Reason, ending.Detail)
		return
	}
	d.complete()
}
