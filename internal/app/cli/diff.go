package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func diffCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Print a goal's patch, the change that it wants approved, or its draft", Args: oneID}
	which := addWhich(cmd)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, _ []string) error {
		diff, err := c.Diff(ctx, r, *which)
		if err != nil {
			return err
		}
		if !diff.Exists {
			s.notify(c.NoWork(ctx, r, *which).Error())
		}
		// The warning stays out of the patch, which is for git apply.
		s.notify(view.Inert(diff.Warning))
		patch := diff.Patch
		if s.out.Terminal() {
			patch = []byte(view.Inert(string(patch)))
		}
		_, err = s.out.Write(patch)
		return err
	})
	return cmd
}

// addWhich gives a command the flags that name work which the gate need not have accepted.
func addWhich(cmd *cobra.Command) *goals.Which {
	which := new(goals.Which)
	cmd.Flags().BoolVar(&which.Draft, "draft", false, "take the goal's last draft, accepted or not")
	cmd.Flags().Func("attempt", "take the candidate with this `number`, from 1, accepted or not", func(text string) error {
		number, err := strconv.Atoi(text)
		if err != nil {
			return errors.New("it must be a number, from 1")
		}
		which.Attempt = &number
		return nil
	})
	return which
}

// flagOf returns the flag that names a tree, after a space, or "" for the delivered one.
func flagOf(which goals.Which) string {
	switch {
	case which.Attempt != nil:
		return fmt.Sprint(" --attempt ", *which.Attempt)
	case which.Draft:
		return " --draft"
	default:
		return ""
	}
}
