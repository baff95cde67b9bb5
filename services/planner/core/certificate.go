package core

import (
	"maps"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxAttempts is how many of the latest attempts a certificate lists, so that it fits in a message.
const maxAttempts = 20

// certificate says what is left to do in a goal that stopped short, what was tried and what was spent.
// The account is nil if time ran out before the base was measured.
func (d *decider) certificate(account *contracts.Account) *contracts.Certificate {
	// No list is nil, because JSON would write that as null.
	c := &contracts.Certificate{
		Residuals:  []contracts.Residual{},
		Components: map[string]float64{},
		Directions: []contracts.Direction{},
		Attempts:   append([]contracts.Attempt{}, lists.Last(d.Attempts, maxAttempts)...),
		Budgets:    d.budgets(),
	}
	if account != nil {
		c.Residuals = append(c.Residuals, account.Residuals...)
		c.Directions = append(c.Directions, account.Directions...)
		maps.Copy(c.Components, account.Components)
	}
	return c
}

func (d *decider) budgets() contracts.Budgets {
	limits := d.Terms.Limits
	usage := d.Result.Usage
	timeout := time.Duration(limits.Timeout)
	timeUsed := timeout - d.Deadline.Sub(d.now)
	return contracts.Budgets{
		Rejections: d.rejectionsSpent(),
		Turns:      contracts.Spent{Used: int64(usage.ModelCalls), Limit: int64(limits.MaxTurns)},
		Tokens:     contracts.Spent{Used: usage.Tokens(), Limit: limits.MaxTokens},
		Seconds:    contracts.Spent{Used: int64(timeUsed.Seconds()), Limit: int64(timeout.Seconds())},
	}
}

// rejectionsSpent returns the budget of the step with the most rejections. Each step has its own, and that one stands for all.
func (s State) rejectionsSpent() contracts.Spent {
	most := contracts.Spent{Limit: int64(s.Terms.Rejections)}
	for _, step := range s.Steps {
		if used := int64(len(step.Rejected)); used > most.Used {
			most = contracts.Spent{Used: used, Limit: int64(step.Budget)}
		}
	}
	return most
}
