package vendormock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

var anthropic = Format{
	Name:        "anthropic",
	Provider:    "anthropic",
	KeyVariable: "ANTHROPIC_API_KEY",
	parse:       parseAnthropic,
	events:      anthropicEvents,
	ping:        "event: ping\ndata: {\"type\": \"ping\"}\n\n",
	broke:       `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
	tooLong:     `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 200001 tokens > 200000 maximum"}}`,
}

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

type anthropicMessage struct {
	Role    string
	Content []struct {
		Type, Text, Thinking, Signature, ID, Name, Content string
		Input                                              json.RawMessage
		Answers                                            string `json:"tool_use_id"`
	}
}

type anthropicRequest struct {
	Model       string
	Temperature *float64
	Limit       int `json:"max_tokens"`
	Stream      bool
	Cache       struct{ Type string } `json:"cache_control"`
	System      []struct{ Type, Text string }
	Messages    []json.RawMessage
	Tools       []struct {
		Name, Description string
		Schema            object `json:"input_schema"`
	}
}

func parseAnthropic(r *http.Request, body []byte) (Request, error) {
	sent, err := strictly[anthropicRequest](body)
	wrong := objections{err}
	hasHeaders := r.Header.Get("x-api-key") == Key && r.Header.Get("anthropic-version") == "2023-06-01"
	wrong.demand(r.URL.Path == "/v1/messages" && hasHeaders, "the address or a header is wrong")
	wrong.demand(sent.Limit > 0 && sent.Stream && sent.Cache.Type == "ephemeral", "max_tokens, stream or cache_control is wrong")
	request := Request{
		Head:        fmt.Sprint(sent.Tools, sent.System),
		Messages:    sent.Messages,
		HasTools:    len(sent.Tools) > 0,
		Temperature: sent.Temperature,
	}
	usedIDs := map[string]bool{}
	for i, raw := range sent.Messages {
		m, err := strictly[anthropicMessage](raw)
		wrong.add(err)
		wrong.demand(m.Role == []string{"user", "assistant"}[i%2], "the roles do not alternate")
		request.Turns = append(request.Turns, m.read(usedIDs, &wrong))
	}
	return request, wrong.err()
}

// read returns the message as a turn, and adds its calls' ids to those that are used.
func (m anthropicMessage) read(usedIDs map[string]bool, wrong *objections) Turn {
	turn := Turn{Model: m.Role == "assistant"}
	for n, b := range m.Content {
		turn.Text += b.Text + b.Content
		switch b.Type {
		case "thinking":
			wrong.demand(n == 0, "thinking must come first")
			turn.Proof = b.Thinking + "|" + b.Signature
		case "tool_use":
			wrong.demand(toolUseID.MatchString(b.ID) && !usedIDs[b.ID] && isObject(b.Input), "a tool_use is malformed")
			turn.Calls = append(turn.Calls, b.ID)
			usedIDs[b.ID] = true
		case "tool_result":
			wrong.demand(n == len(turn.Answers), "results must come first")
			turn.Answers = append(turn.Answers, b.Answers)
		default:
			wrong.demand(b.Type == "text" && strings.TrimSpace(b.Text) != "", "a text block is empty")
		}
	}
	return turn
}

func anthropicEvents(s Step, id, proof string) []any {
	usage := object{"input_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 10, "output_tokens": 1}
	events := []any{object{"type": "message_start", "message": object{"usage": usage}}}
	index := 0
	add := func(block object, deltas ...object) {
		events = append(events, object{"type": "content_block_start", "index": index, "content_block": block})
		for _, delta := range deltas {
			events = append(events, object{"type": "content_block_delta", "index": index, "delta": delta})
		}
		events = append(events, object{"type": "content_block_stop", "index": index})
		index++
	}
	thinking, signature, _ := strings.Cut(proof, "|")
	add(object{"type": "thinking", "thinking": ""}, object{"type": "thinking_delta", "thinking": halves(thinking)[0]},
		object{"type": "thinking_delta", "thinking": halves(thinking)[1]}, object{"type": "signature_delta", "signature": signature})
	add(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.Text})
	if s.Tool != "" {
		add(object{"type": "tool_use", "id": id, "name": s.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": halves(s.Arguments)[0]},
			object{"type": "input_json_delta", "partial_json": halves(s.Arguments)[1]})
	}
	ending := object{"type": "message_delta", "delta": object{"stop_reason": "end_turn"}, "usage": object{"output_tokens": 10}}
	return append(events, ending, object{"type": "message_stop"})
}
