package toolexec

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// editor does an actuator's work in a checkout of the draft.
type editor func(*worksite.Site) (tool.Result, error)

// onDraft checks the draft out, runs an editor there, and returns the tree that it leaves. An edit that fails is
// a refusal, which leaves the draft as it was. Only a failure that ends the goal, or a context that has ended, is an error.
//
// A plain tool runs no command, and touches only the paths that it names. After one, the whole checkout need not be scanned.
func (a *action) onDraft(ctx context.Context, entry tool.Entry, paths []string, edit editor) (outcome, error) {
	site, err := a.Worker.Open(ctx, a.goal, worksite.Drafting, a.draft, a.goal.Spec.Checks)
	if err != nil {
		return outcome{}, err
	}
	defer site.Close()
	site.OfferScratch(a.ref, a.Scratch)
	done, err := a.editAndCommit(ctx, site, entry, paths, edit)
	if err != nil {
		return done, err
	}
	if entry.Plain && entry.Effect == tool.Reads && !site.HasRun() {
		site.Slot.LeaveAt(a.draft.ID)
	}
	a.nextScratch, a.scratchNotice = site.KeepScratch(ctx, a.isDenied)
	return done, nil
}

func (a *action) editAndCommit(ctx context.Context, site *worksite.Site, entry tool.Entry, paths []string, edit editor) (outcome, error) {
	result, err := edit(site)
	done := outcome{Result: result}
	switch {
	case errors.As(err, new(*contracts.Failure)):
		return done, err
	case err != nil:
		return refusal(err), ctx.Err()
	case entry.Effect != tool.Writes:
		return done, nil
	}

	if entry.Plain && a.areStillFiles(site, paths) {
		done.tree, err = a.reviseOnly(ctx, site, paths)
	} else {
		done.tree, err = site.Commit(ctx, done.Wrote...)
		done.Text += a.deniedLeftovers(ctx, site)
	}
	if err != nil {
		return refusal(fmt.Errorf("all of these changes were dropped: %w\n%s", err, done.Text)), ctx.Err()
	}
	return done, nil
}

// reviseOnly returns the id of the draft with some files as the checkout now has them.
func (a *action) reviseOnly(ctx context.Context, site *worksite.Site, paths []string) (string, error) {
	revised, err := site.Slot.Revise(ctx, a.draft, paths)
	if err != nil {
		return "", err
	}
	site.Slot.LeaveAt(revised.ID)
	return revised.ID, nil
}

// areStillFiles reports whether each path is, by that very name, a regular file of the draft both before a call and after.
func (a *action) areStillFiles(site *worksite.Site, paths []string) bool {
	return lists.All(paths, func(name string) bool {
		mode := a.draft.Entries[name].Mode
		wasFile := mode == snapshot.ModeFile || mode == snapshot.ModeExecutable
		info, err := site.Files.Lstat(name)
		return wasFile && err == nil && info.Mode().IsRegular()
	})
}
