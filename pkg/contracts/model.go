package contracts

// Duty is what a model is called for. Each duty may have a model of its own.
type Duty string

// The duties.
const (
	Acting       Duty = "act"
	Planning     Duty = "plan"
	Escalating   Duty = "escalate"
	Adjudicating Duty = "adjudicate"
)

// Endpoint is a model and where it is served.
type Endpoint struct {
	Provider string `json:"provider"`
	Model    string `json:"model"`
	BaseURL  string `json:"base_url,omitempty"`
	Price    *Price `json:"price,omitempty"`
}

// String returns the model as --model names it.
func (e Endpoint) String() string { return e.Provider + "/" + e.Model }

// Price is a model's cost in US dollars per million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
	// CacheRead and CacheWrite are for the input that a prompt cache serves or takes in. Zero means Input.
	CacheRead  float64 `json:"cache_read,omitempty"`
	CacheWrite float64 `json:"cache_write,omitempty"`
}

// Prompt asks a model for its next reply.
type Prompt struct {
	Duty Duty `json:"duty"`
	// Compact asks for a summary of the transcript, in place of its next turn.
	Compact bool `json:"compact,omitempty"`
	// Targeting asks which of the failures in the transcript's brief the goal is about.
	Targeting  bool    `json:"targeting,omitempty"`
	Transcript []Entry `json:"transcript"`
	Reserved   Reserve `json:"reserved"`
	// Case is set when the planning model works on the goal's graph.
	Case *PlanningCase `json:"case,omitempty"`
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
	// Text is a few words in place of a blob, such as a question. Reply is what answers them, such as a person's answer or a strategy.
	// In a correction, they list the changed tests that were not declared, and those that were.
	Text  string `json:"text,omitempty"`
	Reply string `json:"reply,omitempty"`
	// Call is the id of the tool call that the entry answers.
	Call string `json:"call,omitempty"`
	// Earlier marks a model's reply that was made in the goal that this one continues.
	Earlier bool `json:"earlier,omitempty"`
	// Tolerates marks a brief whose goal leaves some of the base's failures alone.
	Tolerates bool `json:"tolerates,omitempty"`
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
	EntryApproach   EntryKind = "approach"   // a Message from the planning model
	EntrySummary    EntryKind = "summary"    // a Message that stands for earlier entries
	EntryReview     EntryKind = "review"     // a patch for the adjudicator
	EntryRefusal    EntryKind = "refusal"    // why an outside agent's round was undone
	EntryUntested   EntryKind = "untested"   // no blob: the changed lines of a passing submission that no test runs
	EntryDeclined   EntryKind = "declined"   // no blob: a person refused, or did not respond
	EntryAnswer     EntryKind = "answer"     // no blob: a person's answer
	EntryTakeover   EntryKind = "takeover"   // no blob: why the last actuator was replaced
	EntryStep       EntryKind = "step"       // no blob: the step to work on
	EntryStrategy   EntryKind = "strategy"   // no blob: how a branch should go about it
	EntryAdvice     EntryKind = "advice"     // no blob: what a person said of a step that was stuck
	EntryUnanswered EntryKind = "unanswered" // no blob: the goal ended before the call had its result
	EntryUnapproved EntryKind = "unapproved" // no blob: the changes to tests that a person refused, and why
	EntryBudget     EntryKind = "budget"     // no blob: what is left of a budget that is nearly spent
	EntryContinued  EntryKind = "continued"  // no blob: how the earlier goal ended, and what more is asked
	EntryCutOff     EntryKind = "cut_off"    // no blob: the reply reached the limit on output
	EntryFindings   EntryKind = "findings"   // no blob: why a proposal or an output is not valid
)

