package contracts

import "time"

// Delivery asks the detector to push a measured tree to the branch that the goal's spec names.
type Delivery struct {
	Snapshot Snapshot `json:"snapshot"`
	Message  string   `json:"message"`
	// Time dates the commit, so that a second try makes the same one.
	Time time.Time `json:"time"`
	// Ending is set if the branch gets a pull request. It is the result with which the goal will end, for the description.
	Ending *Result `json:"ending,omitempty"`
}

// Pushed is what came of a Delivery. It has a commit or an error, or both if only the pull request failed.
type Pushed struct {
	Branch string `json:"branch"`
	Commit string `json:"commit,omitempty"`
	// PullRequest is the address of the branch's pull request, and IsDraft says that its changes to tests have yet to be approved.
	PullRequest string `json:"pull_request,omitempty"`
	IsDraft     bool   `json:"draft,omitempty"`
	Error       string `json:"error,omitempty"`
}
