// Package taskops is the domain of work that people do. It has no workspace and no checks, only a plan.
//
// A request such as "Book a room and order lunch for Friday" becomes a plan in which each step quotes the words that call for it.
// When an event such as {"type": "constraint_changed", "note": "We moved it to Monday"} arrives, the model
// proposes a patch to the plan, and a person confirms it.
package taskops

import (
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// ConstraintChanged is the type of the domain's one event.
const ConstraintChanged = "constraint_changed"

// input is what a goal is submitted with.
type input struct {
	Request string `json:"request"`
}

// stepData is what each step of a plan carries.
type stepData struct {
	Task string `json:"task" jsonschema:"the title of the task that the step serves"`
}

// event is news that bears on the plan.
type event struct {
	Type string `json:"type"`
	Note string `json:"note"`
}

// facts is what a plan has taken into account.
type facts struct {
	// Notes are those of the latest events.
	Notes []string `json:"notes"`
}

// maxNotes is how many notes the facts keep.
const maxNotes = 10

// These tell the model how to read a request, how to plan it, and how to change the plan.
const (
	howToRead = "List each thing that must get done as a task with a short title, and quote the words that ask for it. " +
		"Deadlines, budgets and rules are constraints, not tasks."
	howToPlan = "People carry out every step that is not a wait. Each step quotes the passage that calls for it, " +
		"and names its task in its data. Make a person or a thing that cannot be in two places at once a resource."
	howToReplan = "What is done stays done. Change only the steps that the new constraint bears on, " +
		"and keep the plan's constraints up to date."
)

// New returns the domain. It is chosen by name, since no workspace points to it.
func New() domain.Domain {
	return domain.Domain{
		ID:         "task-ops",
		Version:    1,
		Detect:     func(domain.Files) domain.Detection { return domain.Detection{} },
		Barrier:    domain.Barrier{NotClaimed: "people carry the steps out, and Pawl changes no file"},
		Completion: domain.CompleteAutomatically,
		Planning: &domain.Planning{
			Schemas:        schemas(),
			Interpretation: howToRead,
			Instructions:   howToPlan,
			Objectives:     []string{"Anyone can see what to do next", "No constraint is broken", "Work that need not wait does not"},
			Validate:       validate,
			Replanning:     domain.Replanning{Instructions: howToReplan, Mode: contracts.Confirm, Reconcile: reconcile},
		},
	}
}

func schemas() domain.Schemas {
	return domain.Schemas{
		Input: domain.SchemaFor[input](func(s *jsonschema.Schema) {
			forbidBlank(s.Properties["request"])
			s.Properties["request"].MaxLength = new(20_000)
		}),
		Interpretation: domain.SchemaFor[domain.Brief](func(s *jsonschema.Schema) {
			forbidBlank(s.Properties["title"])
			tasks := s.Properties["tasks"]
			forbidEmpty(tasks)
			forbidBlank(tasks.Items.Properties["title"])
			forbidEmpty(tasks.Items.Properties["refs"])
		}),
		StepData: domain.SchemaFor[stepData](func(s *jsonschema.Schema) { forbidBlank(s.Properties["task"]) }),
		Facts:    domain.SchemaFor[facts](),
		Events: domain.SchemaFor[event](func(s *jsonschema.Schema) {
			s.Properties["type"].Enum = []any{ConstraintChanged}
			forbidBlank(s.Properties["note"])
		}),
	}
}

// forbidBlank makes the schema of a string ask for more than white space.
func forbidBlank(text *jsonschema.Schema) { text.Pattern = `\S` }

// forbidEmpty makes the schema of a slice, which would also take null, ask for at least one item.
func forbidEmpty(list *jsonschema.Schema) {
	list.Type = "array"
	list.Types = nil
	list.MinItems = new(1)
}

// validate returns what is wrong with a plan, in words that tell the model how to mend it.
func validate(plan contracts.Plan) (findings []string) {
	for _, step := range plan.Steps {
		object := func(fault string) { findings = append(findings, "step "+step.ID+" "+fault) }
		if len(step.Refs) == 0 {
			object("quotes no source: put the passage that calls for it under its refs")
		}
		if step.Executor == contracts.ByAgent {
			object("is an agent's, and here people do the work: make it human")
		}
		if step.Wait != nil && step.Wait.Event != "" && step.Wait.Event != ConstraintChanged {
			object("waits for an event that cannot come: make it a human step, for someone to report")
		}
	}
	return findings
}

// reconcile records the changes that the plan has taken into account.
func reconcile(_ contracts.Plan, world contracts.World) (contracts.JSON, error) {
	known := facts{Notes: []string{}}
	for _, o := range lists.Last(world.Observations, maxNotes) {
		var e event
		if err := o.Event.Decode(&e); err != nil {
			return "", err
		}
		known.Notes = append(known.Notes, e.Note)
	}
	return contracts.JSONOf(known), nil
}
