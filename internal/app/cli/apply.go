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
	take func(*goals.Client, context.Context, contracts.Result, contracts.Snapshot) (files []string, err error)
	// done starts the line that says it was taken, and needless says that it had been.
	done, needless string
	// isBack says that it leads to the base, and so past the patch of any goal that this one continues.
	isBack bool
}

func applyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "apply ID", Short: "Write a goal's patch into its workspace, all or nothing", Args: oneID}
	return withDirection(s, cmd, direction{take: (*goals.Client).Apply, done: "Applied", needless: "is already applied"})
}

func undoCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "undo ID", Short: "Take a goal's patch back out of its workspace, all or nothing", Args: oneID}
	return withDirection(s, cmd, direction{take: (*goals.Client).Undo, done: "Undid", needless: "is not applied", isBack: true})
}

func withDirection(s *session, cmd *cobra.Command, d direction) *cobra.Command {
	s.addJSON(cmd)
	which := addWhich(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		work, err := c.Work(ctx, r, *which)
		if err != nil {
			return err
		}
		if work.Tree == nil {
			return c.NoWork(ctx, r, *which)
		}
		dir, err := c.Folder(r.Workspace)
		if err != nil {
			return err
		}
		files, err := d.take(c, ctx, r, *work.Tree)
		switch {
		case errors.Is(err, deliver.ErrAlreadyThere):
			return goals.Refused(fmt.Errorf("goal %s %s in %s", r.ID, d.needless, dir))
		case goals.BlameOf(err) == goals.Refusal:
			return fmt.Errorf("%w\nThe patch is kept: %s diff %s%s", err, s.program, r.ID, flagOf(*which))
		case err != nil:
			return err
		}
		s.notify(view.Inert(work.Warning))
		if s.json {
			return s.printJSON(r)
		}
		what := fmt.Sprintf("goal %s (%s)", r.ID, r.Outcome)
		if work.Warning != "" {
			what = fmt.Sprintf("%s of goal %s (not accepted)", *which, r.ID)
		}
		fmt.Fprintf(s.out, "%s %s in %s:\n", d.done, what, view.Inert(dir))
		for _, name := range files {
			fmt.Fprintln(s.out, " ", view.Inert(name))
		}
		if d.isBack && c.BuildsOnPatch(ctx, r) {
			fmt.Fprintf(s.out, "That patch held the work of goal %s too. To have only that: %s apply %s\n", r.Continues, s.program, r.Continues)
		}
		return nil
	})
	return cmd
}
