package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func continueCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   `continue ID ["more"] [flags]`,
		Short: "Start a new goal from an ended one's last draft and conversation",
		Long: `Starts a new goal from an ended one's last draft and conversation, against the same base.
It keeps that goal's settings, unless a flag or a variable gives another. Its budgets start afresh.`,
		Example: `  pawl continue 3fa9c1 --max-turns 400
  pawl continue 3fa9c1 "now do the same for orders"`,
		Args: func(cmd *cobra.Command, args []string) error { return oneID(cmd, args[:min(len(args), 1)]) },
	}
	measure := addMeasure(cmd)
	material := addMaterial(cmd)
	ending := addEnding(s, cmd)
	options := addOptions(cmd, option.Working)
	cmd.RunE = s.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result, words []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		further := goals.Further{More: strings.Join(words, " "), Options: chosen, Accept: measure.accept, HeldOut: measure.hidden}
		submission, err := c.Continuing(ctx, r, further)
		if err != nil {
			return err
		}
		if submission.Patch == "" {
			s.notify(c.ChooseModel(&submission.Options))
		}
		if err := material.addTo(&submission); err != nil {
			return goals.Mistaken(err)
		}
		return ending.start(ctx, c, submission)
	})
	return cmd
}
