package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// What a person says holds for the whole goal. So every branch hears it before its next
// turn: those that run beside the one that asked, and those that start later.

// isPersonsWord reports whether an entry holds something that a person said about the goal.
func isPersonsWord(e contracts.Entry) bool {
	return e.Kind == contracts.EntryAnswer || e.Kind == contracts.EntryUnapproved
}

// withoutCall returns an entry that can stand in any transcript, since it answers no call.
func withoutCall(e contracts.Entry) contracts.Entry {
	e.Call = ""
	return e
}

// noteWords keeps those of some entries that hold a person's words.
func (s *State) noteWords(entries ...contracts.Entry) {
	for _, entry := range lists.Only(entries, isPersonsWord) {
		if !slices.Contains(s.Words, withoutCall(entry)) {
			s.Words = lists.Plus(s.Words, withoutCall(entry))
		}
	}
}

// tellWords tells a branch all that people have said and that it has yet to hear.
func (d *decider) tellWords(at contracts.Place) {
	transcript := d.branch(at).Transcript
	for _, word := range d.Words {
		if !slices.ContainsFunc(transcript, func(e contracts.Entry) bool { return withoutCall(e) == word }) {
			d.tell(at, word)
		}
	}
}
