package vendormock

import (
	"encoding/json"
	"fmt"
	"net/http"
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
	Limit       int `json:"max_completion_tokens"`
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
	Calls         []struct {
		ID, Type string
		Function struct{ Name, Arguments string }
	} `json:"tool_calls"`
}

func hasBearerKey(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+Key }

func parseChat(r *http.Request, body []byte) (Request, error) {
	sent, err := strictly[chatRequest](body)
	wrong := objections{err}
	wrong.demand(r.URL.Path == "/v1/chat/completions" && hasBearerKey(r), "the address or the key is wrong")
	wrong.demand(sent.Stream && sent.Options.Usage, "stream or stream_options is wrong")
	request := Request{Head: fmt.Sprint(sent.Tools), Messages: sent.Messages, HasTools: len(sent.Tools) > 0, Temperature: sent.Temperature}
	for _, raw := range sent.Messages {
		m, err := strictly[chatMessage](raw)
		wrong.add(err)
		turn := Turn{Model: m.Role == "assistant", Text: m.Content, Proof: m.Reasoning}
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

func chatEvents(s Step, id, proof string) (events []any) {
	add := func(delta object) { events = append(events, object{"choices": []object{{"index": 0, "delta": delta}}}) }
	for i := range 2 {
		add(object{"role": "assistant", "content": nil, "reasoning_content": halves(proof)[i]})
	}
	add(object{"content": s.Text})
	if s.Tool != "" {
		add(object{"tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": object{"name": s.Tool, "arguments": ""}}}})
		for _, half := range halves(s.Arguments) {
			add(object{"tool_calls": []object{{"index": 0, "function": object{"arguments": half}}}})
		}
	}
	return append(events, object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": "stop"}},
		"usage": object{
			"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110,
			"prompt_tokens_details": object{"cached_tokens": 60},
		},
	})
}

var responses = Format{
	Name:        "responses",
	Provider:    "openai-responses",
	KeyVariable: "PAWL_API_KEY",
	parse:       parseResponses,
	events:      responsesEvents,
	ping:        "data: {\"type\":\"keepalive\"}\n\n",
	broke:       `{"type":"response.failed","response":{"error":{"code":"server_error","message":"It broke."}}}`,
	tooLong:     contextLengthExceeded,
}

type responsesRequest struct {
	Model       string
	Temperature *float64
	Input       []json.RawMessage
	Include     []string
	Stream      bool
	Store       *bool
	Limit       int `json:"max_output_tokens"`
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
	request := Request{Head: fmt.Sprint(sent.Tools), Messages: sent.Input, HasTools: len(sent.Tools) > 0, Temperature: sent.Temperature}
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
		object{"type": "response.function_call_arguments.delta", "delta": s.Arguments},
		object{"type": "response.completed", "response": object{
			"output": output, "usage": object{"input_tokens": 100, "output_tokens": 10, "input_tokens_details": object{"cached_tokens": 60}},
		}},
	}
}
