package core

import (
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// State is all that the planner knows of one goal. The zero value is a goal
// that has not been opened.
type State struct {
	// Terms is what the detector settled when it opened the goal.
	Terms contracts.Opened
	// Result is the goal's result so far, and is final once the goal has ended.
	Result contracts.Result
	// Time is that of the latest event.
	Time time.Time
	// Deadline is when the time budget runs out. It is zero while the goal waits for its turn.
	Deadline time.Time

	// Judging is set while the goal itself has a tree judged: first the base, and in a graph at last the trunk.
	Judging *Judging
	// Base is the tree that the goal started from, once that has been judged.
	Base *Checkpoint
	// BaseTook is how long that took.
	BaseTook time.Duration
	// Judged is the last tree that the goal itself had judged.
	Judged *Judged
	// Targeting is set while a model chooses the Targets, which are nil in a goal that settles none.
	Targeting bool
	Targets   *contracts.Targets
	// Trunk is the checkpoint of a goal that has a graph. It holds the work of the steps that have been merged.
	Trunk *Checkpoint
	// Steps holds the work on agent steps. The plan and its states are in the result's World.
	Steps []Step
	// LastDraft is the tree that a reader last made, which outlives its branch.
	LastDraft contracts.Snapshot
	// Candidates counts the trees that have been offered to the gate.
	Candidates int
	// Attempts lists the candidates that the gate has rejected, in any step.
	Attempts []contracts.Attempt
	// Fallback is set once the model has been told of the lines that no test runs.
	Fallback *Fallback
	// Words holds what people have said about the goal, which every branch is told.
	Words   []contracts.Entry
	Outages Outages
	Approvals
	Planning
	// readings holds the latest readings that need not be taken again.
	readings []rememberedReading

	// Requests counts the requests ever made. The next one's id is one more.
	Requests    int
	Outstanding []Ask
	// Orphans lists the model calls of steps that were dropped. Only their spend still counts.
	Orphans []int
	// WaitsAt is where the result's question was asked.
	WaitsAt contracts.Place
	// Stored is the number of bytes that drafts have taken.
	Stored int64
}

// Approvals is what a goal remembers of its declared changes to tests.
type Approvals struct {
	// Approved is the digest of the last approval that a person gave.
	Approved string
	// Refused holds the digests of the questions about tests that a person said no to.
	Refused []contracts.Digest
	// Waived lists the tests that a graph's steps have changed and that no person has seen yet. Reasons is what the steps declared.
	Waived  []string
	Reasons []contracts.DeclaredChange
}

// Planning is what a goal with a graph remembers beside its world.
type Planning struct {
	// Drafting is set while the planning model is at work.
	Drafting *Drafting
	// Answers holds what people have said to the planning model.
	Answers      []contracts.Source
	Observations []contracts.Observation
	// Unclaimed lists the observations that have ended no wait yet.
	Unclaimed []contracts.Observation
	// Causes lists the reasons to change the plan that have yet to be assessed.
	Causes []contracts.Cause
	// Receipts names the latest messages from outside, so that none is taken twice.
	Receipts []string
	// Replans counts the patches that the planning model was asked for.
	Replans int
	// Closings counts the times that the trunk has faced the gate.
	Closings int
	// Reported is the workspace as a person last left it.
	Reported *contracts.Snapshot
}

// Drafting is a conversation with the planning model.
type Drafting struct {
	Case contracts.PlanningCase
	Branch
}

// Step is the work on one agent step, with the best tree found for it. Its Phase says what it is doing.
type Step struct {
	ID string
	// Scope is the part of the goal that the step answers for. It is nil for a goal's only step.
	Scope *contracts.StepScope
	// From is the trunk that the work rests on.
	From       contracts.Snapshot
	Checkpoint Checkpoint
	// Budget is the number of rejections that ends the step.
	Budget   int
	Rejected []contracts.Attempt
	// Last is the latest decision that rejected a candidate.
	Last contracts.Decision
	// Approach is the planning model's advice.
	Approach contracts.Digest
	// Branches holds the main line, and after it the branches of a round.
	Branches []Branch
	// Judging is set while the step itself has a tree judged: the one that it starts from, or its merge.
	Judging *Judging
	// Queued says that the checkpoint waits to be merged, or is being merged.
	Queued bool
	// Rung is set while the main line stands still because it is stuck. It says what is done about that.
	Rung *contracts.Climbed
	// Searched says that a round has been tried, and that none of its branches won.
	Searched bool
	// Advised says that a person has been asked for advice.
	Advised bool
}

// Checkpoint is a tree with the gate's decision on it. It is usually one that the gate accepted, or the base.
type Checkpoint struct {
	Snapshot contracts.Snapshot
	Decision contracts.Decision
	// Output is what the step's capability produced.
	Output contracts.JSON
}

// Fallback is a pass with which the goal would have ended, had the model not been given the chance to add tests.
type Fallback struct {
	Checkpoint
	Summary string
	// TimeLeft is what remained of the time budget then.
	TimeLeft time.Duration
}

// Branch is one line of work on a step. Its Phase says what it is doing.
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
	// Held is an effect that waits for a person, and HeldBy is the request that led to it.
	Held   *contracts.Effect
	HeldBy int
	// Approved is the call that a person has just allowed.
	Approved contracts.Digest
	// Scratch is toolexec's name for what the branch's commands have left outside the draft.
	Scratch string
	// Overflowed says that the transcript must shrink before the next turn.
	Overflowed bool
	// Packet is the latest full description of the draft.
	Packet     contracts.Digest
	Transcript []contracts.Entry
	Turn       Turn
	// Judging is set while the draft is being previewed or is before the gate.
	Judging *Judging
	// Judged is the branch's last candidate.
	Judged *Judged
	// Declared holds the changes to tests that the actuator has declared, in any of its submissions.
	Declared []contracts.DeclaredChange
	// Warned says that the model has been told that a budget is nearly spent.
	Warned bool
	// Mutations counts the changes to the draft since it was last measured.
	Mutations int
	// Risky says that one of those changes should be checked at once.
	Risky bool
	// Spent is what all of the branch's model calls took, and LastCall what its latest turn did.
	Spent    contracts.Usage
	LastCall contracts.Usage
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
	// Approved and Waived are the goal's, as they were when the tree was offered.
	Approved string
	Waived   []string
	// Number is the tree's place among the goal's candidates, if it is one.
	Number int
}

