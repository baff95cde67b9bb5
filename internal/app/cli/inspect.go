package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func oneID(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one goal's id, or the start of it: %w", goals.ErrUnknown)
	}
	return nil
}

// onGoal makes a command of a function of the goal that its argument names.
func (a *app) onGoal(do func(context.Context, *goals.Client, contracts.Result) error) func(*cobra.Command, []string) error {
	return a.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		r, err := c.Find(ctx, args[0])
		if errors.Is(err, goals.ErrUnknown) {
			return usage(err)
		}
		if err == nil {
			r, err = c.Wake(ctx, r)
		}
		if err != nil {
			return err
		}
		return do(ctx, c, r)
	})
}

func (a *app) listCommand() *cobra.Command {
	var query contracts.Query
	cmd := a.withJSON(&cobra.Command{
		Use: "list", Short: "List the goals, newest first", Args: cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
			switch results, err := c.Select(ctx, query); {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(results)
			case len(results) == 0 && query == contracts.Query{}:
				fmt.Fprintf(a.err, "No goals yet. Start one: %s run \"make the checks pass\"\n", a.program)
				return nil
			default:
				return a.out.List(results, c.Stalled)
			}
		}),
	})
	cmd.Flags().StringVar((*string)(&query.Outcome), "outcome", "", "list only the goals with this `outcome`")
	cmd.Flags().StringVar(&query.Batch, "batch", "", "list only the goals of the batch with this `id`")
	return cmd
}

func (a *app) watchCommand() *cobra.Command {
	return a.withFormat(a.withJSON(&cobra.Command{
		Use: "watch ID", Short: "Follow a goal to its end; an interrupt leaves it running", Args: oneID,
		RunE: a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
			progress := view.NewProgress(a.err, r.ID)
			watched, err := c.Watch(ctx, r.ID, progress.Observe)
			progress.Close()
			if err != nil {
				return err
			}
			if watched.ID != "" {
				r = watched
			}
			a.code = exitCode(r, false)
			return a.report(r, view.Report{Stalled: c.Stalled(r)})
		}),
	}))
}

func (a *app) showCommand() *cobra.Command {
	return a.withFormat(a.withJSON(&cobra.Command{
		Use: "show ID", Short: "Show a goal's result, or how far it has got", Args: oneID,
		RunE: a.onGoal(func(_ context.Context, c *goals.Client, r contracts.Result) error {
			return a.report(r, view.Report{Full: true, Stalled: c.Stalled(r)})
		}),
	}))
}

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use: "diff ID", Short: "Print a goal's patch, or the change that it wants approved", Args: oneID,
		RunE: a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
			patch, has, err := a.patchOf(ctx, c, r)
			if !has {
				fmt.Fprintln(a.err, noPatch(r))
			}
			if err != nil {
				return err
			}
			if a.out.Terminal() {
				patch = []byte(view.Inert(string(patch)))
			}
			_, err = a.out.Write(patch)
			return err
		}),
	}
}
