package model

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// maxCalls bounds the tool calls that are taken from one reply.
const maxCalls = 64

// callChain asks the duty's model, and then each of its fallbacks, until one replies.
func (t *thinking) callChain(ctx context.Context, messages []contracts.Message, tools []contracts.ToolSpec) (contracts.Message, error) {
	chain := fromLastToReply(t.spec.Models[t.Body.Duty], messages)
	var failures []string
	var outage *contracts.Outage
	for i, endpoint := range chain {
		hasFallback := i < len(chain)-1
		reply, err := t.callModel(ctx, endpoint, sentTo(endpoint, messages), tools, hasFallback)
		if err == nil {
			return reply, nil
		}
		isNotTheModelsFault := ctx.Err() != nil || errors.Is(err, provider.ErrOverflow) || errors.As(err, new(*contracts.Failure))
		if isNotTheModelsFault {
			return contracts.Message{}, err
		}
		failures = append(failures, fmt.Sprintf("%s failed: %s", endpoint, clip.Line(err.Error(), 1000)))
		outage = sooner(outage, t.outageOf(err))
	}
	t.thought.Outage = outage
	return contracts.Message{}, contracts.Fail(contracts.ReasonProvider, errors.New(strings.Join(failures, "\n")))
}

// callModel gets one model's reply. Its error says what the user can do about it.
func (t *thinking) callModel(
	ctx context.Context, endpoint contracts.Endpoint, messages []contracts.Message, tools []contracts.ToolSpec, hasFallback bool,
) (contracts.Message, error) {
	call, err := t.prepare(endpoint, messages, tools)
	if err != nil {
		return contracts.Message{}, err
	}
	reply, err := t.callWithRetries(ctx, call, hasFallback)
	switch {
	case errors.Is(err, provider.ErrCutOff):
		reply, err = t.afterCutOff(call, reply)
	case err == nil && t.spec.Options.TextTools && len(tools) > 0:
		reply = withCallFromText(reply)
	}
	if err != nil {
		return contracts.Message{}, call.withAdvice(err)
	}
	t.thought.Usage.ModelCalls++
	return asTurnOf(endpoint, reply), nil
}

// outageOf returns nil unless a failure is one that waiting may mend.
func (t *thinking) outageOf(err error) *contracts.Outage {
	transient, isTransient := errors.AsType[*provider.Transient](err)
	if !isTransient || transient.Garbled {
		return nil
	}
	// A server that cannot be reached before anything has been done is more likely at a wrong address than away for a while.
	failed, isNetwork := errors.AsType[*net.OpError](err)
	if isNetwork && failed.Op == "dial" && !t.hasWorkToLose() {
		return nil
	}
	return &contracts.Outage{RetryAfter: contracts.Duration(transient.After)}
}

// sooner returns the outage that may end first. Either may be nil.
func sooner(a, b *contracts.Outage) *contracts.Outage {
	if a == nil || (b != nil && b.RetryAfter < a.RetryAfter) {
		return b
	}
	return a
}

// hasWorkToLose reports whether anything has been done that would be wasted if this request failed.
func (t *thinking) hasWorkToLose() bool {
	isWork := func(e contracts.Entry) bool {
		switch e.Kind {
		case contracts.EntryModel, contracts.EntrySummary, contracts.EntryTakeover, contracts.EntryStep, contracts.EntryStrategy:
			return true
		default:
			return false
		}
	}
	return t.Body.Duty == contracts.Adjudicating || slices.ContainsFunc(t.Body.Transcript, isWork)
}

// isTurn reports whether the reply is to be the next turn of a branch.
// Only then can the planner tell the model something, or sum up the transcript.
func (t *thinking) isTurn() bool {
	acts := t.Body.Duty == contracts.Acting || t.Body.Duty == contracts.Escalating
	return acts && !t.Body.Compact && !t.Body.Targeting && t.Body.Case == nil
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
