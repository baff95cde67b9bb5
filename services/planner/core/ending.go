package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const onlyChecks = "No model was named, so only the failing checks were pursued: nothing read the goal."

// stop ends the goal short of a hard pass, keeping the checkpoint if there is one.
func (d *decider) stop(reason contracts.Reason, detail string) {
	if _, progressed := d.checkpoint(); progressed {
		d.end(contracts.Partial, reason, detail)
	} else {
		d.end(contracts.Rejected, reason, detail)
	}
}

func (d *decider) fail(failure contracts.Failure) {
	if failure.Reason == contracts.ReasonBudget {
		d.stop(failure.Reason, failure.Message)
	} else {
		d.end(contracts.Errored, failure.Reason, failure.Message)
	}
}

func (d *decider) end(outcome contracts.Outcome, reason contracts.Reason, detail string) {
	result := d.Result
	result.Outcome, result.Reason, result.Detail, result.Ended = outcome, reason, detail, d.now
	result.Question = nil
	checkpoint, progressed := d.checkpoint()
	if progressed {
		result.Delivered = &checkpoint.Snapshot
	}
	if outcome == contracts.Partial || outcome == contracts.Rejected {
		result.Certificate = d.certificate(checkpoint.Decision.Account)
	}
	if d.Base != nil && !d.Terms.Acceptance && slices.Equal(d.Terms.Actuators, []contracts.Actuator{contracts.Mechanical}) {
		result.Notes = append(slices.Clip(result.Notes), onlyChecks)
	}
	d.emit(contracts.Event{Ended: &result})
}

// checkpoint returns the goal's best tree, and whether it differs from the base.
func (d *decider) checkpoint() (Checkpoint, bool) {
	if len(d.Steps) == 0 {
		return Checkpoint{}, false
	}
	checkpoint := d.Steps[0].Checkpoint
	return checkpoint, checkpoint.Snapshot.Tree != d.Base.Snapshot.Tree
}

// certificate takes a nil account when time ran out before the base was measured.
func (d *decider) certificate(account *contracts.Account) *contracts.Certificate {
	c := &contracts.Certificate{
		Residuals: []contracts.Residual{}, Components: map[string]float64{},
		Attempts: []contracts.Attempt{}, Directions: []contracts.Direction{},
	}
	if account != nil {
		c.Residuals = append(c.Residuals, account.Residuals...)
		c.Directions = append(c.Directions, account.Directions...)
		maps.Copy(c.Components, account.Components)
	}
	for _, step := range d.Steps {
		c.Attempts = append(c.Attempts, step.Rejected...)
	}
	limits, timeout := d.Terms.Limits, time.Duration(d.Terms.Limits.Timeout)
	c.Budgets = contracts.Budgets{
		Rejections: contracts.Spent{Used: int64(len(c.Attempts)), Limit: int64(d.Terms.Rejections)},
		Turns:      contracts.Spent{Used: int64(d.Result.Usage.ModelCalls), Limit: int64(limits.MaxTurns)},
		Tokens:     contracts.Spent{Used: d.Result.Usage.Tokens(), Limit: limits.MaxTokens},
		Seconds:    contracts.Spent{Used: int64((timeout - d.Deadline.Sub(d.now)).Seconds()), Limit: int64(timeout.Seconds())},
	}
	return c
}
