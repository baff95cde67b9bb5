package core

import "github.com/pawl-dev/pawl/pkg/contracts"

// allowance is an amount of the goal's budgets.
type allowance struct {
	turns int
	contracts.Reserve
}

func (a allowance) plus(b allowance, times int) allowance {
	return allowance{a.turns + times*b.turns, contracts.Reserve{Tokens: a.Tokens + int64(times)*b.Tokens, Cost: a.Cost + float64(times)*b.Cost}}
}

func (a allowance) over(n int) allowance {
	return allowance{a.turns / n, contracts.Reserve{Tokens: a.Tokens / int64(n), Cost: a.Cost / float64(n)}}
}

// less takes off what has been spent. A goal without a cost limit reserves no cost.
func (a allowance) less(u contracts.Usage) allowance {
	return allowance{max(a.turns-u.ModelCalls, 0), contracts.Reserve{Tokens: max(a.Tokens-u.Tokens(), 0), Cost: max(a.Cost-u.Cost, 0)}}
}

func (s Step) allowance(b Branch) allowance {
	return allowance{s.Rung.Round.Turns, s.Rung.Round.Reserve}.less(b.Spent)
}

// reserved returns what is set aside: for the calls under way, and for the branches of rounds.
func (s State) reserved() (held allowance) {
	for _, ask := range s.Outstanding {
		if ask.Reserved != nil && !inRound(ask.Place) {
			held = held.plus(allowance{1, *ask.Reserved}, 1)
		}
	}
	for _, step := range s.Steps {
		for i, branch := range step.Branches {
			if i > 0 && branch.Parked == nil {
				held = held.plus(step.allowance(branch), 1)
			}
		}
	}
	return held
}

// share returns what a call at the place may spend. Steps that run side by side
// share what is free, so that together they cannot overspend.
func (s State) share(at contracts.Place) allowance {
	if inRound(at) {
		return s.step(at).allowance(*s.branch(at))
	}
	limits := s.Terms.Limits
	callers := 1
	for _, step := range s.Steps {
		if step.ID != at.Step && step.Rung == nil && !s.isCallingModel(step.ID) {
			callers++
		}
	}
	free := allowance{limits.MaxTurns, contracts.Reserve{Tokens: limits.MaxTokens, Cost: limits.MaxCost}}.less(s.Result.Usage).plus(s.reserved(), -1)
	share := free.over(callers)
	share.turns = max(share.turns, min(free.turns, 1))
	return share
}

func (s State) isCallingModel(step string) bool {
	for _, ask := range s.Outstanding {
		if ask.Step == step && ask.Reserved != nil {
			return true
		}
	}
	return false
}
