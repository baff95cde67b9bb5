package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/deliver/patchfile"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const maxPatch = 64 << 20

// change says what pawl gate judges: a patch, or the commits between two revisions.
type change struct{ patch, base, head, hidden string }

func (a *app) gateCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{
		Use: "gate (--patch FILE | --base REF [--head REF])", Short: "Judge a patch or a branch, with no model", Args: cobra.NoArgs,
		Example: `  pawl gate --patch fix.diff
  pawl gate --base main --head HEAD`,
	})
	var judged change
	cmd.Flags().StringVar(&judged.patch, "patch", "", "the `file` to judge against the workspace as it stands; - reads standard input")
	cmd.Flags().StringVar(&judged.base, "base", "", "the `revision` that the change would be merged into (default HEAD)")
	cmd.Flags().StringVar(&judged.head, "head", "", "the `revision` to judge, against its merge base with --base (default HEAD)")
	options := addOptions(cmd, option.Judging)
	measure := addMeasure(cmd)
	delivery := a.addDelivery(cmd)
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		if (judged.patch == "") == (judged.base == "" && judged.head == "") {
			return usage(errors.New("say what to judge: either --patch FILE, or --base REF and --head REF"))
		}
		if sameFile(judged.patch, delivery.out) {
			return usage(errors.New("--out would overwrite the patch: name another file"))
		}
		chosen, err := options.read()
		if err != nil {
			return err
		}
		judged.hidden = measure.hiddenDir()
		take := a.takeCommits
		if judged.patch != "" {
			take = a.takePatch
		}
		submission, patch, err := take(ctx, c, judged)
		if err != nil {
			return usage(err)
		}
		submission.Options = chosen
		submission.Patch, err = c.Blobs.Put(ctx, patch)
		if err != nil {
			return err
		}
		return a.start(ctx, c, submission, measure, delivery)
	})
	return cmd
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

func (a *app) takeCommits(ctx context.Context, c *goals.Client, judged change) (s contracts.Submission, patch []byte, err error) {
	dir, err := a.folder("")
	if err != nil {
		return s, nil, err
	}
	if len(a.include) > 0 {
		return s, nil, errors.New("--include goes with --patch: --base and --head judge only what is committed")
	}
	base := cmp.Or(judged.base, "HEAD")
	head := cmp.Or(judged.head, "HEAD")
	s.Workspace, patch, err = c.Snapshots.CaptureCommits(ctx, dir, base, head)
	if err != nil {
		return s, nil, err
	}
	s.Goal = fmt.Sprintf("judge %s against %s", head, base)
	s.Workspace.Ref = head
	s.Workspace.IgnoredSettings = ignoresOwnSettings(ctx, c, s.Workspace)
	return s, patch, nil
}

func (a *app) takePatch(ctx context.Context, c *goals.Client, judged change) (s contracts.Submission, patch []byte, err error) {
	patch, err = readPatch(judged.patch)
	if err != nil {
		return s, nil, fmt.Errorf("--patch: %w", err)
	}
	s.Workspace, err = a.capture(ctx, c, judged.hidden)
	if err != nil {
		return s, nil, err
	}
	s.Goal = "judge the patch " + judged.patch
	patch, err = patchfile.Read(ctx, c.Snapshots, s.Workspace, patch)
	return s, patch, err
}

func readPatch(name string) (patch []byte, err error) {
	file := os.Stdin
	if name != "-" {
		file, err = os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("%w. Name a file that git diff wrote", err)
		}
		defer file.Close()
	}
	patch, err = io.ReadAll(io.LimitReader(file, maxPatch+1))
	if len(patch) > maxPatch {
		return nil, fmt.Errorf("it is over the limit of %d MiB. Commit the change, and use --base and --head", maxPatch>>20)
	}
	return patch, err
}
