package goals

import (
	"cmp"
	"context"
	"errors"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/deliver/patchfile"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Folder returns the user's folder that a goal's patch is for.
// Anyone on a cluster's bus can name a path, so only a local goal's own is believed.
func (c *Client) Folder(w contracts.Workspace) (string, error) {
	if c.User.IsElsewhere {
		return "", refuse("the goal's workspace is on another machine")
	}
	if c.IsLocal() {
		return RealFolder(cmp.Or(c.User.Folder, w.Path, "."))
	}
	return RealFolder(cmp.Or(c.User.Folder, "."))
}

// NoPatch returns the refusal of something that needs a goal's patch.
func NoPatch(r contracts.Result) error {
	return refuse("goal %s has no patch: its outcome is %s", r.ID, r.Outcome)
}

// Patch returns the change that a goal delivers or wants approved, and whether it has one.
// A delivered one is written for git apply in the user's folder, unless that folder cannot be had.
func (c *Client) Patch(ctx context.Context, r contracts.Result) (patch []byte, has bool, err error) {
	_, noFolder := c.Folder(r.Workspace)
	switch {
	case r.Delivered != nil && noFolder == nil:
		patch, err = c.patchForFolder(ctx, r)
	case r.Question != nil && r.Question.Change != nil:
		patch, err = c.Snapshots.Between(ctx, r.Question.Change[0], r.Question.Change[1], r.Workspace.Prefix)
	case r.Delivered != nil:
		patch, err = c.Snapshots.Between(ctx, *r.Workspace.Snapshot, *r.Delivered, r.Workspace.Prefix)
	default:
		return nil, false, nil
	}
	return patch, true, err
}

func (c *Client) patchForFolder(ctx context.Context, r contracts.Result) (patch []byte, err error) {
	err = c.withDelivery(ctx, r, func(d delivery) (err error) {
		if d.start.IsInRepositoryForm() {
			patch, err = c.Snapshots.Diff(ctx, d.from.ID, d.to.ID, r.Workspace.Prefix)
		} else {
			patch, err = patchfile.Write(ctx, d.dir, r.Workspace.Prefix, d.from, d.to)
		}
		return err
	})
	return patch, err
}

// Apply writes a goal's patch into the user's folder, all or nothing, and returns the files that it names.
// The error is deliver.ErrAlreadyThere if there is nothing to do.
func (c *Client) Apply(ctx context.Context, r contracts.Result) (files []string, err error) {
	err = c.withDelivery(ctx, r, func(d delivery) (err error) {
		files, err = c.write(ctx, d, d.from, d.to)
		return err
	})
	return files, err
}

// Undo is the reverse of Apply.
func (c *Client) Undo(ctx context.Context, r contracts.Result) (files []string, err error) {
	err = c.withDelivery(ctx, r, func(d delivery) (err error) {
		files, err = c.write(ctx, d, d.to, d.from)
		return err
	})
	return files, err
}

// CheckBranch refuses, before any work, a branch that could not be made after it.
func (c *Client) CheckBranch(ctx context.Context, w contracts.Workspace, name string) error {
	dir, err := c.Folder(w)
	if err != nil {
		return err
	}
	return Mistaken(deliver.CheckBranch(ctx, dir, name))
}

// CreateBranch commits a goal's patch to a new branch, on the commit that the goal started from.
func (c *Client) CreateBranch(ctx context.Context, r contracts.Result, name string) (made deliver.Branched, err error) {
	err = c.withDelivery(ctx, r, func(d delivery) (err error) {
		branch := deliver.Branch{Dir: d.dir, Name: name, Message: journal.CommitMessage(r), Start: d.start, Base: d.from, Measured: d.to}
		made, err = branch.Create(ctx)
		return err
	})
	return made, err
}

// delivery is a goal's change, and the user's folder that it is for.
type delivery struct {
	dir      string
	start    snapshot.Start
	from, to snapshot.Tree
}

// withDelivery loads the change that a goal delivers. Its trees can be read until use returns.
func (c *Client) withDelivery(ctx context.Context, r contracts.Result, use func(delivery) error) error {
	if r.Delivered == nil {
		return NoPatch(r)
	}
	release, err := c.Snapshots.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	dir, errDir := c.Folder(r.Workspace)
	start, errStart := c.Snapshots.ReadStart(ctx, r.Workspace)
	base, errBase := c.Snapshots.Load(ctx, *r.Workspace.Snapshot)
	measured, errMeasured := c.Snapshots.Load(ctx, *r.Delivered)
	if err := errors.Join(errDir, errStart, errBase, errMeasured); err != nil {
		return err
	}
	return Refused(use(delivery{dir: dir, start: start, from: base, to: measured}))
}

// write switches the user's work tree from one tree to another.
func (c *Client) write(ctx context.Context, d delivery, from, to snapshot.Tree) ([]string, error) {
	if !d.start.IsInRepositoryForm() {
		return deliver.Switch(ctx, d.dir, c.Dirs.Cache, from, to)
	}
	// The trees are from commits, so their files must first get the line ends and the filters of a checkout.
	paths := from.Changed(to)
	converter, err := git.NewConverter(ctx, d.dir, paths)
	if err != nil {
		return nil, err
	}
	defer converter.Close()
	from, errFrom := from.Converted(ctx, paths, converter.ToWorkTree)
	to, errTo := to.Converted(ctx, paths, converter.ToWorkTree)
	if err := errors.Join(errFrom, errTo); err != nil {
		return nil, err
	}
	return deliver.Switch(ctx, d.dir, c.Dirs.Cache, from, to)
}
