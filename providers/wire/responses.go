package wire

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const responsesMinOutput = 16

type responsesEvent struct {
	Type, Message string
	Code, Delta   any
	Response      struct {
		Output []json.RawMessage
		Error  fault
		Usage  struct {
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
func Responses(ctx context.Context, r provider.Request) (reply provider.Reply, err error) {
	ended := false
	err = exchange(ctx, endpoint(r.BaseURL, "", "/responses"), bearer(r.Key), responsesBody(r), func(e responsesEvent) error {
		u := e.Response.Usage
		switch delta, _ := e.Delta.(string); e.Type {
		case "error", "response.failed":
			f := fault{Message: cmp.Or(e.Message, e.Response.Error.Message), Code: cmp.Or(e.Code, e.Response.Error.Code)}
			return f.classify(f.status(), nil)
		case "response.completed", "response.incomplete":
			reply.Message = fromItems(e.Response.Output)
			ended = true
			reply.Tokens = provider.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.Details.Read, CacheWrite: u.Details.Write}
		case "response.output_item.added":
			r.Progress(1)
		default:
			r.Progress(len(delta))
		}
		return nil
	})
	if err == nil && !ended {
		err = errCutShort
	}
	return reply, err
}

func fromItems(items []json.RawMessage) (m contracts.Message) {
	for _, raw := range items {
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Content               []struct{ Type, Text string }
		}
		_ = json.Unmarshal(raw, &item) // one of an unknown kind is only sent back
		if item.Type == "function_call" {
			m.Calls = append(m.Calls, contracts.ToolCall{ID: item.CallID, Tool: item.Name, Arguments: item.Arguments})
		}
		for _, content := range item.Content {
			if content.Type == "output_text" {
				m.Text += content.Text
			}
		}
	}
	// Reasoning that nothing follows is refused when it is sent back.
	if m.Text != "" || len(m.Calls) > 0 {
		m.Native = encoded(items)
	}
	return m
}

func responsesBody(r provider.Request) object {
	input := []any{}
	tools := []object{}
	for _, m := range r.Messages {
		switch items := nativeParts(m); {
		case m.Role == contracts.RoleTool:
			input = append(input, object{"type": "function_call_output", "call_id": m.Answers, "output": m.Text})
		case items != nil:
			input = append(input, items...)
		default:
			if textToSend(m) != "" {
				input = append(input, object{"role": m.Role, "content": textToSend(m)})
			}
			for _, call := range m.Calls {
				input = append(input, object{"type": "function_call", "call_id": call.ID, "name": call.Tool, "arguments": string(validArguments(call))})
			}
		}
	}
	for _, t := range r.Tools {
		// Strict tools can have no optional arguments.
		tools = append(tools, object{"type": "function", "name": t.Name, "description": t.Description, "parameters": t.Schema, "strict": false})
	}
	body := object{"model": r.Model, "input": input, "tools": tools, "stream": true, "store": false, "include": []string{"reasoning.encrypted_content"}}
	if r.MaxOutputTokens > 0 {
		body["max_output_tokens"] = max(r.MaxOutputTokens, responsesMinOutput)
	}
	return withTemperature(body, r)
}
