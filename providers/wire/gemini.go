package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// Google documents this signature for a call that another model made.
const foreignSignature = "skip_thought_signature_validator"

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
		Content      struct{ Parts []json.RawMessage }
		FinishReason string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  struct{ PromptTokenCount, CandidatesTokenCount, ThoughtsTokenCount, CachedContentTokenCount int64 }
}

// Gemini is the generateContent format.
func Gemini(ctx context.Context, r provider.Request) (reply provider.Reply, err error) {
	var parts []json.RawMessage
	finish := ""
	address := endpoint(r.BaseURL, "/v1beta", "/models/"+url.PathEscape(strings.TrimPrefix(r.Model, "models/"))+":streamGenerateContent?alt=sse")
	err = exchange(ctx, address, map[string]string{"x-goog-api-key": r.Key}, geminiBody(r), func(e geminiEvent) error {
		if u := e.UsageMetadata; u.PromptTokenCount > 0 {
			reply.Tokens = provider.Tokens{Input: u.PromptTokenCount, Output: u.CandidatesTokenCount + u.ThoughtsTokenCount, CacheRead: u.CachedContentTokenCount}
		}
		if reason := e.PromptFeedback.BlockReason; reason != "" {
			return fmt.Errorf("the prompt was blocked as %s", reason)
		}
		for _, candidate := range e.Candidates[:min(len(e.Candidates), 1)] {
			finish += candidate.FinishReason
			for _, part := range candidate.Content.Parts {
				if addPart(&reply.Message, part) {
					parts = append(parts, part)
					r.Progress(len(part))
				}
			}
		}
		return nil
	})
	if err == nil && finish == "" {
		err = errCutShort
	}
	m := &reply.Message
	if finish == "MALFORMED_FUNCTION_CALL" && len(m.Calls) == 0 {
		// The API does not pass on what the model wrote, and the model must still be told.
		m.Calls = []contracts.ToolCall{{Tool: "malformed_call", Arguments: finish}}
	} else if m.Text != "" || len(m.Calls) > 0 {
		m.Native = encoded(parts)
	}
	return reply, err
}

// addPart reports whether the part holds anything.
func addPart(m *contracts.Message, raw json.RawMessage) bool {
	var part geminiPart
	_ = json.Unmarshal(raw, &part) // one of an unknown kind is dropped
	if call := part.FunctionCall; call != nil {
		m.Calls = append(m.Calls, contracts.ToolCall{ID: call.ID, Tool: call.Name, Arguments: string(call.Args)})
	} else if !part.Thought {
		m.Text += part.Text
	}
	return part.FunctionCall != nil || part.Text != "" || part.ThoughtSignature != ""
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
	body["generationConfig"] = settings
	return body
}

func modelParts(m contracts.Message) []any {
	parts := nativeParts(m)
	if parts != nil {
		return parts
	}
	if textToSend(m) != "" {
		parts = append(parts, object{"text": textToSend(m)})
	}
	for _, call := range m.Calls {
		parts = append(parts, object{"functionCall": object{"name": call.Tool, "args": validArguments(call)}, "thoughtSignature": foreignSignature})
	}
	return parts
}

// functionResponse has an id only if the model gave its call one.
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
