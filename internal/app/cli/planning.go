package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// material is what a goal is planned from, beside its own text.
type material struct {
	sources     []string
	input, plan string
}

func addMaterial(cmd *cobra.Command) *material {
	m := new(material)
	cmd.Flags().StringArrayVar(&m.sources, "source", nil, "a text or Markdown `file` that the goal rests on, and that a plan may quote")
	cmd.Flags().StringVar(&m.input, "input", "", "a JSON or YAML `file` of settings for the domain")
	cmd.Flags().StringVar(&m.plan, "plan-file", "", "a JSON or YAML `file` with a plan of your own, in place of the model's")
	return m
}

func (m *material) addTo(submission *contracts.Submission) (err error) {
	for _, name := range m.sources {
		text, err := readText(name)
		if err != nil {
			return fmt.Errorf("--source: %w", err)
		}
		submission.Sources = append(submission.Sources, contracts.Source{Name: filepath.Base(name), Text: string(text)})
	}
	submission.Input, err = readDocument("--input", m.input)
	if err == nil {
		submission.PlanFile, err = readDocument("--plan-file", m.plan)
	}
	return err
}

func (a *app) planCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "plan ID", Short: "Print a goal's plan as a file to edit, with any change that waits for approval", Args: oneID,
		RunE: a.onGoal(func(_ context.Context, _ *goals.Client, r contracts.Result) error {
			world := *cmp.Or(r.World, new(contracts.World))
			if p := world.Proposal; p != nil && p.Mode == contracts.Confirm {
				world = plan.Under(world, p.Plan, p.Patch)
			}
			switch {
			case len(world.Steps) == 0:
				return coded(exitRefused, fmt.Errorf("goal %s has no plan of several steps", r.ID))
			case a.json:
				return a.printJSON(plan.Of(world))
			default:
				_, err := fmt.Fprint(a.out, view.YAML(plan.Of(world)))
				return err
			}
		}),
	})
}

func (a *app) stepCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: `step ID STEP done|skip|fail|start|pause|retry ["note"]`, Short: "Report on a step of a plan, and go on with its goal", Args: cobra.MinimumNArgs(3)})
	delivery := a.addDelivery(cmd)
	cmd.RunE = a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
		args := cmd.Flags().Args()
		report := contracts.StepReport{Goal: r.ID, Step: args[1], Action: contracts.StepAction(strings.ToLower(args[2])), Note: strings.Join(args[3:], " ")}
		if !report.Action.Valid() {
			return usage(fmt.Errorf("%q is not one of done, skip, fail, start, pause, retry", args[2]))
		}
		keyless, err := a.completeReport(ctx, c, r, &report)
		if err != nil {
			return err
		}
		delivery.reports = true
		delivery.keyless = keyless
		return a.goOn(ctx, c, r, delivery, goals.Reporting(report))
	})
	return cmd
}

// completeReport adds what a report on a step needs, and says whether it can lead to no call of a model.
func (a *app) completeReport(ctx context.Context, c *goals.Client, r contracts.Result, report *contracts.StepReport) (keyless bool, err error) {
	spec, err := a.specOf(ctx, c, r)
	if err != nil || spec.Graph == nil || !spec.Graph.Unmeasured {
		return false, err
	}
	// Acceptance commands are all that can measure what a person did.
	if len(spec.Checks) > 0 {
		report.Snapshot, err = a.recapture(ctx, c, r.Workspace)
	}
	return report.Action != contracts.ActionFail && r.Question == nil && onlyPeople(r.World), err
}

func onlyPeople(world *contracts.World) bool {
	for _, step := range world.Steps {
		if step.Executor == contracts.ByAgent {
			return false
		}
	}
	return world.Version > 0
}

func (a *app) recapture(ctx context.Context, c *goals.Client, w contracts.Workspace) (*contracts.Snapshot, error) {
	dir, err := a.destination(c, w)
	if err != nil {
		return nil, err
	}
	now, err := c.Snapshots.Capture(ctx, dir, a.selection(dir))
	return now.Snapshot, usage(err)
}

func (a *app) eventCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{
		Use: "event ID FILE", Short: "Send a domain event to a goal, and go on with it", Args: cobra.ExactArgs(2),
		Example: `  echo '{"id": "e1", "type": "constraint_changed", "note": "The hall closes at nine"}' | pawl event ID -`,
	})
	delivery := a.addDelivery(cmd)
	cmd.RunE = a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
		event, err := readDocument("the event", cmd.Flags().Arg(1))
		if err != nil {
			return err
		}
		if _, err := plan.Identify(event); err != nil {
			return usage(err)
		}
		delivery.reports = true
		return a.goOn(ctx, c, r, delivery, goals.Observing(contracts.DomainEvent{Goal: r.ID, Event: event}))
	})
	return cmd
}
