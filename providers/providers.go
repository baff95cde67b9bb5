// Package providers is the table of the providers that ship with Pawl.
package providers

import (
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/wire"
)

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
			DefaultModel: "claude-sonnet-5-5",
			Models:       claudeModels(),
		},
		{
			Name:         "openai",
			Complete:     openAIOrGateway,
			BaseURL:      "https://api.openai.com/v1",
			URLVariable:  "OPENAI_BASE_URL",
			KeyVariables: []string{"OPENAI_API_KEY"},
			DefaultModel: "gpt-6.2-sol",
			Models:       gptModels(),
		},
		{
			Name:         "gemini",
			Complete:     wire.Gemini,
			BaseURL:      "https://generativelanguage.googleapis.com",
			URLVariable:  "GOOGLE_GEMINI_BASE_URL",
			KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"},
			DefaultModel: "gemini-3.8-flash",
			Models:       geminiModels(),
			TraceName:    "gcp.gemini",
		},
		{
			Name:         "groq",
			Complete:     chat,
			BaseURL:      "https://api.groq.com/openai/v1",
			KeyVariables: []string{"GROQ_API_KEY"},
			DefaultModel: "openai/gpt-oss-120b",
			Models:       groqModels(),
		},
		{
			Name:         "cohere",
			Complete:     wire.Chat{NoStreamOptions: true}.Complete,
			BaseURL:      "https://api.cohere.ai/compatibility/v1",
			KeyVariables: []string{"COHERE_API_KEY", "CO_API_KEY"},
			DefaultModel: "command-a-03-2025",
			Models:       cohereModels(),
		},
		{
			Name:         "xai",
			Complete:     chat,
			BaseURL:      "https://api.x.ai/v1",
			KeyVariables: []string{"XAI_API_KEY"},
			DefaultModel: "grok-4.7",
			Models:       grokModels(),
			TraceName:    "x_ai",
		},
		{
			Name:         "deepseek",
			Complete:     wire.Chat{AlwaysReasoning: true, ThinkingSwitch: true}.Complete,
			BaseURL:      "https://api.deepseek.com/v1",
			KeyVariables: []string{"DEEPSEEK_API_KEY"},
			DefaultModel: "deepseek-v4-pro",
			Models:       deepSeekModels(),
		},
		{
			Name:         "openrouter",
			Complete:     wire.Chat{AskForCaching: true, NestedEffort: true}.Complete,
			BaseURL:      "https://openrouter.ai/api/v1",
			KeyVariables: []string{"OPENROUTER_API_KEY"},
			DefaultModel: "anthropic/claude-sonnet-5",
			Models:       openRouterModels(),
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
			Complete:     responsesElsewhere,
			KeyVariables: []string{"PAWL_API_KEY"},
			KeyOptional:  true,
			Models:       gptModels(),
		},
	}
}
