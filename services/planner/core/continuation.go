package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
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
		given.More = ""
		given.Targets = s.Result.Targets
		return given
	}
	next := contracts.Continuation{
		Goal:      s.Terms.ID,
		Ending:    clip.Middle(fmt.Sprintf("%s. %s", s.Result.Outcome, s.Result.Detail), maxEnding),
		Summary:   s.Result.Summary,
		SummaryBy: s.Result.SummaryBy,
		Targets:   s.Result.Targets,
	}
	branch := s.lastBranch()
	if branch.Draft.Tree != "" && branch.Draft.Tree != s.Terms.Workspace.Snapshot.Tree {
		next.Draft = &branch.Draft
	}
	if s.Trunk == nil {
		next.Transcript = withCallsAnswered(branch)
	}
	return next
}

// lastBranch returns the line of work whose draft is the goal's last. For a graph, only its draft means anything.
func (s State) lastBranch() Branch {
	if s.Trunk != nil {
		return Branch{Draft: s.Trunk.Snapshot}
	}
	if len(s.Steps) == 0 || len(s.Steps[0].Branches) == 0 {
		return Branch{}
	}
	return s.Steps[0].Branches[0]
}

// withCallsAnswered returns a branch's transcript with a result for every call, since a provider refuses a conversation that lacks one.
func withCallsAnswered(branch Branch) []contracts.Entry {
	transcript := slices.Clone(branch.Transcript)
	for _, call := range branch.Turn.Calls[min(branch.Turn.Next, len(branch.Turn.Calls)):] {
		transcript = append(transcript, contracts.Entry{Kind: contracts.EntryUnanswered, Call: call.ID})
	}
	return transcript
}
