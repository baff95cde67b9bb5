package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/cenkalti/backoff/v5"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	// With work to lose and no other model to turn to, the tries go on for about a minute, and otherwise for seconds.
	maxTries     = 5
	patientTries = 8
	longestWait  = 5 * time.Minute
	maxReply     = 4 << 20
	maxCalls     = 64
)

// callChain goes down the duty's fallback chain. It starts at the model that last
// replied, whose cache and reasoning the conversation has.
func (t *thinking) callChain(ctx context.Context, messages []contracts.Message, tools []contracts.ToolSpec) (contracts.Message, error) {
	chain := t.spec.Models[t.Body.Duty]
	first := 0
	for _, m := range messages {
		if i := slices.IndexFunc(chain, func(e contracts.Endpoint) bool { return e.String() == m.Model }); i >= 0 {
			first = i
		}
	}
	var failures []string
	for i, endpoint := range slices.Concat(chain[first:], chain[:first]) {
		request := provider.Request{Model: endpoint.Model, BaseURL: endpoint.BaseURL, Messages: sentTo(endpoint, messages), Tools: tools}
		message, err := t.callWithRetries(ctx, endpoint, request, i == len(chain)-1 && t.hasWorkToLose())
		if err == nil {
			message.Role = contracts.RoleAssistant
			message.Model = endpoint.String()
			if len(message.Calls) > maxCalls {
				message.Calls = message.Calls[:maxCalls]
				message.Native = ""
			}
			if t.spec.Options.TextTools && len(tools) > 0 {
				message = withCallFromText(message)
			}
			return message, nil
		}
		if ctx.Err() != nil || errors.Is(err, provider.ErrOverflow) || errors.As(err, new(*contracts.Failure)) {
			return contracts.Message{}, err
		}
		failures = append(failures, fmt.Sprintf("%s failed: %s", endpoint, clip.Line(err.Error(), 1000)))
	}
	return contracts.Message{}, contracts.Fail(contracts.ReasonProvider, errors.New(strings.Join(failures, "\n")))
}

func (t *thinking) hasWorkToLose() bool {
	return t.Body.Duty == contracts.Adjudicating || slices.ContainsFunc(t.Body.Transcript, func(e contracts.Entry) bool {
		return e.Kind == contracts.EntryModel || e.Kind == contracts.EntrySummary
	})
}

func sentTo(endpoint contracts.Endpoint, messages []contracts.Message) []contracts.Message {
	messages = slices.Clone(messages)
	for i, m := range messages {
		if m.Model != endpoint.String() {
			messages[i].Native = ""
		}
	}
	return messages
}

func (t *thinking) callWithRetries(ctx context.Context, endpoint contracts.Endpoint, request provider.Request, patient bool) (contracts.Message, error) {
	row, err := t.Catalog.Provider(endpoint.Provider)
	if err == nil {
		request.Key, err = row.Key()
	}
	if err != nil {
		return contracts.Message{}, err
	}
	sent, _ := json.Marshal([]any{request.Messages, request.Tools}) // it came from JSON
	// These are set for a small model, and would hobble the stronger ones beside it.
	if t.Body.Duty == contracts.Acting {
		request.Temperature = t.spec.Options.Temperature
		if limit := t.spec.Options.ContextTokens; limit > 0 && tokensIn(len(sent)) > limit {
			return contracts.Message{}, provider.ErrOverflow
		}
	}
	waits := backoff.NewExponentialBackOff()
	tries := uint(maxTries)
	if patient {
		waits.Multiplier = 2
		tries = patientTries
	}
	t.thought.Model = endpoint.String()
	t.thought.Prompt = contracts.DigestOf(sent)
	var last error
	message, err := backoff.Retry(ctx, func() (message contracts.Message, _ error) {
		message, last = t.callOnce(ctx, row, request, tokensIn(len(sent)), endpoint.Price)
		switch transient, passes := errors.AsType[*provider.Transient](last); {
		case !passes || transient.After > longestWait:
			return message, backoff.Permanent(last)
		case transient.After > 0:
			return message, &backoff.RetryAfterError{Duration: transient.After}
		default:
			return message, last
		}
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0))
	if errors.Is(last, provider.ErrKey) {
		return message, fmt.Errorf("%w. Set %s to one that the server accepts", last, strings.Join(row.KeyVariables, " or "))
	}
	if err != nil {
		return message, last
	}
	return message, nil
}

// callOnce makes one call within what is left of the reserve, and charges it whatever comes of it.
func (t *thinking) callOnce(ctx context.Context, row provider.Provider, request provider.Request, input int64, price *contracts.Price) (_ contracts.Message, err error) {
	request.MaxOutputTokens, err = outputLimit(input, t.Body.Reserved, t.thought.Usage, price)
	if err != nil {
		return contracts.Message{}, contracts.Fail(contracts.ReasonBudget, err)
	}
	ctx, span := telemetry.Start(ctx, "chat "+request.Model, trace.SpanKindClient,
		attribute.String("gen_ai.operation.name", "chat"), attribute.String("gen_ai.provider.name", row.Name), attribute.String("gen_ai.request.model", request.Model))
	defer func() { telemetry.End(span, err) }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	patience := time.Duration(t.spec.Options.StallTimeout)
	received := 0
	stalled := awake.AfterFunc(patience, func() {
		cancel(&provider.Transient{Err: fmt.Errorf("the reply made no progress for %s. Raise that with --stall-timeout", patience)})
	})
	defer stalled.Stop()
	request.Progress = func(bytes int) {
		received += bytes
		if received > maxReply {
			cancel(fmt.Errorf("the reply is over the limit of %d MiB", maxReply>>20))
		} else if bytes > 0 {
			stalled.Reset(patience)
		}
	}
	reply, err := row.Complete(ctx, request)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	// Counts that the server leaves out are estimated, so that the budgets still bind.
	if reply.Input+reply.Output <= 0 && (err == nil || received > 0) {
		reply.Tokens = provider.Tokens{Input: input, Output: tokensIn(max(received, len(reply.Message.Text)))}
	}
	span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", reply.Input), attribute.Int64("gen_ai.usage.output_tokens", reply.Output))
	t.thought.Usage = t.thought.Usage.Plus(usage(reply.Tokens, price))
	if err == nil {
		t.thought.Usage.ModelCalls++
	}
	return reply.Message, err
}
