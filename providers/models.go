package providers

// This file is the table of common models, as of 2026-12-31. Prices are list prices in US dollars for a million tokens.
//
// Prices, windows, output limits and levels of effort are from model_prices_and_context_window_backup.json in LiteLLM 1.115.1.
// The levels of the older models, and OpenRouter's names, are from models.dev as of 2026-07-02. The names of the newer models
// agree with the vendors' Python SDKs: anthropic 2.25.0, openai 3.76.1 and google-genai 3.12.0.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// priced returns a model of a family. A price of zero for the cache means the price of input.
func priced(family provider.Model, name string, input, output, cacheRead, cacheWrite float64) provider.Model {
	family.Name = name
	family.Price = &contracts.Price{Input: input, Output: output, CacheRead: cacheRead, CacheWrite: cacheWrite}
	return family
}

// thinking returns a family that takes the levels of effort, which are given as words from the lowest up.
// Nobody waits for an unattended goal, and a wrong turn costs more than a long one, so the default is high.
func thinking(family provider.Model, levels string) provider.Model {
	family.Thinks = true
	family.Efforts = strings.Fields(levels)
	family.DefaultEffort = provider.EffortHigh
	return family
}

func claudeModels() []provider.Model {
	current := provider.Model{Window: 1_000_000, MaxOutput: 128_000, FixedTemperature: true}
	always := thinking(current, "low medium high xhigh max")
	optional := thinking(current, "none low medium high xhigh max")
	haiku := optional
	haiku.Surcharge = provider.Surcharge{Above: 100_000, Input: 5, Output: 5}
	firstAdaptive := thinking(provider.Model{Window: 1_000_000, MaxOutput: 128_000}, "none low medium high max")
	budgeted := thinking(provider.Model{Window: 200_000, MaxOutput: 64_000, ThinksByBudget: true}, "none low medium high max")
	return []provider.Model{
		priced(always, "claude-fable-5-2", 8, 40, 0.2, 10),
		priced(always, "claude-fable-5-1", 10, 50, 0.25, 12.5),
		priced(always, "claude-fable-5", 10, 50, 1, 12.5),
		priced(always, "claude-opus-5-5", 4, 20, 0.2, 5),
		priced(optional, "claude-opus-5", 5, 25, 0.5, 6.25),
		priced(optional, "claude-opus-4-8", 5, 25, 0.5, 6.25),
		priced(optional, "claude-opus-4-7", 5, 25, 0.5, 6.25),
		priced(firstAdaptive, "claude-opus-4-6", 5, 25, 0.5, 6.25),
		priced(budgeted, "claude-opus-4-5", 5, 25, 0.5, 6.25),
		priced(always, "claude-sonnet-5-5", 2, 10, 0.1, 2.5),
		priced(optional, "claude-sonnet-5", 2, 10, 0.2, 2.5),
		priced(firstAdaptive, "claude-sonnet-4-6", 3, 15, 0.3, 3.75),
		priced(budgeted, "claude-sonnet-4-5", 3, 15, 0.3, 3.75),
		priced(haiku, "claude-haiku-5-5", 0.1, 0.5, 0.01, 0.125),
		priced(budgeted, "claude-haiku-4-5", 1, 5, 0.1, 1.25),
	}
}

func gptModels() []provider.Model {
	small := provider.Model{Window: 272_000, MaxOutput: 128_000, FixedTemperature: true}
	large := small
	large.Window = 922_000
	large.Surcharge = provider.Surcharge{Above: 272_000, Input: 2, Output: 1.5}
	always := thinking(large, "low medium high xhigh max")
	optional := thinking(large, "none low medium high xhigh max")
	fifth := thinking(large, "none low medium high xhigh")
	smallFifth := thinking(small, "none low medium high xhigh")
	return []provider.Model{
		priced(always, "gpt-6.3-astra", 8, 40, 0.4, 10),
		priced(always, "gpt-6.2-astra", 8, 40, 0.4, 10),
		priced(always, "gpt-6.2-sol", 2, 10, 0.1, 2.5),
		priced(always, "gpt-6.1-sol", 2, 10, 0.1, 2.5),
		priced(optional, "gpt-6.1-terra", 1, 5, 0.05, 1.25),
		priced(always, "gpt-6-astra", 10, 50, 1, 12.5),
		priced(optional, "gpt-6-sol", 2, 10, 0.2, 2.5),
		priced(optional, "gpt-6-luna", 0.1, 0.5, 0.01, 0.125),
		priced(fifth, "gpt-5.6", 5, 30, 0.5, 6.25),
		priced(fifth, "gpt-5.6-sol", 5, 30, 0.5, 6.25),
		priced(fifth, "gpt-5.6-terra", 2, 12, 0.2, 2.5),
		priced(fifth, "gpt-5.6-luna", 0.2, 1.2, 0.02, 0.25),
		priced(fifth, "gpt-5.5", 5, 30, 0.5, 0),
		priced(fifth, "gpt-5.4", 2.5, 15, 0.25, 0),
		priced(smallFifth, "gpt-5.4-mini", 0.75, 4.5, 0.075, 0),
		priced(smallFifth, "gpt-5.4-nano", 0.2, 1.25, 0.02, 0),
		priced(smallFifth, "gpt-5.3-codex", 1.75, 14, 0.175, 0),
		priced(smallFifth, "gpt-5.2", 1.75, 14, 0.175, 0),
		priced(thinking(small, "none low medium high"), "gpt-5.1", 1.25, 10, 0.125, 0),
		priced(thinking(small, "low medium high"), "gpt-5", 1.25, 10, 0.125, 0),
		priced(thinking(small, "low medium high"), "gpt-5-mini", 0.25, 2, 0.025, 0),
		priced(provider.Model{Window: 1_047_576, MaxOutput: 32_768}, "gpt-4.1", 2, 8, 0.5, 0),
		priced(provider.Model{Window: 128_000, MaxOutput: 16_384}, "gpt-4o", 2.5, 10, 1.25, 0),
		priced(provider.Model{Window: 128_000, MaxOutput: 16_384}, "gpt-4o-mini", 0.15, 0.6, 0.075, 0),
	}
}

