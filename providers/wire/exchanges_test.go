package wire_test

// These tests play exchanges from testdata through a server on loopback, and compare both directions.
// Each format has a folder, in which NAME.request is what Pawl must send and NAME.response is what the vendor answers.
//
// The responses were not captured from the live services. They are written after the types in the vendors' SDKs and
// after the replies that other clients' sources show, so they cannot tell that a vendor has changed its format.
// The requests are Pawl's own. After a deliberate change, write them again and read the difference:
//
//	go test ./providers/wire -update

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/providers/wire"
)

var update = flag.Bool("update", false, "write the requests in testdata again")

// signature is what the model signs its reasoning with, in the formats that have signatures.
const signature = "c2lnbmVk+/8="

// format is a wire format, with what is particular to its exchanges.
type format struct {
	folder   string
	complete provider.Format
	// basePath is the path that the vendor's base URL ends in.
	basePath string
	callID   string
	// reasoning is a part of the model's reasoning, which must be sent back.
	reasoning string
	// cacheWrite is zero if the format does not count what is written to the cache.
	cacheWrite int64
}

var formats = []format{
	{folder: "anthropic", complete: wire.Anthropic, callID: "toolu_01", reasoning: signature, cacheWrite: 200},
	{folder: "chat", complete: wire.Chat{}.Complete, basePath: "/v1", callID: "call_01", reasoning: "The rate is in tax.py."},
	{folder: "gemini", complete: wire.Gemini, callID: "call_01", reasoning: signature},
	{folder: "responses", complete: wire.Responses, basePath: "/v1", callID: "call_01", reasoning: signature, cacheWrite: 200},
}

func forEachFormat(t *testing.T, test func(*testing.T, format)) {
	for _, f := range formats {
		t.Run(f.folder, func(t *testing.T) { test(t, f) })
	}
}

// question is a conversation that has just begun, with no tools and no settings.
func question() provider.Request {
	return provider.Request{
		Model: "model-1",
		Key:   "test-key",
		Messages: []contracts.Message{
			{Role: contracts.RoleSystem, Text: "Answer briefly."},
			{Role: contracts.RoleUser, Text: "What is the tax rate?"},
		},
	}
}

// withTools is the question with a tool, every setting, and some later messages.
func withTools(later ...contracts.Message) provider.Request {
	r := question()
	r.Messages = append(r.Messages, later...)
	r.MaxOutputTokens = 500
	r.Temperature = new(0.5)
	r.Tools = []contracts.ToolSpec{{
		Name:        "read_file",
		Description: "Reads a file.",
		Schema: map[string]any{
			"type":       "object",
			"properties": map[string]any{"path": map[string]any{"type": "string"}},
			"required":   []string{"path"},
		},
	}}
	return r
}

// takenOver is a conversation that another model began: it gave an empty turn, and then two calls, one of them garbled.
func takenOver() provider.Request {
	return withTools(
		contracts.Message{Role: contracts.RoleAssistant},
		contracts.Message{Role: contracts.RoleUser, Text: "Go on."},
		contracts.Message{Role: contracts.RoleAssistant, Text: "I will look.", Calls: []contracts.ToolCall{
			{ID: "read:0", Tool: "read_file", Arguments: `{"path":"tax.py"}`},
			{ID: "read:1", Tool: "read_file", Arguments: `{"path":`},
		}},
		contracts.Message{Role: contracts.RoleTool, Answers: "read:0", Text: "RATE = 0.2"},
		contracts.Message{Role: contracts.RoleTool, Answers: "read:1", Text: "The arguments are not JSON."},
	)
}

func TestTextIsJoinedFromItsPieces(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		got := f.play(t, question(), "text", f.response(t, "text"))
		require.NoError(t, got.err)
		assert.Equal(t, "Which file?", got.Message.Text)
		assert.Empty(t, got.Message.Calls)
		assert.Equal(t, provider.Tokens{Input: 40, Output: 3}, got.Tokens)
		assert.GreaterOrEqual(t, got.progress, len("Which file?"))
	})
}

