package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Branches are numbered from 1. The first is the step's main line, and those of a round follow it.
const (
	mainBranch       = 1
	firstRoundBranch = 2
)

// atGoal is the place of what concerns no one step.
var atGoal = contracts.Place{}

// atStep returns the place of what concerns a step as a whole, such as its merge.
func atStep(step string) contracts.Place { return contracts.Place{Step: step} }

// mainLine returns the place of a step's own line of work.
func mainLine(step string) contracts.Place { return contracts.Place{Step: step, Branch: mainBranch} }

func isGoal(at contracts.Place) bool { return at.Step == "" }

func inRound(at contracts.Place) bool { return at.Branch >= firstRoundBranch }

// step returns the step that a place is in. It returns nil for the goal itself, and for a step that nobody works on.
func (s State) step(at contracts.Place) *Step {
	i := slices.IndexFunc(s.Steps, func(step Step) bool { return step.ID == at.Step })
	if i < 0 {
		return nil
	}
	return &s.Steps[i]
}

// branch returns the branch at a place, or nil. The goal's own branch is the conversation with the planning model.
func (s State) branch(at contracts.Place) *Branch {
	if isGoal(at) && s.Drafting != nil {
		return &s.Drafting.Branch
	}
	step := s.step(at)
	if step == nil || at.Branch < mainBranch || at.Branch > len(step.Branches) {
		return nil
	}
	return &step.Branches[at.Branch-1]
}

// roundBranches returns the branches of the step's round. There are none unless it is in one.
func (s Step) roundBranches() []Branch {
	if len(s.Branches) < firstRoundBranch {
		return nil
	}
	return s.Branches[firstRoundBranch-1:]
}

// judging returns what is being judged at a place, or nil.
func (s State) judging(at contracts.Place) *Judging {
	if isGoal(at) {
		return s.Judging
	}
	if branch := s.branch(at); branch != nil {
		return branch.Judging
	}
	if step := s.step(at); step != nil && at.Branch == 0 {
		return step.Judging
	}
	return nil
}

// lastJudged returns the last judging of the goal itself, or a branch's last candidate. It returns nil if there is none.
func (s State) lastJudged(at contracts.Place) *Judged {
	if isGoal(at) {
		return s.Judged
	}
	if branch := s.branch(at); branch != nil {
		return branch.Judged
	}
	return nil
}

// setJudging starts the judging at a place, or with nil ends it. The place must exist.
func (s *State) setJudging(at contracts.Place, judging *Judging) {
	switch {
	case isGoal(at):
		s.Judging = judging
	case at.Branch == 0:
		s.step(at).Judging = judging
	default:
		s.branch(at).Judging = judging
	}
}

// ask returns the outstanding request with an id, and whether there is one.
func (s State) ask(id int) (Ask, bool) {
	return lists.Find(s.Outstanding, func(a Ask) bool { return a.ID == id })
}

// isBusyAt reports whether a request that was made at the place has no answer yet, or is put off.
func (s State) isBusyAt(at contracts.Place) bool {
	isPutOff := slices.ContainsFunc(s.Outages.Deferrals, func(d Deferral) bool { return d.Place == at })
	return isPutOff || slices.ContainsFunc(s.Outstanding, func(a Ask) bool { return a.Place == at })
}
