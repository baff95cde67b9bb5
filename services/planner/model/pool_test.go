package model_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/services/planner/model"
)

// script stands in for a model's server. Call counts from 1.
type script func(ctx context.Context, call int, request provider.Request) (provider.Reply, error)

// rig is a real pool whose every duty has the model "first", and then the fallback "second".
type rig struct {
	t     *testing.T
	pool  model.Pool
	spec  contracts.Spec
	calls []provider.Request
}

func newRig(t *testing.T, serve script) *rig {
	t.Helper()
	prompts, err := prompt.Load("")
	require.NoError(t, err)
	price := &contracts.Price{Input: 2, Output: 10, CacheRead: 1}
	chain := []contracts.Endpoint{{Provider: "test", Model: "first", Price: price}, {Provider: "test", Model: "second"}}
	r := &rig{t: t, spec: contracts.Spec{
		Format:  contracts.Format,
		Prompts: prompts.Files(),
		Graph:   &contracts.Graph{},
		Models:  map[contracts.Duty][]contracts.Endpoint{contracts.Acting: chain, contracts.Planning: chain, contracts.Adjudicating: chain},
	}}
	r.spec.Options.StallTimeout = contracts.Duration(time.Minute)
	server := provider.Provider{Name: "test", Complete: func(ctx context.Context, request provider.Request) (provider.Reply, error) {
		r.calls = append(r.calls, request)
		return serve(ctx, len(r.calls), request)
	}}
	r.pool = model.Pool{
		Catalog: catalog.Catalog{Domains: []domain.Domain{{}}, Providers: []provider.Provider{server}},
		Blobs:   blob.InDir(t.TempDir()),
	}
	return r
}

func replying(message contracts.Message) script {
	return func(context.Context, int, provider.Request) (provider.Reply, error) {
		return provider.Reply{Message: message, Tokens: provider.Tokens{Input: 1000, CacheRead: 400, Output: 100}}, nil
	}
}

func calling(calls ...contracts.ToolCall) script { return replying(contracts.Message{Calls: calls}) }

func (r *rig) store(value any) contracts.Digest {
	r.t.Helper()
	digest, err := r.pool.Blobs.PutJSON(r.t.Context(), value)
	require.NoError(r.t, err)
	return digest
}

// prompt returns one with a brief and then the given entries, and with an ample reserve.
func (r *rig) prompt(duty contracts.Duty, entries ...contracts.Entry) contracts.Prompt {
	brief := contracts.Entry{Kind: contracts.EntryBrief, Blob: r.store(contracts.Packet{Format: contracts.Format})}
	return contracts.Prompt{Duty: duty, Transcript: append([]contracts.Entry{brief}, entries...), Reserved: contracts.Reserve{Tokens: 1e6}}
}

// think returns the pool's thought, and the reply that it stored.
func (r *rig) think(p contracts.Prompt) (thought contracts.Thought, reply contracts.Message) {
	r.t.Helper()
	request := contracts.Request[contracts.Prompt]{Ref: contracts.Ref{Goal: "goal", Request: 7}, Spec: r.store(r.spec), Body: p}
	thought, err := r.pool.Think(r.t.Context(), request)
	require.NoError(r.t, err)
	if thought.Message != "" {
		reply, err = blob.GetJSON[contracts.Message](r.t.Context(), r.pool.Blobs, thought.Message)
		require.NoError(r.t, err)
	}
	return thought, reply
}

func TestATurnsCallsAreRepairedAndPaidFor(t *testing.T) {
	r := newRig(t, calling(
		contracts.ToolCall{ID: "a", Tool: "list_files"},
		contracts.ToolCall{ID: "a", Tool: "edit_file", Arguments: `{"path": `},
		contracts.ToolCall{Tool: contracts.ToolSubmit, Arguments: `{"summary": "mended", "output": {"n": 1}}`},
	))
	thought, reply := r.think(r.prompt(contracts.Acting))

	assert.Equal(t, []contracts.Intent{
		{ID: "a", Tool: "list_files"},
		{ID: "call_7_1", Tool: "edit_file", Malformed: true},
		{ID: "call_7_2", Tool: contracts.ToolSubmit, Words: "mended", Value: `{"n":1}`},
	}, thought.Calls)
	assert.Equal(t, "{}", reply.Calls[0].Arguments)
	assert.Equal(t, "call_7_1", reply.Calls[1].ID, "the stored reply has the ids that the planner answers")
	assert.Equal(t, "test/first", reply.Model)
	const dollars = (600*2 + 400*1 + 100*10) / 1e6
	assert.Equal(t, contracts.Usage{ModelCalls: 1, InputTokens: 1000, CachedTokens: 400, OutputTokens: 100, Cost: dollars}, thought.Usage)
}

