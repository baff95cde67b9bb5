// Package toolexec makes every candidate: it takes a draft and an action, and
// returns the next draft.
package toolexec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/internal/worksite"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	// MaxStored bounds the bytes that all of a goal's drafts may take.
	MaxStored = 256 << 20
	// maxOutput bounds what the model is shown of one call, whatever the tool.
	maxOutput = 64 << 10
)

// Service is one toolexec.
type Service struct {
	Catalog     catalog.Catalog
	Blobs       blob.Store
	Worker      *worksite.Worker
	Concurrency int
}

// Serve adds toolexec to a bus.
func (s *Service) Serve(b *bus.Bus) { bus.Work(b, contracts.Act, s.Concurrency, s.Act) }

// Act carries out one action.
func (s *Service) Act(ctx context.Context, request contracts.Request[contracts.Action]) (contracts.Effect, error) {
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec)
	if err != nil {
		return contracts.Effect{}, err
	}
	action := request.Body
	draft, err := s.Worker.Store.Load(ctx, action.Draft)
	if err != nil {
		return contracts.Effect{}, err
	}
	var next string
	var result tool.Result
	switch action.Actuator {
	case contracts.Patch:
		next, result, err = s.patch(ctx, goal, draft)
	case contracts.Mechanical:
		next, result, err = s.fix(ctx, goal, draft, action.Packet)
	default:
		next, result, err = s.call(ctx, goal, draft, action)
	}
	if err != nil {
		return contracts.Effect{}, err
	}
	effect := contracts.Effect{Draft: action.Draft, Summary: clip.Line(redact.Text(result.Summary), 200), Failed: result.Failed}
	if next != draft.ID {
		if err := s.seal(ctx, goal, draft, next, &effect); err != nil {
			return effect, err
		}
	}
	if action.Stored+effect.Stored > MaxStored {
		return effect, contracts.Fail(contracts.ReasonBudget, fmt.Errorf("the drafts outgrew the quota of %d MiB for one goal: list generated files in .gitignore", MaxStored>>20))
	}
	effect.Output, err = s.Blobs.Put(ctx, []byte(clip.Middle(redact.Text(result.Text), maxOutput)))
	return effect, err
}

func (s *Service) seal(ctx context.Context, goal catalog.Goal, draft snapshot.Tree, next string, effect *contracts.Effect) error {
	tree, err := s.Worker.Store.List(ctx, next)
	if err != nil {
		return err
	}
	risky := goal.Domain.Suite.Risky
	effect.Risky = risky != nil && slices.ContainsFunc(draft.Changed(tree), risky)
	effect.Draft, effect.Stored, err = s.Worker.Store.Seal(ctx, goal.Base(), next)
	return err
}

func (s *Service) patch(ctx context.Context, goal catalog.Goal, draft snapshot.Tree) (string, tool.Result, error) {
	patch, err := s.Blobs.Get(ctx, goal.Spec.Patch)
	if err != nil {
		return "", tool.Result{}, err
	}
	next, err := s.Worker.Store.Patched(ctx, draft.ID, patch, goal.Spec.Workspace.Prefix)
	if errors.Is(err, snapshot.ErrPatch) {
		err = contracts.Fail(contracts.ReasonInvalidGoal, err)
	}
	return next, tool.Result{Summary: "applied the patch"}, err
}

func (s *Service) fix(ctx context.Context, goal catalog.Goal, draft snapshot.Tree, digest contracts.Digest) (string, tool.Result, error) {
	packet, err := blob.GetJSON[contracts.Packet](ctx, s.Blobs, digest)
	if err != nil {
		return "", tool.Result{}, err
	}
	return s.onDraft(ctx, goal, draft, func(site domain.Site) (tool.Result, error) {
		var fixers []string
		var err error
		if goal.Domain.Fix != nil {
			fixers, err = goal.Domain.Fix(ctx, site, goal.Spec.Checks, slices.Concat(packet.Cluster, packet.Others))
		}
		if len(fixers) == 0 {
			return tool.Result{Summary: "no fixer applies"}, err
		}
		return tool.Result{Summary: strings.Join(fixers, ", ")}, err
	})
}

func (s *Service) call(ctx context.Context, goal catalog.Goal, draft snapshot.Tree, action contracts.Action) (string, tool.Result, error) {
	message, err := blob.GetJSON[contracts.Message](ctx, s.Blobs, action.Message)
	if err != nil {
		return "", tool.Result{}, err
	}
	if action.Call < 0 || action.Call >= len(message.Calls) {
		return "", tool.Result{}, bus.Poison(fmt.Errorf("the message has no call %d", action.Call))
	}
	call := message.Calls[action.Call]
	t, err := s.Catalog.Tool(call.Tool)
	if err != nil {
		return draft.ID, refusal(err), nil
	}
	return s.onDraft(ctx, goal, draft, func(site domain.Site) (tool.Result, error) { return t.Call(ctx, site, []byte(call.Arguments)) })
}

// onDraft returns the tree that edit leaves. An edit that fails leaves the
// draft as it was and says why, unless the failure is the environment's.
func (s *Service) onDraft(ctx context.Context, goal catalog.Goal, draft snapshot.Tree, edit func(domain.Site) (tool.Result, error)) (string, tool.Result, error) {
	site, err := s.Worker.Open(ctx, goal, worksite.Drafting, draft, goal.Spec.Checks)
	if err != nil {
		return "", tool.Result{}, err
	}
	defer site.Close()
	result, err := edit(site.Site)
	if _, ends := errors.AsType[*contracts.Failure](err); ends {
		return "", result, err
	} else if err != nil {
		return draft.ID, refusal(err), ctx.Err()
	}
	next, err := site.Commit(ctx, result.Wrote...)
	if err != nil {
		result.Text += fmt.Sprintf("\nAll of this call's changes were dropped: %v.", err)
		result.Summary, result.Failed = result.Summary+": "+err.Error(), true
		return draft.ID, result, ctx.Err()
	}
	return next, result, nil
}

func refusal(err error) tool.Result {
	return tool.Result{Text: "Refused: " + err.Error(), Summary: "refused: " + err.Error(), Failed: true}
}
