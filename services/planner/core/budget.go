package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// allowance is an amount of the goal's three budgets for models. Its cost is zero in a goal without a cost limit.
type allowance struct {
	turns  int
	tokens int64
	cost   float64
}

func allowanceOf(turns int, reserve contracts.Reserve) allowance {
	return allowance{turns: turns, tokens: reserve.Tokens, cost: reserve.Cost}
}

func (a allowance) reserve() contracts.Reserve {
	return contracts.Reserve{Tokens: a.tokens, Cost: a.cost}
}

func (a allowance) plus(b allowance) allowance {
	return allowance{turns: a.turns + b.turns, tokens: a.tokens + b.tokens, cost: a.cost + b.cost}
}

func (a allowance) minus(b allowance) allowance {
	return allowance{turns: a.turns - b.turns, tokens: a.tokens - b.tokens, cost: a.cost - b.cost}
}

func (a allowance) dividedBy(n int) allowance {
	return allowance{turns: a.turns / n, tokens: a.tokens / int64(n), cost: a.cost / float64(n)}
}

// leftAfter returns what remains once something has been spent, which is never less than nothing.
func (a allowance) leftAfter(spent contracts.Usage) allowance {
	return allowance{
		turns:  max(a.turns-spent.ModelCalls, 0),
		tokens: max(a.tokens-spent.Budgeted(), 0),
		cost:   max(a.cost-spent.Cost, 0),
	}
}

// leftFor returns what a branch of the step's round may still spend.
func (s Step) leftFor(b Branch) allowance {
	round := s.Rung.Round
	return allowanceOf(round.Turns, round.Reserve).leftAfter(b.Spent)
}

func (a Ask) isModelCall() bool { return a.Reserved != nil }

// reserved returns what is set aside: for the calls under way, and for the branches of rounds.
func (s State) reserved() allowance {
	var total allowance
	for _, ask := range s.Outstanding {
		// A call in a round is paid from its branch's allowance, which is counted below.
		if ask.isModelCall() && !inRound(ask.Place) {
			total = total.plus(allowanceOf(1, *ask.Reserved))
		}
	}
	for _, step := range s.Steps {
		for _, branch := range step.roundBranches() {
			if branch.Phase() != BranchParked {
				total = total.plus(step.leftFor(branch))
			}
		}
	}
	return total
}

func (s State) wholeAllowance() allowance {
	limits := s.Terms.Limits
	return allowance{turns: limits.MaxTurns, tokens: limits.MaxTokens, cost: limits.MaxCost}
}

// share returns what a call at the place may spend. Steps that run side by side
// share what is free, so that together they cannot overspend.
func (s State) share(at contracts.Place) allowance {
	if inRound(at) {
		return s.step(at).leftFor(*s.branch(at))
	}
	free := s.wholeAllowance().leftAfter(s.Result.Usage).minus(s.reserved())

	callers := 1
	for _, step := range s.Steps {
		mayCallSoon := step.ID != at.Step && !step.isStuck() && !s.isCallingModel(step.ID)
		if mayCallSoon {
			callers++
		}
	}
	share := free.dividedBy(callers)
	// A turn cannot be divided, so the last few go to those who ask first.
	share.turns = max(share.turns, min(free.turns, 1))
	return share
}

func (s State) isCallingModel(step string) bool {
	return slices.ContainsFunc(s.Outstanding, func(ask Ask) bool { return ask.Step == step && ask.isModelCall() })
}
