package contracts

// Approval is what a person must accept for a candidate to pass, since no measurement can tell
// a change of behaviour that is meant from a cheat. Options.Approve takes its digest.
type Approval struct {
	// Digest covers exactly these changes to tests. It stays the same when only the code changes, or the base moves on.
	Digest  string       `json:"digest"`
	Changes []TestChange `json:"changes"`
	// Omitted counts the changes that the digest covers, and that did not fit in a message.
	Omitted int `json:"omitted,omitempty"`
}

// TestChange sets what a test expected beside what it expects now. After is empty for a test that is gone.
type TestChange struct {
	Kind    VetoKind `json:"kind"`
	Subject string   `json:"subject"`
	Before  string   `json:"before"`
	After   string   `json:"after"`
	// Path is the file that Before and After are from, and Line is where they start, if they have a place.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}
