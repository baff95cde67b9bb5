package vendormock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var gemini = Format{
	Name:        "gemini",
	Provider:    "gemini",
	KeyVariable: "GEMINI_API_KEY",
	parse:       parseGemini,
	events:      geminiEvents,
	ping:        "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[{\"text\":\"\"}]}}]}\n\n",
	broke:       `{"error":{"code":503,"message":"The model is overloaded.","status":"UNAVAILABLE"}}`,
	tooLong: `{"error":{"code":400,"status":"INVALID_ARGUMENT",` +
		`"message":"The input token count (1048577) exceeds the maximum number of tokens allowed (1048576)."}}`,
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text, ThoughtSignature string
		Thought                bool
		FunctionCall           *struct {
			ID, Name string
			Args     object
		}
		FunctionResponse *struct {
			ID, Name string
			Response struct{ Output string }
		}
	}
}

type geminiRequest struct {
	Contents          []json.RawMessage
	SystemInstruction geminiContent
	GenerationConfig  struct {
		MaxOutputTokens int
		Temperature     *float64
		ThinkingConfig  struct {
			ThinkingLevel   string
			IncludeThoughts bool
		}
	}
	Tools []struct {
		FunctionDeclarations []struct {
			Name, Description    string
			ParametersJSONSchema object
		}
	}
}

func parseGemini(r *http.Request, body []byte) (Request, error) {
	model, method, _ := strings.Cut(strings.TrimPrefix(r.URL.RequestURI(), "/v1beta/models/"), ":")
	sent, err := strictly[geminiRequest](body)
	wrong := objections{err}
	isAddressed := method == "streamGenerateContent?alt=sse" && !strings.Contains(model, "/")
	wrong.demand(isAddressed && r.Header.Get("x-goog-api-key") == Key, "the address or the key is wrong")
	level := sent.GenerationConfig.ThinkingConfig.ThinkingLevel
	wrong.demand(slices.Contains([]string{"", "LOW", "MEDIUM", "HIGH"}, level), "the model has no such thinking level")
	wrong.demand(sent.GenerationConfig.MaxOutputTokens <= 65_536, "maxOutputTokens is over the model's limit")
	request := Request{
		Head:        fmt.Sprint(sent.Tools, sent.SystemInstruction),
		Messages:    sent.Contents,
		HasTools:    len(sent.Tools) > 0,
		Temperature: sent.GenerationConfig.Temperature,
		Model:       model,
		Effort:      strings.ToLower(level),
		Limit:       sent.GenerationConfig.MaxOutputTokens,
	}
	for _, raw := range sent.Contents {
		content, err := strictly[geminiContent](raw)
		wrong.add(err)
		request.Turns = append(request.Turns, content.read(&wrong))
	}
	return request, wrong.err()
}

func (c geminiContent) read(wrong *objections) Turn {
	turn := Turn{Model: c.Role == "model"}
	for _, part := range c.Parts {
		call := part.FunctionCall
		response := part.FunctionResponse
		switch {
		case call != nil:
			turn.Calls = append(turn.Calls, cmp.Or(call.ID, call.Name))
			turn.Proof += part.ThoughtSignature
			wrong.demand(turn.Proof != "", "a function call is missing its thought signature")
		case response != nil:
			turn.Answers = append(turn.Answers, cmp.Or(response.ID, response.Name))
			turn.Text += response.Response.Output
			wrong.demand(response.Name != "", "a response has no name")
		case part.Thought:
			turn.Proof += part.Text + "|"
		default:
			turn.Text += part.Text
			wrong.demand(part.Text != "" && len(turn.Answers) == 0, "a text part is empty, or among responses")
		}
	}
	return turn
}

func geminiEvents(s Step, id, proof string) []any {
	event := func(part object, finish string) object {
		return object{
			"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": finish}},
			"usageMetadata": object{"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 4, "thoughtsTokenCount": 6},
		}
	}
	thinking, signature, _ := strings.Cut(proof, "|")
	events := []any{event(object{"text": thinking, "thought": true}, ""), event(object{"text": s.Text}, "")}
	finish := "STOP"
	if isObject([]byte(s.Arguments)) {
		call := object{"id": id, "name": s.Tool, "args": json.RawMessage(s.Arguments)}
		events = append(events, event(object{"functionCall": call, "thoughtSignature": signature}, ""))
	} else if s.Tool != "" {
		finish = "MALFORMED_FUNCTION_CALL"
	}
	return append(events, event(object{"text": ""}, s.stopWord(finish, "MAX_TOKENS", "SAFETY")))
}
