// Package model is the planner's pool of workers that call the model. Only it holds provider keys.
package model

import (
	"cmp"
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

	// speakers is set in a pool that serves.
	speakers *lru.Cache[contracts.Digest, prompt.Speaker]
}

// Serve adds the pool to a bus.
func (p Pool) Serve(b *bus.Bus) {
	p.speakers, _ = lru.New[contracts.Digest, prompt.Speaker](2 * concurrency) // only a size of 0 fails
	bus.Work(b, contracts.Think, concurrency, func(ctx context.Context, request contracts.Request[contracts.Prompt]) (contracts.Thought, error) {
		stored, err := b.StoredThought(ctx, request.Ref)
		if err != nil {
			return contracts.Thought{}, err
		}
		if stored != nil {
			return *stored, nil
		}
		thought, err := p.Think(ctx, request)
		if err == nil {
			err = b.StoreThought(context.WithoutCancel(ctx), request.Ref, thought)
		}
		return thought, err
	})
}

func (p Pool) speaker(digest contracts.Digest, spec contracts.Spec) (prompt.Speaker, error) {
	if p.speakers == nil {
		return prompt.NewSpeaker(spec, p.Blobs)
	}
	if known, found := p.speakers.Get(digest); found {
		return known, nil
	}
	speaker, err := prompt.NewSpeaker(spec, p.Blobs)
	if err == nil {
		p.speakers.Add(digest, speaker)
	}
	return speaker, err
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
	t.speaker, err = p.speaker(request.Spec, t.spec)
	if err != nil {
		return t.thought, err
	}
	duty := t.turn
	switch {
	case t.Body.Compact:
		duty = t.summarize
	case t.Body.Case != nil:
		duty = t.draft
	case t.Body.Duty == contracts.Planning:
		duty = t.advise
	case t.Body.Duty == contracts.Adjudicating:
		duty = t.adjudicate
	}
	message, err := duty(ctx)
	switch failure, failed := errors.AsType[*contracts.Failure](err); {
	case err == nil:
		// The reply is paid for, so it is kept even if this worker is being stopped.
		t.thought.Message, err = p.Blobs.PutJSON(context.WithoutCancel(ctx), message)
		return t.thought, err
	case ctx.Err() != nil || (!failed && !errors.Is(err, provider.ErrOverflow)):
		return t.thought, cmp.Or(ctx.Err(), err)
	case failed:
		t.thought.Failure = &contracts.Failure{Reason: failure.Reason, Message: redact.Text(failure.Message)}
	default:
		t.thought.Overflow = true
	}
	return t.thought, nil
}
