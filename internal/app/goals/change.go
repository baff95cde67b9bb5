package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/app/deliver/patchfile"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// MaxPatch is the size of the largest patch that the gate takes, in bytes.
const MaxPatch = 64 << 20

// Change is something for the gate to judge: a patch, or the commits between two revisions.
type Change struct {
	// Patch is a diff against the workspace as it stands. PatchName says where it is from, and is set even if it is empty.
	Patch     []byte
	PatchName string
	// Head is judged against its merge base with Base. One that is not given is HEAD.
	Base, Head string
	// Folder and HeldOut are as Workspace and HeldOut in Folders.
	Folder, HeldOut string
}

// Validate refuses a change that is both a patch and commits, or neither.
func (change Change) Validate() error {
	isPatch := change.PatchName != ""
	isCommits := change.Base != "" || change.Head != ""
	switch {
	case isPatch == isCommits:
		return mistake("say what to judge: either --patch FILE, or --base REF and --head REF")
	case len(change.Patch) > MaxPatch:
		return mistake("--patch: it is over the limit of %d MiB. Commit the change, and use --base and --head", MaxPatch>>20)
	default:
		return nil
	}
}

// ToJudge returns the goal that has the gate judge a change, with its base, its patch and its held-out tests stored.
func (c *Client) ToJudge(ctx context.Context, change Change) (contracts.Submission, error) {
	if err := change.Validate(); err != nil {
		return contracts.Submission{}, err
	}
	capture := c.captureCommits
	if change.PatchName != "" {
		capture = c.capturePatch
	}
	submission, patch, err := capture(ctx, change)
	if err != nil {
		return submission, Mistaken(err)
	}
	submission.Patch, err = c.Blobs.Put(ctx, patch)
	if err != nil {
		return submission, err
	}
	err = c.Attach(ctx, &submission, Folders{HeldOut: change.HeldOut})
	return submission, err
}

// WithCommits returns a goal that names revisions of a folder, with those replaced by its base and its patch.
func (c *Client) WithCommits(ctx context.Context, s contracts.Submission, folders Folders) (contracts.Submission, error) {
	captured, err := c.ToJudge(ctx, Change{Base: s.Base, Head: s.Head, Folder: folders.Workspace, HeldOut: folders.HeldOut})
	s.Goal = cmp.Or(s.Goal, captured.Goal)
	s.Workspace = captured.Workspace
	s.Patch = captured.Patch
	s.Hidden = captured.Hidden
	s.Base = ""
	s.Head = ""
	return s, err
}

func (c *Client) capturePatch(ctx context.Context, change Change) (s contracts.Submission, patch []byte, err error) {
	s.Goal = "judge the patch " + change.PatchName
	s.Workspace, err = c.Capture(ctx, Folders{Workspace: change.Folder, HeldOut: change.HeldOut})
	if err != nil {
		return s, nil, err
	}
	patch, err = patchfile.Read(ctx, c.Snapshots, s.Workspace, change.Patch)
	return s, patch, err
}

func (c *Client) captureCommits(ctx context.Context, change Change) (s contracts.Submission, patch []byte, err error) {
	dir, err := RealFolder(cmp.Or(change.Folder, c.User.Folder, "."))
	if err != nil {
		return s, nil, err
	}
	if len(c.User.Include) > 0 {
		return s, nil, errors.New("--include goes with --patch: --base and --head judge only what is committed")
	}
	base := cmp.Or(change.Base, "HEAD")
	head := cmp.Or(change.Head, "HEAD")
	s.Workspace, patch, err = c.Snapshots.CaptureCommits(ctx, dir, base, head)
	if err != nil {
		return s, nil, err
	}
	s.Goal = fmt.Sprintf("judge %s against %s", head, base)
	s.Workspace.Ref = head
	s.Workspace.IgnoredSettings = c.ignoresOwnSettings(ctx, s.Workspace)
	return s, patch, nil
}
