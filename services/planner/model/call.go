package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	// maxTries take a few seconds. With work to lose and no other model to turn to, there are patientTries, which take about a minute.
	maxTries     = 5
	patientTries = 8
	// longestWait is the most that a server may ask for before a retry. One that asks for more has failed.
	longestWait = 5 * time.Minute
	// maxReply bounds the bytes of one reply, and maxCalls the tool calls that are taken from it.
	maxReply = 4 << 20
	maxCalls = 64
)

// callChain asks the duty's model, and then each of its fallbacks, until one replies.
func (t *thinking) callChain(ctx context.Context, messages []contracts.Message, tools []contracts.ToolSpec) (contracts.Message, error) {
	chain := fromLastToReply(t.spec.Models[t.Body.Duty], messages)
	var failures []string
	for i, endpoint := range chain {
		request := provider.Request{Model: endpoint.Model, BaseURL: endpoint.BaseURL, Messages: sentTo(endpoint, messages), Tools: tools}
		isPatient := i == len(chain)-1 && t.hasWorkToLose()
		reply, err := t.callWithRetries(ctx, endpoint, request, isPatient)
		if err == nil {
			reply = asTurnOf(endpoint, reply)
			if t.spec.Options.TextTools && len(tools) > 0 {
				reply = withCallFromText(reply)
			}
			return reply, nil
		}
		isNotTheModelsFault := ctx.Err() != nil || errors.Is(err, provider.ErrOverflow) || errors.As(err, new(*contracts.Failure))
		if isNotTheModelsFault {
			return contracts.Message{}, err
		}
		failures = append(failures, fmt.Sprintf("%s failed: %s", endpoint, clip.Line(err.Error(), 1000)))
	}
	return contracts.Message{}, contracts.Fail(contracts.ReasonProvider, errors.New(strings.Join(failures, "\n")))
}

// fromLastToReply rotates a chain to start at the model that last replied, whose cache and reasoning the conversation has.
func fromLastToReply(chain []contracts.Endpoint, messages []contracts.Message) []contracts.Endpoint {
	first := 0
	for _, m := range messages {
		if i := slices.IndexFunc(chain, func(e contracts.Endpoint) bool { return e.String() == m.Model }); i >= 0 {
			first = i
		}
	}
	return slices.Concat(chain[first:], chain[:first])
}

// hasWorkToLose reports whether a model has done anything that would be wasted if this request failed.
func (t *thinking) hasWorkToLose() bool {
	isWork := func(e contracts.Entry) bool {
		return e.Kind == contracts.EntryModel || e.Kind == contracts.EntrySummary
	}
	return t.Body.Duty == contracts.Adjudicating || slices.ContainsFunc(t.Body.Transcript, isWork)
}

// sentTo returns the messages without the native parts that other models wrote, which this one would not understand.
func sentTo(endpoint contracts.Endpoint, messages []contracts.Message) []contracts.Message {
	messages = slices.Clone(messages)
	for i, m := range messages {
		if m.Model != endpoint.String() {
			messages[i].Native = ""
		}
	}
	return messages
}

// asTurnOf marks a reply with the model that wrote it.
func asTurnOf(endpoint contracts.Endpoint, reply contracts.Message) contracts.Message {
	reply.Role = contracts.RoleAssistant
	reply.Model = endpoint.String()
	return withAtMostCalls(reply, maxCalls)
}

// withAtMostCalls drops a reply's later calls. Its native form then goes too, since that still has them.
func withAtMostCalls(reply contracts.Message, most int) contracts.Message {
	if len(reply.Calls) > most {
		reply.Calls = reply.Calls[:most]
		reply.Native = ""
	}
	return reply
}

// preparedCall is a request to one model, ready to be sent as often as need be.
type preparedCall struct {
	provider provider.Provider
	request  provider.Request
	price    *contracts.Price
	// input is an estimate of the request's tokens.
	input int64
}

// prepare finds an endpoint's provider and key, and notes in the thought what is about to be sent.
func (t *thinking) prepare(endpoint contracts.Endpoint, request provider.Request) (preparedCall, error) {
	server, err := t.Catalog.Provider(endpoint.Provider)
	if err != nil {
		return preparedCall{}, err
	}
	request.Key, err = server.Key()
	if err != nil {
		return preparedCall{}, err
	}
	// All of this came from JSON, so it can be encoded.
	sent, _ := json.Marshal([]any{request.Messages, request.Tools})
	input := tokensIn(len(sent))
	// These options are set for a small model, and would hobble the stronger ones beside it.
	if t.Body.Duty == contracts.Acting {
		request.Temperature = t.spec.Options.Temperature
		if limit := t.spec.Options.ContextTokens; limit > 0 && input > limit {
			return preparedCall{}, provider.ErrOverflow
		}
	}
	t.thought.Model = endpoint.String()
	t.thought.Prompt = contracts.DigestOf(sent)
	return preparedCall{provider: server, request: request, price: endpoint.Price, input: input}, nil
}

