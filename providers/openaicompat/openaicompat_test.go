package openaicompat

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/scripted"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

func call(t *testing.T, turn scripted.Turn) (*scripted.Model, provider.Reply, error) {
	t.Helper()
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_BASE_URL"} {
		t.Setenv(name, "meant-for-another")
	}
	t.Setenv(KeyVariable, "")
	model := scripted.Start(t, turn)
	reply, err := complete(t.Context(), provider.Endpoint{Model: "m", BaseURL: model.URL},
		provider.Request{Messages: []contracts.Message{{Role: contracts.RoleUser, Text: "hello"}}})
	return model, reply, err
}

func TestAReplyIsPassedOnAsWritten(t *testing.T) {
	model, reply, err := call(t, scripted.Raw("edit_file", `{"path": "cut of`))
	require.NoError(t, err)
	assert.Equal(t, provider.Reply{
		Message:     contracts.Message{Calls: []contracts.ToolCall{{ID: "call_1", Tool: "edit_file", Arguments: `{"path": "cut of`}}},
		InputTokens: 100, OutputTokens: 10,
	}, reply)
	for name, values := range model.Requests()[0].Header {
		assert.NotContains(t, values[0], "meant-for-another", name)
	}
}

func TestErrorsSayWhetherToTryAgain(t *testing.T) {
	for name, c := range map[string]struct {
		status        int
		header, value string
		passes        bool
		after         time.Duration
		want          string
	}{
		"a wait in seconds": {429, "Retry-After", "2", true, 2 * time.Second, "HTTP 429"},
		"a wait as a date":  {429, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), true, time.Hour, "HTTP 429"},
		"overloaded":        {529, "X", "", true, 0, "HTTP 529"},
		"not a completion":  {200, "Content-Type", "text/html", true, 0, "not a chat completion"},
		"a bad key":         {401, "X", "", false, 0, KeyVariable},
		"a wrong path":      {404, "X", "", false, 0, "usually ends in /v1"},
		"a redirect":        {307, "Location", "/elsewhere", false, 0, "Give that address as --base-url"},
	} {
		t.Run(name, func(t *testing.T) {
			model, _, err := call(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set(c.header, c.value)
				w.WriteHeader(c.status)
			})
			require.ErrorContains(t, err, c.want)
			assert.Len(t, model.Requests(), 1, "retries are the caller's")
			transient, passes := errors.AsType[*provider.Transient](err)
			require.Equal(t, c.passes, passes)
			if passes {
				assert.InDelta(t, c.after, transient.After, float64(c.after)/50)
			}
		})
	}
}
