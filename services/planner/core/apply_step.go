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
		step.Checkpoint = *winner.Parked
		step.Searched = false
		winner.Parked = nil
		step.Branches = []Branch{winner}
		return
	}

	best := contracts.Decision{Verdict: contracts.NoDescent, Energy: step.Checkpoint.Decision.Energy, Why: "No branch submitted anything."}
	if chose.Decision != nil {
		best = *chose.Decision
	}
	s.addRejection(step, Checkpoint{Decision: best}, "a round of branches")
	step.Branches = []Branch{step.Branches[0]}
}

// addRejection spends one of the step's budget of rejections.
func (s *State) addRejection(step *Step, judged Checkpoint, summary string) {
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
	s.Attempts = lists.Plus(s.Attempts, attempt)
}
