package contracts

import "time"

// Delivery asks the detector to push a measured tree to the branch that the goal's spec names.
type Delivery struct {
	Snapshot Snapshot `json:"snapshot"`
	Message  string   `json:"message"`
	// Time dates the commit, so that a second try makes the same one.
	Time time.Time `json:"time"`
}

// Pushed is what came of a Delivery. It has a commit or an error.
type Pushed struct {
	Branch string `json:"branch"`
	Commit string `json:"commit,omitempty"`
	Error  string `json:"error,omitempty"`
}
