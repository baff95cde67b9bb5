package core

import (
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const onlyChecks = "No model was named, so only the failing checks were pursued: nothing read the goal."

const reportedComplete = "The plan was reported complete. Nothing measured that."

// pass ends a goal that has passed, if the domain does not want a person to confirm that first.
func (d *decider) pass() {
	if !d.Terms.Confirm {
		d.complete()
		return
	}
	checkpoint, progressed := d.checkpoint()
	q := contracts.Question{Kind: contracts.ApproveEnd, Digest: contracts.DigestOf([]byte(checkpoint.Snapshot.Tree)), Text: "The work is finished. Confirm that the goal is complete?"}
	if progressed {
		q.Change = &[2]contracts.Snapshot{d.Base.Snapshot, checkpoint.Snapshot}
	}
	d.putQuestion(contracts.Place{}, q)
}

func (d *decider) complete() {
	switch checkpoint, progressed := d.checkpoint(); {
	case d.Terms.Push != "" && progressed && d.Result.Pushed == nil:
		passed := d.Result
		passed.Outcome = checkpoint.Decision.Outcome
		delivery := contracts.Delivery{Snapshot: checkpoint.Snapshot, Message: journal.CommitMessage(passed), Time: d.now}
		d.request(contracts.Place{}, contracts.Asked{Job: contracts.Push.Name, Delivery: &delivery})
	case !d.unmeasured() || d.Terms.Acceptance:
		d.end(checkpoint.Decision.Outcome, "", checkpoint.Decision.Why)
	default:
		d.end(contracts.Unproven, "", reportedComplete)
	}
}

func (s State) isPushing() bool {
	return slices.ContainsFunc(s.Outstanding, func(a Ask) bool { return a.Delivery != nil })
}

// onPushed ends the goal. A push that failed changes nothing about what was measured.
func (d *decider) onPushed(request int, p contracts.Pushed) {
	p.Branch = d.Terms.Push
	d.emit(contracts.Event{Request: request, Pushed: &p})
	d.complete()
}

func (d *decider) unmeasured() bool { return d.Terms.Graph != nil && d.Terms.Graph.Unmeasured }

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
		return
	}
	result := d.Result
	if failure.Findings != nil {
		result = journal.Undecided(result, *failure.Findings)
	}
	d.endWith(result, contracts.Errored, failure.Reason, failure.Message)
}

func (d *decider) end(outcome contracts.Outcome, reason contracts.Reason, detail string) {
	d.endWith(d.Result, outcome, reason, detail)
}

func (d *decider) endWith(result contracts.Result, outcome contracts.Outcome, reason contracts.Reason, detail string) {
	result.Outcome = outcome
	result.Reason = reason
	result.Detail = detail
	result.Ended = d.now
	result.Question = nil
	result.World = nil
	result.Until = time.Time{}
	checkpoint, progressed := d.checkpoint()
	if progressed {
		result.Delivered = &checkpoint.Snapshot
	}
	if outcome == contracts.Partial || outcome == contracts.Rejected {
		result.Certificate = d.certificate(checkpoint.Decision.Account)
	}
	if d.Base != nil && !d.Terms.Acceptance && !d.unmeasured() && slices.Equal(d.Terms.Actuators, []contracts.Actuator{contracts.Mechanical}) {
		result.Notes = lists.Plus(result.Notes, onlyChecks)
	}
	d.emit(contracts.Event{Ended: &result})
}

// checkpoint returns the goal's best tree, and whether that makes a patch.
func (d *decider) checkpoint() (checkpoint Checkpoint, progressed bool) {
	switch {
	case d.Trunk != nil:
		checkpoint = *d.Trunk
	case len(d.Steps) > 0:
		checkpoint = d.Steps[0].Checkpoint
	}
	return checkpoint, checkpoint.Decision.Verdict.Accepted() && checkpoint.Snapshot.Tree != d.Base.Snapshot.Tree && !d.unmeasured()
}

// A certificate lists only the latest attempts, so that it fits in a message.
const maxAttempts = 20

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
	c.Attempts = append(c.Attempts, d.Attempts[max(0, len(d.Attempts)-maxAttempts):]...)
	// Each step has a budget of its own, so the one that came nearest to its end stands for all.
	rejections := contracts.Spent{Limit: int64(d.Terms.Rejections)}
	for _, step := range d.Steps {
		if used := int64(len(step.Rejected)); used > rejections.Used {
			rejections = contracts.Spent{Used: used, Limit: int64(step.Budget)}
		}
	}
	limits := d.Terms.Limits
	timeout := time.Duration(d.Terms.Limits.Timeout)
	c.Budgets = contracts.Budgets{
		Rejections: rejections,
		Turns:      contracts.Spent{Used: int64(d.Result.Usage.ModelCalls), Limit: int64(limits.MaxTurns)},
		Tokens:     contracts.Spent{Used: d.Result.Usage.Tokens(), Limit: limits.MaxTokens},
		Seconds:    contracts.Spent{Used: int64((timeout - d.Deadline.Sub(d.now)).Seconds()), Limit: int64(timeout.Seconds())},
	}
	return c
}
