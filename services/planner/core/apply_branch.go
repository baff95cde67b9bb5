package core

import (
	"cmp"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// applyThought takes in a model's reply. If that is a turn, its calls become the ones to answer.
func (s *State) applyThought(e contracts.Event, answered Ask) {
	isOrphan := answered.ID == 0
	if isOrphan {
		s.Orphans = lists.Without(s.Orphans, func(id int) bool { return id == e.Request })
		return
	}
	thought := e.Thought
	if thought.Outage == nil {
		s.Outages.InARow = 0
	}
	branch := s.branch(e.Place)
	if branch == nil {
		return
	}
	branch.Spent = branch.Spent.Plus(thought.Usage)
	branch.Overflowed = branch.Overflowed || thought.Overflow

	// A summary, an approach and an opinion are no turns. Each is taken in by an event of its own.
	isTurn := answered.isTurn() || isGoal(answered.Place)
	if !isTurn || thought.Overflow || thought.Failure != nil {
		return
	}
	idle := 0
	if len(thought.Calls) == 0 && !thought.CutOff {
		idle = branch.Turn.Idle + 1
	}
	branch.LastCall = thought.Usage
	branch.Turn = Turn{Message: thought.Message, Calls: thought.Calls, Idle: idle}
	branch.addEntry(contracts.Entry{Kind: contracts.EntryModel, Blob: thought.Message})
}

func (s *State) applyActed(at contracts.Place, request int, effect contracts.Effect) {
	s.Stored += effect.Stored
	branch := s.branch(at)
	if branch == nil {
		// The action was a merge, which belongs to the step as a whole.
		return
	}
	branch.Approved = ""
	branch.Scratch = cmp.Or(effect.Scratch, branch.Scratch)
	if effect.Question != nil {
		branch.Held = &effect
		branch.HeldBy = request
		return
	}
	if effect.Refused {
		branch.Refusals = lists.Plus(branch.Refusals, effect.Call)
	} else {
		branch.Refusals = nil
	}
	branch.Rounds++
	if effect.Draft.Tree != branch.Draft.Tree {
		branch.Draft = effect.Draft
		branch.Mutations++
		branch.Risky = branch.Risky || effect.Risky
		branch.Trail = lists.Plus(branch.Trail, effect.Draft.Tree)
		if isReader(branch.Actuator) {
			s.LastDraft = effect.Draft
		}
	}
}

func (s *State) applyTold(at contracts.Place, entry contracts.Entry) {
	branch := s.branch(at)
	if branch == nil {
		return
	}
	branch.addEntry(entry)
	branch.Warned = branch.Warned || entry.Kind == contracts.EntryBudget
	s.noteWords(entry)
	if entry.Kind == contracts.EntryApproach {
		s.step(at).Approach = entry.Blob
	}
	if entry.Kind == contracts.EntryUntested {
		s.Fallback = &Fallback{Checkpoint: s.step(at).Checkpoint, Summary: s.Result.Summary, TimeLeft: s.Deadline.Sub(s.Time)}
	}
}

// addEntry adds to the transcript. An entry that answers a call moves the turn on to the next one.
func (b *Branch) addEntry(entry contracts.Entry) {
	b.Transcript = lists.Plus(b.Transcript, entry)
	if entry.Call != "" {
		b.Turn.Next++
	}
}

func (s *State) applyCompacted(at contracts.Place, compacted contracts.Compacted) {
	branch := s.branch(at)
	if branch == nil {
		return
	}
	branch.Transcript = compacted.Transcript
	branch.Overflowed = false
	// A warning about the budget is not kept, so it has to be given again.
	branch.Warned = false
	if s.Terms.Continues != nil && branch.Scratch == "" {
		// The conversation may speak of files that commands left in the earlier goal. Any name makes toolexec say that they are gone.
		branch.Scratch = "earlier"
	}
}

func (s *State) applyResponded(at contracts.Place, question *contracts.Question, response contracts.Response) {
	if question != nil && question.Kind == contracts.ApproveTests {
		s.applyWordOnTests(at, response)
		return
	}
	branch := s.branch(at)
	if branch == nil {
		// The question was about a step or the goal, or its step has been dropped.
		return
	}
	branch.Held = nil
	if response.Choice == contracts.Approve {
		branch.Approved = response.Digest
	} else {
		branch.Rounds++
	}
}

// applyWordOnTests remembers a refusal, after which an actuator has to declare its changes anew. An approval comes with the next offer.
func (s *State) applyWordOnTests(at contracts.Place, response contracts.Response) {
	if response.Choice == contracts.Approve {
		return
	}
	s.Refused = lists.Plus(s.Refused, response.Digest)
	if !isGoal(at) {
		s.branch(at).Declared = nil
	}
}

// applyParked ends a branch of a round that has submitted nothing.
func (s *State) applyParked(at contracts.Place, impasse contracts.Impasse) {
	branch := s.branch(at)
	if branch == nil {
		return
	}
	branch.Parked = &Checkpoint{Decision: contracts.Decision{Why: impasse.Detail}}
	branch.Judging = nil
}
