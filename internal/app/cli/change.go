package cli

import (
	"context"
	"errors"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/deliver/patchfile"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// delivered is a goal's change, and the user's folder that it is for.
type delivered struct {
	dir      string
	start    snapshot.Start
	from, to snapshot.Tree
}

// withChange loads the change that a goal delivers. Its trees can be read until use returns.
func (a *app) withChange(ctx context.Context, c *goals.Client, r contracts.Result, use func(delivered) error) error {
	if r.Delivered == nil {
		return coded(exitRefused, noPatch(r))
	}
	release, err := c.Snapshots.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	dir, errDir := a.destination(c, r.Workspace)
	start, errStart := c.Snapshots.ReadStart(ctx, r.Workspace)
	base, errBase := c.Snapshots.Load(ctx, *r.Workspace.Snapshot)
	measured, errMeasured := c.Snapshots.Load(ctx, *r.Delivered)
	if err := errors.Join(errDir, errStart, errBase, errMeasured); err != nil {
		return err
	}
	return coded(exitRefused, use(delivered{dir: dir, start: start, from: base, to: measured}))
}

// write puts a change into the user's work tree, and returns the files that it names.
func (a *app) write(ctx context.Context, change delivered) ([]string, error) {
	if !change.start.IsInRepositoryForm() {
		return deliver.Switch(ctx, change.dir, a.dirs.Cache, change.from, change.to)
	}
	paths := change.from.Changed(change.to)
	converter, err := git.NewConverter(ctx, change.dir, paths)
	if err != nil {
		return nil, err
	}
	defer converter.Close()
	from, errFrom := change.from.Converted(ctx, paths, converter.ToWorkTree)
	to, errTo := change.to.Converted(ctx, paths, converter.ToWorkTree)
	if err := errors.Join(errFrom, errTo); err != nil {
		return nil, err
	}
	return deliver.Switch(ctx, change.dir, a.dirs.Cache, from, to)
}

// patchOf returns the patch that a goal delivers or wants approved, and whether it has one.
// A delivered one is written for git apply in the user's folder, unless that folder is gone.
func (a *app) patchOf(ctx context.Context, c *goals.Client, r contracts.Result) (patch []byte, has bool, err error) {
	_, errGone := a.destination(c, r.Workspace)
	if r.Delivered == nil || errGone != nil {
		return c.Patch(ctx, r)
	}
	err = a.withChange(ctx, c, r, func(change delivered) (err error) {
		if change.start.IsInRepositoryForm() {
			patch, err = c.Snapshots.Diff(ctx, change.from.ID, change.to.ID, r.Workspace.Prefix)
		} else {
			patch, err = patchfile.Write(ctx, change.dir, r.Workspace.Prefix, change.from, change.to)
		}
		return err
	})
	return patch, true, err
}
