package vendormock

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const contextLengthExceeded = `{"error":{"message":"Your input is too long.",` +
	`"type":"invalid_request_error","code":"context_length_exceeded"}}`

var chat = Format{
	Name:        "chat",
	Provider:    "openai",
	KeyVariable: "OPENAI_API_KEY",
	parse:       parseChat,
	events:      chatEvents,
	ping:        ": keep-alive\n\n",
	broke:       `{"error":{"message":"The server had an error.","type":"server_error"}}`,
	tooLong:     contextLengthExceeded,
}

type function struct {
	Name, Description string
	Parameters        struct {
		Type                 string
		Properties, Required any
	}
}

type chatRequest struct {
	Model       string
	Temperature *float64
	Messages    []json.RawMessage
	Stream      bool
	Limit       int    `json:"max_completion_tokens"`
	Effort      string `json:"reasoning_effort"`
	CacheKey    string `json:"prompt_cache_key"`
	Options     struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
	Tools []struct {
		Type     string
		Function function
	}
}

type chatMessage struct {
	Role, Content string
	Reasoning     string `json:"reasoning_content"`
	Answers       string `json:"tool_call_id"`
	Details       []struct {
		Type, Text, Signature, Format string
		Index                         int
	} `json:"reasoning_details"`
	Calls []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func hasBearerKey(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+Key }

func parseChat(r *http.Request, body []byte) (Request, error) {
	sent, err := strictly[chatRequest](body)
	request, wrong := readChat(r, sent)
	if err == nil && request.HasTools && sent.Effort != "" && sent.Effort != "none" {
		// This holds for the models since GPT-5.4.
		return request, expectedError{http.StatusBadRequest, `{"error":{"type":"invalid_request_error","param":"reasoning_effort","message":` +
			`"Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead."}}`}
	}
	return request, errors.Join(err, wrong)
}

func readChat(r *http.Request, sent chatRequest) (Request, error) {
	var wrong objections
	wrong.demand(r.URL.Path == "/v1/chat/completions" && hasBearerKey(r), "the address or the key is wrong")
	wrong.demand(sent.Stream && sent.Options.Usage, "stream or stream_options is wrong")
	request := Request{
		Head:        fmt.Sprint(sent.Tools),
		Messages:    sent.Messages,
		HasTools:    len(sent.Tools) > 0,
		Temperature: sent.Temperature,
		Model:       sent.Model,
		Effort:      sent.Effort,
		CacheKey:    sent.CacheKey,
		Limit:       sent.Limit,
	}
	for _, raw := range sent.Messages {
		m, err := strictly[chatMessage](raw)
		wrong.add(err)
		turn := Turn{Model: m.Role == "assistant", Text: m.Content, Proof: m.Reasoning}
		for _, detail := range m.Details {
			wrong.demand(detail.Text != "" && detail.Signature != "", "Invalid `signature` in `thinking` block")
			turn.Proof += detail.Text + "|" + detail.Signature
		}
		if m.Role == "tool" {
			turn.Answers = []string{m.Answers}
		}
		for _, call := range m.Calls {
			turn.Calls = append(turn.Calls, call.ID)
			wrong.demand(call.Type == "function" && isObject([]byte(call.Function.Arguments)), "a call is malformed")
		}
		request.Turns = append(request.Turns, turn)
	}
	return request, wrong.err()
}

func chatEvents(s Step, id, proof string) []any {
	return chatEventsAfter(s, id,
		object{"role": "assistant", "content": nil, "reasoning_content": halves(proof)[0]},
		object{"role": "assistant", "content": nil, "reasoning_content": halves(proof)[1]})
}

// chatEventsAfter returns a stream that begins with some deltas of reasoning.
func chatEventsAfter(s Step, id string, reasoning ...object) (events []any) {
	add := func(delta object) { events = append(events, object{"choices": []object{{"index": 0, "delta": delta}}}) }
	for _, delta := range reasoning {
		add(delta)
	}
	add(object{"content": s.Text})
	if s.Tool != "" {
		add(object{"tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": object{"name": s.Tool, "arguments": ""}}}})
		for _, half := range halves(s.Arguments) {
			add(object{"tool_calls": []object{{"index": 0, "function": object{"arguments": half}}}})
		}
	}
	return append(events, object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": s.stopWord("stop", "length", "content_filter")}},
		"usage": object{
			"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110,
			"prompt_tokens_details": object{"cached_tokens": 60},
		},
	})
}

