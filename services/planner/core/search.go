package core

import (
	"cmp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// minBranchTurns is the least that a branch needs: a turn to edit, and one to submit.
const minBranchTurns = 2

// proposeRound returns the branches that a stuck step should open, or nil if a round would not help.
func (d *decider) proposeRound(at contracts.Place, impasse contracts.Impasse) *contracts.Round {
	step := d.step(at)
	strategiesFor := d.rules.Domain.Search.Strategies
	if strategiesFor == nil || step.Searched {
		return nil
	}
	// A model that gave up is taken at its word, and an outside agent's spend could not be shared out.
	if impasse.Reason == contracts.ReasonGaveUp || d.branch(at).Actuator != contracts.Model {
		return nil
	}
	strategies := strategiesFor(domain.Stuck{Impasse: impasse, Obstacles: step.Last.Obstacles, Vetoes: step.Last.Vetoes})
	strategies = lists.First(strategies, d.Terms.Limits.MaxBranches)
	// One share is kept for what comes after the round.
	each := d.share(at).dividedBy(len(strategies) + 1)
	if len(strategies) < 2 || each.turns < minBranchTurns {
		return nil
	}
	return &contracts.Round{Strategies: strategies, Turns: each.turns, Reserve: each.reserve()}
}

// startRound opens a branch for each strategy. All start from the step's checkpoint.
func (d *decider) startRound(at contracts.Place, impasse contracts.Impasse, round contracts.Round) {
	duty := d.branch(at).Duty
	d.emit(contracts.Event{Place: atStep(at.Step), Climbed: &contracts.Climbed{Impasse: impasse, Round: &round}})
	for i, strategy := range round.Strategies {
		branch := contracts.Place{Step: at.Step, Branch: firstRoundBranch + i}
		why := contracts.Entry{Kind: contracts.EntryStrategy, Text: impasse.Detail, Reply: strategy.Instruction}
		d.restart(branch, contracts.Model, duty, why)
	}
}

// advanceRound ends a round only once every branch has ended, so that the order of their results does not matter.
func (d *decider) advanceRound(at contracts.Place) {
	branches := d.step(at).roundBranches()
	if lists.All(branches, func(b Branch) bool { return b.Phase() == BranchParked }) {
		d.endRound(at)
		return
	}
	for i := range branches {
		d.advanceBranch(contracts.Place{Step: at.Step, Branch: firstRoundBranch + i})
	}
}

// endRound goes on with the best branch if the gate accepted it or it needs only an approval, and otherwise climbs to the next rung.
func (d *decider) endRound(at contracts.Place) {
	step := *d.step(at)
	results := step.roundResults()
	best := slices.MinFunc(results, compareBranches)
	approvable, hasApprovable := lists.Find(results, func(r contracts.BranchResult) bool {
		branch := step.Branches[r.Branch-1]
		return d.needsOnlyApproval(branch, *branch.Parked)
	})
	if hasApprovable && best.Verdict != contracts.HardPass {
		best = approvable
	}
	judged := *step.Branches[best.Branch-1].Parked

	chose := contracts.Chose{Search: contracts.Search{Step: step.ID, Branches: results}}
	if compare := d.rules.Domain.Search.Compare; compare != nil {
		chose.Advice = clip.Line(compare(step.Checkpoint.Decision.Energy, slices.Clone(results)), maxCause)
	}
	if best.Verdict != "" {
		chose.Decision = &judged.Decision
	}
	if best.Verdict.Accepted() || hasApprovable {
		chose.Winner = best.Branch
	}
	d.emit(contracts.Event{Place: at, Chose: &chose})

	main := mainLine(step.ID)
	switch {
	case chose.Winner > 0:
		d.afterGate(main, judged, step.Last)
	case d.step(at).isOutOfRejections():
		d.stopOutOfRejections(main)
	default:
		d.climb(main, step.Rung.Impasse)
	}
}

// roundResults says how each branch of the round ended. All of them must be parked.
func (s Step) roundResults() []contracts.BranchResult {
	var results []contracts.BranchResult
	for i, branch := range s.roundBranches() {
		decision := branch.Parked.Decision
		results = append(results, contracts.BranchResult{
			Branch:   firstRoundBranch + i,
			Strategy: s.Rung.Round.Strategies[i].Name,
			Usage:    branch.Spent,
			Verdict:  decision.Verdict,
			Energy:   decision.Energy,
			Targets:  decision.Targets,
			Why:      clip.Line(decision.Why, maxNote),
		})
	}
	return results
}

// verdictsBestFirst ends with the empty verdict of a branch that submitted nothing.
var verdictsBestFirst = []contracts.Verdict{contracts.HardPass, contracts.Descent, contracts.NoDescent, contracts.Vetoed, ""}

// compareBranches puts the better branch first. The branch's number comes last, so that there is never a tie.
func compareBranches(a, b contracts.BranchResult) int {
	return cmp.Or(
		cmp.Compare(slices.Index(verdictsBestFirst, a.Verdict), slices.Index(verdictsBestFirst, b.Verdict)),
		cmp.Compare(a.Energy, b.Energy),
		cmp.Compare(a.Targets, b.Targets),
		cmp.Compare(a.Usage.Cost, b.Usage.Cost),
		cmp.Compare(a.Usage.Tokens(), b.Usage.Tokens()),
		cmp.Compare(a.Branch, b.Branch),
	)
}
