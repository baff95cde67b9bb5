package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// checkDelivery refuses, before any work, a delivery that could not be made after it.
func (e *ending) checkDelivery(ctx context.Context, c *goals.Client, w contracts.Workspace) error {
	if e.patchFile != "" && isFolder(e.patchFile) {
		return goals.Mistaken(fmt.Errorf("--out: %s is a folder: name a file", e.patchFile))
	}
	if e.patchFile != "" && !isFolder(filepath.Dir(e.patchFile)) {
		return goals.Mistaken(fmt.Errorf("--out: there is no folder %s: create it first", filepath.Dir(e.patchFile)))
	}
	if e.proposesFromFolder(w) {
		return c.CheckPullRequest(ctx, w, e.branch)
	}
	if e.branch == "" {
		return nil
	}
	return c.CheckBranch(ctx, w, e.branch)
}

// proposesFromFolder reports whether this command is to open a pull request. For a goal on a git URL, only the detector can.
func (e *ending) proposesFromFolder(w contracts.Workspace) bool {
	return e.opensPullRequest && w.Git == "" && w.Snapshot != nil
}

// propose opens the pull request of a result that calls for one, and says how that went. It returns nil for any other.
func (e *ending) propose(ctx context.Context, c *goals.Client, r contracts.Result) *contracts.Pushed {
	hasPassed := goals.ExitCode(r, e.requireProof) == 0 && r.Delivered != nil
	if !e.proposesFromFolder(r.Workspace) || (!hasPassed && !goals.NeedsOnlyApproval(r)) {
		return nil
	}
	pushed, err := c.Propose(ctx, r, e.branch)
	if err != nil {
		again := []string{e.program, "resume", r.ID, "--pr"}
		if e.branch != "" {
			again = append(again, "--branch", e.branch)
		}
		pushed.Error = fmt.Sprintf("%s. To try again, run %s", redact.Text(err.Error()), shell.Quote(again...))
	}
	return &pushed
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// deliver takes the patch to each place that the flags name. One that fails does not hold up the others.
func (e *ending) deliver(ctx context.Context, c *goals.Client, r contracts.Result) (details view.Report, err error) {
	if r.Delivered == nil {
		return details, emptyIfThere(e.patchFile)
	}
	var faults []error
	record := func(where string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("the patch is kept, but was not delivered to %s: %w", where, err))
			return
		}
		details.Delivered = append(details.Delivered, "to "+where)
	}
	hasPassed := e.code == 0
	if e.patchFile != "" {
		record(e.patchFile, writePatch(ctx, c, r, e.patchFile))
	}
	if e.branch != "" && hasPassed && !e.proposesFromFolder(r.Workspace) {
		record("the branch "+e.branch, e.createBranch(ctx, c, r))
	}
	if e.apply && hasPassed {
		_, err := c.Apply(ctx, r, *r.Delivered)
		if errors.Is(err, deliver.ErrAlreadyThere) {
			err = nil
		}
		details.Applied = err == nil
		record("the workspace", err)
	}
	return details, errors.Join(faults...)
}

// emptyIfThere keeps an earlier run's patch from passing for this one's.
func emptyIfThere(name string) error {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		return os.Truncate(name, 0)
	}
	return nil
}

func writePatch(ctx context.Context, c *goals.Client, r contracts.Result, name string) error {
	patch, _, err := c.Patch(ctx, r)
	if err != nil {
		return err
	}
	return os.WriteFile(name, patch, 0o644)
}

// createBranch names on standard error all that the branch holds beside the goal's change, whatever the form of the result.
func (e *ending) createBranch(ctx context.Context, c *goals.Client, r contracts.Result) error {
	made, err := c.CreateBranch(ctx, r, e.branch)
	if err != nil {
		return err
	}
	fmt.Fprintf(e.err, "The branch %s starts at %.12s, as the goal did.\n", view.Inert(e.branch), made.Commit)
	list := func(heading string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(e.err, "%s:\n  %s\n", heading, view.Inert(strings.Join(names, "\n  ")))
		}
	}
	list("These were uncommitted then, and have a commit of their own before the change", made.Uncommitted)
	list("These submodules have a branch of the same name, which must be pushed with it", made.Submodules)
	return nil
}
