package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	// maxReply bounds the bytes of one reply.
	maxReply = 4 << 20
	// safeOutputLimit is an output limit that every model allows. Servers refuse one above the model's own.
	safeOutputLimit = 4096
	// ampleOutput is the most that is asked for by default. A longer reply is a model that is going in circles.
	ampleOutput = 128_000
	// thinkingPatience is how many times the stall timeout a model may think with no sign of life at all.
	thinkingPatience = 6
)

// preparedCall is a request to one model, ready to be sent as often as need be.
type preparedCall struct {
	provider provider.Provider
	request  provider.Request
	// known is what the provider's table says of the model. It stays, even if the server refuses the settings that follow from it.
	known provider.Model
	price *contracts.Price
	// input is an estimate of the request's tokens.
	input provider.Tokens
	// wantedOutput is the limit on output if the budget allows it, or zero to leave that to the server.
	wantedOutput int64
	// isCappedByBudget says that the latest try had a lower limit, because that was all that the budget had left.
	isCappedByBudget bool
}

// prepare finds an endpoint's provider and key, and notes in the thought what is about to be sent.
func (t *thinking) prepare(endpoint contracts.Endpoint, messages []contracts.Message, tools []contracts.ToolSpec) (*preparedCall, error) {
	server, err := t.Catalog.Provider(endpoint.Provider)
	if err != nil {
		return nil, err
	}
	key, err := server.Key()
	if err != nil {
		return nil, err
	}
	known, _ := server.Model(endpoint.Model)
	input := expectedInput(messages, tools, endpoint.String())
	if t.mustCompact(input.Input, known) {
		return nil, provider.ErrOverflow
	}
	request := provider.Request{
		Model:    endpoint.Model,
		BaseURL:  endpoint.BaseURL,
		Key:      key,
		Messages: messages,
		Tools:    tools,
		Known:    known,
		Effort:   t.spec.Options.Effort,
		CacheKey: "pawl-" + t.Goal,
	}
	// This option is set for a small model, and would hobble the stronger ones beside it.
	if t.Body.Duty == contracts.Acting {
		request.Temperature = t.spec.Options.Temperature
	}

	// All of this came from JSON, so it can be encoded.
	sent, _ := json.Marshal([]any{messages, tools})
	t.thought.Model = endpoint.String()
	t.thought.Prompt = contracts.DigestOf(sent)
	return &preparedCall{
		provider:     server,
		request:      request,
		known:        known,
		price:        endpoint.Price,
		input:        input,
		wantedOutput: wantedOutput(t.spec.Options.MaxOutputTokens, known, input.Input),
	}, nil
}

// wantedOutput returns the user's limit on output, or else the model's own, within what the model allows.
func wantedOutput(asked int64, known provider.Model, input int64) int64 {
	if known.MaxOutput == 0 {
		return asked
	}
	limit := min(cmp.Or(asked, ampleOutput), known.MaxOutput)
	if known.Window == 0 {
		return limit
	}
	// Some servers refuse a limit that does not fit in the window beside the input, whose size is only an estimate.
	room := known.Window - input - input/10
	return min(limit, max(room, safeOutputLimit))
}

// callOnce makes one call within what is left of the reserve, and charges for it whatever comes of it.
func (t *thinking) callOnce(ctx context.Context, call *preparedCall) (contracts.Message, error) {
	affordable, err := affordableOutput(call.input, t.Body.Reserved, t.thought.Usage, priceFor(call.input.Input, call.price, call.known))
	if err != nil {
		return contracts.Message{}, contracts.Fail(contracts.ReasonBudget, err)
	}
	call.request.MaxOutputTokens = call.wantedOutput
	call.isCappedByBudget = affordable < cmp.Or(call.wantedOutput, safeOutputLimit)
	if call.isCappedByBudget {
		call.request.MaxOutputTokens = affordable
	}

	ctx, span := telemetry.Start(ctx, "chat "+call.request.Model, trace.SpanKindClient,
		attribute.String("gen_ai.operation.name", "chat"),
		attribute.String("gen_ai.provider.name", cmp.Or(call.provider.TraceName, call.provider.Name)),
		attribute.String("gen_ai.request.model", call.request.Model),
	)
	reply, received, err := call.send(ctx, time.Duration(t.spec.Options.StallTimeout))
	reply.Message.ContextTokens = max(reply.Input+reply.Output, 0)
	reply.Message.CachedTokens = max(reply.CacheRead, 0)
	// Counts that the server leaves out are estimated, so that the budgets still bind.
	if reply.Input+reply.Output <= 0 && (err == nil || received > 0) {
		reply.Tokens = call.input
		reply.Output = tokensIn(max(received, len(reply.Message.Text)))
	}
	span.SetAttributes(attribute.Int64("gen_ai.usage.input_tokens", reply.Input), attribute.Int64("gen_ai.usage.output_tokens", reply.Output))
	telemetry.End(span, err)

	t.thought.Usage = t.thought.Usage.Plus(usageOf(reply.Tokens, priceFor(reply.Input, call.price, call.known)))
	return reply.Message, err
}

// send returns the provider's reply, and how many bytes of it came. It breaks off a reply that stalls, or that grows too large.
func (c *preparedCall) send(ctx context.Context, patience time.Duration) (reply provider.Reply, received int, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := awake.AfterFunc(patience, func() {
		cancel(&provider.Transient{Err: fmt.Errorf("the reply made no progress for %s or more. Raise that with --stall-timeout", patience)})
	})
	defer stalled.Stop()
	request := c.request
	request.Thinking = func() { stalled.Reset(thinkingPatience * patience) }
	request.Progress = func(bytes int) {
		received += bytes
		if received > maxReply {
			cancel(fmt.Errorf("the reply is over the limit of %d MiB", maxReply>>20))
		} else if bytes > 0 {
			stalled.Reset(patience)
		}
	}
	reply, err = c.provider.Complete(ctx, request)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, received, err
}