func TestACallThatIsWrittenAsText(t *testing.T) {
	const call = `{"name": "grep", "arguments": {"pattern": "x"}}`
	for text, isCall := range map[string]bool{
		call:                                  true,
		"```json\n[" + call + "]\n```":        true,
		"<tool_call>" + call + "</tool_call>": true,
		"I could call " + call:                false,
		`{"name": 1, "arguments": {}}`:        false,
		`{"name": "grep"}`:                    false,
	} {
		r := newRig(t, replying(contracts.Message{Text: text}))
		r.spec.Options.TextTools = true
		r.spec.Tools = []contracts.ToolSpec{{Name: "grep", Core: true}}
		thought, _ := r.think(r.prompt(contracts.Acting))
		if isCall {
			assert.Equal(t, []contracts.Intent{{ID: "call_7_0", Tool: "grep"}}, thought.Calls, text)
		} else {
			assert.Empty(t, thought.Calls, text)
			assert.NotEmpty(t, thought.Said, text)
		}
	}
}

func TestAFailureThatMayPassIsRetriedAndAnyOtherGoesToTheFallback(t *testing.T) {
	r := newRig(t, func(_ context.Context, call int, _ provider.Request) (provider.Reply, error) {
		switch call {
		case 1:
			return provider.Reply{}, &provider.Transient{Err: errors.New("busy"), After: time.Millisecond}
		case 2:
			return provider.Reply{}, errors.New("no such model")
		default:
			return provider.Reply{Message: contracts.Message{Text: "hello"}}, nil
		}
	})
	thought, reply := r.think(r.prompt(contracts.Acting))
	assert.Equal(t, "test/second", thought.Model)
	assert.Equal(t, 1, thought.Usage.ModelCalls)
	assert.Positive(t, thought.Usage.InputTokens, "what the server does not count is estimated")

	r.think(r.prompt(contracts.Acting, contracts.Entry{Kind: contracts.EntryModel, Blob: r.store(reply)}))
	var asked []string
	for _, call := range r.calls {
		asked = append(asked, call.Model)
	}
	assert.Equal(t, []string{"first", "first", "second", "second"}, asked, "the conversation stays with the model that last replied")
}

func TestAReplyThatNeverEndsIsBrokenOffAndStillCounted(t *testing.T) {
	r := newRig(t, func(ctx context.Context, _ int, request provider.Request) (provider.Reply, error) {
		request.Progress(5 << 20)
		return provider.Reply{}, ctx.Err()
	})
	p := r.prompt(contracts.Acting)
	p.Reserved.Tokens = 1e8
	thought, _ := r.think(p)

	const why = " failed: the reply is over the limit of 4 MiB"
	assert.Equal(t, &contracts.Failure{Reason: contracts.ReasonProvider, Message: "test/first" + why + "\ntest/second" + why}, thought.Failure)
	assert.Greater(t, thought.Usage.OutputTokens, int64(2<<20))
}

func TestNoCallIsMadeThatWouldOverspendOrOverflow(t *testing.T) {
	r := newRig(t, calling())
	p := r.prompt(contracts.Acting)
	p.Reserved.Tokens = 10
	thought, _ := r.think(p)
	assert.Equal(t, contracts.ReasonBudget, thought.Failure.Reason)

	r.spec.Options.ContextTokens = 10
	thought, _ = r.think(r.prompt(contracts.Acting))
	assert.True(t, thought.Overflow)
	assert.Empty(t, r.calls)
}

func TestASummaryListsTheCallsEvenIfTheModelCanTakeNoneOfTheHistory(t *testing.T) {
	r := newRig(t, func(context.Context, int, provider.Request) (provider.Reply, error) {
		return provider.Reply{}, provider.ErrOverflow
	})
	turn := contracts.Message{
		Role:  contracts.RoleAssistant,
		Text:  strings.Repeat("word ", 5000),
		Calls: []contracts.ToolCall{{ID: "a", Tool: "grep", Arguments: "{}"}},
	}
	p := r.prompt(contracts.Acting, contracts.Entry{Kind: contracts.EntryModel, Blob: r.store(turn)})
	p.Compact = true
	_, summary := r.think(p)
	assert.Equal(t, "\nYour calls:\n- grep {}\n", summary.Text)
	assert.Len(t, r.calls, 2, "it is shown a half, and then an eighth")
}

func TestTheAdjudicatorMustGiveAVerdict(t *testing.T) {
	opinion := func(serve script) contracts.Thought {
		r := newRig(t, serve)
		thought, _ := r.think(r.prompt(contracts.Adjudicating))
		return thought
	}
	assert.Equal(t, "it cheats", opinion(calling(contracts.ToolCall{Tool: "object", Arguments: `{"reason": "it cheats"}`})).Objection)
	assert.Nil(t, opinion(calling(contracts.ToolCall{Tool: "no_objection"})).Failure)
	assert.ErrorContains(t, opinion(calling()).Failure, "test/first twice gave no verdict")
}

func TestOnlyThePlanningModelsFirstCallCounts(t *testing.T) {
	r := newRig(t, calling(
		contracts.ToolCall{ID: "a", Tool: contracts.ToolPlan, Arguments: `{"steps": []}`},
		contracts.ToolCall{ID: "b", Tool: contracts.ToolGiveUp},
	))
	p := r.prompt(contracts.Planning)
	p.Case = &contracts.PlanningCase{Drafted: contracts.Drafted{Stage: contracts.StagePlan}}
	thought, reply := r.think(p)
	assert.Equal(t, []contracts.Intent{{ID: "a", Tool: contracts.ToolPlan, Value: `{"steps":[]}`}}, thought.Calls)
	assert.Len(t, reply.Calls, 1)
}
