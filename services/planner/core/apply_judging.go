package core

import (
	"cmp"
	"maps"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// applyOffered starts a judging. A tree that is offered again ends all other work, and one that is unfinished ends that at its place.
func (s *State) applyOffered(at contracts.Place, offered contracts.Offered) {
	s.noteTestChanges(at, offered)
	if offered.Purpose == contracts.ForGate && !offered.IsRepeat() {
		s.Candidates++
	}
	s.setJudging(at, s.newJudging(at, offered))
	s.dropRequests(func(ask Ask) bool { return offered.Again || (offered.Unfinished && ask.Place == at) })
}

func (s *State) noteTestChanges(at contracts.Place, offered contracts.Offered) {
	s.Approved = cmp.Or(offered.Approve, s.Approved)
	if len(offered.TestChanges) > 0 {
		branch := s.branch(at)
		branch.Declared = withDeclared(branch.Declared, offered.TestChanges)
	}
	if len(offered.Waive) > 0 {
		s.Waived = lists.SortedSet(s.Waived, offered.Waive)
		s.Reasons = withDeclared(s.Reasons, offered.TestChanges)
	}
}

// newJudging returns the start of a judging. One that repeats the last at its place, on other terms, starts with all of its evidence.
func (s State) newJudging(at contracts.Place, offered contracts.Offered) *Judging {
	judging := &Judging{Offered: offered, Evidence: map[string]contracts.Digest{}, Approved: s.Approved, Number: s.Candidates}
	if !isGoal(at) {
		judging.Waived = s.Waived
	}
	last := s.lastJudged(at)
	if last != nil && (offered.IsRepeat() || offered.Purpose == contracts.ForBaseline) {
		maps.Copy(judging.Evidence, last.Evidence)
		judging.Number = last.Number
	}
	return judging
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
	ended := &Judged{Judging: *s.judging(at), Decision: decision}
	offered := ended.Offered
	s.setJudging(at, nil)
	if isGoal(at) {
		s.Judged = ended
	}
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
			s.branch(at).Judged = ended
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
	if s.Base == nil {
		s.BaseTook = time.Duration(s.Terms.Limits.Timeout) - s.Deadline.Sub(s.Time)
	}
	s.Base = &base
	if s.Terms.Graph != nil {
		s.Trunk = &Checkpoint{Snapshot: s.firstDraft(), Decision: base.Decision}
	}
}

// firstDraft returns the tree that work starts from, which is the base unless the goal was given another.
func (s State) firstDraft() contracts.Snapshot {
	if earlier := s.Terms.Continues; earlier != nil && earlier.Draft != nil {
		return *earlier.Draft
	}
	if s.Terms.Start != nil {
		return *s.Terms.Start
	}
	return s.Base.Snapshot
}

func (s *State) applyTrunkJudged(judged Checkpoint) {
	s.Closings++
	if judged.Decision.Verdict.Accepted() {
		s.Trunk = &judged
		// The gate waives nothing for the trunk, so no change to a test is left for a person to see.
		s.Waived = nil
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
		s.addRejection(s.step(at), judged, summary, branch.Judged.Number)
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
	s.addRejection(step, judged, "the merge with the other steps", 0)
	step.Checkpoint = judged
	branch := s.branch(mainLine(at.Step))
	branch.Draft = judged.Snapshot
	branch.Trail = []string{judged.Snapshot.Tree}
	branch.Packet = judged.Decision.Packet
}