func TestReasoningIsReplayedWithTheResultOfItsCall(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		first := f.play(t, withTools(), "tool_call", f.response(t, "tool_call"))
		require.NoError(t, first.err)
		assert.Empty(t, first.Message.Text, "reasoning is no part of the text")
		assert.Equal(t, []contracts.ToolCall{{ID: f.callID, Tool: "read_file", Arguments: `{"path":"tax.py"}`}}, first.Message.Calls)
		assert.Equal(t, provider.Tokens{Input: 1200, Output: 50}, first.Tokens)

		turn := first.Message
		turn.Role = contracts.RoleAssistant
		result := contracts.Message{Role: contracts.RoleTool, Answers: f.callID, Text: "RATE = 0.2"}
		second := f.play(t, withTools(turn, result), "replay", f.response(t, "replay"))
		require.NoError(t, second.err)
		assert.Contains(t, second.sent, f.reasoning)
		assert.Equal(t, "The rate is 0.2.", second.Message.Text)
		assert.Equal(t, provider.Tokens{Input: 1300, Output: 8, CacheRead: 1024, CacheWrite: f.cacheWrite}, second.Tokens)
	})
}

func TestAnotherModelsTurnsAreTranslated(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		got := f.play(t, takenOver(), "taken_over", f.response(t, "replay"))
		require.NoError(t, got.err)
		assert.Equal(t, "The rate is 0.2.", got.Message.Text)
	})
}

func TestARateLimitSaysHowLongToWait(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		got := f.play(t, question(), "text", f.response(t, "rate_limit"))
		var transient *provider.Transient
		require.ErrorAs(t, got.err, &transient)
		assert.Equal(t, 7*time.Second, transient.After)
		assert.NotErrorIs(t, got.err, provider.ErrOverflow)
	})
}

func TestAnOverflowIsNotRetried(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		got := f.play(t, question(), "text", f.response(t, "overflow"))
		require.ErrorIs(t, got.err, provider.ErrOverflow)
		assert.NotErrorAs(t, got.err, new(*provider.Transient))
	})
}

func TestAStreamThatIsCutShortIsRetried(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format) {
		whole := f.response(t, "text")
		lastPiece := strings.Index(whole, `"file?"`)
		cut := strings.LastIndex(whole[:lastPiece], "\n\n")
		got := f.play(t, question(), "text", whole[:cut])
		require.ErrorAs(t, got.err, new(*provider.Transient))
		assert.EqualError(t, got.err, "the reply ended before it was complete")
	})
}

func TestChatDepartsFromTheFormatAsItIsTold(t *testing.T) {
	departing := wire.Chat{LimitField: "max_completion_tokens", NoStreamOptions: true, AlwaysReasoning: true, AskForCaching: true}
	f := format{folder: "chat", complete: departing.Complete, basePath: "/v1"}
	r := takenOver()
	r.Model = "anthropic/model-1"
	require.NoError(t, f.play(t, r, "departures", f.response(t, "replay")).err)
}

// played is what came of one exchange.
type played struct {
	provider.Reply
	err      error
	sent     string
	progress int
}

func (f format) response(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", f.folder, name+".response"))
	require.NoError(t, err)
	return string(data)
}

// play makes one call to a server that gives the response, and compares what was sent with the named request.
func (f format) play(t *testing.T, r provider.Request, requestName, response string) played {
	t.Helper()
	status, header, body := parseResponse(t, response)

	var got played
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		sent, err := describe(request)
		assert.NoError(t, err)
		got.sent += sent
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		_, err = w.Write(body)
		assert.NoError(t, err)
	}))
	r.BaseURL = server.URL + f.basePath
	r.Progress = func(size int) { got.progress += size }
	got.Reply, got.err = f.complete(t.Context(), r)
	server.Close()

	path := filepath.Join("testdata", f.folder, requestName+".request")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got.sent), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(want), got.sent, path)
	return got
}

func parseResponse(t *testing.T, text string) (status int, header http.Header, body []byte) {
	t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(strings.NewReader(text)), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, response.Header, body
}

// describe writes a request as text, with its body indented and without the headers that Go's transport adds.
func describe(request *http.Request) (string, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return "", err
	}
	var text bytes.Buffer
	fmt.Fprintln(&text, request.Method, request.URL.RequestURI())
	for _, name := range slices.Sorted(maps.Keys(request.Header)) {
		if name != "Accept-Encoding" && name != "Content-Length" {
			fmt.Fprintf(&text, "%s: %s\n", name, request.Header.Get(name))
		}
	}
	fmt.Fprintln(&text)
	err = json.Indent(&text, body, "", "  ")
	return text.String() + "\n", err
}
