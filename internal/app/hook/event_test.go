package hook

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestEachAgentsEventsAreRead(t *testing.T) {
	for text, want := range map[string]Moment{
		// Claude Code and Codex send these.
		`{"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": "/w"}`: Start,
		`{"hook_event_name": "SessionStart", "source": "resume", "session_id": "s", "cwd": "/w"}`:  Resume,
		`{"hook_event_name": "SessionStart", "source": "compact", "session_id": "s", "cwd": "/w"}`: Compact,
		`{"hook_event_name": "Stop", "stop_hook_active": true, "session_id": "s", "cwd": "/w"}`:    Stop,
		`{"hook_event_name": "SubagentStop", "session_id": "s", "cwd": "/w"}`:                      Other,
		// Gemini CLI sends this.
		`{"hook_event_name": "AfterAgent", "session_id": "s", "cwd": "/w"}`: Stop,
		// Cursor sends these.
		"\ufeff" + `{"hook_event_name": "sessionStart", "conversation_id": "s", "workspace_roots": ["/w"]}`:     Start,
		`{"hook_event_name": "stop", "status": "completed", "conversation_id": "s", "workspace_roots": ["/w"]}`: Stop,
		`{"hook_event_name": "stop", "status": "aborted", "conversation_id": "s", "workspace_roots": ["/w"]}`:   Other,
		// Copilot sends these.
		`{"source": "new", "sessionId": "s", "cwd": "/w"}`:          Start,
		`{"stopReason": "end_turn", "sessionId": "s", "cwd": "/w"}`: Stop,
	} {
		event, err := ReadEvent(strings.NewReader(text))
		require.NoError(t, err, text)
		assert.Equal(t, Event{Moment: want, Session: "s", Folder: "/w"}, event, text)
	}
}

func TestWhatIsNoEventIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"":                              "as a JSON object",
		"[]":                            "as a JSON object",
		`{"cwd": 3}`:                    "cwd",
		strings.Repeat(" ", maxEvent+1): "over the limit of 16 MiB",
	} {
		_, err := ReadEvent(strings.NewReader(text))
		assert.ErrorContains(t, err, cause)
	}
}

func TestEachAgentIsAnsweredInItsOwnTerms(t *testing.T) {
	const decides = `{"decision": "block", "reason": "mend it"}`
	const tells = `{"systemMessage": "look"}`
	for name, want := range map[string]struct{ block, tell string }{
		"claude":  {decides, tells},
		"codex":   {decides, tells},
		"gemini":  {decides, tells},
		"cursor":  {`{"followup_message": "mend it"}`, `{}`},
		"copilot": {decides, `{"type": "progress", "message": "look"}`},
	} {
		reply := func(answer Answer) string { return string(contracts.JSONOf(named(t, name).Reply(answer))) }
		assert.JSONEq(t, "{}", reply(Answer{}), name)
		assert.JSONEq(t, want.block, reply(Answer{Block: "mend it"}), name)
		assert.JSONEq(t, want.tell, reply(Answer{Tell: "look"}), name)
	}
}
