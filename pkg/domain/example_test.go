package domain_test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// A domain that measures files: no line of notes.txt may be longer than 72 bytes.
func Example() {
	d := domain.Domain{
		ID: "notes", Version: 1,
		Detect: func(files domain.Files) domain.Detection {
			return domain.Detection{Activated: files.Has("notes.txt"), Confidence: 0.5, Evidence: []string{"notes.txt"}}
		},
		Energy: contracts.EnergyModel{
			Weights: []contracts.Weight{{Class: "long_line", Component: "form", Weight: 1}},
			Rho:     0.5, Budget: 3, Stability: contracts.Claim{NotClaimed: "only the form is measured"},
		},
		Suite: domain.Suite{
			Cadence: domain.MaxCadence,
			Checks: func(domain.Files, string) ([]contracts.Check, error) {
				return []contracts.Check{{ID: "width", Dir: ".", Required: true, Quick: true, FailureClass: "long_line"}}, nil
			},
			Measure: func(_ context.Context, site domain.Site, _ contracts.Check, _ contracts.Scope) (contracts.Report, error) {
				text, missing := site.Files.ReadFile("notes.txt")
				report := contracts.Report{Dark: missing != nil, Units: []contracts.Unit{{ID: "notes", Files: []string{"notes.txt"}}}}
				for i, line := range strings.Split(string(text), "\n") {
					if len(line) > 72 {
						report.Diagnostics = append(report.Diagnostics, contracts.Diagnostic{
							Class:   "long_line",
							Unit:    "notes",
							Path:    "notes.txt",
							Line:    i + 1,
							Message: "the line is too long",
						})
					}
				}
				return report, nil
			},
		},
		Direct: func(r contracts.Residual) string { return fmt.Sprint("Wrap line ", r.Line, ".") },
	}
	fmt.Println(d.Validate())
	d.Barrier.NotClaimed = "no edit of a note is unsafe"
	fmt.Println(d.Validate())
	// Output:
	// domain "notes": Barrier needs either Channels or the reason why it is NotClaimed
	// <nil>
}

// A domain that only plans: a kitchen in which no plan may cost more than 100.
func ExamplePlanning() {
	type dish struct {
		Cost int `json:"cost"`
	}
	d := domain.Domain{
		ID: "kitchen", Version: 1,
		Detect:  func(domain.Files) domain.Detection { return domain.Detection{} },
		Barrier: domain.Barrier{NotClaimed: "it changes no file"},
		Planning: &domain.Planning{
			Instructions: "Make a step of each dish.",
			Schemas:      domain.Schemas{StepData: domain.SchemaFor[dish](), Facts: domain.SchemaFor[dish]()},
			Replanning: domain.Replanning{Mode: contracts.Confirm, Reconcile: func(plan contracts.Plan, _ contracts.World) (contracts.JSON, error) {
				var total dish
				for _, step := range plan.Steps {
					var one dish
					_ = step.Data.Decode(&one) // the validator has checked it
					total.Cost += one.Cost
				}
				if total.Cost > 100 {
					return "", errors.New("the dishes cost more than 100: drop one")
				}
				return contracts.JSONOf(total), nil
			}},
		},
	}
	fmt.Println(d.Validate(), d.Measures())
	fmt.Println(d.Planning.Replanning.Reconcile(contracts.Plan{Steps: []contracts.Step{{ID: "soup", Data: `{"cost":30}`}}}, contracts.World{}))
	// Output:
	// <nil> false
	// {"cost":30} <nil>
}

func ExampleSchemaFor() {
	schema := domain.SchemaFor[domain.Signal]()
	fmt.Println(schema.Check(`{"type":"delivered"}`))
	fmt.Println(schema.Check(`{"note":"late"}`))
	// Output:
	// <nil>
	// required: missing properties: ["type"]
}
