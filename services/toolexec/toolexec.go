// Package toolexec makes every candidate: it takes a draft and an action, and
// returns the next draft. Every call goes the same way, outside its handler:
//
//	catalog → validate → budget → certify → execute → re-certify
//
// The tool is looked up in the catalog, and its arguments are checked. Certifying asks the operator's policies about what
// the call says it will do, and re-certifying asks them about what it did. That reads the real diff, so it holds for shell
// commands, fixers and outside agents alike.
//
// For example, a model calls run with "make fmt". The policies allow the command, and it runs in a checkout of the
// draft. It turns out to have changed a file that a policy protects. The effect is then a refusal, and the draft stays as it was.
//
// A model's call is in call.go and paths.go, an outside agent in agent.go, and the other actuators in actuators.go.
// All of them edit through draft.go.
package toolexec

import (
	"context"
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
	// callDigest names the model's call on this draft, once the call has been read.
	callDigest contracts.Digest
	// nextScratch names what the call's command has left outside the draft, and scratchNotice tells the model of a reset.
	// Both hold whatever becomes of the call's changes.
	nextScratch, scratchNotice string
}

// outcome is what an actuator made of the draft.
type outcome struct {
	tool.Result
	// tree is the id of the tree that the actuator left. It is empty if the draft is as it was.
	tree     string
	refused  bool
	question *contracts.Question
	// submitted is what an outside agent said of its round.
	submitted submission
}

// Act carries out one action.
func (s *Service) Act(ctx context.Context, request contracts.Request[contracts.Action]) (contracts.Effect, error) {
	end, err := s.Worker.Begin(ctx)
	if err != nil {
		return contracts.Effect{}, err
	}
	defer end()
	a, err := s.newAction(ctx, request)
	if err != nil {
		return contracts.Effect{}, err
	}
	if a.Merge != nil {
		return a.merge(ctx)
	}
	done, err := a.actuate(ctx)
	if err != nil {
		return contracts.Effect{}, err
	}
	return a.effectOf(ctx, done)
}

func (s *Service) newAction(ctx context.Context, request contracts.Request[contracts.Action]) (*action, error) {
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return nil, err
	}
	policies, err := policy.Compile(goal.Spec.Policies)
	if err != nil {
		return nil, err
	}
	draft, err := s.Worker.Store.Load(ctx, request.Body.Draft)
	if err != nil {
		return nil, err
	}
	return &action{Service: s, Action: request.Body, ref: request.Ref, goal: goal, policies: policies, draft: draft}, nil
}

func (a *action) actuate(ctx context.Context) (outcome, error) {
	switch a.Actuator {
	case contracts.Patch:
		return a.applyPatch(ctx)
	case contracts.Mechanical:
		return a.runFixers(ctx)
	case contracts.Agent:
		return a.runAgent(ctx)
	default:
		return a.runCall(ctx)
	}
}

// effectOf turns an outcome into the reply, and stores the new draft and the output that the reply refers to.
func (a *action) effectOf(ctx context.Context, done outcome) (e contracts.Effect, err error) {
	e.Draft = a.Draft
	e.Call = a.callDigest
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
	e.Scratch = a.nextScratch
	e.Explanation = done.submitted.Summary
	e.TestChanges = done.submitted.TestChanges
	if a.Stored+e.Stored > MaxStored {
		cause := fmt.Errorf("the drafts outgrew the quota of %d MiB for one goal: list generated files in .gitignore", MaxStored>>20)
		return e, contracts.Fail(contracts.ReasonBudget, cause)
	}
	done.Text = withNotice(done.Text, a.scratchNotice)
	e.Output, err = a.storeOutput(ctx, done.Result)
	return e, err
}

// adopt makes an outcome's tree the effect's draft, unless the step's scope or re-certifying forbids that.
// It returns the outcome as it then stands, which may have become a refusal or have gained a question.
func (a *action) adopt(ctx context.Context, done outcome, e *contracts.Effect) (outcome, error) {
	next, err := a.draft.Next(ctx, done.tree)
	if err != nil {
		return done, err
	}
	stray, err := a.outOfScope(ctx, next)
	if err != nil {
		return done, err
	}
	if len(stray) > 0 {
		allowed := strings.Join(a.goal.Scope.Writes, ", ")
		changed := clip.Line(strings.Join(stray, ", "), 500)
		const reason = "this step may change only %s, and not %s. It may add new files anywhere. The draft is as it was"
		return refusal(fmt.Errorf(reason, allowed, changed)), nil
	}
	verdict, err := a.recertify(ctx, next)
	if err != nil {
		return done, err
	}
	// A patch that is denied goes on to the gate, which vetoes it for the record.
	if verdict.Level == policy.Deny && a.Actuator != contracts.Patch {
		return refusal(fmt.Errorf("the operator's policy forbids the change to %s. The draft is as it was", verdict.Reason)), nil
	}

	isRisky := a.goal.Domain.Suite.Risky
	e.Risky = isRisky != nil && slices.ContainsFunc(a.draft.Changed(next), isRisky)
	e.Draft, e.Stored, err = a.Worker.Store.Seal(ctx, a.goal.Base(), next.ID)
	if err != nil {
		return done, err
	}
	if verdict.Level == policy.Prompt {
		done.question = question(contracts.ApproveChange, a.digest(next.ID), "Allow the change to "+verdict.Reason+"?")
		done.question.Change = &[2]contracts.Snapshot{a.Draft, e.Draft}
	}
	return done, nil
}

// refusal returns the outcome of an action that was not allowed. The model is told why, and may try something else.
func refusal(err error) outcome {
	return outcome{Result: tool.Result{Text: "Refused: " + err.Error(), Summary: "refused: " + err.Error(), Failed: true}, refused: true}
}
