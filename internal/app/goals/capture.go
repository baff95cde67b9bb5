package goals

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Folders says which of the user's folders a goal is made from. Each field is optional.
type Folders struct {
	// Workspace is by default the one that the user named, or else the current one.
	Workspace string
	// Include adds to the user's own list.
	Include []string
	// HeldOut holds tests that only verifiers see. If it lies in the workspace, it is left out of that.
	HeldOut string
}

// NeedsWorkspace reports whether a goal may have a use for one.
func (c *Client) NeedsWorkspace(submission contracts.Submission) bool {
	return intake.NeedsWorkspace(c.Catalog, c.Operator, submission)
}

// Attach gives a submission a snapshot of its workspace, if it needs one and has none, and its held-out tests.
func (c *Client) Attach(ctx context.Context, submission *contracts.Submission, folders Folders) (err error) {
	hasWorkspace := submission.Workspace.Git != "" || submission.Workspace.Snapshot != nil
	if !hasWorkspace && c.NeedsWorkspace(*submission) {
		submission.Workspace, err = c.Capture(ctx, folders)
		if err != nil {
			return err
		}
	}
	if folders.HeldOut == "" {
		return nil
	}
	dir, err := RealFolder(folders.HeldOut)
	if err != nil {
		return mistake("--hidden: there is no folder %s", folders.HeldOut)
	}
	if dir == submission.Workspace.Path {
		return mistake("--hidden: that is the workspace itself. Name a folder that holds only the held-out tests")
	}
	submission.Hidden, err = c.Snapshots.CaptureHeldOut(ctx, dir)
	return Mistaken(err)
}

// Capture takes a snapshot of a workspace as it stands.
func (c *Client) Capture(ctx context.Context, folders Folders) (contracts.Workspace, error) {
	dir, err := RealFolder(cmp.Or(folders.Workspace, c.User.Folder, "."))
	if err != nil {
		return contracts.Workspace{}, err
	}
	workspace, err := c.Snapshots.Capture(ctx, dir, c.selection(dir, folders))
	if err != nil {
		return workspace, Mistaken(err)
	}
	workspace.IgnoredSettings = c.ignoresOwnSettings(ctx, workspace)
	return workspace, nil
}

// TreeOf returns the id of the tree that Capture would take of a folder, which must be named by its real path.
func (c *Client) TreeOf(ctx context.Context, dir string) (string, error) {
	tree, err := c.Snapshots.TreeOf(ctx, dir, c.selection(dir, Folders{}))
	return tree, Mistaken(err)
}

// PatchFrom returns the patch that leads from an earlier snapshot of a folder to a tree that TreeOf has just returned.
func (c *Client) PatchFrom(ctx context.Context, base contracts.Workspace, tree string) ([]byte, error) {
	if err := c.Snapshots.Fetch(ctx, *base.Snapshot); err != nil {
		return nil, err
	}
	patch, err := c.Snapshots.Diff(ctx, base.Snapshot.Tree, tree, base.Prefix)
	if len(patch) > MaxPatch {
		return nil, mistake("the change is over the limit of %d MiB. If it has files that a build wrote, list them in .gitignore", MaxPatch>>20)
	}
	return patch, err
}

// selection says which files of a workspace to take. Pawl's own folders are never among them.
func (c *Client) selection(dir string, folders Folders) snapshot.Selection {
	selection := snapshot.Selection{LeaveOut: []string{c.Dirs.Home, c.Dirs.Cache}}
	if folders.HeldOut != "" {
		// Attach says so if there is no such folder.
		heldOut, _ := RealFolder(folders.HeldOut)
		selection.LeaveOut = append(selection.LeaveOut, heldOut)
	}
	for _, name := range slices.Concat(c.User.Include, folders.Include) {
		// This fails for a path that starts at the workspace already.
		if relative, err := filepath.Rel(dir, name); err == nil {
			name = relative
		}
		selection.Include = append(selection.Include, filepath.Clean(name))
	}
	return selection
}

// ignoresOwnSettings reports whether the user's folder has a pawl.toml that is not the base's,
// because it is uncommitted, newer than the base, or ignored by git.
func (c *Client) ignoresOwnSettings(ctx context.Context, workspace contracts.Workspace) bool {
	own, err := os.ReadFile(filepath.Join(workspace.Path, config.WorkspaceFile))
	if err != nil {
		return false
	}
	base, err := c.Snapshots.Load(ctx, *workspace.Snapshot)
	if err != nil {
		return false
	}
	name, found := lists.Find(base.Paths(), func(name string) bool { return strings.EqualFold(name, config.WorkspaceFile) })
	// Git may have changed the line endings on the way out.
	plain := strings.NewReplacer("\r\n", "\n", "\ufeff", "").Replace
	return !found || plain(base.Files(ctx).Text(name)) != plain(string(own))
}

// RealFolder returns a workspace's absolute path with no links in it, or says what is wrong with its name.
func RealFolder(name string) (string, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", mistake("the workspace %s does not exist: name an existing folder with -C", name)
	case err != nil:
		return "", mistake("the workspace cannot be read: %w", err)
	case !info.IsDir():
		return "", mistake("the workspace %s is a file: name its folder with -C", name)
	}
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// OpenSnapshots opens a store in a folder, which takes none of the litter that the catalog's domains know of.
func OpenSnapshots(ctx context.Context, dir string, blobs blob.Store, c catalog.Catalog) (*snapshot.Store, error) {
	var litter []string
	for _, d := range c.Domains {
		litter = append(litter, d.Litter...)
	}
	return snapshot.Open(ctx, dir, blobs, litter...)
}