func geminiModels() []provider.Model {
	third := thinking(provider.Model{Window: 1_048_576, MaxOutput: 65_536}, "low medium high")
	pro := third
	pro.Surcharge = provider.Surcharge{Above: 200_000, Input: 2, Output: 1.5}
	lateThird := third
	lateThird.FixedTemperature = true
	fourth := provider.Model{Window: 1_048_576, MaxOutput: 1_048_576}
	return []provider.Model{
		priced(thinking(fourth, "low medium high"), "gemini-4-carbon", 4, 20, 0.2, 0),
		priced(thinking(fourth, "low medium high xhigh"), "gemini-4-neon", 3, 15, 0.15, 0),
		priced(thinking(fourth, "low medium high xhigh"), "gemini-4-hydrogen", 1.5, 7.5, 0.075, 0),
		priced(lateThird, "gemini-3.8-flash", 0.75, 3.75, 0.075, 0),
		priced(lateThird, "gemini-3.7-flash", 0.75, 3.75, 0.075, 0),
		priced(lateThird, "gemini-3.6-flash", 0.75, 3.75, 0.075, 0),
		priced(third, "gemini-3.5-flash", 1.5, 9, 0.15, 0),
		priced(lateThird, "gemini-3.5-flash-lite", 0.3, 2.5, 0.03, 0),
		priced(pro, "gemini-3.1-pro-preview", 2, 12, 0.2, 0),
		priced(third, "gemini-3.1-flash-lite", 0.25, 1.5, 0.025, 0),
		priced(third, "gemini-3-flash-preview", 0.5, 3, 0.05, 0),
	}
}

func groqModels() []provider.Model {
	open := thinking(provider.Model{Window: 131_072, MaxOutput: 65_536}, "low medium high")
	// Groq's lower tiers leave a reply only a few thousand tokens, which harder thinking would use up.
	open.DefaultEffort = provider.EffortMedium
	return []provider.Model{
		priced(open, "openai/gpt-oss-120b", 0.33, 0.71, 0.165, 0),
		priced(open, "openai/gpt-oss-20b", 0.17, 0.36, 0.09, 0),
	}
}

func cohereModels() []provider.Model {
	return []provider.Model{
		priced(provider.Model{Window: 256_000, MaxOutput: 8000}, "command-a-03-2025", 2.5, 10, 0, 0),
	}
}

func grokModels() []provider.Model {
	// These think unasked. The sources do not say which levels they take, so none is sent by default.
	current := provider.Model{Window: 500_000, MaxOutput: 500_000, Thinks: true}
	current.Surcharge = provider.Surcharge{Above: 200_000, Input: 2, Output: 2}
	return []provider.Model{
		priced(current, "grok-4.7", 2, 6, 0.5, 0),
		priced(current, "grok-4.6", 2, 6, 0.5, 0),
		priced(current, "grok-4.5", 2, 6, 0.3, 0),
	}
}

func deepSeekModels() []provider.Model {
	fourth := thinking(provider.Model{Window: 1_000_000, MaxOutput: 384_000}, "none low high max")
	return []provider.Model{
		priced(fourth, "deepseek-v4-pro", 1.32, 3.96, 0.044, 0),
		priced(fourth, "deepseek-flash", 0.3, 1.2, 0.006, 0),
	}
}

// openRouterModels are those that OpenRouter passes on at their makers' prices. An open model's price depends on who serves the call.
func openRouterModels() []provider.Model {
	return slices.Concat(
		routed("anthropic/", claudeModels()),
		routed("openai/", gptModels()),
		routed("google/", geminiModels()),
		routed("x-ai/", grokModels()),
	)
}

// routed gives models the names that they have at OpenRouter, which writes the version 4-6 as 4.6.
func routed(maker string, models []provider.Model) []provider.Model {
	for i := range models {
		models[i].Name = maker + dashedVersion.ReplaceAllString(models[i].Name, "$1.$2")
	}
	return models
}

var dashedVersion = regexp.MustCompile(`(\d)-(\d)$`)
