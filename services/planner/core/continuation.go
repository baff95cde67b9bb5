package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxEnding bounds what a continuation is told of how the earlier goal ended.
const maxEnding = 2000

// ContinuationOf returns what a new goal would take over from the goal with these records.
// Its Draft is the goal's last draft, also for a goal that is still open.
func ContinuationOf(records []journal.Sealed) contracts.Continuation {
	var s State
	for _, record := range records {
		s = Replay(s, record)
	}
	return s.continuation()
}

func (s State) continuation() contracts.Continuation {
	if s.Terms.Continues != nil && len(s.Steps) == 0 && s.Trunk == nil {
		// The goal ended before its work began, so it hands on what it was given.
		given := *s.Terms.Continues
		given.Goal = s.Terms.ID
		if s.Targets != nil || given.More != "" {
			given.Targets = s.Targets
		}
		given.More = ""
		return given
	}
	next := contracts.Continuation{
		Draft:     s.lastDraft(),
		Goal:      s.Terms.ID,
		Ending:    clip.Middle(fmt.Sprintf("%s. %s", s.Result.Outcome, s.Result.Detail), maxEnding),
		Summary:   s.Result.Summary,
		SummaryBy: s.Result.SummaryBy,
		Targets:   s.Targets,
	}
	if s.Trunk == nil && len(s.Steps) > 0 {
		next.Transcript = s.Steps[0].Branches[0].closedTranscript()
	}
	return next
}

// lastDraft returns the tree that holds most of the goal's work, accepted or not. It returns nil if that is the base.
func (s State) lastDraft() *contracts.Snapshot {
	base := s.Terms.Workspace.Snapshot
	if base == nil || s.isUnmeasured() {
		return nil
	}
	candidates := []contracts.Snapshot{s.currentDraft(), s.LastDraft}
	if earlier := s.Terms.Continues; earlier != nil && earlier.Draft != nil {
		candidates = append(candidates, *earlier.Draft)
	}
	// A branch that has just started afresh has nothing, while the one before it had.
	holdsWork := func(c contracts.Snapshot) bool { return c.Tree != "" && c.Tree != base.Tree }
	draft, found := lists.Find(candidates, holdsWork)
	if !found {
		return nil
	}
	return &draft
}

// currentDraft returns the main line's draft. In a graph that is the draft of a step which has all of the trunk in it, or else the trunk.
func (s State) currentDraft() contracts.Snapshot {
	for _, step := range s.Steps {
		if len(step.Branches) == 0 {
			continue
		}
		draft := step.Branches[0].Draft
		if s.Trunk == nil {
			return draft
		}
		hasTrunk := step.From.Tree == s.Trunk.Snapshot.Tree || step.Checkpoint.Snapshot.Tree == s.Trunk.Snapshot.Tree
		if hasTrunk && draft.Tree != s.Trunk.Snapshot.Tree {
			return draft
		}
	}
	return s.bestCheckpoint().Snapshot
}

// closedTranscript returns a branch's transcript with a result for every call, since a provider refuses a conversation that lacks one.
func (b Branch) closedTranscript() []contracts.Entry {
	transcript := slices.Clone(b.Transcript)
	for _, call := range b.Turn.Calls[min(b.Turn.Next, len(b.Turn.Calls)):] {
		transcript = append(transcript, contracts.Entry{Kind: contracts.EntryUnanswered, Call: call.ID})
	}
	return transcript
}

// hasWorkToTakeUp reports whether the goal starts from an earlier one's draft or conversation.
func (s State) hasWorkToTakeUp() bool {
	earlier := s.Terms.Continues
	return earlier != nil && (earlier.Draft != nil || len(earlier.Transcript) > 0) && s.Terms.Actuators[0] != contracts.Patch
}

// takeUp hands an earlier goal's work straight to the reader, since the fixers have had their turn. With no reader, it goes to the gate.
func (d *decider) takeUp(at contracts.Place, from Checkpoint) {
	earlier := d.Terms.Continues
	reader, hasReader := d.reader()
	engaged := contracts.Engaged{Actuator: reader, Draft: from.Snapshot, Packet: from.Decision.Packet}
	if reader == contracts.Model {
		engaged.Duty = contracts.Acting
	}
	d.brief(at, engaged)
	if !hasReader {
		offered := contracts.Offered{Purpose: contracts.ForGate, Candidate: from.Snapshot, Summary: earlier.Summary, By: earlier.SummaryBy}
		d.emit(contracts.Event{Place: at, Offered: &offered})
		return
	}
	// An outside agent starts each run afresh, and could do nothing with a model's calls.
	if reader == contracts.Model && len(earlier.Transcript) > 0 {
		brief := d.branch(at).Transcript[0]
		d.emit(contracts.Event{Place: at, Compacted: &contracts.Compacted{Transcript: carriedOver(brief, earlier.Transcript)}})
	}
	d.tell(at, contracts.Entry{Kind: contracts.EntryContinued, Text: earlier.Ending, Reply: earlier.More})
}

// carriedOver returns an earlier transcript under the new goal's brief, without the warnings about a budget that no longer binds.
func carriedOver(brief contracts.Entry, earlier []contracts.Entry) []contracts.Entry {
	transcript := []contracts.Entry{brief}
	for _, entry := range earlier {
		entry.Earlier = isReply(entry)
		if entry.Kind != contracts.EntryBrief && entry.Kind != contracts.EntryBudget {
			transcript = append(transcript, entry)
		}
	}
	return transcript
}
