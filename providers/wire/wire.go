// Package wire speaks the formats of models' APIs: Anthropic, Chat, Gemini and Responses, each in a file of its own.
//
// A format has two halves. One turns a provider.Request into the vendor's JSON, and the other builds a turn
// from the events that are streamed back. Between them is exchange, which does the HTTP for all of them.
//
// Vendors want a model's reasoning sent back on the next call exactly as it came. So each format keeps its own form of a turn
// in Message.Native, and sends that when it is there. A turn that another model wrote has none, and is built from its text and calls.
//
// The folder testdata shows each format's requests and responses.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tmaxmax/go-sse"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// Events have much more framing than text, so a stream may be longer than its reply.
const (
	maxEvent  = 16 << 20
	maxStream = 128 << 20
)

type object = map[string]any

var errCutShort = &provider.Transient{Err: errors.New("the reply ended before it was complete")}

// client follows no redirect, since the key would go with it.
var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// exchange posts a request, and calls take with each event of the stream that answers it.
// If the server does not stream, its whole reply is taken as one event.
func exchange[Event any](ctx context.Context, p post, life *pulse, take func(Event) error) error {
	request, err := p.request(ctx)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return errorForConnection(err)
	}
	defer response.Body.Close()

	isStream := strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")
	if response.StatusCode == http.StatusOK && isStream {
		return readEvents(life.watch(io.LimitReader(response.Body, maxStream)), take)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxEvent))
	if response.StatusCode != http.StatusOK {
		return errorForResponse(response.StatusCode, response.Header, data)
	}
	if err != nil {
		return &provider.Transient{Err: err}
	}
	return decodeEvent(data, take)
}

// post is a request as a format has written it.
type post struct {
	url    string
	header map[string]string
	body   object
}

func (p post) request(ctx context.Context) (*http.Request, error) {
	data, err := json.Marshal(p.body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"pawl"}}
	for name, value := range p.header {
		request.Header.Set(name, value)
	}
	return request, nil
}

func readEvents[Event any](body io.Reader, take func(Event) error) error {
	// Some servers leave the blank line off their last event.
	terminated := io.MultiReader(body, strings.NewReader("\n\n"))
	for event, err := range sse.Read(terminated, &sse.ReadConfig{MaxEventSize: maxEvent}) {
		if err != nil {
			return &provider.Transient{Err: err}
		}
		if event.Data == "[DONE]" {
			break
		}
		if event.Data == "" {
			continue
		}
		if err := decodeEvent([]byte(event.Data), take); err != nil {
			return err
		}
	}
	return nil
}

// decodeEvent passes one event to take, unless it is the server's report of an error.
func decodeEvent[Event any](data []byte, take func(Event) error) error {
	if f, failed := faultIn(data); failed {
		return f.classify(f.status(), nil)
	}
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return garbled(fmt.Errorf("the reply is not in the provider's format (%w): %s", err, clip.Line(string(data), 200)))
	}
	return take(event)
}

func bearer(key string) map[string]string {
	if key == "" {
		return nil
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

// endpoint returns an address below a base URL, which may already end in the API's version.
func endpoint(base, version, rest string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), version) + version + rest
}
