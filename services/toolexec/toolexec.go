// Package toolexec makes every candidate: it takes a draft and an action, and
// returns the next draft. Every call goes the same way, outside its handler:
//
//	catalog → validate → budget → certify → execute → re-certify
//
// Re-certifying reads the real diff, so it holds for shell commands, fixers and outside agents alike.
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
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// MaxStored bounds the bytes that all of a goal's drafts may take.
const MaxStored = 256 << 20

// Service is one toolexec.
type Service struct {
	Catalog     catalog.Catalog
	Blobs       blob.Store
	Worker      *worksite.Worker
	Concurrency int
	// Claim reports whether a request is being started for the first time.
	Claim func(context.Context, contracts.Ref) (bool, error)
}

// Serve adds toolexec to a bus.
func (s *Service) Serve(b *bus.Bus) {
	bus.WorkWhile(b, contracts.Act, s.Concurrency, s.Worker.Fit, s.Act)
}

// action is the work on one request.
type action struct {
	*Service
	contracts.Action
	ref      contracts.Ref
	goal     catalog.Goal
	policies policy.Set
	draft    snapshot.Tree
	// called is the digest of the model's call.
	called contracts.Digest
}

// outcome is what an actuator made of the draft. With no tree, it left it as it was.
type outcome struct {
	tool.Result
	tree     string
	refused  bool
	question *contracts.Question
}

// Act carries out one action.
func (s *Service) Act(ctx context.Context, request contracts.Request[contracts.Action]) (_ contracts.Effect, err error) {
	end, err := s.Worker.Begin(ctx)
	if err != nil {
		return contracts.Effect{}, err
	}
	defer end()
	a := &action{Service: s, Action: request.Body, ref: request.Ref}
	a.goal, err = s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return contracts.Effect{}, err
	}
	var errPolicies error
	a.policies, errPolicies = policy.Compile(a.goal.Spec.Policies)
	a.draft, err = s.Worker.Store.Load(ctx, a.Draft)
	if err != nil || errPolicies != nil {
		return contracts.Effect{}, errors.Join(err, errPolicies)
	}
	if a.Merge != nil {
		return a.merge(ctx)
	}
	actuate := a.runCall
	switch a.Actuator {
	case contracts.Patch:
		actuate = a.applyPatch
	case contracts.Mechanical:
		actuate = a.runFixers
	case contracts.Agent:
		actuate = a.runAgent
	case contracts.Model:
	}
	done, err := actuate(ctx)
	if err != nil {
		return contracts.Effect{}, err
	}
	return a.effectOf(ctx, done)
}

func (a *action) effectOf(ctx context.Context, done outcome) (e contracts.Effect, err error) {
	e.Draft = a.Draft
	e.Call = a.called
	if done.tree != "" && done.tree != a.draft.ID {
		done, err = a.adopt(ctx, done, &e)
		if err != nil {
			return e, err
		}
	}
	e.Summary = clip.Line(redact.Text(done.Summary), 200)
	e.Failed = done.Failed
	e.Refused = done.refused
	e.Question = done.question
	if a.Stored+e.Stored > MaxStored {
		return e, contracts.Fail(contracts.ReasonBudget, fmt.Errorf("the drafts outgrew the quota of %d MiB for one goal: list generated files in .gitignore", MaxStored>>20))
	}
	e.Output, err = a.storeOutput(ctx, done.Result)
	return e, err
}

// adopt makes a new tree the draft, unless re-certifying refuses it.
func (a *action) adopt(ctx context.Context, done outcome, e *contracts.Effect) (outcome, error) {
	next, err := a.draft.Next(ctx, done.tree)
	if err != nil {
		return done, err
	}
	if stray := a.outOfScope(next); len(stray) > 0 {
		return refusal(fmt.Errorf("this step may change only %s, and not %s. The draft is as it was", strings.Join(a.goal.Scope.Writes, ", "), clip.Line(strings.Join(stray, ", "), 500))), nil
	}
	verdict, err := a.recertify(ctx, next)
	if err != nil {
		return done, err
	}
	// A patch that is denied goes on to the gate, which vetoes it for the record.
	if verdict.Level == policy.Deny && a.Actuator != contracts.Patch {
		return refusal(fmt.Errorf("the operator's policy forbids the change to %s. The draft is as it was", verdict.Reason)), nil
	}
	risky := a.goal.Domain.Suite.Risky
	e.Risky = risky != nil && slices.ContainsFunc(a.draft.Changed(next), risky)
	e.Draft, e.Stored, err = a.Worker.Store.Seal(ctx, a.goal.Base(), next.ID)
	if verdict.Level == policy.Prompt {
		done.question = question(contracts.ApproveChange, a.digest(next.ID), "Allow the change to "+verdict.Reason+"?")
		done.question.Change = &[2]contracts.Snapshot{a.Draft, e.Draft}
	}
	return done, err
}

// onDraft returns the tree that edit leaves. An edit that fails leaves the
// draft as it was and says why, unless the failure is the environment's.
func (a *action) onDraft(ctx context.Context, entry tool.Entry, paths []string, edit func(*worksite.Site) (tool.Result, error)) (done outcome, err error) {
	site, err := a.Worker.Open(ctx, a.goal, worksite.Drafting, a.draft, a.goal.Spec.Checks)
	if err != nil {
		return done, err
	}
	defer site.Close()
	if entry.Plain && entry.Effect == tool.Reads {
		defer site.Slot.LeaveAt(a.draft.ID)
	}
	done.Result, err = edit(site)
	switch {
	case errors.As(err, new(*contracts.Failure)):
		return done, err
	case err != nil:
		return refusal(err), ctx.Err()
	case entry.Effect != tool.Writes:
		return done, nil
	case entry.Plain && a.stillFiles(site, paths):
		var revised snapshot.Tree
		revised, err = site.Slot.Revise(ctx, a.draft, paths)
		if err == nil {
			done.tree = revised.ID
			site.Slot.LeaveAt(done.tree)
		}
	default:
		done.tree, err = site.Commit(ctx, done.Wrote...)
		done.Text += a.deniedLeftovers(ctx, site)
	}
	if err != nil {
		return refusal(fmt.Errorf("all of these changes were dropped: %w\n%s", err, done.Text)), ctx.Err()
	}
	return done, nil
}

// stillFiles reports whether each path is, by that very name, a regular file of the draft both before a call and after.
func (a *action) stillFiles(site *worksite.Site, paths []string) bool {
	return !slices.ContainsFunc(paths, func(name string) bool {
		info, err := site.Files.Lstat(name)
		mode := a.draft.Entries[name].Mode
		return err != nil || !info.Mode().IsRegular() || (mode != snapshot.ModeFile && mode != snapshot.ModeExecutable)
	})
}

func refusal(err error) outcome {
	return outcome{Result: tool.Result{Text: "Refused: " + err.Error(), Summary: "refused: " + err.Error(), Failed: true}, refused: true}
}
