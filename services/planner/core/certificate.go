package core

import (
	"maps"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxAttempts is how many of the latest attempts a certificate lists, so that it fits in a message.
const maxAttempts = 20

// certificate returns the report of a goal that stopped short of passing: what is still wrong, what was tried and what was spent.
// The account is the gate's description of the best tree so far. It is nil if time ran out before the base was measured.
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
	timeLeft := d.Deadline.Sub(d.now)
	timeUsed := timeout - timeLeft
	return contracts.Budgets{
		Rejections: d.rejectionsSpent(),
		Turns:      contracts.Spent{Used: int64(usage.ModelCalls), Limit: int64(limits.MaxTurns)},
		Tokens:     contracts.Spent{Used: usage.Budgeted(), Limit: limits.MaxTokens},
		Seconds:    contracts.Spent{Used: int64(timeUsed.Seconds()), Limit: int64(timeout.Seconds())},
	}
}

// rejectionsSpent returns the rejections of the step that has had the most, beside the number that it may have, which is its Budget.
// Each step has a budget of its own, and a certificate has room for only one.
func (s State) rejectionsSpent() contracts.Spent {
	most := contracts.Spent{Limit: int64(s.Terms.Rejections)}
	for _, step := range s.Steps {
		if used := int64(len(step.Rejected)); used > most.Used {
			most = contracts.Spent{Used: used, Limit: int64(step.Budget)}
		}
	}
	return most
}
