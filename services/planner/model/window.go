package model

import (
	"encoding/json"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

const (
	bytesPerToken = 4
	// A conversation is compacted when it fills this much of the window. The rest is room for a reply, and for the estimate's error.
	fullPercent = 80
)

// tokensIn estimates the tokens in a text of some length.
func tokensIn(bytes int) int64 { return int64(bytes/bytesPerToken) + 1 }

// expectedInput estimates a request's tokens, and how many of them the cache will serve.
// The server's count at the model's last reply is the best guide, unless it is too low to be believed:
// some servers count only what they did not cut off.
func expectedInput(messages []contracts.Message, tools []contracts.ToolSpec, model string) provider.Tokens {
	// The tools came from JSON, so they can be encoded.
	described, _ := json.Marshal(tools)
	byLength := tokensIn(len(described) + lengthOf(messages))
	for i, m := range slices.Backward(messages) {
		if m.Model != model || m.ContextTokens == 0 {
			continue
		}
		expected := provider.Tokens{Input: max(byLength, m.ContextTokens+tokensIn(lengthOf(messages[i+1:])))}
		if m.CachedTokens > 0 {
			expected.CacheRead = m.ContextTokens
		}
		return expected
	}
	return provider.Tokens{Input: byLength}
}

// lengthOf returns the bytes that messages hold. It leaves out their native forms, which repeat them, and whose signatures are no tokens.
func lengthOf(messages []contracts.Message) (bytes int) {
	for _, m := range messages {
		bytes += len(m.Role) + len(m.Text) + len(m.Answers)
		for _, call := range m.Calls {
			bytes += len(call.ID) + len(call.Tool) + len(call.Arguments)
		}
	}
	return bytes
}

// mustCompact reports whether a conversation of so many tokens is to be summed up before it is sent.
func (t *thinking) mustCompact(input int64, known provider.Model) bool {
	// This option is set for a small model, and would hobble the stronger ones beside it.
	if limit := t.spec.Options.ContextTokens; limit > 0 && t.Body.Duty == contracts.Acting {
		return input > limit
	}
	// A conversation with no reply in it cannot be made shorter, and it may still fit.
	canShrink := t.isTurn() && slices.ContainsFunc(t.Body.Transcript, func(e contracts.Entry) bool { return e.Kind == contracts.EntryModel })
	return canShrink && known.Window > 0 && input > known.Window*fullPercent/100
}
