// Package wire speaks the formats of models' APIs. Each keeps what the vendor
// wants back exactly as it came, and sends no header but its own.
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
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// Events have much more framing than text, so a stream may be longer than its reply.
const (
	maxEvent  = 16 << 20
	maxStream = 128 << 20
)

type object = map[string]any

var errCutShort = &provider.Transient{Err: errors.New("the reply ended before it was complete")}

// A key must not follow a redirect.
var client = http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// exchange posts a request, and passes on each event of the stream that answers
// it. A server that does not stream has its whole reply passed on as one.
func exchange[Event any](ctx context.Context, url string, header map[string]string, body object, take func(Event) error) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "User-Agent": {"pawl"}}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	response, err := client.Do(request)
	if err != nil {
		return &provider.Transient{Err: fmt.Errorf("%w. Check --base-url, and that the server is up", err)}
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return readEvents(io.LimitReader(response.Body, maxStream), take)
	}
	data, err = io.ReadAll(io.LimitReader(response.Body, maxEvent))
	if response.StatusCode != http.StatusOK {
		return errorForResponse(response.StatusCode, response.Header, data)
	}
	if err != nil {
		return &provider.Transient{Err: err}
	}
	return decodeEvent(data, take)
}

func readEvents[Event any](body io.Reader, take func(Event) error) error {
	// Some servers leave the blank line off their last event.
	for event, err := range sse.Read(io.MultiReader(body, strings.NewReader("\n\n")), &sse.ReadConfig{MaxEventSize: maxEvent}) {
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

func decodeEvent[Event any](data []byte, take func(Event) error) error {
	if f, failed := faultIn(data); failed {
		return f.classify(f.status(), nil)
	}
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return &provider.Transient{Err: fmt.Errorf("the reply is not in the provider's format (%w): %s", err, clip.Line(string(data), 200))}
	}
	return take(event)
}

func bearer(key string) map[string]string {
	if key == "" {
		return nil
	}
	return map[string]string{"Authorization": "Bearer " + key}
}

func withTemperature(settings object, r provider.Request) object {
	if r.Temperature != nil {
		settings["temperature"] = *r.Temperature
	}
	return settings
}

// endpoint returns an address below a base URL, which may already end in the API's version.
func endpoint(base, version, rest string) string {
	return strings.TrimSuffix(strings.TrimRight(base, "/"), version) + version + rest
}

// validArguments returns what a server will take back: broken validArguments are not.
func validArguments(call contracts.ToolCall) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(call.Arguments), &fields) != nil || fields == nil {
		return json.RawMessage("{}")
	}
	return json.RawMessage(call.Arguments)
}

// noReply stands for an empty turn, which servers refuse to be sent.
const noReply = "(no reply)"

func textToSend(m contracts.Message) string {
	if strings.TrimSpace(m.Text) != "" {
		return m.Text
	}
	if len(m.Calls) == 0 {
		return noReply
	}
	return ""
}

// nativeParts returns the parts of a message as its own model wrote them, if it has them.
func nativeParts(m contracts.Message) (parts []any) {
	var raw []json.RawMessage
	_ = json.Unmarshal([]byte(m.Native), &raw) // most messages have none
	for _, part := range raw {
		parts = append(parts, part)
	}
	return parts
}

func encoded(value any) string {
	data, _ := json.Marshal(value) // it came from JSON
	return string(data)
}

// turns merges neighbours of one role, for the formats in which roles alternate.
type turns []object

func (t *turns) add(role, key string, parts ...any) {
	if last := len(*t) - 1; last >= 0 && (*t)[last]["role"] == role {
		(*t)[last][key] = append((*t)[last][key].([]any), parts...)
	} else {
		*t = append(*t, object{"role": role, key: parts})
	}
}
