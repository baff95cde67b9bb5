package contracts

// Actuator is a way of turning a draft into a better draft.
type Actuator string

// The actuators.
const (
	Mechanical Actuator = "mechanical"
	Model      Actuator = "model"
	Patch      Actuator = "patch"
)

// Action asks toolexec to change a draft.
type Action struct {
	Actuator Actuator `json:"actuator"`
	Draft    Snapshot `json:"draft"`
	// Packet lists the residuals that mechanical fixers should work on.
	Packet Digest `json:"packet,omitempty"`
	// Message and Call locate the model's tool call.
	Message Digest `json:"message,omitempty"`
	Call    int    `json:"call,omitempty"`
	// Stored is the number of bytes that the goal's drafts have taken so far.
	Stored int64 `json:"stored,omitempty"`
}

// Effect is what an action did.
type Effect struct {
	Draft Snapshot `json:"draft"`
	// Output is the text that the model is shown.
	Output Digest `json:"output,omitempty"`
	// Summary is one line for people.
	Summary string `json:"summary"`
	Failed  bool   `json:"failed,omitempty"`
	// Risky asks for the quick checks now, whatever the cadence.
	Risky bool `json:"risky,omitempty"`
	// Stored is the number of bytes that the new draft took.
	Stored int64 `json:"stored,omitempty"`
}

// Prompt asks the model for its next turn.
type Prompt struct {
	Transcript []Entry `json:"transcript"`
	Reserved   Reserve `json:"reserved"`
}

// Reserve is the part of the budget that is set aside for one model call.
type Reserve struct {
	Tokens int64 `json:"tokens"`
	// Cost is zero when the goal has no cost limit.
	Cost float64 `json:"cost,omitempty"`
}

// Entry is one message of a transcript, by reference.
type Entry struct {
	Kind EntryKind `json:"kind"`
	Blob Digest    `json:"blob,omitempty"`
	// Call is the id of the tool call that the entry answers.
	Call string `json:"call,omitempty"`
}

// EntryKind says what an entry's blob holds, and which prompt renders it.
type EntryKind string

// The kinds of transcript entry.
const (
	EntryBrief      EntryKind = "brief"      // a Packet, shown with the goal
	EntryModel      EntryKind = "model"      // a Message
	EntryOutput     EntryKind = "output"     // a tool's text
	EntryCorrection EntryKind = "correction" // a Packet that answers a submission
	EntryPreview    EntryKind = "preview"    // a Packet from the quick checks
	EntryNudge      EntryKind = "nudge"      // no blob: the reply held no tool call
	EntryMalformed  EntryKind = "malformed"  // no blob: the call's arguments were not JSON
)

// Thought is a model's turn, with as much of it as the planner needs.
type Thought struct {
	Message Digest   `json:"message"`
	Calls   []Intent `json:"calls,omitempty"`
	Usage   Usage    `json:"usage"`
}

// Intent is a tool call without its arguments.
type Intent struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Words is a submission's summary, or the reason for giving up.
	Words     string `json:"words,omitempty"`
	Malformed bool   `json:"malformed,omitempty"`
}

// Message is one message of a conversation, in no provider's format.
type Message struct {
	Role      Role       `json:"role"`
	Text      string     `json:"text,omitempty"`
	Reasoning string     `json:"reasoning,omitempty"`
	Calls     []ToolCall `json:"calls,omitempty"`
	// Answers is the id of the call that a RoleTool message answers.
	Answers string `json:"answers,omitempty"`
}

// Role says who speaks in a Message.
type Role string

// The roles.
const (
	RoleSystem    Role = "system"
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleTool      Role = "tool"
)

// ToolCall is a call as the model wrote it. Arguments may not be valid JSON.
type ToolCall struct {
	ID        string `json:"id"`
	Tool      string `json:"tool"`
	Arguments string `json:"arguments"`
}

// Usage is what model calls have spent. Cost is in US dollars, and is left out
// when the model's price is unknown.
type Usage struct {
	ModelCalls   int     `json:"model_calls"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	Cost         float64 `json:"cost,omitempty"`
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.ModelCalls + v.ModelCalls, u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Cost + v.Cost}
}
