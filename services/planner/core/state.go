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

	// Judging is the goal's own: that of the base, and at last that of a graph's trunk.
	Judging *Judging
	Base    *Checkpoint
	// Trunk is the checkpoint of a goal that has a graph: the work of the steps that have been merged.
	Trunk *Checkpoint
	// Steps holds the work on agent steps. The plan and its states are in the result's World.
	Steps    []Step
	Attempts []contracts.Attempt
	Planning
	// lasting holds the latest readings that need not be taken again.
	lasting []known

	// Requests counts the requests ever made, and so mints their ids.
	Requests    int
	Outstanding []Ask
	// Orphans lists the model calls of steps that were dropped. Only their spend still counts.
	Orphans []int
	// WaitsAt is where the result's question was asked.
	WaitsAt contracts.Place
	// Stored is the number of bytes that drafts have taken.
	Stored int64
}

// Planning is what a goal with a graph remembers beside its world.
type Planning struct {
	Drafting *Drafting
	// Answers holds what people have said to the planning model.
	Answers      []contracts.Source
	Observations []contracts.Observation
	// Unclaimed lists the observations that have ended no wait yet.
	Unclaimed []contracts.Observation
	// Causes wait to be assessed.
	Causes   []contracts.Cause
	Receipts []string
	// Replans counts the patches asked for, and Closings the times that the trunk has faced the gate.
	Replans, Closings int
	// Reported is the workspace as a person last left it.
	Reported *contracts.Snapshot
}

// Drafting is a conversation with the planning model.
type Drafting struct {
	Case contracts.PlanningCase
	Branch
}

// Step is the work on one agent step, with the best tree found for it.
type Step struct {
	ID string
	// Scope is nil for a goal's only step. From is the trunk that the work rests on.
	Scope      *contracts.StepScope
	From       contracts.Snapshot
	Checkpoint Checkpoint
	// Budget is the number of rejections that ends the step, and Last is the latest of them.
	Budget   int
	Rejected []contracts.Attempt
	Last     contracts.Decision
	// Approach is the planning model's advice.
	Approach contracts.Digest
	Branches []Branch
	// Judging is the step's own: that of its start, or of its merge.
	Judging *Judging
	// Queued says that the checkpoint waits to be merged.
	Queued bool
	// Rung is where on the ladder the step now stands still. Searched and Advised say which rungs are behind it.
	Rung              *contracts.Climbed
	Searched, Advised bool
}

// Checkpoint is a tree that the gate accepted, or the base.
type Checkpoint struct {
	Snapshot contracts.Snapshot
	Decision contracts.Decision
	// Output is what the step's capability produced.
	Output contracts.JSON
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
	HeldBy   int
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
	Spent contracts.Usage
	// Parked is how a branch of a round has ended. Its verdict is empty if it submitted nothing.
	Parked *Checkpoint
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

// Queued reports whether the goal waits for its turn to start.
func (s State) Queued() bool { return s.Opened() && !s.Ended() && s.Deadline.IsZero() }

// Resting reports whether the goal only waits: for a person, an event or a timer. Its own clock then stands still.
func (s State) Resting() bool { return len(s.Outstanding) == 0 }

// Due returns when the goal next needs a tick, or the zero time if it needs none.
func (s State) Due() time.Time {
	due := s.Result.Until
	if q := s.Result.Question; q != nil {
		due = sooner(due, q.Expires)
	}
	if !s.Resting() {
		due = sooner(due, s.Deadline)
	}
	return due
}

func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func (s State) hasModelFor(duty contracts.Duty) bool { return slices.Contains(s.Terms.Duties, duty) }

// step returns nil for a step that nobody works on.
func (s State) step(at contracts.Place) *Step {
	if i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.ID == at.Step }); i >= 0 {
		return &s.Steps[i]
	}
	return nil
}

// branch returns nil if there is none at the place. The goal's own is the planning model's.
func (s State) branch(at contracts.Place) *Branch {
	if at.Step == "" && s.Drafting != nil {
		return &s.Drafting.Branch
	}
	if step := s.step(at); step != nil && 1 <= at.Branch && at.Branch <= len(step.Branches) {
		return &step.Branches[at.Branch-1]
	}
	return nil
}

// judging returns the slot that holds the place's judging.
func (s *State) judging(at contracts.Place) **Judging {
	switch {
	case at.Step == "":
		return &s.Judging
	case at.Branch == 0:
		return &s.step(at).Judging
	default:
		return &s.branch(at).Judging
	}
}

// mainLine is the place of a step's own line of work.
func mainLine(step string) contracts.Place { return contracts.Place{Step: step, Branch: 1} }

func inRound(at contracts.Place) bool { return at.Branch > 1 }

func (s State) ask(id int) (Ask, bool) {
	i := slices.IndexFunc(s.Outstanding, func(a Ask) bool { return a.ID == id })
	if i < 0 {
		return Ask{}, false
	}
	return s.Outstanding[i], true
}

func (s State) isBusyAt(at contracts.Place) bool {
	return slices.ContainsFunc(s.Outstanding, func(a Ask) bool { return a.Place == at })
}

// call returns the first call of the turn that has no result.
func (t Turn) call() (contracts.Intent, bool) {
	if t.Next >= len(t.Calls) {
		return contracts.Intent{}, false
	}
	return t.Calls[t.Next], true
}
