// Package model is the planner's pool of workers that call the model. Only it holds provider keys.
package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	concurrency = 16
	maxTries    = 5
	callTimeout = 10 * time.Minute
	longestWait = 5 * time.Minute
	maxCalls    = 64
	maxWords    = 1000
)

// Pool answers the planner's prompts.
type Pool struct {
	Catalog catalog.Catalog
	Blobs   blob.Store
}

// Serve adds the pool to a bus.
func (p Pool) Serve(b *bus.Bus) {
	bus.Work(b, contracts.Think, concurrency, func(ctx context.Context, request contracts.Request[contracts.Prompt]) (contracts.Thought, error) {
		stored, err := b.StoredThought(ctx, request.Ref)
		if err != nil {
			return contracts.Thought{}, err
		}
		if stored != nil {
			return *stored, nil
		}
		thought, err := p.think(ctx, request)
		if err == nil {
			err = b.StoreThought(context.WithoutCancel(ctx), request.Ref, thought)
		}
		return thought, err
	})
}

func (p Pool) think(ctx context.Context, request contracts.Request[contracts.Prompt]) (contracts.Thought, error) {
	goal, err := p.Catalog.Goal(ctx, p.Blobs, request.Spec)
	if err != nil {
		return contracts.Thought{}, err
	}
	call := provider.Request{Tools: goal.Spec.Tools}
	if call.Messages, err = conversation(ctx, p.Blobs, goal.Spec, request.Body.Transcript); err != nil {
		return contracts.Thought{}, err
	}
	if call.MaxOutputTokens, err = afford(call, request.Body.Reserved, goal.Spec.Price); err != nil {
		return contracts.Thought{}, contracts.Fail(contracts.ReasonBudget, err)
	}
	reply, err := p.complete(ctx, goal.Spec.Options, call)
	if err != nil {
		return contracts.Thought{}, contracts.Fail(contracts.ReasonProvider, fmt.Errorf("%s failed: %s", goal.Spec.Options.Model, clip.Line(err.Error(), 1000)))
	}
	thought := contracts.Thought{Usage: usage(call, reply, goal.Spec.Price)}
	message := reply.Message
	message.Role, message.Calls = contracts.RoleAssistant, message.Calls[:min(len(message.Calls), maxCalls)]
	thought.Calls = intents(message.Calls, request.Request)
	// The reply is paid for, so it is kept even if this worker is being stopped.
	thought.Message, err = p.Blobs.PutJSON(context.WithoutCancel(ctx), message)
	return thought, err
}

func (p Pool) complete(ctx context.Context, options contracts.Options, call provider.Request) (provider.Reply, error) {
	chosen, endpoint, err := p.Catalog.Provider(options)
	if err != nil {
		return provider.Reply{}, err
	}
	var last error
	reply, err := backoff.Retry(ctx, func() (provider.Reply, error) {
		ctx, cancel := context.WithTimeout(ctx, callTimeout)
		defer cancel()
		var reply provider.Reply
		reply, last = chosen.Complete(ctx, endpoint, call)
		switch transient, passes := errors.AsType[*provider.Transient](last); {
		case last == nil:
			return reply, nil
		case !passes || transient.After > longestWait:
			return reply, backoff.Permanent(last)
		case transient.After > 0:
			return reply, &backoff.RetryAfterError{Duration: transient.After}
		default:
			return reply, last
		}
	}, backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return reply, last
	}
	return reply, nil
}

// intents gives each call an id of its own, and returns what the planner needs of them.
func intents(calls []contracts.ToolCall, request int) (list []contracts.Intent) {
	seen := map[string]bool{"": true}
	for i := range calls {
		call := &calls[i]
		if seen[call.ID] || len(call.ID) > 200 {
			call.ID = fmt.Sprintf("call_%d_%d", request, i)
		}
		seen[call.ID] = true
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
		var arguments map[string]any
		intent := contracts.Intent{ID: call.ID, Tool: clip.Line(call.Tool, 100)}
		intent.Malformed = json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil
		if words, said := arguments[map[string]string{contracts.ToolSubmit: "summary", contracts.ToolGiveUp: "reason"}[call.Tool]].(string); said {
			intent.Words = clip.Line(redact.Text(words), maxWords)
		}
		list = append(list, intent)
	}
	return list
}
