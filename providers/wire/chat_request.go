package wire

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

func (c Chat) body(r provider.Request) object {
	var messages, tools []object
	for _, m := range r.Messages {
		switch m.Role {
		case contracts.RoleAssistant:
			messages = append(messages, c.assistant(m))
		case contracts.RoleTool:
			messages = append(messages, object{"role": m.Role, "content": m.Text, "tool_call_id": m.Answers})
		default:
			messages = append(messages, object{"role": m.Role, "content": m.Text})
		}
	}
	for _, t := range r.Tools {
		function := object{"name": t.Name, "description": t.Description, "parameters": t.Schema}
		tools = append(tools, object{"type": "function", "function": function})
	}
	body := object{"model": r.Model, "messages": messages, "stream": true}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	if !c.NoStreamOptions {
		body["stream_options"] = object{"include_usage": true}
	}
	if r.MaxOutputTokens > 0 {
		body[cmp.Or(c.LimitField, "max_tokens")] = r.MaxOutputTokens
	}
	if c.SendsCacheKey && r.CacheKey != "" {
		body["prompt_cache_key"] = r.CacheKey
	}
	isClaude := c.AskForCaching && strings.HasPrefix(r.Model, "anthropic/")
	if !isClaude {
		c.addEffort(body, r.Known.Effort(r.Effort))
		return withTemperature(body, r)
	}

	body["cache_control"] = breakpoint()
	if i, isFar := farCacheEntry(r.Messages); isFar {
		messages[i]["content"] = []object{{"type": "text", "text": r.Messages[i].Text, "cache_control": breakpoint()}}
	}
	effort := claudeEffort(r)
	c.addEffort(body, effort)
	if thinksAt(effort) {
		return body
	}
	return withTemperature(body, r)
}

func (c Chat) addEffort(body object, effort string) {
	switch {
	case effort == "":
	case c.NestedEffort:
		body["reasoning"] = object{"effort": effort}
	case c.ThinkingSwitch && effort == provider.EffortNone:
		body["thinking"] = object{"type": "disabled"}
	default:
		body["reasoning_effort"] = effort
	}
}

// assistant returns one of the model's own turns, with the reasoning that came with it.
func (c Chat) assistant(m contracts.Message) object {
	message := object{"role": m.Role, "content": textToSend(m)}
	if c.AlwaysReasoning {
		message["reasoning_content"] = ""
	}

	// Most messages have no native form, and then both of these stay empty.
	var kept chatNative
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(m.Native), &kept)
	_ = json.Unmarshal([]byte(m.Native), &fields)
	// The extras go with their calls, and every other field with the message.
	delete(fields, "extras")
	for name, value := range fields {
		message[name] = value
	}
	if len(kept.Details) > 0 {
		// A goal that an older build opened has its details stored in fragments.
		message["reasoning_details"] = mergedDetails(kept.Details)
	}

	var calls []object
	for i, call := range m.Calls {
		function := object{"name": call.Tool, "arguments": string(validArguments(call))}
		sent := object{"id": call.ID, "type": "function", "function": function}
		if i < len(kept.Extras) && string(kept.Extras[i]) != "null" {
			sent["extra_content"] = kept.Extras[i]
		}
		calls = append(calls, sent)
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
	}
	return message
}
