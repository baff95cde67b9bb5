package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
)

func gateCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate (--patch FILE | --base REF [--head REF])",
		Short: "Judge a patch or a branch, with no model",
		Args:  cobra.NoArgs,
		Example: `  pawl gate --patch fix.diff
  pawl gate --base main --head HEAD`,
	}
	var change goals.Change
	cmd.Flags().StringVar(&change.PatchName, "patch", "", "the `file` to judge against the workspace as it stands; - reads standard input")
	cmd.Flags().StringVar(&change.Base, "base", "", "the `revision` that the change would be merged into (default HEAD)")
	cmd.Flags().StringVar(&change.Head, "head", "", "the `revision` to judge, against its merge base with --base (default HEAD)")
	s.addInclude(cmd)
	measure := addMeasure(cmd)
	ending := addEnding(s, cmd)
	options := addOptions(cmd, option.Judging)
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		if err := change.Validate(); err != nil {
			return err
		}
		if isSameFile(change.PatchName, ending.patchFile) {
			return goals.Mistaken(errors.New("--out would overwrite the patch: name another file"))
		}
		chosen, err := options.read()
		if err != nil {
			return err
		}
		change.HeldOut = measure.hidden
		change.Patch, err = readPatch(change.PatchName)
		if err != nil {
			return goals.Mistaken(fmt.Errorf("--patch: %w", err))
		}
		submission, err := c.ToJudge(ctx, change)
		if err != nil {
			return err
		}
		submission.Accept = measure.accept
		submission.Options = chosen
		return ending.start(ctx, c, submission)
	})
	return cmd
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// readPatch reads no more than it takes to show that a patch is too large. It reads nothing if no file is named.
func readPatch(name string) ([]byte, error) {
	if name == "" {
		return nil, nil
	}
	file, err := openInput(name)
	if err != nil {
		return nil, fmt.Errorf("%w. Name a file that git diff wrote", err)
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, goals.MaxPatch+1))
}
