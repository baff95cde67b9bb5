// Package taskops is the domain of work that people do: a request becomes a plan
// whose every step quotes it, and the plan keeps up as constraints change.
package taskops

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// ConstraintChanged is the type of the domain's one event.
const ConstraintChanged = "constraint_changed"

type input struct {
	Request string `json:"request"`
}

type stepData struct {
	Task string `json:"task" jsonschema:"the title of the task that the step serves"`
}

type event struct {
	Type string `json:"type"`
	Note string `json:"note"`
}

type facts struct {
	// Notes are those of the latest events.
	Notes []string `json:"notes"`
}

const maxNotes = 10

// New returns the domain. It is chosen by name, since no workspace points to it.
func New() domain.Domain {
	return domain.Domain{
		ID: "task-ops", Version: 1,
		Detect:     func(domain.Files) domain.Detection { return domain.Detection{} },
		Barrier:    domain.Barrier{NotClaimed: "people carry the steps out, and Pawl changes no file"},
		Completion: domain.CompleteAutomatically,
		Planning: &domain.Planning{
			Schemas:        schemas(),
			Interpretation: "List each thing that must get done as a task with a short title, and quote the words that ask for it. Deadlines, budgets and rules are constraints, not tasks.",
			Instructions:   "People carry out every step that is not a wait. Each step quotes the passage that calls for it, and names its task in its data. Make a person or a thing that cannot be in two places at once a resource.",
			Objectives:     []string{"Anyone can see what to do next", "No constraint is broken", "Work that need not wait does not"},
			Validate:       validate,
			Replanning: domain.Replanning{
				Instructions: "What is done stays done. Change only the steps that the new constraint bears on, and keep the plan's constraints up to date.",
				Mode:         contracts.Confirm, Reconcile: reconcile,
			},
		},
	}
}

func schemas() domain.Schemas {
	filled := func(s *jsonschema.Schema) { s.Pattern = `\S` }
	some := func(s *jsonschema.Schema) {
		s.Type = "array"
		s.Types = nil
		s.MinItems = new(1)
	}
	return domain.Schemas{
		Input: domain.SchemaFor[input](func(s *jsonschema.Schema) {
			filled(s.Properties["request"])
			s.Properties["request"].MaxLength = new(20_000)
		}),
		Interpretation: domain.SchemaFor[domain.Brief](func(s *jsonschema.Schema) {
			tasks := s.Properties["tasks"]
			filled(s.Properties["title"])
			some(tasks)
			filled(tasks.Items.Properties["title"])
			some(tasks.Items.Properties["refs"])
		}),
		StepData: domain.SchemaFor[stepData](func(s *jsonschema.Schema) { filled(s.Properties["task"]) }),
		Facts:    domain.SchemaFor[facts](),
		Events: domain.SchemaFor[event](func(s *jsonschema.Schema) {
			s.Properties["type"].Enum = []any{ConstraintChanged}
			filled(s.Properties["note"])
		}),
	}
}

func validate(plan contracts.Plan) (findings []string) {
	for _, step := range plan.Steps {
		if len(step.Refs) == 0 {
			findings = append(findings, fmt.Sprintf("step %s quotes no source: put the passage that calls for it under its refs", step.ID))
		}
		if step.Executor == contracts.ByAgent {
			findings = append(findings, fmt.Sprintf("step %s is an agent's, and here people do the work: make it human", step.ID))
		}
		if step.Wait != nil && step.Wait.Event != "" && step.Wait.Event != ConstraintChanged {
			findings = append(findings, fmt.Sprintf("step %s waits for an event that cannot come: make it a human step, for someone to report", step.ID))
		}
	}
	return findings
}

// reconcile records the changes that the plan has taken into account.
func reconcile(_ contracts.Plan, world contracts.World) (contracts.JSON, error) {
	known := facts{Notes: []string{}}
	for _, o := range world.Observations[max(0, len(world.Observations)-maxNotes):] {
		var e event
		if err := o.Event.Decode(&e); err != nil {
			return "", err
		}
		known.Notes = append(known.Notes, e.Note)
	}
	return contracts.JSONOf(known), nil
}
