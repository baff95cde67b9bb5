package model_test

// These tests run the real pool and the real providers against the vendors' mocks, which refuse what the vendors would.

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/attribute"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/pawl-dev/pawl/internal/testkit/vendormock"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/providers"
)

var greps = vendormock.Call("grep", `{"pattern":"x"}`)

// thinkers has a model that thinks for each format.
var thinkers = map[string]string{
	"chat":      "gpt-5.5",
	"responses": "gpt-6.2-sol",
	"anthropic": "claude-sonnet-5-5",
	"gemini":    "gemini-3.8-flash",
}

func formatNamed(name string) vendormock.Format {
	format, _ := lists.Find(vendormock.Formats(), func(f vendormock.Format) bool { return f.Name == name })
	return format
}

func forEachFormat(t *testing.T, test func(*testing.T, vendormock.Format)) {
	for _, format := range vendormock.Formats() {
		t.Run(format.Name, func(t *testing.T) { test(t, format) })
	}
}

// newVendorRig returns a rig with the providers that ship, and with no model yet.
func newVendorRig(t *testing.T) *rig {
	r := newRig(t, nil)
	r.pool.Catalog.Providers = providers.Table()
	r.spec.Models = map[contracts.Duty][]contracts.Endpoint{}
	r.spec.Tools = []contracts.ToolSpec{{Name: "grep", Core: true, Schema: map[string]any{"type": "object"}}}
	return r
}

// serve adds a model to the end of the acting chain.
func (r *rig) serve(format vendormock.Format, name string, steps ...vendormock.Step) *vendormock.Server {
	r.t.Setenv(format.KeyVariable, vendormock.Key)
	server := vendormock.Start(r.t, format, 0, steps...)
	endpoint := contracts.Endpoint{Provider: format.Provider, Model: name, BaseURL: server.URL}
	r.spec.Models[contracts.Acting] = append(r.spec.Models[contracts.Acting], endpoint)
	return server
}

// twoTurns asks for a turn, answers its calls, and returns the thought that follows.
func (r *rig) twoTurns() contracts.Thought {
	first, _ := r.think(r.prompt(contracts.Acting))
	require.Nil(r.t, first.Failure)
	entries := []contracts.Entry{{Kind: contracts.EntryModel, Blob: first.Message}}
	for _, call := range first.Calls {
		entries = append(entries, contracts.Entry{Kind: contracts.EntryOutput, Blob: r.store("found"), Call: call.ID})
	}
	second, _ := r.think(r.prompt(contracts.Acting, entries...))
	return second
}

