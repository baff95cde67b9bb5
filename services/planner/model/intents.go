package model

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const maxWords = 1000

// intents gives each call an id of its own, and returns what the planner needs of them.
func intents(calls []contracts.ToolCall, request int) (list []contracts.Intent) {
	seen := map[string]bool{"": true}
	for i := range calls {
		call := &calls[i]
		if seen[call.ID] || len(call.ID) > 200 {
			call.ID = fmt.Sprintf("call_%d_%d", request, i)
		}
		seen[call.ID] = true
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
		var arguments map[string]any
		meant := tool.Unwrap(*call)
		intent := contracts.Intent{ID: call.ID, Tool: clip.Line(meant.Tool, 100)}
		intent.Malformed = json.Unmarshal([]byte(call.Arguments), &arguments) != nil || arguments == nil
		if argument, ends := map[string]string{contracts.ToolSubmit: "summary", contracts.ToolGiveUp: "reason", contracts.ToolClarify: "question"}[meant.Tool]; ends {
			intent.Words = words(meant, argument)
			intent.Value = output(meant)
		}
		list = append(list, intent)
	}
	return list
}

func words(call contracts.ToolCall, argument string) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // a broken call says nothing
	text, _ := arguments[argument].(string)
	return clip.Line(redact.Text(text), maxWords)
}

// output returns a submission's. One that is far too large is cut to a text that still is, and so is refused.
func output(call contracts.ToolCall) contracts.JSON {
	var arguments struct{ Output contracts.JSON }
	_ = json.Unmarshal([]byte(call.Arguments), &arguments) // a broken call has none
	if len(arguments.Output) > contracts.MaxOutputBytes {
		return contracts.JSONOf(string(arguments.Output[:contracts.MaxOutputBytes]))
	}
	return arguments.Output
}

var textCall = regexp.MustCompile("(?s)\\A\\s*(?:(\\{.*\\})|<tool_call>(.*)</tool_call>|```(?:json)?\\s(.*)```)\\s*\\z")

// withCallFromText takes a reply for a call only if it is one JSON object with a name
// and arguments, and nothing else. A call that is quoted amid prose is not one.
func withCallFromText(m contracts.Message) contracts.Message {
	found := textCall.FindStringSubmatch(m.Text)
	var fields map[string]json.RawMessage
	var name string
	if len(m.Calls) > 0 || found == nil {
		return m
	}
	object := strings.TrimSpace(strings.Join(found[1:], ""))
	// Some models are trained to write a list, even of one call.
	if inner, listed := strings.CutPrefix(object, "["); listed && strings.HasSuffix(inner, "]") {
		object = strings.TrimSuffix(inner, "]")
	}
	if json.Unmarshal([]byte(object), &fields) != nil || len(fields) != 2 || json.Unmarshal(fields["name"], &name) != nil || fields["arguments"] == nil {
		return m
	}
	m.Text = ""
	m.Native = ""
	m.Calls = []contracts.ToolCall{{Tool: name, Arguments: string(fields["arguments"])}}
	return m
}
