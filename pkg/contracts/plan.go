package contracts

import (
	"slices"
	"time"
)

// The limits on what a goal's planning holds. Together they let a result fit in one message.
const (
	MaxSteps          = 5000
	MaxPlanBytes      = 320 << 10
	MaxPatchBytes     = 64 << 10
	MaxStepBytes      = 16 << 10
	MaxSourceBytes    = 128 << 10
	MaxFactBytes      = 32 << 10
	MaxEventBytes     = 2 << 10
	MaxOutputBytes    = 1 << 10
	MaxObservations   = 1000
	MaxInterpretation = 32 << 10
)

// Plan is a graph of steps, as a model proposes it or a user writes it.
type Plan struct {
	// Domain, if set, is the domain and the version that the plan was written for.
	Domain *DomainRef `json:"domain,omitempty"`
	Steps  []Step     `json:"steps"`
	// Resources holds the capacity of each resource that steps need.
	Resources   map[string]int `json:"resources,omitempty" jsonschema:"the capacity of each resource that steps need, by its name"`
	Constraints []string       `json:"constraints,omitempty" jsonschema:"what every step must respect"`
}

// Step is one node of a plan.
type Step struct {
	ID        string         `json:"id" jsonschema:"a short name of letters, digits, - or _"`
	After     []string       `json:"after,omitempty" jsonschema:"the ids of the steps that must be finished first"`
	Title     string         `json:"title,omitempty" jsonschema:"what to do, in one line"`
	Detail    string         `json:"detail,omitempty"`
	Executor  Executor       `json:"executor,omitempty" jsonschema:"agent, human or wait"`
	Writes    []string       `json:"writes,omitempty" jsonschema:"the files, folders or globs that an agent may change, beside new files; all of them if left out"`                            //nolint:lll // A tag cannot be broken.
	Targets   []string       `json:"targets,omitempty" jsonschema:"the failing tests, files or checks that an agent must fix, with * matching anything; those in its write scope if left out"` //nolint:lll // A tag cannot be broken.
	Resources map[string]int `json:"resources,omitempty" jsonschema:"how much of each resource the step holds while it is active"`
	Estimate  Duration       `json:"estimate,omitempty" jsonschema:"a duration such as 45m or 2h"`
	Wait      *Wait          `json:"wait,omitempty" jsonschema:"for a wait step, one of its three fields"`
	// Capability is one of the domain's, and Input is what it is given.
	Capability string      `json:"capability,omitempty"`
	Input      JSON        `json:"input,omitempty"`
	Data       JSON        `json:"data,omitempty"`
	Refs       []SourceRef `json:"refs,omitempty" jsonschema:"the passages that call for the step"`
}

// Executor says who carries a step out.
type Executor string

// The executors.
const (
	ByAgent   Executor = "agent"
	ByHuman   Executor = "human"
	ByWaiting Executor = "wait"
)

// Wait is what a wait step waits for. Exactly one field is set.
type Wait struct {
	For   Duration  `json:"for,omitempty" jsonschema:"a duration such as 45m, counted from the step's start"`
	Until time.Time `json:"until,omitzero" jsonschema:"a time such as 2030-01-31T09:00:00Z"`
	Event string    `json:"event,omitempty" jsonschema:"the type of a domain event"`
}

// Source is a text that a plan may quote.
type Source struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Asked is the question that the text answers, if it is an answer.
	Asked string `json:"asked,omitempty"`
}

// RequestSource names the goal's own text as a source.
const RequestSource = "request"

// SourceRef quotes a source.
type SourceRef struct {
	Source string `json:"source" jsonschema:"the source's name"`
	Quote  string `json:"quote" jsonschema:"a passage of it, copied exactly"`
}

// PlanPatch changes a plan, with one operation for each step.
type PlanPatch struct {
	Add    []Step   `json:"add,omitempty"`
	Update []Step   `json:"update,omitempty" jsonschema:"whole steps, which replace those with the same ids and start afresh"`
	Remove []string `json:"remove,omitempty" jsonschema:"ids"`
	// Resources sets capacities, and Constraints replaces the plan's unless it is empty.
	Resources   map[string]int `json:"resources,omitempty" jsonschema:"new capacities"`
	Constraints []string       `json:"constraints,omitempty" jsonschema:"all of the constraints, if any has changed"`
}

// Touched returns the ids of the steps that the patch updates or removes.
func (p PlanPatch) Touched() []string {
	ids := slices.Clone(p.Remove)
	for _, step := range p.Update {
		ids = append(ids, step.ID)
	}
	return ids
}

// ReplanMode says what it takes for a patch to apply.
type ReplanMode string

// The modes.
const (
	Automatic ReplanMode = "automatic" // it applies at once
	Confirm   ReplanMode = "confirm"   // it is stored until a person approves or rejects it
	Suggest   ReplanMode = "suggest"   // it is shown, and can never be activated
)

var replanModes = []ReplanMode{Automatic, Confirm, Suggest}

// Valid reports whether m is one of the modes.
func (m ReplanMode) Valid() bool { return slices.Contains(replanModes, m) }

// And returns the stricter of two modes.
func (m ReplanMode) And(other ReplanMode) ReplanMode {
	return replanModes[max(0, slices.Index(replanModes, m), slices.Index(replanModes, other))]
}

// StepState is how far a step has got.
type StepState string

// The states.
const (
	StepBlocked   StepState = "blocked"
	StepReady     StepState = "ready"
	StepActive    StepState = "active"
	StepPaused    StepState = "paused"
	StepFailed    StepState = "failed"
	StepCompleted StepState = "completed"
	StepSkipped   StepState = "skipped"
)

var stepMoves = map[StepState][]StepState{
	StepBlocked: {StepReady, StepSkipped},
	StepReady:   {StepActive, StepSkipped},
	StepActive:  {StepPaused, StepCompleted, StepFailed, StepSkipped},
	StepPaused:  {StepActive, StepCompleted, StepFailed, StepSkipped},
	StepFailed:  {StepReady, StepSkipped},
}

// MayBecome reports whether a step can go straight from one state to another.
func (s StepState) MayBecome(next StepState) bool { return slices.Contains(stepMoves[s], next) }

// Final reports whether a step never changes again. It then satisfies its dependents.
func (s StepState) Final() bool { return s == StepCompleted || s == StepSkipped }
