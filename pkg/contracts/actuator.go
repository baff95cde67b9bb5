package contracts

// Actuator is a way of turning a draft into a better draft.
type Actuator string

// The actuators.
const (
	Mechanical Actuator = "mechanical"
	Model      Actuator = "model"
	Agent      Actuator = "agent"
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
	// Transcript is what an outside agent is told.
	Transcript []Entry `json:"transcript,omitempty"`
	// Approved is the digest of the call that a person has allowed.
	Approved Digest `json:"approved,omitempty"`
	// Stored is the number of bytes that the goal's drafts have taken so far.
	Stored int64 `json:"stored,omitempty"`
	// From is the tree that a step of a graph rests on. A file that it lacks is new, and the step may write it whatever its scope.
	From *Snapshot `json:"from,omitempty"`
	// Scratch is the latest that an Effect of the branch gave.
	Scratch string `json:"scratch,omitempty"`
	// Merge, if set, is done in place of any actuator's work.
	Merge *Merge `json:"merge,omitempty"`
}

// Effect is what an action did.
type Effect struct {
	Draft Snapshot `json:"draft"`
	// Output is the text that the model is shown.
	Output Digest `json:"output,omitempty"`
	// Summary is one line for people.
	Summary string `json:"summary"`
	Failed  bool   `json:"failed,omitempty"`
	// Scratch is toolexec's own name for the temporary and ignored files that the branch's commands have left.
	Scratch string `json:"scratch,omitempty"`
	// Explanation is an outside agent's own account of its work, and TestChanges are those that it declared in this round.
	Explanation string           `json:"explanation,omitempty"`
	TestChanges []DeclaredChange `json:"test_changes,omitempty"`
	// Refused says that the action was not allowed, and the draft is as it was.
	Refused bool `json:"refused,omitempty"`
	// Call is the same for two calls with the same arguments on the same draft.
	Call Digest `json:"call,omitempty"`
	// Question holds the effect back until a person has responded.
	Question *Question `json:"question,omitempty"`
	// Risky asks for the quick checks now, whatever the cadence.
	Risky bool `json:"risky,omitempty"`
	// Stored is the number of bytes that the new draft took.
	Stored int64 `json:"stored,omitempty"`
	// Conflicts lists the files that a merge could not join.
	Conflicts []string `json:"conflicts,omitempty"`
}
