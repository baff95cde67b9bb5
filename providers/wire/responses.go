package wire

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// responsesMinOutput is the lowest limit on output that the API accepts.
const responsesMinOutput = 16

type responsesEvent struct {
	Type, Message string
	Code, Delta   any
	Item          struct{ Type string }
	Response      struct {
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Output     []json.RawMessage
		Error      fault
		Usage      struct {
			Input   int64 `json:"input_tokens"`
			Output  int64 `json:"output_tokens"`
			Details struct {
				Read  int64 `json:"cached_tokens"`
				Write int64 `json:"cache_write_tokens"`
			} `json:"input_tokens_details"`
		}
	}
}

// Responses is OpenAI's Responses format, used without state on the server.
func Responses(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := responsesTurn{life: pulseOf(r)}
	err := exchange(ctx, post{endpoint(r.BaseURL, "", "/responses"), bearer(r.Key), responsesBody(r)}, turn.life, turn.take)
	if err == nil && !turn.ended {
		err = errCutShort
	}
	return turn.reply, err
}

// responsesTurn waits for the last event, which repeats the whole reply. The others only show progress.
type responsesTurn struct {
	life  *pulse
	reply provider.Reply
	ended bool
}

func (t *responsesTurn) take(e responsesEvent) error {
	switch e.Type {
	case "error", "response.failed":
		t.reply.Tokens = e.tokens()
		f := fault{Message: cmp.Or(e.Message, e.Response.Error.Message), Code: cmp.Or(e.Code, e.Response.Error.Code)}
		return f.classify(f.status(), nil)
	case "response.completed", "response.incomplete":
		message, refusal := fromItems(e.Response.Output)
		t.reply = provider.Reply{Message: message, Tokens: e.tokens()}
		t.ended = true
		return e.stopError(refusal)
	case "response.output_item.added":
		t.life.isThinking = e.Item.Type == "reasoning"
		t.life.received(1)
	case "response.output_item.done":
		t.life.stopThinking()
	default:
		delta, _ := e.Delta.(string)
		t.life.received(len(delta))
	}
	return nil
}

func (e responsesEvent) tokens() provider.Tokens {
	u := e.Response.Usage
	return provider.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.Details.Read, CacheWrite: u.Details.Write}
}

// stopError returns nil for the last event of a reply that the model itself ended, and did not refuse in.
func (e responsesEvent) stopError(refusal string) error {
	switch {
	case refusal != "":
		return refused(refusal)
	case e.Response.Incomplete.Reason == "content_filter":
		return refused(e.Response.Incomplete.Reason)
	case e.Type == "response.incomplete":
		return provider.ErrCutOff
	default:
		return nil
	}
}

// IsFromResponses reports whether a turn of an OpenAI model came through Responses, and not through Chat.
func IsFromResponses(m contracts.Message) bool { return nativeParts(m) != nil }

// fromItems makes a message of a response's output. It also returns what the model said in place of a reply, if it refused.
func fromItems(items []json.RawMessage) (m contracts.Message, refusal string) {
	for _, raw := range items {
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Content               []struct{ Type, Text, Refusal string }
		}
		// An item of an unknown kind adds nothing to the message, and is only sent back.
		_ = json.Unmarshal(raw, &item)
		if item.Type == "function_call" {
			m.Calls = append(m.Calls, contracts.ToolCall{ID: item.CallID, Tool: item.Name, Arguments: item.Arguments})
		}
		for _, content := range item.Content {
			refusal += content.Refusal
			if content.Type == "output_text" {
				m.Text += content.Text
			}
		}
	}
	// Reasoning that nothing follows is refused when it is sent back.
	if m.Text != "" || len(m.Calls) > 0 {
		m.Native = encoded(items)
	}
	return m, refusal
}

func responsesBody(r provider.Request) object {
	input := []any{}
	for _, m := range r.Messages {
		input = append(input, toItems(m)...)
	}
	tools := []object{}
	for _, t := range r.Tools {
		// Strict tools can have no optional arguments.
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Schema, "strict": false})
	}
	body := object{
		"model":  r.Model,
		"input":  input,
		"tools":  tools,
		"stream": true,
		"store":  false,
	}
	if r.Known.Thinks || !r.Known.IsKnown() {
		// The server keeps nothing, so it must hand over the reasoning for Pawl to send back.
		body["include"] = []string{"reasoning.encrypted_content"}
	}
	if effort := r.Known.Effort(r.Effort); effort != "" {
		body["reasoning"] = object{"effort": effort}
	}
	if r.CacheKey != "" {
		body["prompt_cache_key"] = r.CacheKey
	}
	if r.MaxOutputTokens > 0 {
		body["max_output_tokens"] = max(r.MaxOutputTokens, responsesMinOutput)
	}
	return withTemperature(body, r)
}

// toItems returns the items of input that stand for a message.
func toItems(m contracts.Message) []any {
	if m.Role == contracts.RoleTool {
		return []any{object{"type": "function_call_output", "call_id": m.Answers, "output": m.Text}}
	}
	items := nativeParts(m)
	if items != nil {
		return items
	}
	if text := textToSend(m); text != "" {
		items = append(items, object{"role": m.Role, "content": text})
	}
	for _, call := range m.Calls {
		arguments := string(validArguments(call))
		items = append(items, object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": arguments})
	}
	return items
}
