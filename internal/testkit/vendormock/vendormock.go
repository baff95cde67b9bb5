// Package vendormock plays a model's part in each vendor's wire format, on loopback, and refuses what the vendor would.
// It is for tests only.
//
// Each format's file has a parser, which turns a request into Turns and holds it to that vendor's rules, and a writer of events.
// Every reply carries some signed reasoning, its proof, and a later request that does not bring that back unchanged fails the test.
//
// The model named OwnModel stands for one on a user's own server, which refuses every setting that is not common to all servers.
package vendormock

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Key is the only key that the servers accept.
const Key = "mock-key-5f1c9a"

// OwnModel is the name of a model that Pawl knows nothing of.
const OwnModel = "m"

// Stop is why a reply ends before the model is done.
type Stop int

// The reasons. A step that has none ends as the model meant it to.
const (
	CutOff Stop = iota + 1
	Filtered
)

// Step is the response to one request: an error if it has a Status, and otherwise a reply.
type Step struct {
	Text, Tool, Arguments string
	Stop                  Stop
	// Thinks is how long the model thinks, with only pings to show for it.
	Thinks time.Duration
	// MoreCalls is how often the call is repeated in the same reply. Only Anthropic's format plays it.
	MoreCalls int

	Status int
	// Body is the error's, if it is to be a particular one.
	Body       string
	RetryAfter func() string
	// Breaks ends the stream with an error event, after the call has been sent. Pings never gets to it.
	Breaks, Pings bool
}

// Call is a step that calls a tool.
func Call(tool, arguments string) Step { return Step{Tool: tool, Arguments: arguments} }

// stopWord picks the vendor's word for how the step ends.
func (s Step) stopWord(done, cutOff, filtered string) string {
	return []string{done, cutOff, filtered}[s.Stop]
}

// Format is one vendor's.
type Format struct {
	Name string
	// Provider is the row that speaks it, and KeyVariable that row's.
	Provider, KeyVariable string

	parse func(r *http.Request, body []byte) (Request, error)
	// events returns the stream for a reply, whose last event ends it.
	events func(s Step, id, proof string) []any
	// beforeThought is how many of those events are sent before the model thinks.
	beforeThought int
	// ping is an event that says nothing, broke is one that reports an error, and tooLong is the body that refuses a long request.
	ping, broke, tooLong string
}

// Formats lists them all.
func Formats() []Format { return []Format{chat, responses, anthropic, gemini} }

// Request is one that was accepted.
type Request struct {
	Time  time.Time
	Turns []Turn
	// Head is the system prompt and the tools, and Messages the rest, as they were sent.
	Head        string
	Messages    []json.RawMessage
	HasTools    bool
	Temperature *float64
	// Effort is the level of thinking that was asked for, in lower case, or "budget" for a number of tokens.
	Model, Effort, CacheKey string
	// Limit is the one on output.
	Limit int
	// MissesCache says that no breakpoint is near enough to the end of the previous request to find what that left in the cache.
	MissesCache bool
}

// Turn is one message, in no vendor's format.
type Turn struct {
	Model bool
	Text  string
	// Calls and Answers hold ids. Proof is the reasoning and its signature.
	Calls, Answers []string
	Proof          string
}

// Text returns all that the request says.
func (r Request) Text() (text string) {
	for _, turn := range r.Turns {
		text += turn.Text + "\n"
	}
	return r.Head + text
}

// Last returns the text of its last message.
func (r Request) Last() string { return r.Turns[len(r.Turns)-1].Text }

// Server is a running mock.
type Server struct {
	URL string

	format   Format
	mu       sync.Mutex
	window   int
	script   []Step
	requests []Request
	proofs   map[string]string
}

// Summary is the reply to any request without tools.
const Summary = "a summary in a few words"

