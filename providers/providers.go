// Package providers is the table of the providers that ship with Pawl.
package providers

import (
	"context"

	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/wire"
)

const openAI = "https://api.openai.com/v1"

// Table returns the rows in the order in which their keys choose a model.
func Table() []provider.Provider {
	chat := wire.Chat{}.Complete
	return []provider.Provider{
		{
			Name:         "anthropic",
			Complete:     wire.Anthropic,
			BaseURL:      "https://api.anthropic.com",
			URLVariable:  "ANTHROPIC_BASE_URL",
			KeyVariables: []string{"ANTHROPIC_API_KEY"},
			DefaultModel: "claude-sonnet-4-6",
		},
		{
			Name:         "openai",
			Complete:     openAIOrGateway,
			BaseURL:      openAI,
			URLVariable:  "OPENAI_BASE_URL",
			KeyVariables: []string{"OPENAI_API_KEY"},
			DefaultModel: "gpt-5.5",
		},
		{
			Name:         "gemini",
			Complete:     wire.Gemini,
			BaseURL:      "https://generativelanguage.googleapis.com",
			URLVariable:  "GOOGLE_GEMINI_BASE_URL",
			KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
			DefaultModel: "gemini-3.5-flash",
		},
		{
			Name:         "groq",
			Complete:     chat,
			BaseURL:      "https://api.groq.com/openai/v1",
			KeyVariables: []string{"GROQ_API_KEY"},
			DefaultModel: "openai/gpt-oss-120b",
		},
		{
			Name:         "cohere",
			Complete:     wire.Chat{NoStreamOptions: true}.Complete,
			BaseURL:      "https://api.cohere.ai/compatibility/v1",
			KeyVariables: []string{"COHERE_API_KEY", "CO_API_KEY"},
			DefaultModel: "command-a-03-2025",
		},
		{
			Name:         "xai",
			Complete:     chat,
			BaseURL:      "https://api.x.ai/v1",
			KeyVariables: []string{"XAI_API_KEY"},
			DefaultModel: "grok-4.5",
		},
		{
			Name:         "deepseek",
			Complete:     wire.Chat{AlwaysReasoning: true}.Complete,
			BaseURL:      "https://api.deepseek.com/v1",
			KeyVariables: []string{"DEEPSEEK_API_KEY"},
			DefaultModel: "deepseek-v4-pro",
		},
		{
			Name:         "openrouter",
			Complete:     wire.Chat{AskForCaching: true}.Complete,
			BaseURL:      "https://openrouter.ai/api/v1",
			KeyVariables: []string{"OPENROUTER_API_KEY"},
			DefaultModel: "anthropic/claude-sonnet-4.6",
		},
		{
			Name:         "ollama",
			Complete:     chat,
			BaseURL:      "http://localhost:11434/v1",
			KeyVariables: []string{"OLLAMA_API_KEY"},
			KeyOptional:  true,
		},
		{
			Name:         "openai-compatible",
			Complete:     chat,
			KeyVariables: []string{"PAWL_API_KEY"},
			KeyOptional:  true,
		},
		{
			Name:         "openai-responses",
			Complete:     wire.Responses,
			KeyVariables: []string{"PAWL_API_KEY"},
			KeyOptional:  true,
		},
	}
}

// openAIOrGateway picks the format by the address. Only the Responses API keeps a model's reasoning
// from one call to the next, but a gateway is sure to have only Chat Completions.
func openAIOrGateway(ctx context.Context, r provider.Request) (provider.Reply, error) {
	if r.BaseURL == openAI {
		return wire.Responses(ctx, r)
	}
	return wire.Chat{LimitField: "max_completion_tokens"}.Complete(ctx, r)
}
