package cli

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	gha "github.com/pawl-dev/pawl/internal/app/action"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func actionCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "action",
		Short: "Judge the pull request of a GitHub Actions job, and report on it. The Action runs this",
		Args:  cobra.NoArgs,
	}
	requireProof := cmd.Flags().Bool("require-proof", false, "exit 0 only if the outcome is verified")
	options := addOptions(cmd, option.Judging)
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		// The runner reads the two streams apart, so only within one is it sure which lines follow the command to ignore commands.
		s.err = s.out
		job, err := gha.ReadJob()
		if err != nil {
			return goals.Mistaken(err)
		}
		chosen, err := options.read()
		if err != nil {
			return err
		}
		loaded, err := s.stack()
		if err != nil {
			return err
		}
		c, err := connect(ctx, loaded, s.log(slog.LevelWarn))
		if err != nil {
			return err
		}
		defer c.Close()
		attend := func(ctx context.Context, id string) (contracts.Result, error) { return s.attendUnattended(ctx, c, id) }
		result, err := gha.Action{Job: job, Goals: c, Options: chosen, Attend: attend, Log: s.out}.Run(ctx)
		s.code = goals.ExitCode(result, *requireProof && job.Pull != nil)
		return err
	})
	return cmd
}

// attendUnattended shows a goal's progress and its result where nobody can answer a question.
func (s *session) attendUnattended(ctx context.Context, c *goals.Client, id string) (contracts.Result, error) {
	progress := view.NewProgress(s.out, id)
	result, err := c.Attend(ctx, id, goals.Attention{Observe: progress.Observe})
	progress.Close()
	if err != nil {
		return result, err
	}
	fmt.Fprintln(s.out)
	return result, s.printResult(ctx, c, result, view.Report{})
}
