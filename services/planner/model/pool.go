// Package model is the planner's pool of workers that call the model. Only it holds provider keys.
//
// A worker takes a contracts.Prompt, which refers to its transcript by digests, and returns a contracts.Thought:
//
//	render the transcript for the duty     duties.go, planning.go
//	call the model, or its fallbacks       call.go
//	send one request, and try it again     send.go, retry.go, within budget.go and window.go
//	deal with a reply that is not whole    stop.go
//	store the reply, and note its calls    intents.go
//
// The planner's core sees only the thought. So it learns that the model called edit_file, and toolexec reads with what.
package model

import (
	"context"
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const concurrency = 16

// Pool answers the planner's prompts.
type Pool struct {
	Catalog catalog.Catalog
	Blobs   blob.Store

	// speakers keeps each spec's parsed prompts. It is nil in a pool that is called directly, and does not serve.
	speakers *lru.Cache[contracts.Digest, prompt.Speaker]
}

// Serve adds the pool to a bus.
func (p Pool) Serve(b *bus.Bus) {
	// Only a size of 0 fails.
	p.speakers, _ = lru.New[contracts.Digest, prompt.Speaker](2 * concurrency)
	bus.Work(b, contracts.Think, concurrency, func(ctx context.Context, request promptRequest) (contracts.Thought, error) {
		return p.thinkOnce(ctx, b, request)
	})
}

type promptRequest = contracts.Request[contracts.Prompt]

// thinkOnce stores each thought under its request, so that a request that is delivered again is not paid for again.
func (p Pool) thinkOnce(ctx context.Context, b *bus.Bus, request promptRequest) (contracts.Thought, error) {
	stored, err := b.StoredThought(ctx, request.Ref)
	if err != nil {
		return contracts.Thought{}, err
	}
	if stored != nil {
		return *stored, nil
	}
	thought, err := p.Think(ctx, request)
	if err != nil {
		return thought, err
	}
	return thought, b.StoreThought(context.WithoutCancel(ctx), request.Ref, thought)
}

// speakerFor returns what renders a spec's prompts.
func (p Pool) speakerFor(digest contracts.Digest, spec contracts.Spec) (prompt.Speaker, error) {
	if p.speakers == nil {
		return prompt.NewSpeaker(spec, p.Blobs)
	}
	if known, found := p.speakers.Get(digest); found {
		return known, nil
	}
	speaker, err := prompt.NewSpeaker(spec, p.Blobs)
	if err != nil {
		return speaker, err
	}
	p.speakers.Add(digest, speaker)
	return speaker, nil
}

// thinking is the work on one request, which may take several calls.
type thinking struct {
	Pool
	contracts.Request[contracts.Prompt]
	spec    contracts.Spec
	domain  domain.Domain
	speaker prompt.Speaker
	thought contracts.Thought
}

// Think answers one prompt. A model's failure is part of the thought, so that what it spent is counted.
func (p Pool) Think(ctx context.Context, request contracts.Request[contracts.Prompt]) (contracts.Thought, error) {
	goal, err := p.Catalog.Goal(ctx, p.Blobs, request.Spec, request.Scope)
	if err != nil {
		return contracts.Thought{}, err
	}
	t := &thinking{Pool: p, Request: request, spec: goal.Spec, domain: goal.Domain}
	if len(t.spec.Models[t.Body.Duty]) == 0 {
		return t.thought, bus.Poison(fmt.Errorf("the goal has no model to %s", t.Body.Duty))
	}
	t.speaker, err = p.speakerFor(request.Spec, t.spec)
	if err != nil {
		return t.thought, err
	}

	reply, err := t.doDuty(ctx)
	failure, isFailure := errors.AsType[*contracts.Failure](err)
	switch {
	case err == nil:
		// The reply is paid for, so it is kept even if this worker is being stopped.
		t.thought.Message, err = p.Blobs.PutJSON(context.WithoutCancel(ctx), reply)
		return t.thought, err
	case ctx.Err() != nil:
		return t.thought, ctx.Err()
	case isFailure:
		t.thought.Failure = &contracts.Failure{Reason: failure.Reason, Message: redact.Text(failure.Message)}
		return t.thought, nil
	case errors.Is(err, provider.ErrOverflow):
		t.thought.Overflow = true
		return t.thought, nil
	default:
		return t.thought, err
	}
}

// doDuty gets the reply that the prompt asks for.
func (t *thinking) doDuty(ctx context.Context) (contracts.Message, error) {
	switch {
	case t.Body.Targeting:
		return t.chooseTargets(ctx)
	case t.Body.Compact:
		return t.summarize(ctx)
	case t.Body.Case != nil:
		return t.draft(ctx)
	case t.Body.Duty == contracts.Planning:
		return t.advise(ctx)
	case t.Body.Duty == contracts.Adjudicating:
		return t.adjudicate(ctx)
	default:
		return t.turn(ctx)
	}
}
