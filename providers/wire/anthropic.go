package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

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

// anthropicStop says why a reply ended.
type anthropicStop struct {
	Reason  string                                 `json:"stop_reason"`
	Details struct{ Category, Explanation string } `json:"stop_details"`
}

// err returns nil for a reply that the model itself ended.
func (s anthropicStop) err() error {
	switch s.Reason {
	case "max_tokens":
		return provider.ErrCutOff
	case "model_context_window_exceeded":
		return provider.ErrOverflow
	case "refusal":
		return refused(s.Details.Category, s.Details.Explanation)
	default:
		return nil
	}
}

// anthropicEvent is an event of the stream, or a whole message.
type anthropicEvent struct {
	Type    string
	Index   int
	Block   anthropicBlock `json:"content_block"`
	Content []anthropicBlock
	Message struct{ Usage anthropicUsage }
	Usage   anthropicUsage
	anthropicStop
	Delta struct {
		anthropicStop
		Text, Thinking, Signature string
		Partial                   string `json:"partial_json"`
	}
}

// Anthropic is the Messages format.
func Anthropic(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := anthropicTurn{life: pulseOf(r)}
	header := map[string]string{"x-api-key": r.Key, "anthropic-version": "2023-06-01"}
	err := exchange(ctx, post{endpoint(r.BaseURL, "/v1", "/messages"), header, anthropicBody(r)}, turn.life, turn.take)
	if err == nil && !turn.ended {
		err = errCutShort
	}
	return provider.Reply{Message: turn.message(), Tokens: turn.usage.tokens()}, cmp.Or(turn.stop.err(), err)
}

// anthropicTurn is a reply so far.
type anthropicTurn struct {
	life   *pulse
	blocks []anthropicBlock
	usage  anthropicUsage
	stop   anthropicStop
	ended  bool
}

func (t *anthropicTurn) take(e anthropicEvent) error {
	t.usage.update(e.Message.Usage)
	t.usage.update(e.Usage)
	t.stop = cmp.Or(e.Delta.anthropicStop, e.anthropicStop, t.stop)
	switch e.Type {
	case "message", "message_stop":
		t.blocks = append(t.blocks, e.Content...)
		t.ended = true
	case "content_block_start":
		t.blocks = append(t.blocks, e.Block)
		t.life.isThinking = e.Block.Type == "thinking"
		t.life.received(1)
	case "content_block_stop":
		t.life.stopThinking()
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
	t.life.received(len(e.Delta.Text) + len(e.Delta.Thinking) + len(e.Delta.Partial))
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
