package core

import (
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Request is work that has been asked for and not answered. One body is set.
type Request struct {
	contracts.Ref
	Spec contracts.Digest
	// Deadline is when a tick gives the request up.
	Deadline time.Time
	Scope    *contracts.StepScope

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
		r := Request{Ref: contracts.Ref{Goal: s.Terms.ID, Request: ask.ID}, Spec: s.Terms.Spec, Deadline: s.Deadline}
		if ask.Step != "" && !s.step(ask.Place).Queued {
			r.Scope = s.step(ask.Place).Scope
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
		requests[i] = r
	}
	return requests
}

func (s State) promptFor(ask Ask) *contracts.Prompt {
	branch := s.branch(ask.Place)
	p := &contracts.Prompt{Duty: ask.Duty, Compact: ask.Compact, Transcript: branch.Transcript, Reserved: *ask.Reserved}
	if ask.Step == "" {
		p.Case = &s.Drafting.Case
	}
	if ask.Duty == contracts.Adjudicating {
		// It sees the change, and nothing that the actuator said about it.
		p.Transcript = []contracts.Entry{{Kind: contracts.EntryReview, Blob: branch.Judging.Review}}
	}
	return p
}

func (s State) actionFor(ask Ask) *contracts.Action {
	if ask.Merge != nil {
		return &contracts.Action{Draft: s.step(ask.Place).Checkpoint.Snapshot, Merge: ask.Merge}
	}
	branch := s.branch(ask.Place)
	action := &contracts.Action{
		Actuator: branch.Actuator, Draft: branch.Draft, Packet: branch.Packet,
		Message: branch.Turn.Message, Call: branch.Turn.Next, Approved: branch.Approved, Stored: s.Stored,
	}
	if branch.Actuator == contracts.Agent {
		action.Transcript = branch.Transcript
	}
	return action
}

func (s State) caseFor(at contracts.Place) *contracts.Case {
	judging := *s.judging(at)
	put := &contracts.Case{Purpose: judging.Purpose, Candidate: judging.Candidate, Evidence: judging.Evidence, Summary: judging.Summary}
	switch step := s.step(at); {
	case judging.Purpose == contracts.ForBaseline:
	case step == nil:
		put.Standing = s.Trunk.Decision.Standing
	case judging.Purpose == contracts.ForMerge:
		put.Standing = s.Trunk.Decision.Standing
		put.Alone = step.Checkpoint.Decision.Standing
		put.Conflicts = judging.Conflicts
	default:
		put.Standing = step.Checkpoint.Decision.Standing
		put.Tried = step.Rejected
		put.Opinion = judging.Opinion
		put.Adjudicate = s.hasModelFor(contracts.Adjudicating) && at.Branch > 0 && s.branch(at).Actuator != contracts.Mechanical
	}
	return put
}
