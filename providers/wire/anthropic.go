package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// The API demands a limit, and every current model allows this much.
const anthropicMaxOutput = 32000

type anthropicBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`

	partial string
}

type anthropicUsage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Read   int64 `json:"cache_read_input_tokens"`
	Write  int64 `json:"cache_creation_input_tokens"`
}

// anthropicEvent is an event of the stream, or a whole message.
type anthropicEvent struct {
	Type    string
	Index   int
	Block   anthropicBlock `json:"content_block"`
	Content []anthropicBlock
	Message struct{ Usage anthropicUsage }
	Usage   anthropicUsage
	Delta   struct {
		Text, Thinking, Signature string
		Partial                   string `json:"partial_json"`
	}
}

// Anthropic is the Messages format.
func Anthropic(ctx context.Context, r provider.Request) (provider.Reply, error) {
	var blocks []anthropicBlock
	var spent anthropicUsage
	ended := false
	header := map[string]string{"x-api-key": r.Key, "anthropic-version": "2023-06-01"}
	err := exchange(ctx, endpoint(r.BaseURL, "/v1", "/messages"), header, anthropicBody(r), func(e anthropicEvent) error {
		// The counts are running totals.
		for _, u := range []anthropicUsage{e.Message.Usage, e.Usage} {
			spent = anthropicUsage{max(spent.Input, u.Input), max(spent.Output, u.Output), max(spent.Read, u.Read), max(spent.Write, u.Write)}
		}
		switch d := e.Delta; {
		case e.Type == "message" || e.Type == "message_stop":
			blocks = append(blocks, e.Content...)
			ended = true
		case e.Type == "content_block_start":
			blocks = append(blocks, e.Block)
			r.Progress(1)
		case e.Type == "content_block_delta" && 0 <= e.Index && e.Index < len(blocks):
			b := &blocks[e.Index]
			b.Text = b.Text + d.Text
			b.Signature = b.Signature + d.Signature
			b.partial = b.partial + d.Partial
			if b.Thinking != nil {
				*b.Thinking += d.Thinking
			}
			r.Progress(len(d.Text) + len(d.Thinking) + len(d.Partial))
		}
		return nil
	})
	if err == nil && !ended {
		err = errCutShort
	}
	tokens := provider.Tokens{Input: spent.Input + spent.Read + spent.Write, Output: spent.Output, CacheRead: spent.Read, CacheWrite: spent.Write}
	return provider.Reply{Message: fromBlocks(blocks), Tokens: tokens}, err
}

func fromBlocks(blocks []anthropicBlock) (m contracts.Message) {
	var kept []anthropicBlock
	for _, b := range blocks {
		m.Text += b.Text
		if b.Type == "tool_use" {
			call := contracts.ToolCall{ID: b.ID, Tool: b.Name, Arguments: cmp.Or(b.partial, string(b.Input))}
			m.Calls = append(m.Calls, call)
			b.Input = validArguments(call)
		}
		// The API takes back neither empty text nor thinking that was cut off before its signature.
		if (b.Type != "text" || strings.TrimSpace(b.Text) != "") && (b.Type != "thinking" || b.Signature != "") {
			kept = append(kept, b)
		}
	}
	if strings.TrimSpace(m.Text) != "" || len(m.Calls) > 0 {
		m.Native = encoded(kept)
	}
	return m
}

func anthropicBody(r provider.Request) object {
	var system, tools []object
	var messages turns
	// Another model's ids need be neither unique nor in the form that this API wants.
	renamed := map[string]string{}
	for i, m := range r.Messages {
		switch parts := nativeParts(m); {
		case m.Role == contracts.RoleSystem:
			system = append(system, object{"type": "text", "text": m.Text})
		case m.Role == contracts.RoleUser:
			messages.add("user", "content", anthropicBlock{Type: "text", Text: m.Text})
		case m.Role == contracts.RoleTool:
			messages.add("user", "content", object{"type": "tool_result", "tool_use_id": cmp.Or(renamed[m.Answers], m.Answers), "content": m.Text})
		case parts != nil:
			clear(renamed)
			messages.add("assistant", "content", parts...)
		default:
			if textToSend(m) != "" {
				parts = append(parts, anthropicBlock{Type: "text", Text: textToSend(m)})
			}
			for n, call := range m.Calls {
				renamed[call.ID] = fmt.Sprintf("call_%d_%d", i, n)
				parts = append(parts, anthropicBlock{Type: "tool_use", ID: renamed[call.ID], Name: call.Tool, Input: validArguments(call)})
			}
			messages.add("assistant", "content", parts...)
		}
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.Schema})
	}
	// At the top, cache_control marks the last block without changing it from one request to the next.
	body := object{"model": r.Model, "max_tokens": min(cmp.Or(r.MaxOutputTokens, anthropicMaxOutput), anthropicMaxOutput), "stream": true, "messages": messages, "cache_control": object{"type": "ephemeral"}}
	if len(system) > 0 {
		body["system"] = system
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	return withTemperature(body, r)
}
