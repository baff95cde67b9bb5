package contracts

import "time"

// Graph holds the terms of a goal that has a plan of several steps.
type Graph struct {
	// Written says that the user wrote the first plan.
	Written bool `json:"written,omitempty"`
	// Optional says that one step will do if the model makes no valid plan.
	Optional bool `json:"optional,omitempty"`
	// Review says that a person must approve the first plan.
	Review bool `json:"review,omitempty"`
	// Unmeasured says that the domain has no workspace and no checks.
	Unmeasured bool `json:"unmeasured,omitempty"`
}

// Stage is what the planning model is asked for.
type Stage string

// The stages.
const (
	StageInterpret Stage = "interpret"
	StagePlan      Stage = "graph"
	StageAssess    Stage = "assess"
	StageReplan    Stage = "replan"
)

// MayRead reports whether the planning model may read the project's files at the stage.
func (s Stage) MayRead() bool { return s == StagePlan || s == StageReplan }

// The tools with which the planning model answers. At any stage it may also call ToolGiveUp.
const (
	ToolInterpret = "interpret"
	ToolClarify   = "clarify"
	ToolPlan      = "propose_plan"
	ToolAssess    = "assess"
	ToolPatch     = "propose_patch"
)

// Assessment is the model's word on what an observation means for the plan.
type Assessment struct {
	Replan   bool     `json:"replan" jsonschema:"whether the plan has to change"`
	Affected []string `json:"affected,omitempty" jsonschema:"the ids of the unfinished steps that it bears on directly"`
	Reason   string   `json:"reason,omitempty"`
}

// Drafted starts a conversation with the planning model.
type Drafted struct {
	Stage    Stage    `json:"stage"`
	Cause    Cause    `json:"cause,omitzero"`
	Assessed []string `json:"assessed,omitempty"`
	// Question is set if the model has asked a person something. The conversation then only waits for the answer.
	Question string `json:"question,omitempty"`
}

// PlanningCase is what the planning model works from.
type PlanningCase struct {
	Drafted
	World World `json:"world"`
	// Sources are those that have come since the goal's spec was made.
	Sources []Source  `json:"sources,omitempty"`
	Time    time.Time `json:"time"`
}

// Adopted puts a plan or a patch in force, together with the facts that the reconciler made of it.
type Adopted struct {
	Version int        `json:"version"`
	Plan    *Plan      `json:"plan,omitempty"`
	Patch   *PlanPatch `json:"patch,omitempty"`
	Facts   JSON       `json:"facts,omitempty"`
	Cause   Cause      `json:"cause,omitzero"`
}

// Moved changes the states of steps, in order.
type Moved struct {
	Moves []Move `json:"moves"`
}

// Move is one step's next state.
type Move struct {
	Step string `json:"step"`
	Progress
	// Event is the observation that ended the step's wait.
	Event string `json:"event,omitempty"`
}

// Paced says whether a goal has nothing to do but wait, and until when.
type Paced struct {
	Resting bool      `json:"resting"`
	Until   time.Time `json:"until,omitzero"`
}

// StepScope is the part of a goal that a step of a graph answers for.
type StepScope struct {
	Step string `json:"step"`
	// Writes, Targets and Capability are as in Step. Writes is widened if the step has to repair a merge.
	Writes     []string `json:"writes,omitempty"`
	Targets    []string `json:"targets,omitempty"`
	Capability string   `json:"capability,omitempty"`
}

// Began starts an agent's work on a step, or moves that work onto a newer tree.
type Began struct {
	From  Snapshot  `json:"from"`
	Scope StepScope `json:"scope"`
	// Rejections is the number of rejected candidates that ends the step.
	Rejections int `json:"rejections"`
}

// Merge joins a draft, which descends from Base, with another tree that does.
type Merge struct {
	Base Snapshot `json:"base"`
	Into Snapshot `json:"into"`
}

// InconsistencyClass is charged for what is wrong only once steps are merged.
const InconsistencyClass = "sheaf_inconsistency"

// Impasse is why a step cannot go on as it is.
type Impasse struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
	// Recurring says that the only trouble is a failure that came back, so the model may yet try again.
	Recurring bool `json:"recurring,omitempty"`
}

// Climbed says what is tried next for a step that is stuck: a Round of branches, or a Person's advice. With neither, the step has failed.
type Climbed struct {
	Impasse
	Round  *Round `json:"round,omitempty"`
	Person bool   `json:"person,omitempty"`
}

// Round is a set of branches that work side by side until each has made one submission.
type Round struct {
	Strategies []Strategy `json:"strategies"`
	// Turns and Reserve are what each may spend, so that none can starve another.
	Turns   int     `json:"turns"`
	Reserve Reserve `json:"reserve"`
}

// Strategy is one way to go about a step that is stuck.
type Strategy struct {
	Name        string `json:"name"`
	Instruction string `json:"instruction"`
}

// BranchResult is how one branch of a round ended. Without a verdict it submitted nothing.
type BranchResult struct {
	Branch   int     `json:"branch"`
	Strategy string  `json:"strategy"`
	Verdict  Verdict `json:"verdict,omitempty"`
	Energy   float64 `json:"energy"`
	// Targets counts the residuals that still stand between the branch's tree and a hard pass.
	Targets int    `json:"targets"`
	Usage   Usage  `json:"usage"`
	Why     string `json:"why,omitempty"`
}

// Search is a round that has ended.
type Search struct {
	Step     string         `json:"step"`
	Branches []BranchResult `json:"branches"`
	// Winner is the number of the branch that the step goes on with, or zero if the gate accepted none and none needs only an approval.
	Winner int `json:"winner"`
	// Advice is the domain's own comparison, which decides nothing.
	Advice string `json:"advice,omitempty"`
}

// Chose ends a round.
type Chose struct {
	Search
	// Decision is the gate's decision on the best submission, if any branch submitted one.
	Decision *Decision `json:"decision,omitempty"`
}

// Drift is how far what a change did lies from what was proposed, by the domain's geometry.
type Drift struct {
	Distance float64 `json:"distance"`
	Bound    float64 `json:"bound"`
}

// Claims is what the domain says of its own guarantees.
type Claims struct {
	Stability Claim `json:"stability"`
	Barrier   Claim `json:"barrier"`
}
