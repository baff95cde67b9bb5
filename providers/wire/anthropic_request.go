package wire

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	// anthropicMaxOutput is sent when the request has no limit. The API demands one, and every current model allows this much.
	anthropicMaxOutput = 32000
	// minThinkingBudget is the smallest budget that the API takes.
	minThinkingBudget = 1024
)

// thinkingBudgets are the tokens that stand for each level of effort, for a model that takes no level.
var thinkingBudgets = map[string]int64{
	provider.EffortLow:    2000,
	provider.EffortMedium: 8000,
	provider.EffortHigh:   16000,
	provider.EffortMax:    32000,
}

func anthropicBody(r provider.Request) object {
	system, messages := anthropicMessages(r.Messages)
	limit := cmp.Or(r.MaxOutputTokens, anthropicMaxOutput)
	body := object{
		"model":      r.Model,
		"max_tokens": limit,
		"stream":     true,
		"messages":   messages,
		// At the top, cache_control marks the last block without changing it from one request to the next.
		"cache_control": breakpoint(),
	}
	if len(system) > 0 {
		body["system"] = system
	}
	if len(system) > 0 && r.Known.IsKnown() {
		// The tools and the rules then stay cached for other branches, and for the conversation that follows a summary.
		system[len(system)-1]["cache_control"] = breakpoint()
	}
	var tools []object
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.Schema})
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}

	effort := claudeEffort(r)
	// Half of the output is kept for the reply itself.
	budget := min(thinkingBudgets[effort], limit/2)
	switch {
	case effort == provider.EffortNone:
		body["thinking"] = object{"type": "disabled"}
	case effort == "":
	case !r.Known.ThinksByBudget:
		// A summary is streamed while the model thinks, which shows that the call is alive, and costs nothing more.
		body["thinking"] = object{"type": "adaptive", "display": "summarized"}
		body["output_config"] = object{"effort": effort}
		return body
	case budget >= minThinkingBudget && !beganWithoutThinking(r.Messages):
		body["thinking"] = object{"type": "enabled", "budget_tokens": budget}
		return body
	}
	return withTemperature(body, r)
}

// claudeEffort returns the level of effort for a Claude model. One that thinks takes no temperature,
// so a temperature that the user has asked for goes before thinking that the user has not.
func claudeEffort(r provider.Request) string {
	if r.Effort == "" && r.Temperature != nil && !r.Known.FixedTemperature {
		return ""
	}
	return r.Known.Effort(r.Effort)
}

// beganWithoutThinking reports whether a run of tool calls is under way whose first reply has no thinking,
// as when another model wrote it. The API does not let thinking by budget begin in the middle of such a run.
func beganWithoutThinking(conversation []contracts.Message) bool {
	var first *contracts.Message
	isRunning := false
	for i, m := range conversation {
		if m.Role != contracts.RoleAssistant {
			continue
		}
		if !isRunning {
			first = &conversation[i]
		}
		isRunning = len(m.Calls) > 0
	}
	return isRunning && !strings.HasPrefix(first.Native, `[{"type":"thinking"`) && !strings.HasPrefix(first.Native, `[{"type":"redacted_`)
}

func anthropicMessages(conversation []contracts.Message) (system []object, messages turns) {
	// Another model's ids need be neither unique nor in the form that this API wants, so its calls get new ones.
	renamed := map[string]string{}
	cached, isFar := farCacheEntry(conversation)
	for i, m := range conversation {
		parts := nativeParts(m)
		marked := func(block object) object {
			if isFar && i == cached {
				block["cache_control"] = breakpoint()
			}
			return block
		}
		switch {
		case m.Role == contracts.RoleSystem:
			system = append(system, object{"type": "text", "text": m.Text})
		case m.Role == contracts.RoleUser:
			messages.add("user", "content", marked(object{"type": "text", "text": m.Text}))
		case m.Role == contracts.RoleTool:
			id := cmp.Or(renamed[m.Answers], m.Answers)
			messages.add("user", "content", marked(object{"type": "tool_result", "tool_use_id": id, "content": m.Text}))
		case parts != nil:
			clear(renamed)
			messages.add("assistant", "content", parts...)
		default:
			if text := textToSend(m); text != "" {
				parts = append(parts, anthropicBlock{Type: "text", Text: text})
			}
			for n, call := range m.Calls {
				id := fmt.Sprintf("call_%d_%d", i, n)
				renamed[call.ID] = id
				parts = append(parts, anthropicBlock{Type: "tool_use", ID: id, Name: call.Tool, Input: validArguments(call)})
			}
			messages.add("assistant", "content", parts...)
		}
	}
	return system, messages
}
