// Package fakemodel is a Chat Completions server on loopback that plays a model's part from a script. It is for tests only.
//
//	model := fakemodel.Start(t,
//		fakemodel.Call("read_file", "path", "cart.go"),
//		fakemodel.Call("submit", "summary", "done"),
//	)
//
// Pawl is then run with model.Flags(), and model.Requests() shows what it sent.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Turn writes the response to one request.
type Turn func(w http.ResponseWriter, r *http.Request)

// Request is what the server was sent.
type Request struct {
	Header   http.Header     `json:"-"`
	Model    string          `json:"model"`
	Messages []Message       `json:"messages"`
	Tools    json.RawMessage `json:"tools"`
}

// Message is one message of a request.
type Message struct {
	Role    string          `json:"role"`
	Content string          `json:"content"`
	Calls   json.RawMessage `json:"tool_calls"`
	Answers string          `json:"tool_call_id"`
}

// Turn counts the model's replies so far, and so indexes the script. A request
// that is repeated gets the same turn.
func (r Request) Turn() (n int) {
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			n++
		}
	}
	return n
}

// Last returns the text of the request's last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// Opening returns the request's tools, and all that it says before the model's first reply.
func (r Request) Opening() string {
	text := string(r.Tools)
	for _, m := range r.Messages {
		if m.Role == "assistant" {
			break
		}
		text += "\n" + m.Content
	}
	return text
}

// Part is the script of the conversations whose Opening has the cue.
type Part struct {
	Cue    string
	Script []Turn
}

// On returns a part.
func On(cue string, script ...Turn) Part { return Part{cue, script} }

const chooseTargets = "choose_targets"

// ChoosesTargets reports whether the request asks which of the base's failures the goal is about.
func (r Request) ChoosesTargets() bool { return strings.Contains(string(r.Tools), chooseTargets) }

// Targets returns the part that answers that request. A model without one chooses all of the failures.
func Targets(patterns ...string) Part {
	return On(chooseTargets, Call(chooseTargets, "targets", append([]string{}, patterns...)))
}

func targetsScript(parts []Part) []Turn {
	if i := slices.IndexFunc(parts, func(p Part) bool { return p.Cue == chooseTargets }); i >= 0 {
		return parts[i].Script
	}
	return Targets("*").Script
}

// Model is a running server.
type Model struct {
	URL string

	mu       sync.Mutex
	requests []Request
	choices  []Request
}

// Start serves a script until the test ends.
func Start(t testing.TB, script ...Turn) *Model {
	t.Helper()
	return Cast(t, On("", script...))
}

// Cast serves several conversations, each from the first part that fits it.
func Cast(t testing.TB, parts ...Part) *Model {
	t.Helper()
	m := new(Model)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := Request{Header: r.Header}
		err := json.NewDecoder(r.Body).Decode(&request)
		var script []Turn
		if i := slices.IndexFunc(parts, func(p Part) bool { return strings.Contains(request.Opening(), p.Cue) }); i >= 0 {
			script = parts[i].Script
		}
		if request.ChoosesTargets() {
			script = targetsScript(parts)
		}
		if err != nil || r.URL.Path != "/v1/chat/completions" || request.Turn() >= len(script) {
			http.Error(w, `{"error":{"message":"the script has no such turn"}}`, http.StatusBadRequest)
			return
		}
		m.mu.Lock()
		if request.ChoosesTargets() {
			m.choices = append(m.choices, request)
		} else {
			m.requests = append(m.requests, request)
		}
		m.mu.Unlock()
		script[request.Turn()](w, r)
	}))
	t.Cleanup(server.Close)
	m.URL = server.URL + "/v1"
	return m
}

// Flags returns the flags that name the model.
func (m *Model) Flags() []string {
	return []string{"--model", "openai-compatible/scripted", "--base-url", m.URL}
}

// Choices returns the requests to choose targets that the server has been sent.
func (m *Model) Choices() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.choices)
}

// Requests returns all the others.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

type object = map[string]any

// Call is a turn that calls a tool. The arguments alternate names and values.
func Call(tool string, arguments ...any) Turn {
	named := object{}
	for pair := range slices.Chunk(arguments, 2) {
		named[fmt.Sprint(pair[0])] = pair[1]
	}
	// Tests give plain values, which always encode.
	encoded, _ := json.Marshal(named)
	return Raw(tool, string(encoded))
}

// Raw is a turn that calls a tool with arguments that need not be JSON.
func Raw(tool, arguments string) Turn {
	call := object{"id": "call_1", "type": "function", "function": object{"name": tool, "arguments": arguments}}
	return reply(object{"role": "assistant", "tool_calls": []object{call}}, "tool_calls")
}

// Say is a turn of prose.
func Say(text string) Turn { return reply(object{"role": "assistant", "content": text}, "stop") }

// reply is a turn that answers with a message. It reports 100 tokens in and 10 out.
func reply(message object, finish string) Turn {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		// This fails if the test has killed the client.
		_ = json.NewEncoder(w).Encode(object{
			"id": "scripted", "object": "chat.completion", "model": "scripted",
			"choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
			"usage":   object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
		})
	}
}

// Pause holds a turn back.
type Pause struct {
	// Reached is closed when the turn is first asked for.
	Reached chan struct{}
	// Release lets it be answered.
	Release func()
}

// Paused returns a turn that waits for its release, or for its client to go away.
func Paused(turn Turn) (Turn, Pause) {
	released := make(chan struct{})
	pause := Pause{Reached: make(chan struct{}), Release: sync.OnceFunc(func() { close(released) })}
	reach := sync.OnceFunc(func() { close(pause.Reached) })
	return func(w http.ResponseWriter, r *http.Request) {
		reach()
		select {
		case <-released:
			turn(w, r)
		case <-r.Context().Done():
		}
	}, pause
}

// Together returns turns that are held until all of them have been asked for, which shows that they are asked for at once.
func Together(turns ...Turn) []Turn {
	var all sync.WaitGroup
	held := make([]Turn, len(turns))
	all.Add(len(turns))
	for i, turn := range turns {
		arrive := sync.OnceFunc(all.Done)
		held[i] = func(w http.ResponseWriter, r *http.Request) {
			arrive()
			met := make(chan struct{})
			go func() {
				all.Wait()
				close(met)
			}()
			select {
			case <-met:
				turn(w, r)
			case <-r.Context().Done():
			}
		}
	}
	return held
}
