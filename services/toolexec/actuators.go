package toolexec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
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
	return a.onDraft(ctx, tool.Entry{Effect: tool.Writes}, nil, func(site *worksite.Site) (tool.Result, error) {
		var fixers []string
		var err error
		if a.goal.Domain.Fix != nil {
			fixers, err = a.goal.Domain.Fix(ctx, site.Site, a.goal.Spec.Checks, slices.Concat(packet.Cluster, packet.Others))
		}
		if len(fixers) == 0 {
			return tool.Result{Summary: "no fixer applies"}, err
		}
		return tool.Result{Summary: strings.Join(fixers, ", ")}, err
	})
}

// runAgent runs one round of an outside agent. It may remember nothing, so each prompt has the goal and all that it was told since.
func (a *action) runAgent(ctx context.Context) (outcome, error) {
	speaker, err := prompt.NewSpeaker(a.goal.Spec, a.Blobs)
	if err != nil {
		return outcome{}, err
	}
	told, err := speaker.Transcript(ctx, a.Transcript)
	if err != nil {
		return outcome{}, err
	}
	task := prompt.Text(slices.Concat(speaker.Render(prompt.Agent, nil), told)) + "\n"
	done, err := a.onDraft(ctx, tool.Entry{Effect: tool.Writes}, nil, func(site *worksite.Site) (tool.Result, error) {
		out, err := site.RunAgent(ctx, a.ref.Goal, task, a.Catalog.Providers)
		ending := fmt.Sprint("exited with status ", out.ExitCode)
		if errors.As(err, new(domain.Interruption)) {
			// What an agent edited before it ran out of time is still judged.
			ending = err.Error()
			err = nil
		}
		return tool.Result{Text: out.Stdout + out.Stderr, Summary: "the agent " + ending, Failed: out.ExitCode != 0}, err
	})
	if err != nil {
		return done, err
	}
	if done.Failed && done.tree == a.draft.ID {
		return done, idleAgentFailure(done.Result)
	}
	return done, nil
}

// idleAgentFailure ends a goal whose agent failed without editing anything. That is nearly always for want of something in its sandbox.
func idleAgentFailure(r tool.Result) error {
	const maxLastWords = 2000
	lastWords := strings.ToValidUTF8(r.Text[max(0, len(r.Text)-maxLastWords):], "")
	cause := fmt.Errorf("%s and edited nothing. It sees only what --agent-env and --agent-path name, "+
		"reaches only its provider and what --allow-host names, and may take --agent-timeout. It said:\n%s", r.Summary, lastWords)
	return contracts.Fail(contracts.ReasonEnvironment, cause)
}
