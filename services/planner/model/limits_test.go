package model_test

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// replied returns the entries of a reply of the first model's, at which the server counted the conversation.
func (r *rig) replied(tokens, cached int64) []contracts.Entry {
	reply := contracts.Message{Role: contracts.RoleAssistant, Text: "Hm.", Model: "test/first", ContextTokens: tokens, CachedTokens: cached}
	return []contracts.Entry{{Kind: contracts.EntryModel, Blob: r.store(reply)}, {Kind: contracts.EntryNudge}}
}

func TestOnlyAFaultThatMayPassIsAnOutage(t *testing.T) {
	const soon = time.Microsecond
	busy := errors.New("busy")
	unreachable := &provider.Transient{Err: &net.OpError{Op: "dial", Err: errors.New("connection refused")}, After: soon}
	after := func(wait time.Duration) *contracts.Outage {
		return &contracts.Outage{RetryAfter: contracts.Duration(wait)}
	}
	for name, c := range map[string]struct {
		first, second error
		hasReplied    bool
		calls         int
		want          *contracts.Outage
	}{
		"a long wait is the planner's": {&provider.Transient{Err: busy, After: time.Hour}, provider.ErrKey, false, 2, after(time.Hour)},
		"the sooner of two": {
			&provider.Transient{Err: busy, After: time.Hour}, &provider.Transient{Err: busy, After: time.Minute}, false, 2, after(time.Minute),
		},
		"quick tries come first":     {provider.ErrQuota, &provider.Transient{Err: busy, After: soon}, false, 6, after(soon)},
		"permanent faults":           {provider.ErrQuota, provider.ErrRefused, true, 2, nil},
		"garbled replies":            {&provider.Transient{Err: busy, After: soon, Garbled: true}, provider.ErrKey, true, 6, nil},
		"a server that is not there": {unreachable, provider.ErrKey, false, 6, nil},
		"a server that went away":    {unreachable, provider.ErrKey, true, 6, after(soon)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(_ context.Context, _ int, request provider.Request) (provider.Reply, error) {
				return provider.Reply{}, map[string]error{"first": c.first, "second": c.second}[request.Model]
			})
			p := r.prompt(contracts.Acting)
			if c.hasReplied {
				p = r.prompt(contracts.Acting, r.replied(0, 0)...)
			}
			thought, _ := r.think(p)
			assert.Equal(t, contracts.ReasonProvider, thought.Failure.Reason)
			assert.Equal(t, c.want, thought.Outage)
			assert.Len(t, r.calls, c.calls)
		})
	}
}

func TestAConversationIsCompactedBeforeTheWindowIsFull(t *testing.T) {
	r := newRig(t, calling())
	r.pool.Catalog.Providers[0].Models = []provider.Model{{Name: "first", Window: 100_000, MaxOutput: 64_000}}
	thought, reply := r.think(r.prompt(contracts.Acting, r.replied(70_000, 0)...))
	assert.False(t, thought.Overflow)
	assert.EqualValues(t, 1100, reply.ContextTokens)
	assert.Less(t, r.calls[0].MaxOutputTokens, int64(30_000), "the reply must fit beside the input")

	thought, _ = r.think(r.prompt(contracts.Acting, r.replied(81_000, 0)...))
	assert.True(t, thought.Overflow)
	assert.Len(t, r.calls, 1)

	r.pool.Catalog.Providers[0].Models[0].Window = 10
	thought, _ = r.think(r.prompt(contracts.Acting))
	assert.False(t, thought.Overflow, "a first prompt cannot be made shorter, so the server decides")
}

func TestInputThatTheCacheWillServeCountsAsATenth(t *testing.T) {
	r := newRig(t, calling())
	cached := r.prompt(contracts.Acting, r.replied(100_000, 95_000)...)
	cached.Reserved.Tokens = 12_000
	thought, _ := r.think(cached)
	require.Nil(t, thought.Failure)
	assert.InDelta(t, 2000, r.calls[0].MaxOutputTokens, 200)

	uncached := r.prompt(contracts.Acting, r.replied(100_000, 0)...)
	uncached.Reserved.Tokens = 12_000
	thought, _ = r.think(uncached)
	assert.Equal(t, contracts.ReasonBudget, thought.Failure.Reason)
}

func TestLongInputCostsMoreOnlyAtTheListPrice(t *testing.T) {
	const plain = (600*2 + 400*1 + 100*10) / 1e6
	cost := func(list contracts.Price, above int64) float64 {
		r := newRig(t, calling())
		surcharge := provider.Surcharge{Above: above, Input: 2, Output: 1.5}
		r.pool.Catalog.Providers[0].Models = []provider.Model{{Name: "first", Price: &list, Surcharge: surcharge}}
		thought, _ := r.think(r.prompt(contracts.Acting))
		return thought.Usage.Cost
	}
	same := contracts.Price{Input: 2, Output: 10, CacheRead: 1}
	assert.InDelta(t, (600*4+400*2+100*15)/1e6, cost(same, 999), 1e-9)
	assert.InDelta(t, plain, cost(same, 1000), 1e-9)
	assert.InDelta(t, plain, cost(contracts.Price{Input: 3, Output: 15}, 999), 1e-9)
}