// callWithRetries asks one model, and asks again for as long as its failures may pass.
func (t *thinking) callWithRetries(
	ctx context.Context, endpoint contracts.Endpoint, request provider.Request, isPatient bool,
) (contracts.Message, error) {
	call, err := t.prepare(endpoint, request)
	if err != nil {
		return contracts.Message{}, err
	}
	// Retry may return an error of its own, while the caller needs the provider's.
	var lastErr error
	reply, err := backoff.Retry(ctx, func() (contracts.Message, error) {
		reply, err := t.callOnce(ctx, call)
		lastErr = err
		return reply, forBackoff(err)
	}, retryOptions(isPatient)...)

	switch {
	case errors.Is(lastErr, provider.ErrKey):
		return reply, fmt.Errorf("%w. Set %s to one that the server accepts", lastErr, strings.Join(call.provider.KeyVariables, " or "))
	case err != nil:
		return reply, lastErr
	default:
		return reply, nil
	}
}

func retryOptions(isPatient bool) []backoff.RetryOption {
	waits := backoff.NewExponentialBackOff()
	tries := uint(maxTries)
	if isPatient {
		waits.Multiplier = 2
		tries = patientTries
	}
	return []backoff.RetryOption{backoff.WithBackOff(waits), backoff.WithMaxTries(tries), backoff.WithMaxElapsedTime(0)}
}

// forBackoff returns the error that tells backoff.Retry whether to try again, and when. Nil stays nil.
func forBackoff(err error) error {
	transient, isTransient := errors.AsType[*provider.Transient](err)
	switch {
	case !isTransient || transient.After > longestWait:
		return backoff.Permanent(err)
	case transient.After > 0:
		return &backoff.RetryAfterError{Duration: transient.After}
	default:
		return err
	}
}

// callOnce makes one call within what is left of the reserve, and charges for it whatever comes of it.
func (t *thinking) callOnce(ctx context.Context, call preparedCall) (contracts.Message, error) {
	limit, err := outputLimit(call.input, t.Body.Reserved, t.thought.Usage, call.price)
	if err != nil {
		return contracts.Message{}, contracts.Fail(contracts.ReasonBudget, err)
	}
	call.request.MaxOutputTokens = limit

	ctx, span := telemetry.Start(ctx, "chat "+call.request.Model, trace.SpanKindClient,
		attribute.String("gen_ai.operation.name", "chat"),
		attribute.String("gen_ai.provider.name", call.provider.Name),
		attribute.String("gen_ai.request.model", call.request.Model),
	)
	reply, received, err := call.send(ctx, time.Duration(t.spec.Options.StallTimeout))
	// Counts that the server leaves out are estimated, so that the budgets still bind.
	if reply.Input+reply.Output <= 0 && (err == nil || received > 0) {
		reply.Tokens = provider.Tokens{Input: call.input, Output: tokensIn(max(received, len(reply.Message.Text)))}
	}
	span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", reply.Input), attribute.Int64("gen_ai.usage.output_tokens", reply.Output))
	telemetry.End(span, err)

	t.thought.Usage = t.thought.Usage.Plus(usageOf(reply.Tokens, call.price))
	if err == nil {
		t.thought.Usage.ModelCalls++
	}
	return reply.Message, err
}

// send returns the provider's reply, and how many bytes of it came. It breaks off a reply that stalls, or that grows too large.
func (c preparedCall) send(ctx context.Context, patience time.Duration) (reply provider.Reply, received int, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := awake.AfterFunc(patience, func() {
		cancel(&provider.Transient{Err: fmt.Errorf("the reply made no progress for %s. Raise that with --stall-timeout", patience)})
	})
	defer stalled.Stop()
	c.request.Progress = func(bytes int) {
		received += bytes
		if received > maxReply {
			cancel(fmt.Errorf("the reply is over the limit of %d MiB", maxReply>>20))
		} else if bytes > 0 {
			stalled.Reset(patience)
		}
	}
	reply, err = c.provider.Complete(ctx, c.request)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, received, err
}
