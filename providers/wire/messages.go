package wire

import (
	"encoding/json"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// noReply stands for an empty turn, which servers refuse to be sent.
const noReply = "(no reply)"

// textToSend returns a message's text in a form that servers accept. It is empty only for a turn that has calls.
func textToSend(m contracts.Message) string {
	if strings.TrimSpace(m.Text) != "" {
		return m.Text
	}
	if len(m.Calls) == 0 {
		return noReply
	}
	return ""
}

// validArguments returns a call's arguments, or an empty object if the model garbled them, since no server takes those back.
func validArguments(call contracts.ToolCall) json.RawMessage {
	var fields map[string]json.RawMessage
	err := json.Unmarshal([]byte(call.Arguments), &fields)
	if err != nil || fields == nil {
		return json.RawMessage("{}")
	}
	return json.RawMessage(call.Arguments)
}

// nativeParts returns the parts of a message as its own model wrote them, or nil if it has none.
func nativeParts(m contracts.Message) []any {
	var raw []json.RawMessage
	// Most messages have no native form, and then there is nothing to decode.
	_ = json.Unmarshal([]byte(m.Native), &raw)
	var parts []any
	for _, part := range raw {
		parts = append(parts, part)
	}
	return parts
}

// encoded returns the JSON of a value that was itself decoded from JSON, which cannot fail.
func encoded(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// withTemperature adds the request's temperature to the settings, if it has one that the model takes, and returns them.
func withTemperature(settings object, r provider.Request) object {
	if r.Temperature != nil && !r.Known.FixedTemperature {
		settings["temperature"] = *r.Temperature
	}
	return settings
}

// turns is a conversation in a format whose roles must alternate.
type turns []object

// add appends a turn that holds the parts under a key. If the last turn has the same role, the parts join that one.
func (t *turns) add(role, key string, parts ...any) {
	if len(*t) > 0 {
		last := (*t)[len(*t)-1]
		if last["role"] == role {
			last[key] = append(last[key].([]any), parts...)
			return
		}
	}
	*t = append(*t, object{"role": role, key: parts})
}
