package core

import (
	"cmp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// A branch needs a turn to edit and one to submit.
const minBranchTurns = 2

// proposeRound returns the branches that a stuck step should open, or nil. A model that
// gave up is taken at its word, and an outside agent's spend could not be shared out.
func (d *decider) proposeRound(at contracts.Place, impasse contracts.Impasse) *contracts.Round {
	step := d.step(at)
	propose := d.rules.Domain.Search.Strategies
	if propose == nil || step.Searched || impasse.Reason == contracts.ReasonGaveUp || d.branch(at).Actuator != contracts.Model {
		return nil
	}
	strategies := propose(domain.Stuck{Impasse: impasse, Obstacles: step.Last.Obstacles, Vetoes: step.Last.Vetoes})
	strategies = strategies[:min(len(strategies), d.Terms.Limits.MaxBranches)]
	// One share is kept for what comes after the round.
	each := d.share(at).over(len(strategies) + 1)
	if len(strategies) < 2 || each.turns < minBranchTurns {
		return nil
	}
	return &contracts.Round{Strategies: strategies, Turns: each.turns, Reserve: each.Reserve}
}

func (d *decider) startRound(at contracts.Place, impasse contracts.Impasse, round contracts.Round) {
	duty := d.branch(at).Duty
	d.emit(contracts.Event{Place: contracts.Place{Step: at.Step}, Climbed: &contracts.Climbed{Impasse: impasse, Round: &round}})
	for _, strategy := range round.Strategies {
		at.Branch++
		d.restart(at, contracts.Model, duty, contracts.Entry{Kind: contracts.EntryStrategy, Text: impasse.Detail, Reply: strategy.Instruction})
	}
}

// advanceRound chooses only once every branch has ended, so the order of their results does not matter.
func (d *decider) advanceRound(at contracts.Place) {
	branches := d.step(at).Branches[1:]
	if !slices.ContainsFunc(branches, func(b Branch) bool { return b.Parked == nil }) {
		d.endRound(at)
		return
	}
	for i := range branches {
		d.advanceBranch(contracts.Place{Step: at.Step, Branch: i + 2})
	}
}

func (d *decider) endRound(at contracts.Place) {
	step := *d.step(at)
	chose := contracts.Chose{Search: contracts.Search{Step: step.ID}}
	for i, branch := range step.Branches[1:] {
		decision := branch.Parked.Decision
		chose.Branches = append(chose.Branches, contracts.BranchResult{
			Branch: i + 2, Strategy: step.Rung.Round.Strategies[i].Name, Usage: branch.Spent,
			Verdict: decision.Verdict, Energy: decision.Energy, Targets: decision.Targets, Why: clip.Line(decision.Why, maxNote),
		})
	}
	if compare := d.rules.Domain.Search.Compare; compare != nil {
		chose.Advice = clip.Line(compare(step.Checkpoint.Decision.Energy, slices.Clone(chose.Branches)), maxCause)
	}
	best := slices.MinFunc(chose.Branches, better)
	judged := *step.Branches[best.Branch-1].Parked
	if best.Verdict != "" {
		chose.Decision = &judged.Decision
	}
	if best.Verdict.Accepted() {
		chose.Winner = best.Branch
	}
	d.emit(contracts.Event{Place: at, Chose: &chose})
	switch main := mainLine(step.ID); {
	case chose.Winner > 0:
		d.afterGate(main, judged, step.Last)
	case d.step(at).isOutOfRejections():
		d.outOfRejections(main)
	default:
		d.climb(main, step.Rung.Impasse)
	}
}

var verdictOrder = []contracts.Verdict{contracts.HardPass, contracts.Descent, contracts.NoDescent, contracts.Vetoed, ""}

// better orders branches: by hard pass, lower energy, more targets removed, lower cost and smaller id.
func better(a, b contracts.BranchResult) int {
	return cmp.Or(
		cmp.Compare(slices.Index(verdictOrder, a.Verdict), slices.Index(verdictOrder, b.Verdict)),
		cmp.Compare(a.Energy, b.Energy), cmp.Compare(a.Targets, b.Targets),
		cmp.Compare(a.Usage.Cost, b.Usage.Cost), cmp.Compare(a.Usage.Tokens(), b.Usage.Tokens()), cmp.Compare(a.Branch, b.Branch),
	)
}