func TestEachModelIsAskedToThinkInItsOwnWay(t *testing.T) {
	type options = contracts.Options
	warm := new(0.5)
	for name, c := range map[string]struct {
		format, model string
		options       options
		effort        string
		limit         int
		temperature   *float64
	}{
		"Claude thinks by default":      {"anthropic", "claude-sonnet-5-5", options{}, "high", 128_000, nil},
		"a level that it lacks":         {"anthropic", "claude-sonnet-4-6", options{Effort: "xhigh"}, "high", 128_000, nil},
		"thinking turned off":           {"anthropic", "claude-sonnet-5", options{Effort: "none"}, "none", 128_000, nil},
		"thinking that stays on":        {"anthropic", "claude-sonnet-5-5", options{Effort: "none"}, "low", 128_000, nil},
		"an older snapshot":             {"anthropic", "claude-haiku-4-5-20251001", options{}, "budget", 64_000, nil},
		"no room for a budget":          {"anthropic", "claude-haiku-4-5", options{MaxOutputTokens: 1500}, "", 1500, nil},
		"a limit over the model's":      {"anthropic", "claude-haiku-4-5", options{MaxOutputTokens: 99_000}, "budget", 64_000, nil},
		"a temperature before thinking": {"anthropic", "claude-sonnet-4-6", options{Temperature: warm}, "", 128_000, warm},
		"an effort before temperature":  {"anthropic", "claude-sonnet-4-6", options{Temperature: warm, Effort: "low"}, "low", 128_000, nil},
		"a temperature that it refuses": {"anthropic", "claude-sonnet-5", options{Temperature: warm}, "high", 128_000, nil},
		"an unknown Claude":             {"anthropic", "claude-next", options{}, "", 32_000, nil},
		"an unknown Claude, when told":  {"anthropic", "claude-next", options{Effort: "max", MaxOutputTokens: 50_000}, "max", 50_000, nil},
		"GPT thinks by default":         {"responses", "gpt-6.2-sol", options{Temperature: warm}, "high", 128_000, nil},
		"a GPT that does not think":     {"responses", "gpt-4.1", options{Effort: "high"}, "", 32_768, nil},
		"GPT behind a gateway":          {"chat", "gpt-5.5", options{}, "", 128_000, nil},
		"Gemini thinks by default":      {"gemini", "gemini-3.8-flash", options{}, "high", 65_536, nil},
		"Gemini at its highest":         {"gemini", "models/gemini-3.8-flash", options{Effort: "max"}, "high", 65_536, nil},
		"a user's own server":           {"chat", vendormock.OwnModel, options{}, "", 0, nil},
		"a user's own Responses":        {"responses", vendormock.OwnModel, options{MaxOutputTokens: 9000}, "", 9000, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newVendorRig(t)
			c.options.StallTimeout = r.spec.Options.StallTimeout
			r.spec.Options = c.options
			server := r.serve(formatNamed(c.format), c.model, greps, greps)
			require.Nil(t, r.twoTurns().Failure)
			for _, request := range server.Requests() {
				assert.Equal(t, c.effort, request.Effort)
				assert.Equal(t, c.limit, request.Limit)
				assert.Equal(t, c.temperature, request.Temperature)
				assert.Equal(t, strings.HasPrefix(c.model, "gpt"), request.CacheKey != "", "only OpenAI's models get a cache key")
			}
		})
	}
}

func TestASettingThatAGatewayRefusesIsLeftOut(t *testing.T) {
	r := newVendorRig(t)
	refusal := vendormock.Step{Status: http.StatusBadRequest, Body: `{"error":{"message":"output_config: Extra inputs are not permitted"}}`}
	server := r.serve(formatNamed("anthropic"), "claude-sonnet-5", refusal, greps, refusal, refusal)
	thought, _ := r.think(r.prompt(contracts.Acting))
	require.Nil(t, thought.Failure)
	assert.Empty(t, server.Requests()[1].Effort)

	r.spec.Options.Effort = "max"
	thought, _ = r.think(r.prompt(contracts.Acting))
	require.ErrorContains(t, thought.Failure, "--effort", "what the user asked for is not dropped in silence")
}

func TestASafetyStopGoesToTheFallbackAndIsNotProse(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format vendormock.Format) {
		stopped := vendormock.Step{Text: "I will", Tool: "grep", Arguments: "{}", Stop: vendormock.Filtered}
		r := newVendorRig(t)
		server := r.serve(format, vendormock.OwnModel, stopped, stopped)
		thought, _ := r.think(r.prompt(contracts.Acting))
		assert.Regexp(t, `refused \((cyber|content_filter|SAFETY)\).*--fallback-model`, thought.Failure.Message)
		assert.Nil(t, thought.Outage)
		assert.Empty(t, thought.Calls)
		assert.EqualValues(t, 10, thought.Usage.OutputTokens, "it is paid for")

		r.serve(format, thinkers[format.Name], greps)
		thought, _ = r.think(r.prompt(contracts.Acting))
		assert.Equal(t, format.Provider+"/"+thinkers[format.Name], thought.Model)
		assert.Len(t, thought.Calls, 1)
		assert.Len(t, server.Requests(), 2, "a model that refused is not asked again")
	})
}

