package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/client"
	"github.com/pawl-dev/pawl/internal/deliver"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/internal/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// delivery is how a command sees a goal through, and what becomes of its patch.
type delivery struct {
	out, branch         string
	apply, requireProof bool
	stay                bool
	// reports says that the command has done its job if the goal is left waiting, and keyless that it will call no model.
	reports, keyless bool
}

func (a *app) addDelivery(cmd *cobra.Command) *delivery {
	a.withFormat(cmd)
	d, f := new(delivery), cmd.Flags()
	f.StringVar(&d.out, "out", "", "also write the patch to this `file`")
	f.BoolVar(&d.apply, "apply", false, "write a result that exits 0 into the workspace")
	f.StringVar(&d.branch, "branch", "", "commit a result that exits 0 to a new branch of this `name`")
	f.BoolVar(&d.requireProof, "require-proof", false, "exit 0 only if the outcome is verified")
	f.BoolVar(&d.stay, "stay", false, "keep running while the goal waits for people, events or timers")
	return d
}

// destination returns the folder to deliver to. Anyone on a cluster's bus can
// name a path, so only a local goal's own is believed.
func (a *app) destination(c *client.Client, w contracts.Workspace) (string, error) {
	if c.Local {
		return a.folder(w.Path)
	}
	return a.folder("")
}

// checkDelivery refuses, before any work, a delivery that could not be made after it.
func (a *app) checkDelivery(ctx context.Context, c *client.Client, w contracts.Workspace, d *delivery) error {
	if d.out != "" {
		if info, err := os.Stat(d.out); err == nil && info.IsDir() {
			return usage(fmt.Errorf("--out: %s is a folder: name a file", d.out))
		}
		if info, err := os.Stat(filepath.Dir(d.out)); err != nil || !info.IsDir() {
			return usage(fmt.Errorf("--out: there is no folder %s: create it first", filepath.Dir(d.out)))
		}
	}
	if d.branch == "" {
		return nil
	}
	dir, err := a.destination(c, w)
	if err != nil {
		return err
	}
	return usage(deliver.CheckBranch(ctx, dir, d.branch))
}

func (a *app) deliver(ctx context.Context, c *client.Client, r contracts.Result, d *delivery) (report view.Report, err error) {
	if r.Delivered == nil {
		// An earlier run's patch must not pass for this one's.
		if info, err := os.Stat(d.out); err == nil && info.Mode().IsRegular() {
			return report, os.Truncate(d.out, 0)
		}
		return report, nil
	}
	var faults []error
	try := func(wanted bool, where string, do func() error) bool {
		if !wanted {
			return false
		}
		if err := do(); err != nil {
			faults = append(faults, fmt.Errorf("the patch is kept, but was not delivered to %s: %w", where, err))
			return false
		}
		report.Delivered = append(report.Delivered, "to "+where)
		return true
	}
	try(d.out != "", d.out, func() error {
		patch, _, err := c.Patch(ctx, r)
		if err != nil {
			return err
		}
		return os.WriteFile(d.out, patch, 0o644)
	})
	try(d.branch != "" && a.code == 0, "the branch "+d.branch, func() error {
		return a.withTrees(ctx, c, r, func(dir string, base, measured snapshot.Tree) error {
			return deliver.Branch(ctx, dir, r.Workspace.Prefix, d.branch, journal.CommitMessage(r), base, measured)
		})
	})
	report.Applied = try(d.apply && a.code == 0, "the workspace", func() error {
		return a.withTrees(ctx, c, r, func(dir string, base, measured snapshot.Tree) error {
			if _, err := deliver.Switch(ctx, dir, base, measured); !errors.Is(err, deliver.ErrAlreadyThere) {
				return err
			}
			return nil
		})
	})
	return report, errors.Join(faults...)
}

func noPatch(r contracts.Result) error {
	return fmt.Errorf("goal %s has no patch: its outcome is %s", r.ID, r.Outcome)
}

func (a *app) withTrees(ctx context.Context, c *client.Client, r contracts.Result, do func(dir string, base, measured snapshot.Tree) error) error {
	if r.Delivered == nil {
		return coded(exitRefused, noPatch(r))
	}
	dir, errDir := a.destination(c, r.Workspace)
	base, errBase := c.Snapshots.Load(ctx, *r.Workspace.Snapshot)
	measured, errMeasured := c.Snapshots.Load(ctx, *r.Delivered)
	if err := errors.Join(errDir, errBase, errMeasured); err != nil {
		return err
	}
	return coded(exitRefused, do(dir, base, measured))
}