var responses = Format{
	Name:          "responses",
	Provider:      "openai-responses",
	KeyVariable:   "PAWL_API_KEY",
	parse:         parseResponses,
	events:        responsesEvents,
	beforeThought: 2,
	ping:          "data: {\"type\":\"keepalive\"}\n\n",
	broke:         `{"type":"response.failed","response":{"error":{"code":"server_error","message":"It broke."}}}`,
	tooLong:       contextLengthExceeded,
}

type responsesRequest struct {
	Model       string
	Temperature *float64
	Input       []json.RawMessage
	Include     []string
	Stream      bool
	Store       *bool
	Limit       int    `json:"max_output_tokens"`
	CacheKey    string `json:"prompt_cache_key"`
	Reasoning   struct{ Effort string }
	Tools       []struct {
		function
		Type   string
		Strict bool
	}
}

type responsesItem struct {
	Type, Role, Name, Arguments, Output string
	Content, Summary                    any
	Call                                string `json:"call_id"`
	Encrypted                           string `json:"encrypted_content"`
}

func parseResponses(r *http.Request, body []byte) (Request, error) {
	sent, err := strictly[responsesRequest](body)
	wrong := objections{err}
	wrong.demand(r.URL.Path == "/v1/responses" && hasBearerKey(r), "the address or the key is wrong")
	wrong.demand(sent.Stream && sent.Store != nil && !*sent.Store, "stream or store is wrong")
	if strings.HasPrefix(sent.Model, "gpt-4") {
		wrong.demand(sent.Reasoning.Effort == "" && len(sent.Include) == 0, "this model does not reason")
	} else if sent.Model != OwnModel {
		wrong.demand(sent.Temperature == nil, "this model takes no temperature")
	}
	wrong.demand(len(sent.CacheKey) <= 64 && sent.Limit <= 128_000, "prompt_cache_key or max_output_tokens is over its limit")
	request := Request{
		Head:        fmt.Sprint(sent.Tools),
		Messages:    sent.Input,
		HasTools:    len(sent.Tools) > 0,
		Temperature: sent.Temperature,
		Model:       sent.Model,
		Effort:      sent.Reasoning.Effort,
		CacheKey:    sent.CacheKey,
		Limit:       sent.Limit,
	}
	proof := ""
	for _, raw := range sent.Input {
		item, err := strictly[responsesItem](raw)
		wrong.add(err)
		switch item.Type {
		case "reasoning":
			proof = item.Encrypted
		case "function_call":
			request.Turns = append(request.Turns, Turn{Model: true, Calls: []string{item.Call}, Proof: proof})
		case "function_call_output":
			request.Turns = append(request.Turns, Turn{Answers: []string{item.Call}, Text: item.Output})
		default:
			request.Turns = append(request.Turns, Turn{Model: item.Role == "assistant", Text: fmt.Sprint(item.Content)})
		}
	}
	return request, wrong.err()
}

func responsesEvents(s Step, id, proof string) []any {
	output := []object{{"type": "reasoning", "summary": []any{}, "encrypted_content": proof}}
	if s.Text != "" {
		output = append(output, object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": s.Text}}})
	}
	if s.Tool != "" {
		output = append(output, object{"type": "function_call", "call_id": id, "name": s.Tool, "arguments": s.Arguments})
	}
	return []any{
		object{"type": "response.created", "response": object{"error": nil, "usage": nil}},
		object{"type": "response.output_item.added", "item": object{"type": "reasoning"}},
		object{"type": "response.output_item.done", "item": output[0]},
		object{"type": "response.function_call_arguments.delta", "delta": s.Arguments},
		object{"type": s.stopWord("response.completed", "response.incomplete", "response.incomplete"), "response": object{
			"incomplete_details": object{"reason": s.stopWord("", "max_output_tokens", "content_filter")},
			"output":             output,
			"usage":              object{"input_tokens": 100, "output_tokens": 10, "input_tokens_details": object{"cached_tokens": 60}},
		}},
	}
}
