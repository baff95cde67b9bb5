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

// direction is one of the two ways in which a patch can be taken, and the words for it.
type direction struct {
	take func(*goals.Client, context.Context, contracts.Result) (files []string, err error)
	// done starts the line that says it was taken, and needless says that it had been.
	done, needless string
}

func applyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "apply ID", Short: "Write a goal's patch into its workspace, all or nothing", Args: oneID}
	return withDirection(s, cmd, direction{take: (*goals.Client).Apply, done: "Applied", needless: "is already applied"})
}

func undoCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "undo ID", Short: "Take a goal's patch back out of its workspace, all or nothing", Args: oneID}
	return withDirection(s, cmd, direction{take: (*goals.Client).Undo, done: "Undid", needless: "is not applied"})
}

func withDirection(s *session, cmd *cobra.Command, d direction) *cobra.Command {
	s.addJSON(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		if r.Delivered == nil {
			return goals.NoPatch(r)
		}
		dir, err := c.Folder(r.Workspace)
		if err != nil {
			return err
		}
		files, err := d.take(c, ctx, r)
		switch {
		case errors.Is(err, deliver.ErrAlreadyThere):
			return goals.Refused(fmt.Errorf("goal %s %s in %s", r.ID, d.needless, dir))
		case goals.BlameOf(err) == goals.Refusal:
			return fmt.Errorf("%w\nThe patch is kept: %s diff %s", err, s.program, r.ID)
		case err != nil:
			return err
		case s.json:
			return s.printJSON(r)
		}
		fmt.Fprintf(s.out, "%s goal %s (%s) in %s:\n", d.done, r.ID, r.Outcome, view.Inert(dir))
		for _, name := range files {
			fmt.Fprintln(s.out, " ", view.Inert(name))
		}
		return nil
	})
	return cmd
}
