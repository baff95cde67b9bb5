package vendormock

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

var gemini = Format{
	Name: "gemini", Provider: "gemini", KeyVariable: "GEMINI_API_KEY", parse: parseGemini, events: geminiEvents,
	ping:    "data: {\"candidates\":[{\"content\":{\"role\":\"model\",\"parts\":[{\"text\":\"\"}]}}]}\n\n",
	broke:   `{"error":{"code":503,"message":"The model is overloaded.","status":"UNAVAILABLE"}}`,
	tooLong: `{"error":{"code":400,"message":"The input token count (1048577) exceeds the maximum number of tokens allowed (1048576).","status":"INVALID_ARGUMENT"}}`,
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

func parseGemini(r *http.Request, body []byte) (request Request, err error) {
	sent, err := strictly[struct {
		Contents          []json.RawMessage
		SystemInstruction geminiContent
		GenerationConfig  struct {
			MaxOutputTokens int
			Temperature     *float64
		}
		Tools []struct {
			FunctionDeclarations []struct {
				Name, Description    string
				ParametersJSONSchema object
			}
		}
	}](body)
	err = errors.Join(err, demand(r.URL.RequestURI() == "/v1beta/models/m:streamGenerateContent?alt=sse" && r.Header.Get("x-goog-api-key") == Key, "the address or the key is wrong"))
	for _, raw := range sent.Contents {
		content, wrong := strictly[geminiContent](raw)
		turn := Turn{Model: content.Role == "model"}
		for _, part := range content.Parts {
			switch call, response := part.FunctionCall, part.FunctionResponse; {
			case call != nil:
				turn.Calls = append(turn.Calls, cmp.Or(call.ID, call.Name))
				turn.Proof = turn.Proof + part.ThoughtSignature
				wrong = errors.Join(wrong, demand(turn.Proof != "", "a function call is missing its thought signature"))
			case response != nil:
				turn.Answers = append(turn.Answers, cmp.Or(response.ID, response.Name))
				turn.Text = turn.Text + response.Response.Output
				wrong = errors.Join(wrong, demand(response.Name != "", "a response has no name"))
			case part.Thought:
				turn.Proof += part.Text + "|"
			default:
				turn.Text = turn.Text + part.Text
				wrong = errors.Join(wrong, demand(part.Text != "" && len(turn.Answers) == 0, "a text part is empty, or among responses"))
			}
		}
		request.Turns = append(request.Turns, turn)
		err = errors.Join(err, wrong)
	}
	request.Temperature = sent.GenerationConfig.Temperature
	request.Head = fmt.Sprint(sent.Tools, sent.SystemInstruction)
	request.Messages = sent.Contents
	request.HasTools = len(sent.Tools) > 0
	return request, err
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
		events = append(events, event(object{"functionCall": object{"id": id, "name": s.Tool, "args": json.RawMessage(s.Arguments)}, "thoughtSignature": signature}, ""))
	} else if s.Tool != "" {
		finish = "MALFORMED_FUNCTION_CALL"
	}
	return append(events, event(object{"text": ""}, finish))
}
