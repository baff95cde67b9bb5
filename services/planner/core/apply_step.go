package core

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// applyPlanned gives the goal its only step. That may follow a failed attempt at a graph, of which nothing is kept.
func (s *State) applyPlanned(planned contracts.Planned) {
	s.Trunk = nil
	s.Drafting = nil
	s.Steps = []Step{{ID: planned.Steps[0].ID, Checkpoint: *s.Base, Budget: s.Terms.Rejections}}
}

// applyBegan starts the work on a step of a graph, or moves work that is under way onto a newer trunk.
func (s *State) applyBegan(at contracts.Place, began contracts.Began) {
	if s.step(at) == nil {
		s.Steps = append(s.Steps, Step{ID: at.Step, Checkpoint: *s.Trunk, Budget: began.Rejections})
	}
	step := s.step(at)
	step.Scope = &began.Scope
	step.From = began.From
}

// applyEngaged starts a branch afresh, and opens it if it is new.
func (s *State) applyEngaged(at contracts.Place, engaged contracts.Engaged) {
	step := s.step(at)
	if at.Branch > len(step.Branches) {
		step.Branches = append(step.Branches, Branch{})
	}
	if at.Branch == mainBranch {
		step.Rung = nil
	}
	*s.branch(at) = Branch{
		Actuator: engaged.Actuator,
		Duty:     engaged.Duty,
		Draft:    engaged.Draft,
		Trail:    []string{engaged.Draft.Tree},
		Packet:   engaged.Packet,
	}
}

func (s *State) applyClimbed(at contracts.Place, rung *contracts.Climbed) {
	step := s.step(at)
	step.Rung = rung
	step.Searched = step.Searched || rung.Round != nil
	step.Advised = step.Advised || rung.Person
}

// applyChose ends a round. The winner becomes the main line, and a round without one counts as a single rejection.
func (s *State) applyChose(at contracts.Place, chose contracts.Chose) {
	step := s.step(at)
	step.Rung = nil
	if chose.Winner > 0 {
		winner := step.Branches[chose.Winner-1]
		if winner.Parked.Decision.Verdict.Accepted() {
			step.Checkpoint = *winner.Parked
		} else {
			// It needs an approval, and until then stands as rejected.
			s.addRejection(step, *winner.Parked, winner.Judged.Summary, winner.Judged.Number)
		}
		step.Searched = false
		winner.Parked = nil
		step.Branches = []Branch{winner}
		return
	}

	best := contracts.Decision{Verdict: contracts.NoDescent, Energy: step.Checkpoint.Decision.Energy, Why: "No branch submitted anything."}
	if chose.Decision != nil {
		best = *chose.Decision
	}
	s.addRejection(step, Checkpoint{Decision: best}, "a round of branches", 0)
	step.Branches = []Branch{step.Branches[0]}
}

// addRejection spends one of the step's budget of rejections. The number is the candidate's, or zero for what was no one candidate.
func (s *State) addRejection(step *Step, judged Checkpoint, summary string, number int) {
	attempt := contracts.Attempt{
		Actuator: step.Branches[0].Actuator,
		Tree:     judged.Snapshot.Tree,
		Summary:  summary,
		Verdict:  judged.Decision.Verdict,
		Energy:   judged.Decision.Energy,
		Why:      judged.Decision.Why,
	}
	step.Rejected = lists.Plus(step.Rejected, attempt)
	step.Last = judged.Decision
	// The number is for people. What the step has tried goes to the gate, which has no use for it.
	attempt.Number = number
	s.Attempts = lists.Plus(s.Attempts, attempt)
}
