package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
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

// chatDelta is what one event adds to a turn, or a whole turn from a server that does not stream.
type chatDelta struct {
	chatNative
	Content string
	Calls   []chatCallDelta `json:"tool_calls"`
}

type chatCallDelta struct {
	Index    int
	ID       string
	Function struct{ Name, Arguments string }
	Extra    json.RawMessage `json:"extra_content"`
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
	progress func(bytes int)
	message  contracts.Message
	tokens   provider.Tokens
	kept     chatNative
	// slots maps a call's index in the stream to its place in the message.
	slots map[int]int
	ended bool
}

// Complete is a provider.Format.
func (c Chat) Complete(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := chatTurn{progress: r.Progress, slots: map[int]int{}}
	err := exchange(ctx, endpoint(r.BaseURL, "", "/chat/completions"), bearer(r.Key), c.body(r), turn.take)
	if err == nil && !turn.ended {
		err = errCutShort
	}
	return turn.reply(), err
}

func (t *chatTurn) take(e chatEvent) error {
	if u := e.Usage; u != nil {
		// Some servers count reasoning only in the total.
		output := max(u.Output, u.Total-u.Input)
		t.tokens = provider.Tokens{Input: u.Input, Output: output, CacheRead: u.Details.Read, CacheWrite: u.Details.Write}
	}
	if len(e.Choices) == 0 {
		return nil
	}
	choice := e.Choices[0]
	delta := choice.Delta
	isWhole := choice.Message != nil
	if isWhole {
		delta = *choice.Message
	}
	t.add(delta, isWhole)
	t.progress(delta.size())
	switch {
	case choice.Finish == "error":
		t.ended = false
	case choice.Finish != "" || isWhole:
		t.ended = true
	}
	return nil
}

func (d chatDelta) size() int {
	size := len(d.Content) + len(d.Reasoning) + len(d.Details)
	if d.ReasoningContent != nil {
		size += len(*d.ReasoningContent)
	}
	for _, part := range d.Calls {
		size += len(part.Function.Name) + len(part.Function.Arguments)
	}
	return size
}

func (t *chatTurn) add(d chatDelta, isWhole bool) {
	t.message.Text += d.Content
	t.kept.Reasoning += d.Reasoning
	t.kept.Details = append(t.kept.Details, d.Details...)
	if d.ReasoningContent != nil {
		if t.kept.ReasoningContent == nil {
			t.kept.ReasoningContent = new(string)
		}
		*t.kept.ReasoningContent += *d.ReasoningContent
	}
	for _, part := range d.Calls {
		if isWhole || t.startsCall(part) {
			t.slots[part.Index] = len(t.message.Calls)
			t.message.Calls = append(t.message.Calls, contracts.ToolCall{ID: part.ID})
			t.kept.Extras = append(t.kept.Extras, nil)
		}
		slot := t.slots[part.Index]
		call := &t.message.Calls[slot]
		call.Tool = cmp.Or(call.Tool, part.Function.Name)
		call.Arguments += part.Function.Arguments
		if part.Extra != nil {
			t.kept.Extras[slot] = part.Extra
		}
	}
}

// startsCall reports whether a part begins a call, as opposed to going on with one.
func (t *chatTurn) startsCall(part chatCallDelta) bool {
	slot, known := t.slots[part.Index]
	if !known {
		return true
	}
	// Some servers give every call the same index, or none, so that only a new id tells them apart.
	return part.ID != "" && part.Function.Name != "" && part.ID != t.message.Calls[slot].ID
}

func (t *chatTurn) reply() provider.Reply {
	kept := t.kept
	if lists.All(kept.Extras, func(extra json.RawMessage) bool { return extra == nil }) {
		kept.Extras = nil
	}
	reply := provider.Reply{Message: t.message, Tokens: t.tokens}
	if native := encoded(kept); native != "{}" {
		reply.Message.Native = native
	}
	return reply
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
	if c.AskForCaching && strings.HasPrefix(r.Model, "anthropic/") {
		body["cache_control"] = object{"type": "ephemeral"}
	}
	return withTemperature(body, r)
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
