package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// foreignSignature is what Google documents as the signature of a call that another model made.
const foreignSignature = "skip_thought_signature_validator"

// thinkingLevels are the API's words for the levels of effort. It has none for not thinking at all.
var thinkingLevels = map[string]string{
	provider.EffortNone:   "MINIMAL",
	provider.EffortLow:    "LOW",
	provider.EffortMedium: "MEDIUM",
	provider.EffortHigh:   "HIGH",
	provider.EffortXHigh:  "XHIGH",
	provider.EffortMax:    "HIGH",
}

type geminiPart struct {
	Text, ThoughtSignature string
	Thought                bool
	FunctionCall           *struct {
		ID, Name string
		Args     json.RawMessage
	}
}

type geminiEvent struct {
	Candidates []struct {
		Content                     struct{ Parts []json.RawMessage }
		FinishReason, FinishMessage string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount int64 }
}

// Gemini is the generateContent format.
func Gemini(ctx context.Context, r provider.Request) (provider.Reply, error) {
	turn := geminiTurn{life: pulseOf(r)}
	turn.life.expectThinking(r)
	model := url.PathEscape(strings.TrimPrefix(r.Model, "models/"))
	address := endpoint(r.BaseURL, "/v1beta", "/models/"+model+":streamGenerateContent?alt=sse")
	err := exchange(ctx, post{address, map[string]string{"x-goog-api-key": r.Key}, geminiBody(r)}, turn.life, turn.take)
	return turn.reply(), cmp.Or(err, turn.stopError())
}

// geminiTurn is a reply so far.
type geminiTurn struct {
	life    *pulse
	message contracts.Message
	tokens  provider.Tokens
	// parts are as they came, to be sent back.
	parts                       []json.RawMessage
	finishReason, finishMessage string
}

// stopError returns nil for a reply that the model itself ended.
// Most of the API's other reasons are its filters, so an unknown reason counts as a filter.
func (t *geminiTurn) stopError() error {
	switch t.finishReason {
	case "":
		return errCutShort
	case "STOP", "MALFORMED_FUNCTION_CALL", "FINISH_REASON_UNSPECIFIED":
		return nil
	case "MAX_TOKENS", "CONTINUATION":
		return provider.ErrCutOff
	case "OTHER", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS", "MISSING_THOUGHT_SIGNATURE":
		return garbled(fmt.Errorf("the server ended the reply with the reason %s", t.finishReason))
	default:
		return refused(t.finishReason, t.finishMessage)
	}
}

func (t *geminiTurn) take(e geminiEvent) error {
	if u := e.UsageMetadata; u.PromptTokenCount > 0 {
		t.tokens = provider.Tokens{
			Input:     u.PromptTokenCount,
			Output:    u.CandidatesTokenCount + u.ThoughtsTokenCount,
			CacheRead: u.CachedContentTokenCount,
		}
	}
	if reason := e.PromptFeedback.BlockReason; reason != "" {
		return refused("the prompt was blocked as " + reason)
	}
	if len(e.Candidates) == 0 {
		return nil
	}
	candidate := e.Candidates[0]
	t.finishReason = cmp.Or(candidate.FinishReason, t.finishReason)
	t.finishMessage = cmp.Or(candidate.FinishMessage, t.finishMessage)
	for _, part := range candidate.Content.Parts {
		t.add(part)
	}
	return nil
}

// add takes in a part, unless it is empty or of an unknown kind.
func (t *geminiTurn) add(raw json.RawMessage) {
	var part geminiPart
	_ = json.Unmarshal(raw, &part)
	call := part.FunctionCall
	if call == nil && part.Text == "" && part.ThoughtSignature == "" {
		return
	}
	if call != nil {
		t.message.Calls = append(t.message.Calls, contracts.ToolCall{ID: call.ID, Tool: call.Name, Arguments: string(call.Args)})
	} else if !part.Thought {
		t.message.Text += part.Text
	}
	t.parts = append(t.parts, raw)
	t.life.isThinking = part.Thought
	t.life.received(len(raw))
}

func (t *geminiTurn) reply() provider.Reply {
	m := t.message
	switch {
	case t.finishReason == "MALFORMED_FUNCTION_CALL" && len(m.Calls) == 0:
		// The API does not pass on what the model wrote, and the model must still be told that its call failed.
		m.Calls = []contracts.ToolCall{{Tool: "malformed_call", Arguments: t.finishReason}}
	case m.Text != "" || len(m.Calls) > 0:
		m.Native = encoded(t.parts)
	}
	return provider.Reply{Message: m, Tokens: t.tokens}
}

func geminiBody(r provider.Request) object {
	var system, declarations []object
	var contents turns
	var last contracts.Message
	for _, m := range r.Messages {
		switch m.Role {
		case contracts.RoleSystem:
			system = append(system, object{"text": m.Text})
		case contracts.RoleUser:
			// A turn of function responses may hold nothing else.
			contents = append(contents, object{"role": "user", "parts": []any{object{"text": m.Text}}})
		case contracts.RoleTool:
			contents.add("user", "parts", functionResponse(last, m))
		default:
			last = m
			contents.add("model", "parts", modelParts(m)...)
		}
	}
	for _, t := range r.Tools {
		declarations = append(declarations, object{"name": t.Name, "description": t.Description, "parametersJsonSchema": t.Schema})
	}
	body := object{"contents": contents}
	if len(system) > 0 {
		body["systemInstruction"] = object{"parts": system}
	}
	if len(declarations) > 0 {
		body["tools"] = []object{{"functionDeclarations": declarations}}
	}
	settings := withTemperature(object{}, r)
	if r.MaxOutputTokens > 0 {
		settings["maxOutputTokens"] = r.MaxOutputTokens
	}
	if effort := r.Known.Effort(r.Effort); effort != "" {
		// Summaries of the thoughts are streamed while the model thinks, which shows that the call is alive.
		settings["thinkingConfig"] = object{"thinkingLevel": thinkingLevels[effort], "includeThoughts": true}
	}
	body["generationConfig"] = settings
	return body
}

// modelParts returns one of the model's turns: as it came if this model wrote it, and otherwise built from its text and calls.
func modelParts(m contracts.Message) []any {
	parts := nativeParts(m)
	if parts != nil {
		return parts
	}
	if text := textToSend(m); text != "" {
		parts = append(parts, object{"text": text})
	}
	for _, call := range m.Calls {
		function := object{"name": call.Tool, "args": validArguments(call)}
		parts = append(parts, object{"functionCall": function, "thoughtSignature": foreignSignature})
	}
	return parts
}

// functionResponse returns the result of one of a turn's calls. It has an id only if the model gave the call one.
func functionResponse(turn, result contracts.Message) object {
	response := object{"response": object{"output": result.Text}}
	for _, call := range turn.Calls {
		if call.ID == result.Answers {
			response["name"] = call.Tool
		}
	}
	if strings.Contains(turn.Native, `"id":`+encoded(result.Answers)) {
		response["id"] = result.Answers
	}
	return object{"functionResponse": response}
}
