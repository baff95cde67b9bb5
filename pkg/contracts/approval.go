package contracts

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
)

// ApprovalDigits is the number of hexadecimal digits in the digest of an Approval.
const ApprovalDigits = 16

// An approval travels with the rest of a result in one message. These are the bytes that it, and each of its texts, has room for.
const (
	maxApproval    = 64 << 10
	maxExpectation = 4 << 10
	maxTestName    = 1 << 10
)

// Approval is what a person must accept for a candidate to pass, since no measurement can tell
// a change of behaviour that is meant from a cheat. Options.Approve takes its digest.
type Approval struct {
	// Digest covers exactly these changes to tests. It stays the same when only the code changes, or the base moves on.
	Digest  string       `json:"digest"`
	Changes []TestChange `json:"changes"`
	// Omitted counts the changes that the digest covers, and that did not fit in a message.
	Omitted int `json:"omitted,omitempty"`
}

// DeclaredChange is an actuator's word that the goal calls for a change to some tests. It waives nothing.
// It makes the goal wait for a person, where a change that was not declared is rejected.
type DeclaredChange struct {
	// Test is a pattern over the ids of tests and their files, in which * matches anything.
	Test string `json:"test"`
	Why  string `json:"why"`
}

// These bound the declarations of one submission, and the bytes of each of their texts.
const (
	MaxDeclaredChanges = 100
	MaxDeclaredBytes   = 300
)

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

// Edit returns the change without its test and its place. That is the same for all the tests that share one edit.
func (c TestChange) Edit() TestChange {
	return TestChange{Kind: c.Kind, Before: c.Before, After: c.After}
}

// Fitted returns the approval cut to its room in a message, with Omitted counting the changes that were left out. Nil stays nil.
// One test of each edit gets its room first, so that many tests which share an edit cannot hide another.
func (a *Approval) Fitted() *Approval {
	if a == nil {
		return nil
	}
	changes := make([]TestChange, len(a.Changes))
	for i, change := range a.Changes {
		changes[i] = change.clipped()
	}
	room := maxApproval
	var kept []int
	for _, i := range firstOfEachEditFirst(a.Changes) {
		size := len(JSONOf(changes[i])) + len(",")
		if size <= room {
			room -= size
			kept = append(kept, i)
		}
	}
	slices.Sort(kept)

	fitted := &Approval{Digest: a.Digest, Changes: []TestChange{}, Omitted: a.Omitted + len(changes) - len(kept)}
	for _, i := range kept {
		fitted.Changes = append(fitted.Changes, changes[i])
	}
	return fitted
}

func (c TestChange) clipped() TestChange {
	c.Subject = clipOnce(c.Subject, maxTestName)
	c.Before = clipOnce(c.Before, maxExpectation)
	c.After = clipOnce(c.After, maxExpectation)
	return c
}

// clipOnce cuts a long text to well under the limit, so that it is not cut again for the words that mark the cut.
func clipOnce(text string, limit int) string {
	const roomForMark = 100
	if len(text) <= limit {
		return text
	}
	return clip.Middle(text, limit-roomForMark)
}

// firstOfEachEditFirst returns the indexes of some changes, with those that repeat an earlier edit at the end.
func firstOfEachEditFirst(changes []TestChange) []int {
	var firsts, repeats []int
	isSeen := map[TestChange]bool{}
	for i, change := range changes {
		if isSeen[change.Edit()] {
			repeats = append(repeats, i)
			continue
		}
		isSeen[change.Edit()] = true
		firsts = append(firsts, i)
	}
	return append(firsts, repeats...)
}
