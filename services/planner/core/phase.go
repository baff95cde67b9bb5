package core

// StepPhase says what the work on an agent step is doing. It follows from the step's state, and is never stored.
//
//	StepStarting → StepWorking → StepQueued → StepMerging → (the step is completed, or works again)
//	                  ↓   ↑
//	               StepInRound, StepAwaitingAdvice → StepStopped
//
// A goal's only step has no trunk to start from or to merge into. It begins in StepWorking, and its end is the goal's.
// How far the plan says that a step has got is another matter, which is its contracts.StepState.
type StepPhase string

// These are the phases of a step.
const (
	// StepStarting means that the gate is working out the step's share of what is wrong with the trunk.
	StepStarting StepPhase = "starting"
	// StepWorking means that an actuator has the main line.
	StepWorking StepPhase = "working"
	// StepInRound means that the main line is stuck, and that other branches try side by side.
	StepInRound StepPhase = "in a round"
	// StepAwaitingAdvice means that the main line is stuck, and that a person is to say what it should try.
	StepAwaitingAdvice StepPhase = "awaiting advice"
	// StepStopped means that the step has failed. A retry or a change of plan starts it afresh.
	StepStopped StepPhase = "stopped"
	// StepQueued means that the checkpoint waits for its turn to be joined to the trunk, or is being joined.
	StepQueued StepPhase = "queued"
	// StepMerging means that the joined tree is before the gate.
	StepMerging StepPhase = "merging"
)

// Phase returns what the step is doing. One that has failed still merges what it achieved, and is stopped after that.
func (s Step) Phase() StepPhase {
	switch {
	case s.Queued && s.Judging != nil:
		return StepMerging
	case s.Queued:
		return StepQueued
	case s.Judging != nil:
		return StepStarting
	case s.Rung == nil:
		return StepWorking
	case s.Rung.Round != nil:
		return StepInRound
	case s.Rung.Person:
		return StepAwaitingAdvice
	default:
		return StepStopped
	}
}

// isStuck reports whether the main line stands still, in whatever phase.
func (s Step) isStuck() bool { return s.Rung != nil }

// BranchPhase says what one line of work is doing. It follows from the branch's state, and is never stored.
//
//	BranchHeld ⇄ BranchActing ⇄ BranchJudging → BranchParked
type BranchPhase string

// These are the phases of a branch.
const (
	// BranchActing means that the actuator is changing the draft.
	BranchActing BranchPhase = "acting"
	// BranchHeld means that the last action waits for a person's response.
	BranchHeld BranchPhase = "held"
	// BranchJudging means that the draft is being previewed, or is before the gate.
	BranchJudging BranchPhase = "judging"
	// BranchParked means that a branch of a round has ended, and waits for the others.
	BranchParked BranchPhase = "parked"
)

// Phase returns what the branch is doing.
func (b Branch) Phase() BranchPhase {
	switch {
	case b.Judging != nil:
		return BranchJudging
	case b.Held != nil:
		return BranchHeld
	case b.Parked != nil:
		return BranchParked
	default:
		return BranchActing
	}
}
