package hook

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Agent is a coding agent, with all that differs from one's protocol to another's.
type Agent struct {
	// Name is the agent's on Pawl's command line, and Title is the one that people know.
	Name, Title string
	// Settings is the file of a project from which the agent reads its hooks.
	Settings string
	// FirstUse says what a user must do before the agent runs a new hook.
	FirstUse string

	startEvent, stopEvent string
	// isGrouped says that each entry of an event is a group with a list of hooks. Otherwise each is a hook, and the file has a version.
	isGrouped bool
	// commandKey and limitKey name a hook's command and its time limit, which is counted in limitUnit.
	commandKey, limitKey string
	limitUnit            time.Duration
	// defaultLimit is what the agent allows a hook that names no limit.
	defaultLimit time.Duration
	// reply puts an answer in the agent's terms.
	reply func(Answer) any
}

// Agents returns those that Pawl has a hook for.
func Agents() []Agent {
	return []Agent{
		{
			Name:         "claude",
			Title:        "Claude Code",
			Settings:     ".claude/settings.json",
			FirstUse:     "Start a new session, and trust the folder if you are asked.",
			startEvent:   "SessionStart",
			stopEvent:    "Stop",
			isGrouped:    true,
			commandKey:   "command",
			limitKey:     "timeout",
			limitUnit:    time.Second,
			defaultLimit: 10 * time.Minute,
			reply:        decisionReply,
		},
		{
			Name:         "codex",
			Title:        "Codex",
			Settings:     ".codex/hooks.json",
			FirstUse:     "Codex skips a hook until you trust it. Start it in this folder, trust the folder, and accept both hooks under /hooks.",
			startEvent:   "SessionStart",
			stopEvent:    "Stop",
			isGrouped:    true,
			commandKey:   "command",
			limitKey:     "timeout",
			limitUnit:    time.Second,
			defaultLimit: 10 * time.Minute,
			reply:        decisionReply,
		},
		{
			Name:         "gemini",
			Title:        "Gemini CLI",
			Settings:     ".gemini/settings.json",
			FirstUse:     "Start a new session, and trust the folder if you are asked.",
			startEvent:   "SessionStart",
			stopEvent:    "AfterAgent",
			isGrouped:    true,
			commandKey:   "command",
			limitKey:     "timeout",
			limitUnit:    time.Millisecond,
			defaultLimit: time.Minute,
			reply:        decisionReply,
		},
		{
			Name:       "cursor",
			Title:      "Cursor",
			Settings:   ".cursor/hooks.json",
			FirstUse:   "Start a new conversation in a workspace that you trust.",
			startEvent: "sessionStart",
			stopEvent:  "stop",
			commandKey: "command",
			limitKey:   "timeout",
			limitUnit:  time.Second,
			// Cursor does not state its limit, so this is the shortest of the others.
			defaultLimit: 30 * time.Second,
			reply:        cursorReply,
		},
		{
			Name:         "copilot",
			Title:        "Copilot",
			Settings:     ".github/hooks/pawl.json",
			FirstUse:     "Start a new session, and trust the folder if you are asked.",
			startEvent:   "sessionStart",
			stopEvent:    "agentStop",
			commandKey:   "bash",
			limitKey:     "timeoutSec",
			limitUnit:    time.Second,
			defaultLimit: 30 * time.Second,
			reply:        copilotReply,
		},
	}
}

// Names returns the agents' names on the command line.
func Names() (names []string) {
	for _, agent := range Agents() {
		names = append(names, agent.Name)
	}
	return names
}

// Named returns the agent of a name, in any letter case.
func Named(name string) (Agent, error) {
	agent, found := lists.Find(Agents(), func(a Agent) bool { return strings.EqualFold(a.Name, name) })
	if !found {
		return agent, fmt.Errorf("there is no hook for %q: name one of %s", name, strings.Join(Names(), ", "))
	}
	return agent, nil
}

// Answer is what Pawl says to an event. The zero value lets the agent stop, in silence.
type Answer struct {
	// Block, if set, keeps the agent working and tells it what to mend.
	Block string
	// Tell is for the user.
	Tell string
}

// Reply returns the JSON document that the agent reads. It has no key that the agent does not know, since Codex refuses those.
func (a Agent) Reply(answer Answer) any { return a.reply(answer) }

// decision is the reply of Claude Code's protocol, which Codex and Gemini CLI share.
type decision struct {
	Decision      string `json:"decision,omitempty"`
	Reason        string `json:"reason,omitempty"`
	SystemMessage string `json:"systemMessage,omitempty"`
}

func decisionReply(answer Answer) any {
	reply := decision{Reason: answer.Block, SystemMessage: answer.Tell}
	if answer.Block != "" {
		reply.Decision = "block"
	}
	return reply
}

// cursorReply has no place for words to the user. Cursor shows standard error in its panel of hooks.
func cursorReply(answer Answer) any {
	return struct {
		FollowUp string `json:"followup_message,omitempty"`
	}{answer.Block}
}

// copilotReply tells the user through a line of progress, which Copilot shows and then takes for no answer at all.
func copilotReply(answer Answer) any {
	if answer.Block != "" || answer.Tell == "" {
		return decisionReply(Answer{Block: answer.Block})
	}
	return struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}{"progress", answer.Tell}
}
