// Package core is the planner's logic: three pure functions over a goal's state.
//
//	Decide(state, input) → events     policy; never run on replay
//	Apply(state, event)  → state      bookkeeping
//	Pending(state)       → requests   everything asked and unanswered
//
// Nothing here reads a clock, draws a random number or does I/O. Start with
// decide.go and testdata/correction.txt.
package core

import (
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// State is all that the planner knows of one goal. The zero value is a goal
// that has not been opened.
type State struct {
	Terms contracts.Opened
	// Result is the goal's result so far, and final once the goal has ended.
	Result contracts.Result
	// Time is that of the latest event.
	Time     time.Time
	Deadline time.Time

	// Judging is the goal's own: that of the base.
	Judging *Judging
	Base    *Checkpoint
	Plan    int
	Steps   []Step

	// Requests counts the requests ever made, and so mints their ids.
	Requests    int
	Outstanding []Ask
	// WaitsAt is where the result's question was asked.
	WaitsAt contracts.Place
	// Stored is the number of bytes that drafts have taken.
	Stored int64
}

// Step is one node of the plan, with the best tree found for it.
type Step struct {
	contracts.Step
	Checkpoint Checkpoint
	Rejected   []contracts.Attempt
	// Approach is the planning model's advice.
	Approach contracts.Digest
	Branches []Branch
}

// Checkpoint is a tree that the gate accepted, or the base.
type Checkpoint struct {
	Snapshot contracts.Snapshot
	Decision contracts.Decision
}

// Branch is one line of work on a step.
type Branch struct {
	Actuator contracts.Actuator
	Duty     contracts.Duty
	Draft    contracts.Snapshot
	// Trail lists the trees that the draft has been.
	Trail []string
	// Rounds counts the actions that were carried out or refused.
	Rounds int
	// Refusals lists the calls that have been refused since the last that was not.
	Refusals []contracts.Digest
	// Held is an effect that waits for a person, and Approved the call that one has allowed.
	Held     *contracts.Effect
	Approved contracts.Digest
	// Overflowed says that the transcript must shrink before the next turn.
	Overflowed bool
	// Packet is the latest full description of the draft.
	Packet     contracts.Digest
	Transcript []contracts.Entry
	Turn       Turn
	Judging    *Judging
	// Mutations counts the changes to the draft since it was last measured.
	Mutations int
	// Risky says that one of those changes should be checked at once.
	Risky bool
}

// Turn is the model's latest reply and how far its calls have been answered.
type Turn struct {
	Message contracts.Digest
	Calls   []contracts.Intent
	// Next indexes the first call without a result.
	Next int
	// Idle counts the replies in a row that held no call.
	Idle int
}

// Judging gathers evidence on one tree until the scorer needs no more.
type Judging struct {
	contracts.Offered
	// Wanted is what the scorer expects and no verifier has been asked for yet.
	Wanted   []contracts.Measurement
	Evidence map[string]contracts.Digest
	// Review is the patch on which the scorer wants an Opinion.
	Review  contracts.Digest
	Opinion *contracts.Opinion
}

// Ask is a request that has no answer yet.
type Ask struct {
	contracts.Place
	contracts.Asked
	ID int
}

// isTurn reports whether a request to a model is for the next turn of its branch.
func (a Ask) isTurn() bool {
	return !a.Compact && (a.Duty == contracts.Acting || a.Duty == contracts.Escalating)
}

// Opened reports whether the goal exists.
func (s State) Opened() bool { return s.Terms.ID != "" }

// Ended reports whether the goal has its final result.
func (s State) Ended() bool { return !s.Result.Ended.IsZero() }

// Due returns when the goal next needs a tick. Its own clock stands still while it waits for a person.
func (s State) Due() time.Time {
	if s.Result.Question != nil {
		return s.Result.Question.Expires
	}
	return s.Deadline
}

func (s State) has(duty contracts.Duty) bool { return slices.Contains(s.Terms.Duties, duty) }

func (s State) step(at contracts.Place) *Step {
	return &s.Steps[slices.IndexFunc(s.Steps, func(step Step) bool { return step.ID == at.Step })]
}

func (s State) branch(at contracts.Place) *Branch { return &s.step(at).Branches[at.Branch-1] }

// judging returns the slot that holds the place's judging.
func (s *State) judging(at contracts.Place) **Judging {
	if at.Step == "" {
		return &s.Judging
	}
	return &s.branch(at).Judging
}

func (s State) ask(id int) (Ask, bool) {
	i := slices.IndexFunc(s.Outstanding, func(a Ask) bool { return a.ID == id })
	if i < 0 {
		return Ask{}, false
	}
	return s.Outstanding[i], true
}

func (s State) busyAt(at contracts.Place) bool {
	return slices.ContainsFunc(s.Outstanding, func(a Ask) bool { return a.Place == at })
}

// call returns the first call of the turn that has no result.
func (t Turn) call() (contracts.Intent, bool) {
	if t.Next >= len(t.Calls) {
		return contracts.Intent{}, false
	}
	return t.Calls[t.Next], true
}
