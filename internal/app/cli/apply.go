package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (a *app) applyCommand() *cobra.Command {
	return a.switchCommand("apply", "Write a goal's patch into its workspace, all or nothing", "Applied", "is already applied", false)
}

func (a *app) undoCommand() *cobra.Command {
	return a.switchCommand("undo", "Take a goal's patch back out of its workspace, all or nothing", "Undid", "is not applied", true)
}

func (a *app) switchCommand(verb, short, done, needless string, backwards bool) *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: verb + " ID", Short: short, Args: oneID,
		RunE: a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
			return a.withChange(ctx, c, r, func(change delivered) error {
				if backwards {
					change = delivered{dir: change.dir, start: change.start, from: change.to, to: change.from}
				}
				dir := change.dir
				files, err := a.write(ctx, change)
				switch {
				case errors.Is(err, deliver.ErrAlreadyThere):
					return fmt.Errorf("goal %s %s in %s", r.ID, needless, dir)
				case err != nil:
					return fmt.Errorf("%w\nThe patch is kept: %s diff %s", err, a.program, r.ID)
				case a.json:
					return a.printJSON(r)
				}
				fmt.Fprintf(a.out, "%s goal %s (%s) in %s:\n", done, r.ID, r.Outcome, view.Inert(dir))
				for _, name := range files {
					fmt.Fprintln(a.out, " ", view.Inert(name))
				}
				return nil
			})
		}),
	})
}
