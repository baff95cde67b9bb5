package domain

import "github.com/pawl-dev/pawl/pkg/contracts"

// Planning says how a request becomes a plan, and how the plan keeps up with the world.
// Its functions must be pure.
type Planning struct {
	Schemas Schemas
	// Interpretation tells the model how to read the sources. Optional.
	Interpretation string
	// Instructions tell it how to plan, and Objectives what a good plan achieves.
	Instructions string
	Objectives   []string
	// Validate returns what is wrong with a plan by the domain's own rules, in words
	// that say how to mend it. It sees first plans, edited ones and patched ones. Optional.
	Validate func(contracts.Plan) []string
	// Large says that a goal is worth a planning call under --plan auto. Optional.
	Large func(goal string) bool
	// Replanning says how the plan changes after an event.
	Replanning Replanning
	// Capabilities are what a step may ask for beyond the usual tools. Optional.
	Capabilities []Capability
}

// Schemas are enforced wherever their values enter. Each is optional.
type Schemas struct {
	// Input is for an object that has the goal as its request, beside what the submission adds.
	Input Schema
	// Interpretation is for the model's reading of the sources. It is that of Brief by default.
	// Any object in it with a source and a quote is checked against that source.
	Interpretation Schema
	// StepData is for the data that each step of a plan carries.
	StepData Schema
	// Facts is for what Replanning.Reconcile returns.
	Facts Schema
	// Events is for domain events, without their ids. A domain with none takes no events.
	Events Schema
}

// Replanning says how a plan changes.
type Replanning struct {
	// Instructions tell the model how to assess an event and how to patch. Optional.
	Instructions string
	// Mode is the least strict that the domain allows.
	Mode contracts.ReplanMode
	// Reconcile returns the facts that hold under a first plan or a patched one. They are stored together with the plan.
	// It is given the world as it would be under that plan, except that the facts are still the old ones. An error vetoes the plan.
	Reconcile func(contracts.Plan, contracts.World) (contracts.JSON, error)
}

// KeepFacts is a reconciler for a domain whose facts do not depend on its plan.
func KeepFacts(_ contracts.Plan, world contracts.World) (contracts.JSON, error) {
	return world.Facts, nil
}

// Capability is something that an agent step may use.
type Capability struct {
	ID, Description string
	// Input is for what the step gives it, and Output for what the agent hands back when it submits.
	Input, Output Schema
	// Tools names those that only a step with this capability may call.
	Tools []string
	// Mode is the least strict for a plan or a patch that has such a step. With HighRisk it is at least Confirm.
	Mode     contracts.ReplanMode
	HighRisk bool
}

// Completion says what ends a goal that has passed.
type Completion string

// The completion policies.
const (
	CompleteAutomatically  Completion = "automatic"
	CompleteOnConfirmation Completion = "human_confirmation"
)

// Brief is the stock interpretation of a request.
type Brief struct {
	Title       string   `json:"title"`
	Tasks       []Task   `json:"tasks"`
	Constraints []string `json:"constraints,omitempty"`
}

// Task is one thing that a request asks for.
type Task struct {
	Title string                `json:"title"`
	Refs  []contracts.SourceRef `json:"refs"`
}

// Signal is the stock domain event.
type Signal struct {
	Type string `json:"type"`
	Note string `json:"note,omitempty"`
}

// StockPlanning suits work on files. It takes any Signal, and replans without asking.
func StockPlanning() Planning {
	return Planning{
		Schemas: Schemas{Events: SchemaFor[Signal]()},
		Instructions: "Make few steps, each of which leaves the checks no worse. " +
			"Give steps that can run side by side write scopes that do not overlap.",
		Replanning: Replanning{Mode: contracts.Automatic, Reconcile: KeepFacts},
	}
}
