package toolexec

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// applyPatch applies the patch that the goal is to judge.
func (a *action) applyPatch(ctx context.Context) (outcome, error) {
	patch, err := a.Blobs.Get(ctx, a.goal.Spec.Patch)
	if err != nil {
		return outcome{}, err
	}
	next, err := a.Worker.Store.Patched(ctx, a.draft.ID, patch, a.goal.Spec.Workspace.Prefix)
	if errors.Is(err, snapshot.ErrPatch) {
		err = contracts.Fail(contracts.ReasonInvalidGoal, err)
	}
	return outcome{tree: next, Result: tool.Result{Summary: "applied the patch"}}, err
}

// maxConflicts is as many as a correction can use. The verifier finds the marks in the rest.
const maxConflicts = 100

// merge joins a step's draft to the trunk. It needs no certifying: each side had that, and the verifier looks at the whole again.
func (a *action) merge(ctx context.Context) (e contracts.Effect, err error) {
	base, err := a.Worker.Store.Load(ctx, a.Merge.Base)
	if err != nil {
		return e, err
	}
	trunk, err := a.Worker.Store.Load(ctx, a.Merge.Into)
	if err != nil {
		return e, err
	}
	merged, conflicts, err := trunk.Merge(ctx, base, a.draft)
	if err != nil {
		return e, err
	}
	e.Summary = "merged with the other steps"
	e.Conflicts = lists.First(conflicts, maxConflicts)
	e.Draft, e.Stored, err = a.Worker.Store.Seal(ctx, a.goal.Base(), merged.ID)
	return e, err
}

// runFixers runs the domain's mechanical fixers on the targets of the draft's packet.
func (a *action) runFixers(ctx context.Context) (outcome, error) {
	packet, err := blob.GetJSON[contracts.Packet](ctx, a.Blobs, a.Packet)
	if err != nil {
		return outcome{}, err
	}
	targets := lists.Without(slices.Concat(packet.Cluster, packet.Others), func(r contracts.Residual) bool { return r.Tolerated })
	return a.onDraft(ctx, tool.Entry{Effect: tool.Writes}, nil, func(site *worksite.Site) (tool.Result, error) {
		var fixers []string
		var err error
		if a.goal.Domain.Fix != nil {
			fixers, err = a.goal.Domain.Fix(ctx, site.Site, a.goal.Spec.Checks, targets)
		}
		if len(fixers) == 0 {
			return tool.Result{Summary: "no fixer applies"}, err
		}
		return tool.Result{Summary: strings.Join(fixers, ", ")}, err
	})
}
