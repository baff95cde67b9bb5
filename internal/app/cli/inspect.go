package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func listCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the goals, newest first", Args: cobra.NoArgs}
	s.addJSON(cmd)
	var query contracts.Query
	cmd.Flags().StringVar((*string)(&query.Outcome), "outcome", "", "list only the goals with this `outcome`")
	cmd.Flags().StringVar(&query.Batch, "batch", "", "list only the goals of the batch with this `id`")
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		results, err := c.SelectWithContinuations(ctx, query)
		switch {
		case err != nil:
			return err
		case s.json:
			return s.printJSON(results)
		case len(results) == 0 && query == contracts.Query{}:
			fmt.Fprintf(s.err, "No goals yet. Start one: %s run \"make the checks pass\"\n", s.program)
			return nil
		default:
			return s.out.List(results, c.Stalled)
		}
	})
	return cmd
}

func showCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a goal's result, or how far it has got", Args: oneID}
	s.addFormats(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		return s.printResult(ctx, c, r, view.Report{Full: true})
	})
	return cmd
}

func watchCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "watch ID", Short: "Follow a goal to its end; an interrupt leaves it running", Args: oneID}
	s.addFormats(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		progress := view.NewProgress(s.err, r.ID)
		watched, err := c.Watch(ctx, r.ID, progress.Observe)
		progress.Close()
		if err != nil {
			return err
		}
		// A goal that nothing has run yet has no record to watch.
		if watched.ID != "" {
			r = watched
		}
		s.code = goals.ExitCode(r, false)
		return s.printResult(ctx, c, r, view.Report{})
	})
	return cmd
}
