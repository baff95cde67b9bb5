package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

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
	// SendsCacheKey is for one that takes prompt_cache_key.
	SendsCacheKey bool
	// NestedEffort is for one that takes the level of effort in an object named reasoning.
	NestedEffort bool
	// ThinkingSwitch is for one that has no level for not thinking, and a switch instead.
	ThinkingSwitch bool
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
	Refusal string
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
		Error   *fault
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
	life    *pulse
	message contracts.Message
	tokens  provider.Tokens
	kept    chatNative
	// slots maps a call's index in the stream to its place in the message.
	slots map[int]int
	// refusal is what the model said in place of a reply, and finish is why the reply ended.
	refusal, finish string
	ended           bool
}

// Complete is a provider.Format.
func (c Chat) Complete(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := chatTurn{life: pulseOf(r), slots: map[int]int{}}
	turn.life.expectThinking(r)
	err := exchange(ctx, post{endpoint(r.BaseURL, "", "/chat/completions"), bearer(r.Key), c.body(r)}, turn.life, turn.take)
	return turn.reply(), cmp.Or(err, turn.stopError())
}

// stopError returns nil for a reply that the model itself ended. Servers have many words for that, so any unknown one counts.
func (t *chatTurn) stopError() error {
	switch {
	case !t.ended:
		return errCutShort
	case t.refusal != "":
		return refused(t.refusal)
	}
	switch t.finish {
	case "length":
		return provider.ErrCutOff
	case "content_filter", "refusal":
		return refused(t.finish)
	case "insufficient_system_resource":
		return &provider.Transient{Err: errors.New("the server broke off the reply for lack of resources")}
	default:
		return nil
	}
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
	if choice.Error != nil {
		return choice.Error.classify(choice.Error.status(), nil)
	}
	delta := choice.Delta
	isWhole := choice.Message != nil
	if isWhole {
		delta = *choice.Message
	}
	t.add(delta, isWhole)
	t.finish = cmp.Or(choice.Finish, t.finish)
	if delta.size() > 0 {
		t.life.isThinking = delta.Content == "" && delta.Refusal == "" && len(delta.Calls) == 0
	}
	t.life.received(delta.size())
	switch {
	case choice.Finish == "error":
		t.ended = false
	case choice.Finish != "" || isWhole:
		t.ended = true
	}
	return nil
}

func (d chatDelta) size() int {
	size := len(d.Content) + len(d.Refusal) + len(d.Reasoning) + len(d.Details)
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
	t.refusal += d.Refusal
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
	kept.Details = mergedDetails(kept.Details)
	if lists.All(kept.Extras, func(extra json.RawMessage) bool { return extra == nil }) {
		kept.Extras = nil
	}
	reply := provider.Reply{Message: t.message, Tokens: t.tokens}
	if native := encoded(kept); native != "{}" {
		reply.Message.Native = native
	}
	return reply
}
