package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/strict"
)

// maxEvent bounds an event, in bytes. One can hold the agent's whole last message.
const maxEvent = 16 << 20

// Moment is the point in an agent's session at which it calls the hook.
type Moment int

// The moments.
const (
	// Other is any that Pawl has nothing to say to, such as the stop of a turn that the user broke off.
	Other Moment = iota
	Start
	// Resume is the start of a session that has run before.
	Resume
	// Compact is reported as a start too, though the agent is in the middle of its work.
	Compact
	Stop
)

// Event is one call of the hook, in terms that are the same for every agent.
type Event struct {
	Moment  Moment
	Session string
	// Folder is where the agent is now. It is empty if the agent does not say.
	Folder string
}

// wireEvent has the keys of every agent. They are read whichever agent was named, since Cursor and Copilot run Claude Code's hooks too.
type wireEvent struct {
	Name   string `json:"hook_event_name"`
	Source string `json:"source"`
	// Status is Cursor's word for how a turn ended.
	Status string `json:"status"`

	SessionID      string `json:"session_id"`
	ConversationID string `json:"conversation_id"`
	CopilotSession string `json:"sessionId"`

	Folder string   `json:"cwd"`
	Roots  []string `json:"workspace_roots"`

	// Copilot's own events have no name, and only that of a stop has this key.
	StopReason string `json:"stopReason"`
}

// ReadEvent reads the JSON that an agent gives its hook.
func ReadEvent(r io.Reader) (Event, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxEvent+1))
	if err != nil {
		return Event{}, err
	}
	if len(data) > maxEvent {
		return Event{}, fmt.Errorf("the agent's event is over the limit of %d MiB", maxEvent>>20)
	}
	var wire wireEvent
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &wire); err != nil {
		return Event{}, fmt.Errorf("standard input must hold one event of the agent's, as a JSON object: %w", strict.Explain(err))
	}
	event := Event{Moment: wire.moment(), Session: cmp.Or(wire.ConversationID, wire.SessionID, wire.CopilotSession), Folder: wire.Folder}
	if event.Folder == "" && len(wire.Roots) > 0 {
		event.Folder = wire.Roots[0]
	}
	return event, nil
}

func (w wireEvent) moment() Moment {
	name := strings.ToLower(w.Name)
	isStart := name == "sessionstart" || (name == "" && w.Source != "")
	isStop := name == "stop" || name == "afteragent" || name == "agentstop" || (name == "" && w.StopReason != "")
	switch {
	case isStart && w.Source == "resume":
		return Resume
	case isStart && w.Source == "compact":
		return Compact
	case isStart:
		return Start
	case isStop && w.Status != "aborted" && w.Status != "error":
		return Stop
	default:
		return Other
	}
}