// Start serves a script until the test ends. A request over window bytes is refused as too long, unless that is 0.
func Start(t testing.TB, format Format, window int, script ...Step) *Server {
	t.Helper()
	s := &Server{format: format, window: window, script: script, proofs: map[string]string{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A body that was cut short does not parse, and is refused for that.
		body, _ := io.ReadAll(r.Body)
		step, id, err := s.next(r, body)
		var expected expectedError
		switch {
		case errors.Is(err, errTooLong):
			http.Error(w, format.tooLong, http.StatusBadRequest)
		case errors.As(err, &expected):
			http.Error(w, expected.body, expected.status)
		case err != nil:
			t.Errorf("%s refuses the request: %v\n%.3000s", format.Name, err, body)
			http.Error(w, `{"error":{"message":"invalid request"}}`, http.StatusBadRequest)
		default:
			s.respond(w, r, step, id)
		}
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	if format.Name == gemini.Name {
		s.URL = server.URL
	}
	return s
}

// Requests returns those that were accepted.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

var errTooLong = errors.New("too long")

// expectedError is a vendor's objection that no client can foresee, such as a limit of the account. It does not fail the test.
type expectedError struct {
	status int
	body   string
}

func (e expectedError) Error() string { return e.body }

// proofOf returns the reasoning and the signature of a reply. It has characters that careless handling would change.
func proofOf(id string) string { return "thinking <é> \"" + id + "\"\n|c2ln+/" + id + "==" }

// next accepts a request, and returns the step that answers it and the id for that step's call.
func (s *Server) next(r *http.Request, body []byte) (step Step, id string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request, err := s.format.parse(r, body)
	err = errors.Join(err, s.check(request.Turns))
	if request.Model == OwnModel && request.Effort+request.CacheKey != "" {
		err = errors.Join(err, errors.New("this server knows neither an effort nor a cache key"))
	}
	switch {
	case err != nil:
		return step, "", err
	case s.window > 0 && len(body) > s.window:
		return step, "", errTooLong
	case strings.Contains(request.Head, contracts.ToolChooseTargets):
		// This call comes before the work, and is neither scripted nor listed among the requests.
		return Call(contracts.ToolChooseTargets, `{"targets":["*"]}`), "targets", nil
	case !request.HasTools:
		step.Text = Summary
	case len(s.script) == 0:
		return step, "", errors.New("the script has ended")
	default:
		step = s.script[0]
		s.script = s.script[1:]
	}
	request.Time = time.Now()
	id = fmt.Sprint("id", len(s.requests))
	s.requests = append(s.requests, request)
	s.proofs[id] = proofOf(id)
	return step, id, nil
}

// check holds a conversation to what all the vendors demand.
func (s *Server) check(turns []Turn) error {
	var open []string
	for i, turn := range turns {
		for _, id := range turn.Answers {
			if len(open) == 0 || open[0] != id {
				return fmt.Errorf("message %d answers %q, and the open calls are %q", i, id, open)
			}
			open = open[1:]
		}
		switch {
		case len(turn.Answers) > 0:
		case len(open) > 0:
			return fmt.Errorf("the calls %q have no result", open)
		case strings.TrimSpace(turn.Text) == "" && len(turn.Calls) == 0:
			return fmt.Errorf("message %d is empty", i)
		case len(turn.Calls) > 0 && s.proofs[turn.Calls[0]] != "" && turn.Proof != s.proofs[turn.Calls[0]]:
			return fmt.Errorf("the reasoning of message %d came back as %q", i, turn.Proof)
		default:
			open = turn.Calls
		}
	}
	if len(open) > 0 || len(turns) == 0 || turns[len(turns)-1].Model {
		return errors.New("the conversation must end with the user, or with each call's result")
	}
	return nil
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, step Step, id string) {
	if step.RetryAfter != nil {
		w.Header().Set("Retry-After", step.RetryAfter())
	}
	if step.Status != 0 {
		http.Error(w, cmp.Or(step.Body, `{"error":{"message":"not now"}}`), step.Status)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	if step.Pings {
		s.ping(r.Context(), w)
	}
	events := s.format.events(step, id, proofOf(id))
	if step.Breaks {
		events[len(events)-1] = json.RawMessage(s.format.broke)
	}
	for i, event := range events {
		if i == s.format.beforeThought {
			thinking, stop := context.WithTimeout(r.Context(), step.Thinks)
			s.ping(thinking, w)
			stop()
		}
		// The events are plain values, which always encode.
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\r\n\r\n", data)
	}
}

// ping sends events that say nothing until the context ends.
func (s *Server) ping(ctx context.Context, w http.ResponseWriter) {
	for ctx.Err() == nil {
		fmt.Fprint(w, s.format.ping)
		w.(http.Flusher).Flush()
		time.Sleep(20 * time.Millisecond)
	}
}