// Thought is a model's turn, with as much of it as the planner needs.
type Thought struct {
	Message Digest   `json:"message,omitempty"`
	Calls   []Intent `json:"calls,omitempty"`
	// Usage covers the tries that failed too.
	Usage Usage `json:"usage"`
	// Model is the one that replied, and Prompt the digest of all that it was sent.
	Model  string `json:"model,omitempty"`
	Prompt Digest `json:"prompt,omitempty"`
	// Said is the start of a turn that held no call.
	Said string `json:"said,omitempty"`
	// Objection is the adjudicator's reason to veto a candidate, if it has one.
	Objection string `json:"objection,omitempty"`
	// Overflow says that there is no reply because the transcript is too long, and Failure that there is none for another cause.
	Overflow bool     `json:"overflow,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
	// Outage is set beside a Failure that may pass, so that the planner can wait and ask again.
	Outage *Outage `json:"outage,omitempty"`
	// CutOff says that the reply ended at the limit on its output, and not where the model meant it to.
	CutOff bool `json:"cut_off,omitempty"`
	// Targets answers a Prompt with Targeting. It is nil if the model gave no valid answer.
	Targets *Targets `json:"targets,omitempty"`
}

// Outage describes a provider's fault that may pass, such as an overload or a rate limit.
type Outage struct {
	// RetryAfter is how long the provider asks to be left alone, or zero if it does not say.
	RetryAfter Duration `json:"retry_after,omitempty"`
}

// Intent is a tool call without its arguments.
type Intent struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Words is a submission's summary, or the reason for giving up.
	Words     string `json:"words,omitempty"`
	Malformed bool   `json:"malformed,omitempty"`
	// TestChanges are those that a submission declares.
	TestChanges []DeclaredChange `json:"test_changes,omitempty"`
	// Value is a submission's output, or all the arguments of a planning model's call. Those arguments are not recorded in the log.
	Value JSON `json:"value,omitempty"`
}

// Message is one message of a conversation, in no provider's format.
type Message struct {
	Role  Role       `json:"role"`
	Text  string     `json:"text,omitempty"`
	Calls []ToolCall `json:"calls,omitempty"`
	// Answers is the id of the call that a RoleTool message answers.
	Answers string `json:"answers,omitempty"`
	// Native is what the provider wants sent back untouched, such as reasoning and
	// its signatures. Only Model, which wrote the message, gets it.
	Native string `json:"native,omitempty"`
	Model  string `json:"model,omitempty"`
	// ContextTokens is the server's count of the conversation up to and including this reply.
	// CachedTokens is how much of that call's input a prompt cache served.
	ContextTokens int64 `json:"context_tokens,omitempty"`
	CachedTokens  int64 `json:"cached_tokens,omitempty"`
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
	ModelCalls   int   `json:"model_calls"`
	InputTokens  int64 `json:"input_tokens"`
	OutputTokens int64 `json:"output_tokens"`
	// CachedTokens is the part of the input that a prompt cache served.
	CachedTokens int64   `json:"cached_tokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
	// Unknown says that an outside agent worked too, whose spend is not counted.
	Unknown bool `json:"unknown,omitempty"`
}

// Tokens returns input and output tokens together.
func (u Usage) Tokens() int64 { return u.InputTokens + u.OutputTokens }

// cachedTokensPerToken is how many tokens from a prompt cache count as one, which is about what providers charge for them.
const cachedTokensPerToken = 10

// Budgeted returns the tokens that count against a budget, in which those that a prompt cache served count as a tenth.
func (u Usage) Budgeted() int64 {
	return u.Tokens() - u.CachedTokens + u.CachedTokens/cachedTokensPerToken
}

// Plus returns the sum of u and v.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		ModelCalls:   u.ModelCalls + v.ModelCalls,
		InputTokens:  u.InputTokens + v.InputTokens,
		OutputTokens: u.OutputTokens + v.OutputTokens,
		CachedTokens: u.CachedTokens + v.CachedTokens,
		Cost:         u.Cost + v.Cost,
		Unknown:      u.Unknown || v.Unknown,
	}
}
