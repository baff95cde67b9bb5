package core

import (
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Request is work that has been asked for and not answered.
type Request struct {
	contracts.Ref
	Spec contracts.Digest
	// Deadline is when a tick gives the request up.
	Deadline time.Time
	Scope    *contracts.StepScope

	// Exactly one of these is set, and says which worker the request is for.
	Prompt      *contracts.Prompt
	Action      *contracts.Action
	Measurement *contracts.Measurement
	Case        *contracts.Case
	Delivery    *contracts.Delivery
}

// Pending returns the goal's outstanding requests. A request reads the same
// for as long as it is outstanding, so publishing it again is harmless.
func Pending(s State) []Request {
	requests := make([]Request, len(s.Outstanding))
	for i, ask := range s.Outstanding {
		requests[i] = s.requestFor(ask)
	}
	return requests
}

func (s State) requestFor(ask Ask) Request {
	r := Request{Ref: contracts.Ref{Goal: s.Terms.ID, Request: ask.ID}, Spec: s.Terms.Spec, Deadline: s.Deadline}
	// A merge holds the work of several steps, so no one step's scope applies to it.
	if step := s.step(ask.Place); step != nil && !step.Queued {
		r.Scope = step.Scope
	}
	switch ask.Job {
	case contracts.Think.Name:
		r.Prompt = s.promptFor(ask)
	case contracts.Act.Name:
		r.Action = s.actionFor(ask)
	case contracts.Verify.Name:
		r.Measurement = ask.Measurement
	case contracts.Score.Name:
		r.Case = s.caseFor(ask.Place)
	case contracts.Push.Name:
		r.Delivery = ask.Delivery
	}
	return r
}

func (s State) promptFor(ask Ask) *contracts.Prompt {
	if ask.Targeting {
		failures := contracts.Entry{Kind: contracts.EntryBrief, Blob: s.Base.Decision.Packet}
		return &contracts.Prompt{Duty: ask.Duty, Targeting: true, Transcript: []contracts.Entry{failures}, Reserved: *ask.Reserved}
	}
	branch := s.branch(ask.Place)
	prompt := &contracts.Prompt{Duty: ask.Duty, Compact: ask.Compact, Transcript: branch.Transcript, Reserved: *ask.Reserved}
	if isGoal(ask.Place) {
		prompt.Case = &s.Drafting.Case
	}
	if ask.Duty == contracts.Adjudicating {
		// The adjudicator sees the change, and nothing that the actuator said about it.
		prompt.Transcript = []contracts.Entry{{Kind: contracts.EntryReview, Blob: branch.Judging.Review}}
	}
	return prompt
}

func (s State) actionFor(ask Ask) *contracts.Action {
	if ask.Merge != nil {
		return &contracts.Action{Draft: s.step(ask.Place).Checkpoint.Snapshot, Merge: ask.Merge}
	}
	branch := s.branch(ask.Place)
	action := &contracts.Action{
		Actuator: branch.Actuator,
		Draft:    branch.Draft,
		Packet:   branch.Packet,
		Message:  branch.Turn.Message,
		Call:     branch.Turn.Next,
		Approved: branch.Approved,
		Scratch:  branch.Scratch,
		Stored:   s.Stored,
	}
	if step := s.step(ask.Place); step != nil && step.isOfGraph() {
		action.From = &step.From
	}
	if branch.Actuator == contracts.Agent {
		action.Transcript = branch.Transcript
	}
	return action
}

// caseFor returns the tree that is being judged at a place, with its evidence so far and the standing to compare it with.
func (s State) caseFor(at contracts.Place) *contracts.Case {
	judging := s.judging(at)
	step := s.step(at)
	c := &contracts.Case{
		Purpose:   judging.Purpose,
		Candidate: judging.Candidate,
		Evidence:  judging.Evidence,
		Summary:   judging.Summary,
		Targets:   s.Targets,
		Approve:   judging.Approved,
		Waive:     judging.Waived,
	}
	switch {
	case judging.Purpose == contracts.ForBaseline:
		// There is nothing to compare the base with.
	case isGoal(at) && len(s.Waived) > 0:
		// The trunk's own standing has forgotten the tests that were waived, and a person must see them all.
		c.Standing = s.Base.Decision.Standing
	case isGoal(at):
		c.Standing = s.Trunk.Decision.Standing
	case judging.Purpose == contracts.ForMerge:
		c.Standing = s.Trunk.Decision.Standing
		c.Alone = step.Checkpoint.Decision.Standing
		c.Conflicts = judging.Conflicts
	default:
		c.Standing = step.Checkpoint.Decision.Standing
		c.Tried = step.Rejected
		c.Opinion = judging.Opinion
		branch := s.branch(at)
		c.Adjudicate = s.hasModelFor(contracts.Adjudicating) && branch != nil && branch.Actuator != contracts.Mechanical
	}
	return c
}
