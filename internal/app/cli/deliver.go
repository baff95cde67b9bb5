package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/goal/journal"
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
	d := new(delivery)
	f := cmd.Flags()
	f.StringVar(&d.out, "out", "", "also write the patch to this `file`")
	f.BoolVar(&d.apply, "apply", false, "write a result that exits 0 into the workspace")
	f.StringVar(&d.branch, "branch", "", "commit a result that exits 0 to a new branch of this `name`")
	f.BoolVar(&d.requireProof, "require-proof", false, "exit 0 only if the outcome is verified")
	f.BoolVar(&d.stay, "stay", false, "keep running while the goal waits for people, events or timers")
	return d
}

// destination returns the folder to deliver to. Anyone on a cluster's bus can
// name a path, so only a local goal's own is believed.
func (a *app) destination(c *goals.Client, w contracts.Workspace) (string, error) {
	if c.Local {
		return a.folder(w.Path)
	}
	return a.folder("")
}

// checkDelivery refuses, before any work, a delivery that could not be made after it.
func (a *app) checkDelivery(ctx context.Context, c *goals.Client, w contracts.Workspace, d *delivery) error {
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

func (a *app) deliver(ctx context.Context, c *goals.Client, r contracts.Result, d *delivery) (report view.Report, err error) {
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
		patch, _, err := a.patchOf(ctx, c, r)
		if err != nil {
			return err
		}
		return os.WriteFile(d.out, patch, 0o644)
	})
	try(d.branch != "" && a.code == 0, "the branch "+d.branch, func() error {
		return a.withChange(ctx, c, r, func(change delivered) error {
			return a.createBranch(ctx, change, d.branch, journal.CommitMessage(r))
		})
	})
	report.Applied = try(d.apply && a.code == 0, "the workspace", func() error {
		return a.withChange(ctx, c, r, func(change delivered) error {
			if _, err := a.write(ctx, change); !errors.Is(err, deliver.ErrAlreadyThere) {
				return err
			}
			return nil
		})
	})
	return report, errors.Join(faults...)
}

// createBranch names on standard error all that the branch holds beside the goal's change, whatever the form of the result.
func (a *app) createBranch(ctx context.Context, change delivered, name, message string) error {
	branch := deliver.Branch{Dir: change.dir, Name: name, Message: message, Start: change.start, Base: change.from, Measured: change.to}
	made, err := branch.Create(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.err, "The branch %s starts at %.12s, as the goal did.\n", view.Inert(name), made.Commit)
	list := func(heading string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(a.err, "%s:\n  %s\n", heading, view.Inert(strings.Join(names, "\n  ")))
		}
	}
	list("These were uncommitted then, and have a commit of their own before the change", made.Uncommitted)
	list("These submodules have a branch of the same name, which must be pushed with it", made.Submodules)
	return nil
}

func noPatch(r contracts.Result) error {
	return fmt.Errorf("goal %s has no patch: its outcome is %s", r.ID, r.Outcome)
}
