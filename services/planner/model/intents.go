package model

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// These bound, in bytes, what a model may put into the goal's log.
const (
	maxCallID      = 200
	maxToolName    = 100
	maxWords       = 1000
	maxExplanation = 6000
)

// repaired returns the calls with an id of its own for each, and with {} for arguments that are empty.
func repaired(calls []contracts.ToolCall, request int) []contracts.ToolCall {
	calls = slices.Clone(calls)
	taken := map[string]bool{}
	for i := range calls {
		call := &calls[i]
		if call.ID == "" || taken[call.ID] || len(call.ID) > maxCallID {
			call.ID = fmt.Sprintf("call_%d_%d", request, i)
		}
		taken[call.ID] = true
		if strings.TrimSpace(call.Arguments) == "" {
			call.Arguments = "{}"
		}
	}
	return calls
}

// wordsArgument names the argument with the model's own words, for the tools that the planner itself acts on.
var wordsArgument = map[string]string{
	contracts.ToolSubmit:  "summary",
	contracts.ToolGiveUp:  "reason",
	contracts.ToolClarify: "question",
}

// intentOf returns what the planner needs to know of a call.
func intentOf(call contracts.ToolCall) contracts.Intent {
	meant := tool.Unwrap(call)
	intent := contracts.Intent{ID: call.ID, Tool: clip.Line(meant.Tool, maxToolName), Malformed: !isObject(call.Arguments)}
	if argument, isPlanners := wordsArgument[meant.Tool]; isPlanners {
		intent.Words = textArgument(meant, argument)
		intent.Value = outputArgument(meant)
	}
	if meant.Tool == contracts.ToolSubmit {
		intent.Words = clip.Middle(strings.TrimSpace(wholeTextArgument(meant, "summary")), maxExplanation)
		intent.TestChanges = testChangesArgument(meant)
	}
	return intent
}

// testChangesArgument returns the changes to tests that a submission declares. It passes over an entry that names no test.
func testChangesArgument(call contracts.ToolCall) (changes []contracts.DeclaredChange) {
	var arguments struct {
		TestChanges []contracts.DeclaredChange `json:"test_changes"`
	}
	// What cannot be read is not declared, and the gate's correction then says how to do that.
	_ = json.Unmarshal([]byte(call.Arguments), &arguments)
	for _, change := range lists.First(arguments.TestChanges, contracts.MaxDeclaredChanges) {
		change.Test = clip.Line(redact.Text(change.Test), contracts.MaxDeclaredBytes)
		change.Why = clip.Line(redact.Text(change.Why), contracts.MaxDeclaredBytes)
		if change.Test != "" {
			changes = append(changes, change)
		}
	}
	return changes
}

func isObject(text string) bool {
	var fields map[string]any
	err := json.Unmarshal([]byte(text), &fields)
	return err == nil && fields != nil
}

// textArgument returns one argument of a call as a short line without secrets. It returns "" for a call that is broken.
func textArgument(call contracts.ToolCall, name string) string {
	return clip.Line(wholeTextArgument(call, name), maxWords)
}

func wholeTextArgument(call contracts.ToolCall, name string) string {
	var arguments map[string]any
	_ = json.Unmarshal([]byte(call.Arguments), &arguments)
	text, _ := arguments[name].(string)
	return redact.Text(text)
}

// outputArgument returns a submission's output, or "" for a call that is broken. An output that is
// too large becomes a string that is still just too large, so that the planner refuses it and the log stays small.
func outputArgument(call contracts.ToolCall) contracts.JSON {
	var arguments struct{ Output contracts.JSON }
	_ = json.Unmarshal([]byte(call.Arguments), &arguments)
	if len(arguments.Output) > contracts.MaxOutputBytes {
		return contracts.JSONOf(string(arguments.Output[:contracts.MaxOutputBytes]))
	}
	return arguments.Output
}

// textCall matches a text that is all one JSON object, one <tool_call> element or one fenced block.
var textCall = regexp.MustCompile("(?s)\\A\\s*(?:(\\{.*\\})|<tool_call>(.*)</tool_call>|```(?:json)?\\s(.*)```)\\s*\\z")

// withCallFromText turns a reply's text into a call, for a model that writes its calls as text.
func withCallFromText(m contracts.Message) contracts.Message {
	if len(m.Calls) > 0 {
		return m
	}
	call, isCall := parseTextCall(m.Text)
	if !isCall {
		return m
	}
	m.Text = ""
	m.Native = ""
	m.Calls = []contracts.ToolCall{call}
	return m
}

// parseTextCall takes a text for a call only if it is one JSON object with a name
// and arguments, and nothing else. A call that is quoted amid prose is not one.
func parseTextCall(text string) (call contracts.ToolCall, isCall bool) {
	found := textCall.FindStringSubmatch(text)
	if found == nil {
		return call, false
	}
	object := strings.TrimSpace(strings.Join(found[1:], ""))
	// Some models are trained to write a list, even of one call.
	if inner, isList := strings.CutPrefix(object, "["); isList && strings.HasSuffix(inner, "]") {
		object = strings.TrimSuffix(inner, "]")
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object), &fields); err != nil {
		return call, false
	}
	if len(fields) != 2 || fields["arguments"] == nil {
		return call, false
	}
	call.Arguments = string(fields["arguments"])
	err := json.Unmarshal(fields["name"], &call.Tool)
	return call, err == nil
}
