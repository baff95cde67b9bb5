package contracts

import (
	"slices"
	"time"
)

// World is a goal's plan, and all that is known around it.
type World struct {
	Domain DomainRef `json:"domain"`
	// Interpretation is what the model made of the sources, in the domain's schema.
	Interpretation JSON `json:"interpretation,omitempty"`
	// Version counts the plans that have been adopted. Before the first there are no steps.
	Version     int                 `json:"version"`
	Steps       []LiveStep          `json:"steps"`
	Resources   map[string]Resource `json:"resources,omitempty"`
	Constraints []string            `json:"constraints,omitempty"`
	// CriticalPath is the longest chain of unfinished steps, by their estimates.
	CriticalPath []string `json:"critical_path,omitempty"`
	// Facts is what the domain worked out from the plan when that was last adopted. Only the domain knows its shape.
	Facts JSON `json:"facts,omitempty"`
	// Observations and Replans hold the latest of each.
	Observations []Observation `json:"observations,omitempty"`
	Replans      []Replan      `json:"replans,omitempty"`
	// Proposal is a plan or a patch that has not been adopted.
	Proposal *Proposal `json:"proposal,omitempty"`
}

// LiveStep is a step of the plan in force.
type LiveStep struct {
	Step
	Progress
}

// Progress is where a step stands.
type Progress struct {
	State StepState `json:"state"`
	// Due is when an active step's timer fires.
	Due time.Time `json:"due,omitzero"`
	// Note says why an unfinished step is in its state, such as why it failed.
	Note string `json:"note,omitempty"`
	// Output is what the step's capability produced.
	Output JSON `json:"output,omitempty"`
}

// Resource is something that only so many steps can hold at once.
type Resource struct {
	Capacity int `json:"capacity"`
	Used     int `json:"used"`
}

// Observation is a domain event that has been accepted.
type Observation struct {
	ID    string    `json:"id"`
	Type  string    `json:"type"`
	Event JSON      `json:"event"`
	Time  time.Time `json:"time"`
}

// Cause is why a plan may have to change.
type Cause struct {
	// Event is an observation's id, or else Step is that of a step which failed.
	Event string `json:"event,omitempty"`
	Step  string `json:"step,omitempty"`
	Text  string `json:"text"`
	// Recovery says that an agent's step failed, and that no person reported this. The patch must then update or remove that step.
	Recovery bool `json:"recovery,omitempty"`
}

// Proposal is a valid plan or patch, and what it was made for. One of the two is set.
type Proposal struct {
	Domain DomainRef `json:"domain"`
	// Base is the version of the plan that it changes.
	Base  int        `json:"base"`
	Plan  *Plan      `json:"plan,omitempty"`
	Patch *PlanPatch `json:"patch,omitempty"`
	Mode  ReplanMode `json:"mode"`
	Cause Cause      `json:"cause,omitzero"`
	// Assessed lists the steps that the cause affects.
	Assessed []string `json:"assessed,omitempty"`
	// States holds the state in which the patch found each step that it touches.
	States map[string]StepState `json:"states,omitempty"`
}

// Replan records whether a cause changed the plan.
type Replan struct {
	Cause Cause `json:"cause"`
	// Version is that of the plan which it led to, or zero if the plan stayed as it was.
	Version int    `json:"version,omitempty"`
	Why     string `json:"why,omitempty"`
}

// StepReport is a person's word on a step.
type StepReport struct {
	Goal   string     `json:"goal"`
	Step   string     `json:"step"`
	Action StepAction `json:"action"`
	Note   string     `json:"note,omitempty"`
	// Snapshot is the workspace as it now stands, for the acceptance commands of a domain that has none of its own.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// Receipt is any unique text. The goal's log answers with it in a Heard.
	Receipt string `json:"receipt,omitempty"`
}

// MaxNote is the number of characters that are kept of a note on a step.
const MaxNote = 300

// StepAction is what a person says of a step.
type StepAction string

// The actions.
const (
	ActionDone  StepAction = "done"
	ActionSkip  StepAction = "skip"
	ActionFail  StepAction = "fail"
	ActionStart StepAction = "start"
	ActionPause StepAction = "pause"
	ActionRetry StepAction = "retry"
)

// Valid reports whether a is one of the actions.
func (a StepAction) Valid() bool {
	return slices.Contains([]StepAction{ActionDone, ActionSkip, ActionFail, ActionStart, ActionPause, ActionRetry}, a)
}

// DomainEvent tells a goal of something that happened in the world.
type DomainEvent struct {
	Goal string `json:"goal"`
	// Event is an object with a type. Its id, if it has one, is Pawl's and no part of the domain's schema.
	Event   JSON   `json:"event"`
	Receipt string `json:"receipt,omitempty"`
}

// Heard answers a message that had a receipt.
type Heard struct {
	Receipt string `json:"receipt"`
	// Refusal says why the message changed nothing.
	Refusal string `json:"refusal,omitempty"`
}
