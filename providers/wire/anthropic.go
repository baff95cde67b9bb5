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

// anthropicMaxOutput is sent when the budget sets no lower limit. The API demands one, and every current model allows this much.
const anthropicMaxOutput = 32000

// anthropicBlock is one piece of a message: text, thinking or a call.
type anthropicBlock struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`

	// partial is a call's input as it has been streamed so far.
	partial string
}

// canBeSentBack is false for empty text, and for thinking that was cut off before its signature. The API refuses both.
func (b anthropicBlock) canBeSentBack() bool {
	switch b.Type {
	case "text":
		return strings.TrimSpace(b.Text) != ""
	case "thinking":
		return b.Signature != ""
	default:
		return true
	}
}

type anthropicUsage struct {
	Input  int64 `json:"input_tokens"`
	Output int64 `json:"output_tokens"`
	Read   int64 `json:"cache_read_input_tokens"`
	Write  int64 `json:"cache_creation_input_tokens"`
}

// update takes in an event's counts. They are running totals, and an event may leave some out.
func (u *anthropicUsage) update(latest anthropicUsage) {
	u.Input = max(u.Input, latest.Input)
	u.Output = max(u.Output, latest.Output)
	u.Read = max(u.Read, latest.Read)
	u.Write = max(u.Write, latest.Write)
}

// tokens adds the cached tokens to the input, since this API counts them apart.
func (u anthropicUsage) tokens() provider.Tokens {
	return provider.Tokens{Input: u.Input + u.Read + u.Write, Output: u.Output, CacheRead: u.Read, CacheWrite: u.Write}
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
	turn := anthropicTurn{progress: r.Progress}
	header := map[string]string{"x-api-key": r.Key, "anthropic-version": "2023-06-01"}
	err := exchange(ctx, endpoint(r.BaseURL, "/v1", "/messages"), header, anthropicBody(r), turn.take)
	if err == nil && !turn.ended {
		err = errCutShort
	}
	return provider.Reply{Message: turn.message(), Tokens: turn.usage.tokens()}, err
}

// anthropicTurn is a reply so far.
type anthropicTurn struct {
	progress func(bytes int)
	blocks   []anthropicBlock
	usage    anthropicUsage
	ended    bool
}

func (t *anthropicTurn) take(e anthropicEvent) error {
	t.usage.update(e.Message.Usage)
	t.usage.update(e.Usage)
	switch e.Type {
	case "message", "message_stop":
		t.blocks = append(t.blocks, e.Content...)
		t.ended = true
	case "content_block_start":
		t.blocks = append(t.blocks, e.Block)
		t.progress(1)
	case "content_block_delta":
		t.extendBlock(e)
	}
	return nil
}

func (t *anthropicTurn) extendBlock(e anthropicEvent) {
	if e.Index < 0 || e.Index >= len(t.blocks) {
		return
	}
	block := &t.blocks[e.Index]
	block.Text += e.Delta.Text
	block.Signature += e.Delta.Signature
	block.partial += e.Delta.Partial
	if block.Thinking != nil {
		*block.Thinking += e.Delta.Thinking
	}
	t.progress(len(e.Delta.Text) + len(e.Delta.Thinking) + len(e.Delta.Partial))
}

func (t *anthropicTurn) message() contracts.Message {
	var m contracts.Message
	var kept []anthropicBlock
	for _, block := range t.blocks {
		m.Text += block.Text
		if block.Type == "tool_use" {
			call := contracts.ToolCall{ID: block.ID, Tool: block.Name, Arguments: cmp.Or(block.partial, string(block.Input))}
			m.Calls = append(m.Calls, call)
			block.Input = validArguments(call)
		}
		if block.canBeSentBack() {
			kept = append(kept, block)
		}
	}
	if strings.TrimSpace(m.Text) != "" || len(m.Calls) > 0 {
		m.Native = encoded(kept)
	}
	return m
}

func anthropicBody(r provider.Request) object {
	system, messages := anthropicMessages(r.Messages)
	body := object{
		"model":      r.Model,
		"max_tokens": min(cmp.Or(r.MaxOutputTokens, anthropicMaxOutput), anthropicMaxOutput),
		"stream":     true,
		"messages":   messages,
		// At the top, cache_control marks the last block without changing it from one request to the next.
		"cache_control": object{"type": "ephemeral"},
	}
	if len(system) > 0 {
		body["system"] = system
	}
	var tools []object
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": t.Schema})
	}
	if len(tools) > 0 {
		body["tools"] = tools
	}
	return withTemperature(body, r)
}

func anthropicMessages(conversation []contracts.Message) (system []object, messages turns) {
	// Another model's ids need be neither unique nor in the form that this API wants, so its calls get new ones.
	renamed := map[string]string{}
	for i, m := range conversation {
		parts := nativeParts(m)
		switch {
		case m.Role == contracts.RoleSystem:
			system = append(system, object{"type": "text", "text": m.Text})
		case m.Role == contracts.RoleUser:
			messages.add("user", "content", anthropicBlock{Type: "text", Text: m.Text})
		case m.Role == contracts.RoleTool:
			id := cmp.Or(renamed[m.Answers], m.Answers)
			messages.add("user", "content", object{"type": "tool_result", "tool_use_id": id, "content": m.Text})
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
