package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func planCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "plan ID", Short: "Print a goal's plan as a file to edit, with any change that waits for approval", Args: oneID}
	s.addJSON(cmd)
	cmd.RunE = s.onGoal(func(_ context.Context, _ *goals.Client, r contracts.Result, _ []string) error {
		world := *cmp.Or(r.World, new(contracts.World))
		if p := world.Proposal; p != nil && p.Mode == contracts.Confirm {
			world = plan.Under(world, p.Plan, p.Patch)
		}
		switch {
		case len(world.Steps) == 0:
			return goals.Refused(fmt.Errorf("goal %s has no plan of several steps", r.ID))
		case s.json:
			return s.printJSON(plan.Of(world))
		default:
			_, err := fmt.Fprint(s.out, view.YAML(plan.Of(world)))
			return err
		}
	})
	return cmd
}

func stepCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   `step ID STEP done|skip|fail|start|pause|retry ["note"]`,
		Short: "Report on a step of a plan, and go on with its goal",
		Args:  cobra.MinimumNArgs(3),
	}
	s.addInclude(cmd)
	ending := addEnding(s, cmd)
	ending.isReport = true
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, args []string) error {
		report := contracts.StepReport{
			Goal:   r.ID,
			Step:   args[0],
			Action: contracts.StepAction(strings.ToLower(args[1])),
			Note:   strings.Join(args[2:], " "),
		}
		if !report.Action.Valid() {
			return goals.Mistaken(fmt.Errorf("%q is not one of done, skip, fail, start, pause, retry", args[1]))
		}
		news, err := c.Reporting(ctx, r, report)
		if err != nil {
			return err
		}
		return ending.goOn(ctx, c, r, news)
	})
	return cmd
}

func eventCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "event ID FILE",
		Short:   "Send a domain event to a goal, and go on with it",
		Args:    cobra.ExactArgs(2),
		Example: `  echo '{"id": "e1", "type": "constraint_changed", "note": "The hall closes at nine"}' | pawl event ID -`,
	}
	ending := addEnding(s, cmd)
	ending.isReport = true
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, args []string) error {
		event, err := readDocument("the event", args[0])
		if err != nil {
			return err
		}
		if _, err := plan.Identify(event); err != nil {
			return goals.Mistaken(err)
		}
		return ending.goOn(ctx, c, r, goals.Observing(contracts.DomainEvent{Goal: r.ID, Event: event}))
	})
	return cmd
}
