package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/client"
	"github.com/pawl-dev/pawl/internal/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func oneID(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("give one goal's id, or the start of it: %w", client.ErrUnknown)
	}
	return nil
}

// onGoal makes a command of a function of the goal that its argument names.
func (a *app) onGoal(do func(context.Context, *client.Client, contracts.Result) error) func(*cobra.Command, []string) error {
	return a.connected(func(ctx context.Context, c *client.Client, args []string) error {
		r, err := c.Find(ctx, args[0])
		if errors.Is(err, client.ErrUnknown) {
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
	return a.withJSON(&cobra.Command{
		Use: "list", Short: "List the goals, newest first", Args: cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *client.Client, _ []string) error {
			switch results, err := c.List(ctx, ""); {
			case err != nil:
				return err
			case a.json:
				return a.printJSON(results)
			case len(results) == 0:
				fmt.Fprintf(a.err, "No goals yet. Start one: %s run \"make the checks pass\"\n", a.program)
				return nil
			default:
				return a.out.List(results, c.Stalled)
			}
		}),
	})
}

func (a *app) showCommand() *cobra.Command {
	return a.withFormat(a.withJSON(&cobra.Command{
		Use: "show ID", Short: "Show a goal's result, or how far it has got", Args: oneID,
		RunE: a.onGoal(func(_ context.Context, c *client.Client, r contracts.Result) error {
			return a.report(r, view.Report{Full: true, Stalled: c.Stalled(r)})
		}),
	}))
}

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use: "diff ID", Short: "Print a goal's patch, or the change that it wants approved", Args: oneID,
		RunE: a.onGoal(func(ctx context.Context, c *client.Client, r contracts.Result) error {
			var patch []byte
			var err error
			switch {
			case r.Question != nil && r.Question.Change != nil:
				patch, err = heldPatch(ctx, c, *r.Question, r.Workspace.Prefix)
			case r.Delivered != nil:
				patch, err = patchOf(ctx, c, r)
			default:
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

func (a *app) ledgerCommand() *cobra.Command {
	ledger := &cobra.Command{
		Use: "ledger", Short: "Audit the ledger", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return errors.New("say what to do: pawl ledger verify") },
	}
	ledger.AddCommand(a.withJSON(&cobra.Command{
		Use: "verify", Short: "Check every goal's hash chain, and that its result follows from it", Args: cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *client.Client, _ []string) error {
			audit, err := c.Audit(ctx)
			if err != nil {
				return err
			}
			if len(audit.Faults) > 0 {
				a.code = exitRefused
			}
			if a.json {
				return a.printJSON(audit)
			}
			for _, fault := range audit.Faults {
				fmt.Fprintln(a.out, view.Inert(fault))
			}
			fmt.Fprintf(a.out, "goals: %d, records: %d, faults: %d\n", audit.Goals, audit.Records, len(audit.Faults))
			return nil
		}),
	}))
	return ledger
}
