package core

import (
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	onlyChecks       = "No model was named, so only the failing checks were pursued: nothing read the goal."
	reportedComplete = "The plan was reported complete. Nothing measured that."
)

// pass completes a goal that has passed, unless the domain wants a person to confirm that first.
func (d *decider) pass() {
	if !d.Terms.Confirm {
		d.complete()
		return
	}
	best := d.bestCheckpoint()
	q := contracts.Question{
		Kind:   contracts.ApproveEnd,
		Digest: contracts.DigestOf([]byte(best.Snapshot.Tree)),
		Text:   "The work is finished. Confirm that the goal is complete?",
	}
	if d.hasChangeToDeliver() {
		q.Change = &[2]contracts.Snapshot{d.Base.Snapshot, best.Snapshot}
	}
	d.putQuestion(atGoal, q)
}

// onConfirmation takes a person's word on whether a goal that has passed is complete.
func (d *decider) onConfirmation(choice contracts.Choice, text string) {
	if choice != contracts.Approve {
		d.endShort(contracts.ReasonVetoed, "The work passed, and a person did not confirm it. "+text)
		return
	}
	d.complete()
}

// complete ends a goal that has passed. If its change is to be pushed, that comes first, and onPushed calls this again.
func (d *decider) complete() {
	best := d.bestCheckpoint()
	needsPush := d.Terms.Push != "" && d.hasChangeToDeliver() && d.Result.Pushed == nil
	switch {
	case needsPush:
		d.push(best)
	case d.restsOnReportsAlone():
		d.end(contracts.Unproven, "", reportedComplete)
	default:
		d.end(best.Decision.Outcome, "", best.Decision.Why)
	}
}

// restsOnReportsAlone reports whether the goal has no check and no acceptance command to bear out what people report.
func (s State) restsOnReportsAlone() bool { return s.isUnmeasured() && !s.Terms.Acceptance }

// stop ends the work. Unless a tree has passed before, the goal falls short.
func (d *decider) stop(reason contracts.Reason, detail string) {
	if d.canFallBack() {
		d.fallBack()
		return
	}
	d.endShort(reason, detail)
}

// endShort ends the goal short of a hard pass. It is partial if there is a checkpoint to deliver, and rejected if not.
func (d *decider) endShort(reason contracts.Reason, detail string) {
	outcome := contracts.Rejected
	if d.hasChangeToDeliver() {
		outcome = contracts.Partial
	}
	if d.proposeDraft(outcome, reason, detail) {
		return
	}
	d.end(outcome, reason, detail)
}

// fail ends the goal as an error. A budget that ran out is no error, and only stops it. Nor is a failure after a tree has passed.
func (d *decider) fail(failure contracts.Failure) {
	if failure.Reason == contracts.ReasonBudget || d.canFallBack() {
		d.stop(failure.Reason, failure.Message)
		return
	}
	result := d.Result
	if failure.Findings != nil {
		result = journal.Undecided(result, *failure.Findings)
	}
	d.endWith(result, contracts.Errored, failure.Reason, failure.Message)
}

// cancel ends the goal at once. The result is about its checkpoint, and not about what was tried after that had passed.
func (d *decider) cancel() {
	if d.canFallBack() {
		d.restoreFallback()
	}
	d.end(contracts.Cancelled, "", "")
}

func (d *decider) end(outcome contracts.Outcome, reason contracts.Reason, detail string) {
	d.endWith(d.Result, outcome, reason, detail)
}

// endWith makes a result final, and emits it as the goal's last event.
func (d *decider) endWith(result contracts.Result, outcome contracts.Outcome, reason contracts.Reason, detail string) {
	result.Outcome = outcome
	result.Reason = reason
	result.Detail = detail
	result.Ended = d.now
	result.Question = nil
	result.Until = time.Time{}
	result.Outage = nil
	// The world is in the log already, and journal.Fold puts it back.
	result.World = nil

	best := d.bestCheckpoint()
	if d.hasChangeToDeliver() {
		result.Delivered = &best.Snapshot
	}
	if draft := d.lastDraft(); draft != nil && (result.Delivered == nil || draft.Tree != result.Delivered.Tree) {
		result.Draft = draft
	}
	if outcome == contracts.Partial || outcome == contracts.Rejected {
		result.Certificate = d.certificate(best.Decision.Account)
	}
	if d.pursuedOnlyChecks() {
		result.Notes = lists.Plus(result.Notes, onlyChecks)
	}
	if d.hasIdleTargets() {
		result.Notes = lists.Plus(result.Notes, targetsMatchNothing)
	}
	d.emit(contracts.Event{Ended: &result})
}

// pursuedOnlyChecks reports whether work was done with nothing to say what the goal is: no reader, and no acceptance command.
func (s State) pursuedOnlyChecks() bool {
	onlyFixers := slices.Equal(s.Terms.Actuators, []contracts.Actuator{contracts.Mechanical})
	return onlyFixers && s.Base != nil && !s.Terms.Acceptance && !s.isUnmeasured()
}

// bestCheckpoint returns the goal's best tree. It is empty until work has started.
func (s State) bestCheckpoint() Checkpoint {
	switch {
	case s.Trunk != nil:
		return *s.Trunk
	case len(s.Steps) > 0:
		return s.Steps[0].Checkpoint
	default:
		return Checkpoint{}
	}
}

// hasChangeToDeliver reports whether the gate has accepted a tree that differs from the base.
// A trunk with changes to tests that no person has approved is only a draft.
func (s State) hasChangeToDeliver() bool {
	if len(s.Waived) > 0 {
		return false
	}
	best := s.bestCheckpoint()
	return best.Decision.Verdict.Accepted() && best.Snapshot.Tree != s.Base.Snapshot.Tree && !s.isUnmeasured()
}
