package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// Chat is OpenAI's Chat Completions format, with the ways in which servers depart from it.
type Chat struct {
	// LimitField names the limit on output. The default is max_tokens.
	LimitField string
	// NoStreamOptions is for a server that refuses to be asked for usage.
	NoStreamOptions bool
	// AlwaysReasoning is for one that wants reasoning_content on every turn with a call.
	AlwaysReasoning bool
	// AskForCaching is for one that caches Anthropic's models only when asked.
	AskForCaching bool
}

// chatNative is what is sent back beside a turn's text and calls.
type chatNative struct {
	ReasoningContent *string           `json:"reasoning_content,omitempty"`
	Reasoning        string            `json:"reasoning,omitempty"`
	Details          []json.RawMessage `json:"reasoning_details,omitempty"`
	// Extras holds each call's extra_content, where Google puts its thought signatures.
	Extras []json.RawMessage `json:"extras,omitempty"`
}

type chatDelta struct {
	chatNative
	Content string
	Calls   []struct {
		Index    *int
		ID       string
		Function struct{ Name, Arguments string }
		Extra    json.RawMessage `json:"extra_content"`
	} `json:"tool_calls"`
}

type chatEvent struct {
	Choices []struct {
		Delta   chatDelta
		Message *chatDelta
		Finish  string `json:"finish_reason"`
	}
	Usage *struct {
		Input   int64 `json:"prompt_tokens"`
		Output  int64 `json:"completion_tokens"`
		Total   int64 `json:"total_tokens"`
		Details struct {
			Read  int64 `json:"cached_tokens"`
			Write int64 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
	}
}

// chatTurn is a reply so far.
type chatTurn struct {
	provider.Reply
	kept chatNative
	// slots maps a call's index in the stream to its place in the message.
	slots map[int]int
	ended bool
}

// Complete is a provider.Format.
func (c Chat) Complete(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := chatTurn{slots: map[int]int{}}
	err := exchange(ctx, endpoint(r.BaseURL, "", "/chat/completions"), bearer(r.Key), c.body(r), func(e chatEvent) error {
		if u := e.Usage; u != nil {
			// Some servers count reasoning only in the total.
			turn.Tokens = provider.Tokens{Input: u.Input, Output: max(u.Output, u.Total-u.Input), CacheRead: u.Details.Read, CacheWrite: u.Details.Write}
		}
		for _, choice := range e.Choices[:min(len(e.Choices), 1)] {
			r.Progress(turn.add(*cmp.Or(choice.Message, &choice.Delta), choice.Message != nil))
			turn.ended = choice.Finish != "error" && (turn.ended || choice.Finish != "" || choice.Message != nil)
		}
		return nil
	})
	if err == nil && !turn.ended {
		err = errCutShort
	}
	if !slices.ContainsFunc(turn.kept.Extras, func(extra json.RawMessage) bool { return extra != nil }) {
		turn.kept.Extras = nil
	}
	if kept := encoded(turn.kept); kept != "{}" {
		turn.Message.Native = kept
	}
	return turn.Reply, err
}

// add returns the number of bytes that were new.
func (t *chatTurn) add(d chatDelta, whole bool) int {
	m := &t.Message
	size := len(d.Content) + len(d.Reasoning) + len(d.Details)
	m.Text = m.Text + d.Content
	t.kept.Reasoning = t.kept.Reasoning + d.Reasoning
	t.kept.Details = append(t.kept.Details, d.Details...)
	if d.ReasoningContent != nil {
		t.kept.ReasoningContent = cmp.Or(t.kept.ReasoningContent, new(string))
		*t.kept.ReasoningContent += *d.ReasoningContent
		size += len(*d.ReasoningContent)
	}
	for _, part := range d.Calls {
		index := *cmp.Or(part.Index, new(int))
		slot, known := t.slots[index]
		// Some servers give every call the same index, or none.
		if whole || !known || (part.ID != "" && part.Function.Name != "" && part.ID != m.Calls[slot].ID) {
			slot = len(m.Calls)
			t.slots[index] = len(m.Calls)
			m.Calls = append(m.Calls, contracts.ToolCall{ID: part.ID})
			t.kept.Extras = append(t.kept.Extras, nil)
		}
		call := &m.Calls[slot]
		call.Tool = cmp.Or(call.Tool, part.Function.Name)
		call.Arguments = call.Arguments + part.Function.Arguments
		size += len(part.Function.Name) + len(part.Function.Arguments)
		if part.Extra != nil {
			t.kept.Extras[slot] = part.Extra
		}
	}
	return size
}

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
		tools = append(tools, object{"type": "function", "function": object{"name": t.Name, "description": t.Description, "parameters": t.Schema}})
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
	if c.AskForCaching && strings.HasPrefix(r.Model, "anthropic/") {
		body["cache_control"] = object{"type": "ephemeral"}
	}
	return withTemperature(body, r)
}

func (c Chat) assistant(m contracts.Message) object {
	var kept chatNative
	var fields map[string]json.RawMessage
	_ = json.Unmarshal([]byte(m.Native), &kept)
	_ = json.Unmarshal([]byte(m.Native), &fields) // most messages have none
	message := object{"role": m.Role, "content": textToSend(m)}
	if c.AlwaysReasoning {
		message["reasoning_content"] = ""
	}
	delete(fields, "extras")
	for name, value := range fields {
		message[name] = value
	}
	var calls []object
	for i, call := range m.Calls {
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Tool, "arguments": string(validArguments(call))}})
		if i < len(kept.Extras) && string(kept.Extras[i]) != "null" {
			calls[i]["extra_content"] = kept.Extras[i]
		}
	}
	if len(calls) > 0 {
		message["tool_calls"] = calls
	}
	return message
}
