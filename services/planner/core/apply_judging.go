package core

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// applyOffered starts a judging. With a tree that is offered again, no answer to an earlier request matters, except for its spend.
func (s *State) applyOffered(at contracts.Place, offered contracts.Offered) {
	s.setJudging(at, &Judging{Offered: offered, Evidence: map[string]contracts.Digest{}})
	if !offered.Again {
		return
	}
	for _, ask := range lists.Only(s.Outstanding, Ask.isModelCall) {
		s.Orphans = lists.Plus(s.Orphans, ask.ID)
	}
	s.Outstanding = nil
}

func (s *State) applyWanted(at contracts.Place, wanted contracts.Wanted) {
	judging := s.judging(at)
	judging.Wanted = wanted.Measurements
	judging.Review = wanted.Review
}

func (s *State) applyMeasured(at contracts.Place, answered Ask, reading contracts.Reading) {
	s.judging(at).Evidence[answered.Measurement.Key()] = reading.Evidence
	s.remember(answered, reading)
}

// applyJudged ends a judging, and keeps the tree wherever its purpose and its verdict put it.
func (s *State) applyJudged(at contracts.Place, decision contracts.Decision) {
	offered := s.judging(at).Offered
	s.setJudging(at, nil)
	judged := checkpointOf(offered, decision)

	switch offered.Purpose {
	case contracts.ForBaseline:
		s.applyBaseline(judged)
	case contracts.ForStep:
		s.step(at).Checkpoint = judged
	case contracts.ForPreview:
		s.branch(at).markMeasured()
	case contracts.ForMerge:
		s.applyMergeJudged(at, judged)
	case contracts.ForGate:
		if isGoal(at) {
			s.applyTrunkJudged(judged)
		} else {
			s.applyCandidateJudged(at, judged, offered.Summary)
		}
	}
}

func checkpointOf(offered contracts.Offered, decision contracts.Decision) Checkpoint {
	return Checkpoint{Snapshot: offered.Candidate, Decision: decision, Output: offered.Output}
}

func (b *Branch) markMeasured() {
	b.Mutations = 0
	b.Risky = false
}

func (s *State) applyBaseline(base Checkpoint) {
	s.Base = &base
	if s.Terms.Graph != nil {
		s.Trunk = &Checkpoint{Snapshot: s.firstDraft(), Decision: base.Decision}
	}
}

// firstDraft returns the tree that work starts from, which is the base unless the goal was given another.
func (s State) firstDraft() contracts.Snapshot {
	if s.Terms.Start != nil {
		return *s.Terms.Start
	}
	return s.Base.Snapshot
}

func (s *State) applyTrunkJudged(judged Checkpoint) {
	s.Closings++
	if judged.Decision.Verdict.Accepted() {
		s.Trunk = &judged
	}
}

func (s *State) applyCandidateJudged(at contracts.Place, judged Checkpoint, summary string) {
	branch := s.branch(at)
	branch.markMeasured()
	branch.Packet = judged.Decision.Packet
	switch {
	case inRound(at):
		// Nothing counts for the step until the round has its winner.
		branch.Parked = &judged
	case judged.Decision.Verdict == contracts.Descent && s.Fallback != nil:
		// A tree that does not pass is no better than one that has.
	case judged.Decision.Verdict.Accepted():
		s.step(at).Checkpoint = judged
	default:
		s.addRejection(s.step(at), judged, summary)
	}
}

// applyMergeJudged makes an accepted merge the trunk. A rejected one becomes the step's draft, to be repaired there.
func (s *State) applyMergeJudged(at contracts.Place, judged Checkpoint) {
	step := s.step(at)
	step.Queued = false
	if judged.Decision.Verdict.Accepted() {
		s.Trunk = &judged
		return
	}
	s.addRejection(step, judged, "the merge with the other steps")
	step.Checkpoint = judged
	branch := s.branch(mainLine(at.Step))
	branch.Draft = judged.Snapshot
	branch.Trail = []string{judged.Snapshot.Tree}
	branch.Packet = judged.Decision.Packet
}