// Judged is a judging that has ended. Its evidence serves again if the same tree is judged on other terms.
type Judged struct {
	Judging
	Decision contracts.Decision
}

// Ask is a request that has no answer yet.
type Ask struct {
	contracts.Place
	contracts.Asked
	ID int
}

// Opened reports whether the goal exists.
func (s State) Opened() bool { return s.Terms.ID != "" }

// Ended reports whether the goal has its final result.
func (s State) Ended() bool { return !s.Result.Ended.IsZero() }

// Queued reports whether the goal waits for its turn to start.
func (s State) Queued() bool { return s.Opened() && !s.Ended() && s.Deadline.IsZero() }

// Resting reports whether the goal only waits: for a person, an event or a timer. Its own clock then stands still.
func (s State) Resting() bool { return len(s.Outstanding) == 0 && len(s.Outages.Deferrals) == 0 }

// Due returns when the goal next needs a tick, or the zero time if it needs none.
func (s State) Due() time.Time {
	due := s.Result.Until
	if q := s.Result.Question; q != nil {
		due = sooner(due, q.Expires)
	}
	for _, deferral := range s.Outages.Deferrals {
		due = sooner(due, deferral.Until)
	}
	if len(s.callsToBreakOff()) > 0 {
		due = sooner(due, s.Deadline.Add(-s.timeToJudge()))
	}
	if !s.Resting() {
		due = sooner(due, s.Deadline)
	}
	return due
}

// sooner returns the earlier of two times, where the zero time means never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

func (s State) hasModelFor(duty contracts.Duty) bool { return slices.Contains(s.Terms.Duties, duty) }

// isUnmeasured reports whether the goal's domain has no workspace and no checks, as with a plan that people carry out.
func (s State) isUnmeasured() bool { return s.Terms.Graph != nil && s.Terms.Graph.Unmeasured }

// isAsking reports whether a question of the given kind is open.
func (s State) isAsking(kind contracts.QuestionKind) bool {
	return s.Result.Question != nil && s.Result.Question.Kind == kind
}

// world returns the plan and all that is known around it. It is empty for a goal that has no graph.
func (s State) world() contracts.World {
	if s.Result.World == nil {
		return contracts.World{}
	}
	return *s.Result.World
}

func (s State) hasPlan() bool { return s.world().Version > 0 }

// isTurn reports whether a request to a model is for the next turn of its branch.
func (a Ask) isTurn() bool {
	return !a.Compact && !a.Targeting && (a.Duty == contracts.Acting || a.Duty == contracts.Escalating)
}

func (b Branch) hasCallToAnswer() bool { return b.Turn.Next < len(b.Turn.Calls) }

// nextCall returns the first call of the turn that has no result, and whether there is one.
func (t Turn) nextCall() (contracts.Intent, bool) {
	if t.Next >= len(t.Calls) {
		return contracts.Intent{}, false
	}
	return t.Calls[t.Next], true
}
