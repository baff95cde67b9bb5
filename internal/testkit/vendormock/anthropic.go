package vendormock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

var anthropic = Format{
	Name:          "anthropic",
	Provider:      "anthropic",
	KeyVariable:   "ANTHROPIC_API_KEY",
	parse:         parseAnthropic,
	events:        anthropicEvents,
	beforeThought: 2,
	ping:          "event: ping\ndata: {\"type\": \"ping\"}\n\n",
	broke:         `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`,
	tooLong:       `{"type":"error","error":{"type":"invalid_request_error","message":"prompt is too long: 200001 tokens > 200000 maximum"}}`,
}

var toolUseID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

type breakpoint struct{ Type string }

type anthropicMessage struct {
	Role    string
	Content []struct {
		Type, Text, Thinking, Signature, ID, Name, Content string
		Input                                              json.RawMessage
		Answers                                            string      `json:"tool_use_id"`
		Cache                                              *breakpoint `json:"cache_control"`
	}
}

type anthropicRequest struct {
	Model       string
	Temperature *float64
	Limit       int `json:"max_tokens"`
	Stream      bool
	Cache       breakpoint `json:"cache_control"`
	System      []struct {
		Type, Text string
		Cache      breakpoint `json:"cache_control"`
	}
	Thinking struct {
		Type, Display string
		Budget        int `json:"budget_tokens"`
	}
	Output   struct{ Effort string } `json:"output_config"`
	Messages []json.RawMessage
	Tools    []struct {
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
		Model:       sent.Model,
		Effort:      sent.effort(&wrong),
		Limit:       sent.Limit,
	}
	usedIDs := map[string]bool{}
	var messages []anthropicMessage
	for i, raw := range sent.Messages {
		m, err := strictly[anthropicMessage](raw)
		wrong.add(err)
		wrong.demand(m.Role == []string{"user", "assistant"}[i%2], "the roles do not alternate")
		request.Turns = append(request.Turns, m.read(usedIDs, &wrong))
		messages = append(messages, m)
	}
	request.MissesCache = missesCache(messages)
	wrong.demand(bytes.Count(body, []byte(`"cache_control":`)) <= 4, "there are more than four breakpoints")
	return request, wrong.err()
}

// effort returns how the request asks the model to think. Claude 4.5 takes only a budget, Claude 5 only a level, and 4.6 either.
func (r anthropicRequest) effort(wrong *objections) string {
	isOld := strings.Contains(r.Model, "-4-5")
	isNew := !isOld && !strings.Contains(r.Model, "-4-6") && r.Model != OwnModel
	wrong.demand(r.Limit <= 64_000 || (r.Limit <= 128_000 && !isOld), "max_tokens is over the model's limit")
	wrong.demand(r.Temperature == nil || !isNew, "this model takes no temperature")
	switch r.Thinking.Type {
	case "adaptive":
		wrong.demand(!isOld && r.Temperature == nil, "adaptive thinking is not for this model, or not with a temperature")
		wrong.demand(isNew || r.Output.Effort != "xhigh", "this model has no such effort")
		return cmp.Or(r.Output.Effort, "high")
	case "enabled":
		wrong.demand(!isNew && r.Temperature == nil, "a budget for thinking is not for this model, or not with a temperature")
		wrong.demand(1024 <= r.Thinking.Budget && r.Thinking.Budget < r.Limit, "budget_tokens is out of range")
		return "budget"
	case "disabled":
		wrong.demand(!strings.HasSuffix(r.Model, "-5-5") && !strings.Contains(r.Model, "fable"), "this model always thinks")
		return "none"
	default:
		return ""
	}
}

// missesCache applies the rule that each breakpoint looks back at most 20 blocks. The last block always has one.
func missesCache(messages []anthropicMessage) bool {
	if len(messages) < 3 {
		return false
	}
	previous := messages[len(messages)-3].Content
	since := slices.Concat(previous[len(previous)-1:], messages[len(messages)-2].Content, messages[len(messages)-1].Content)
	for i, block := range since {
		if block.Cache != nil || i == len(since)-1 {
			return i >= 20
		}
	}
	return true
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
	reason := "end_turn"
	for n := 0; s.Tool != "" && n <= s.MoreCalls; n++ {
		reason = "tool_use"
		add(object{"type": "tool_use", "id": id + strings.Repeat("x", n), "name": s.Tool, "input": object{}},
			object{"type": "input_json_delta", "partial_json": halves(s.Arguments)[0]},
			object{"type": "input_json_delta", "partial_json": halves(s.Arguments)[1]})
	}
	stop := object{"stop_reason": s.stopWord(reason, "max_tokens", "refusal")}
	if s.Stop == Filtered {
		stop["stop_details"] = object{"type": "refusal", "category": "cyber", "explanation": nil}
	}
	ending := object{"type": "message_delta", "delta": stop, "usage": object{"output_tokens": 10}}
	return append(events, ending, object{"type": "message_stop"})
}
