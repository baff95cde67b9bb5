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
	"github.com/pawl-dev/pawl/pkg/lists"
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
	switch {
	case r.Delivered != nil:
		patch, err = c.PatchTo(ctx, r, *r.Delivered)
	case r.Question != nil && r.Question.Change != nil:
		patch, err = c.Snapshots.Between(ctx, r.Question.Change[0], r.Question.Change[1], r.Workspace.Prefix)
	default:
		return nil, false, nil
	}
	return patch, true, err
}

// PatchTo returns the change from a goal's base to one of its trees, written as Patch writes a delivered one.
func (c *Client) PatchTo(ctx context.Context, r contracts.Result, tree contracts.Snapshot) (patch []byte, err error) {
	if _, err := c.Folder(r.Workspace); err != nil {
		return c.Snapshots.Between(ctx, *r.Workspace.Snapshot, tree, r.Workspace.Prefix)
	}
	err = c.withDelivery(ctx, r, tree, func(d delivery) (err error) {
		if d.start.IsInRepositoryForm() {
			patch, err = c.Snapshots.Diff(ctx, d.from.ID, d.to.ID, r.Workspace.Prefix)
		} else {
			patch, err = patchfile.Write(ctx, d.dir, r.Workspace.Prefix, d.from, d.to)
		}
		return err
	})
	return patch, err
}

// Apply writes one of a goal's trees into the user's folder, all or nothing, and returns the files that its patch names.
// The folder may hold the work that the tree goes on from. The error is deliver.ErrAlreadyThere if there is nothing to do.
func (c *Client) Apply(ctx context.Context, r contracts.Result, tree contracts.Snapshot) (files []string, err error) {
	err = c.withDelivery(ctx, r, tree, func(d delivery) error {
		earlier, err := c.earlierWork(ctx, r, tree)
		if err != nil {
			return err
		}
		files, err = c.write(ctx, d, d.from, d.to, earlier...)
		return err
	})
	return files, err
}

// earlierWork returns the trees that the user may have applied on the way to one: the goal's own patch, and the work that it took up.
func (c *Client) earlierWork(ctx context.Context, r contracts.Result, later contracts.Snapshot) (trees []snapshot.Tree, err error) {
	spec, err := c.specOf(ctx, r)
	if err != nil {
		return nil, err
	}
	snapshots := []*contracts.Snapshot{r.Delivered}
	if spec.Continues != nil {
		// This one is kept even if the goal that made it has been removed.
		snapshots = append(snapshots, spec.Continues.Draft)
	}
	for _, ancestor := range c.ancestors(ctx, r) {
		snapshots = append(snapshots, ancestor.Delivered, ancestor.Draft)
	}
	for _, s := range snapshots {
		if s == nil || s.Tree == later.Tree {
			continue
		}
		tree, err := c.Snapshots.Load(ctx, *s)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	return trees, nil
}

// Undo is the reverse of Apply. It goes all the way back to the base.
func (c *Client) Undo(ctx context.Context, r contracts.Result, tree contracts.Snapshot) (files []string, err error) {
	err = c.withDelivery(ctx, r, tree, func(d delivery) (err error) {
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
	if r.Delivered == nil {
		return made, NoPatch(r)
	}
	err = c.withDelivery(ctx, r, *r.Delivered, func(d delivery) (err error) {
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

// withDelivery loads the change from a goal's base to one of its trees. Both can be read until use returns.
func (c *Client) withDelivery(ctx context.Context, r contracts.Result, tree contracts.Snapshot, use func(delivery) error) error {
	release, err := c.Snapshots.Hold(ctx)
	if err != nil {
		return err
	}
	defer release()
	dir, errDir := c.Folder(r.Workspace)
	start, errStart := c.Snapshots.ReadStart(ctx, r.Workspace)
	base, errBase := c.Snapshots.Load(ctx, *r.Workspace.Snapshot)
	measured, errMeasured := c.Snapshots.Load(ctx, tree)
	if err := errors.Join(errDir, errStart, errBase, errMeasured); err != nil {
		return err
	}
	return Refused(use(delivery{dir: dir, start: start, from: base, to: measured}))
}

// write switches the user's work tree from one tree to another.
func (c *Client) write(ctx context.Context, d delivery, from, to snapshot.Tree, earlier ...snapshot.Tree) ([]string, error) {
	if !d.start.IsInRepositoryForm() {
		return deliver.Switch(ctx, d.dir, c.Dirs.Cache, from, to, earlier...)
	}
	// The trees are from commits, so their files must first get the line ends and the filters of a checkout.
	paths := from.Changed(to)
	for _, tree := range earlier {
		paths = lists.SortedSet(paths, from.Changed(tree))
	}
	converter, err := git.NewConverter(ctx, d.dir, paths)
	if err != nil {
		return nil, err
	}
	defer converter.Close()
	trees := append([]snapshot.Tree{from, to}, earlier...)
	for i, tree := range trees {
		trees[i], err = tree.Converted(ctx, paths, converter.ToWorkTree)
		if err != nil {
			return nil, err
		}
	}
	return deliver.Switch(ctx, d.dir, c.Dirs.Cache, trees[0], trees[1], trees[2:]...)
}