func TestAModelIsToldOnceThatItWasCutOff(t *testing.T) {
	forEachFormat(t, func(t *testing.T, format vendormock.Format) {
		cut := vendormock.Step{Text: "First I", Tool: "grep", Arguments: "{}", Stop: vendormock.CutOff}
		r := newVendorRig(t)
		r.serve(format, vendormock.OwnModel, cut, cut, cut, cut)
		first, reply := r.think(r.prompt(contracts.Acting))
		assert.True(t, first.CutOff)
		assert.Empty(t, first.Calls)
		assert.Empty(t, reply.Native, "the calls that were dropped are not sent back")
		assert.Equal(t, 1, first.Usage.ModelCalls)

		told := r.prompt(contracts.Acting,
			contracts.Entry{Kind: contracts.EntryModel, Blob: first.Message}, contracts.Entry{Kind: contracts.EntryCutOff})
		second, _ := r.think(told)
		require.ErrorContains(t, second.Failure, "Raise that with --max-output-tokens")

		poor := r.prompt(contracts.Acting)
		poor.Reserved.Tokens = 4000
		third, _ := r.think(poor)
		assert.Equal(t, contracts.ReasonBudget, third.Failure.Reason, "a limit that the budget set is not the model's fault")

		r.serve(format, thinkers[format.Name], greps)
		fourth, _ := r.think(told)
		assert.Len(t, fourth.Calls, 1)
	})
}

func TestLongThinkingIsNotAStall(t *testing.T) {
	const patience = 150 * time.Millisecond
	forEachFormat(t, func(t *testing.T, format vendormock.Format) {
		r := newVendorRig(t)
		r.spec.Options.StallTimeout = contracts.Duration(patience)
		slow := greps
		slow.Thinks = 8 * patience
		server := r.serve(format, thinkers[format.Name], slow)
		thought, _ := r.think(r.prompt(contracts.Acting))
		assert.Nil(t, thought.Failure)
		assert.Len(t, server.Requests(), 1)
	})
}

func TestManyCallsInOneReplyStillFindTheCache(t *testing.T) {
	for _, more := range []int{0, 8, 9, 30} {
		r := newVendorRig(t)
		many := greps
		many.MoreCalls = more
		server := r.serve(formatNamed("anthropic"), "claude-sonnet-5-5", many, greps)
		require.Nil(t, r.twoTurns().Failure)
		assert.False(t, server.Requests()[1].MissesCache, "with %d calls", more+1)
	}
}

func TestOpenRouterGetsWholeThinkingAndALimitThatCanBePaidFor(t *testing.T) {
	r := newVendorRig(t)
	server := r.serve(vendormock.OpenRouter(30_000), "anthropic/claude-sonnet-4.6", greps, greps)
	require.Nil(t, r.twoTurns().Failure)
	assert.Equal(t, "high", server.Requests()[1].Effort)
	assert.Equal(t, 30_000, server.Requests()[1].Limit)

	r = newVendorRig(t)
	r.serve(vendormock.OpenRouter(12), "some/model")
	thought, _ := r.think(r.prompt(contracts.Acting))
	require.ErrorContains(t, thought.Failure, "credit or quota is used up")
	assert.Nil(t, thought.Outage)
}

func TestGroqsAllowanceIsNotAnOverflow(t *testing.T) {
	r := newVendorRig(t)
	server := r.serve(vendormock.Groq(8000), "openai/gpt-oss-120b", greps)
	thought, _ := r.think(r.prompt(contracts.Acting))
	require.Nil(t, thought.Failure)
	assert.Greater(t, server.Requests()[0].Limit, 4000, "the reply gets all that the allowance leaves")

	r = newVendorRig(t)
	r.serve(vendormock.Groq(1000), "openai/gpt-oss-120b")
	thought, _ = r.think(r.prompt(contracts.Acting))
	assert.False(t, thought.Overflow)
	assert.Nil(t, thought.Outage)
	require.ErrorContains(t, thought.Failure, "over the account's rate limit")
}

func TestASpanNamesTheProviderAsTheConventionsDo(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	ctx, parent := sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)).Tracer("test").Start(t.Context(), "think")
	defer parent.End()
	r := newVendorRig(t)
	r.serve(formatNamed("gemini"), vendormock.OwnModel, greps)
	_, err := r.pool.Think(ctx, contracts.Request[contracts.Prompt]{Spec: r.store(r.spec), Body: r.prompt(contracts.Acting)})
	require.NoError(t, err)
	require.Len(t, spans.Ended(), 1)
	assert.Contains(t, spans.Ended()[0].Attributes(), attribute.String("gen_ai.provider.name", "gcp.gemini"))
}
