package core

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// afterGate acts on the gate's decision about a candidate of a main line. The step's rejection before this decision is previous.
func (d *decider) afterGate(at contracts.Place, judged Checkpoint, previous contracts.Decision) {
	actuator := d.branch(at).Actuator
	decision := judged.Decision
	if d.seekApproval(at, judged) {
		return
	}
	switch {
	case decision.Verdict == contracts.HardPass:
		d.afterHardPass(at, judged)
	case actuator == contracts.Patch:
		d.stop(reasonFor(decision.Verdict), decision.Why)
	case d.step(at).isOutOfRejections():
		d.stopOutOfRejections(at)
	case actuator == contracts.Mechanical:
		d.afterGateOnFixers(at, judged)
	default:
		d.afterGateOnReader(at, judged, previous)
	}
}

func (d *decider) afterHardPass(at contracts.Place, judged Checkpoint) {
	step := d.step(at)
	reader, hasReader := d.reader()
	byFixers := d.branch(at).Actuator == contracts.Mechanical
	provesTheGoal := d.Terms.Acceptance && !step.isOfGraph()
	switch {
	case byFixers && hasReader && !provesTheGoal:
		// Fixers cannot read the goal, so their work is only the first checkpoint.
		d.engage(at, reader, judged)
	case step.isOfGraph():
		d.emit(contracts.Event{Place: atStep(at.Step), Queued: &judged.Snapshot})
	case d.Fallback != nil:
		d.afterSecondPass(judged)
	case d.shouldTellOfUntested(at, judged):
		d.answerCall(at, contracts.Entry{Kind: contracts.EntryUntested, Text: describeLines(missedLines(judged))})
	default:
		d.pass()
	}
}

func (s Step) isOutOfRejections() bool { return len(s.Rejected) >= s.Budget }

func (d *decider) stopOutOfRejections(at contracts.Place) {
	d.stopWork(at, contracts.ReasonBudget, fmt.Sprintf("The gate rejected %d candidates, which is the whole budget.", d.step(at).Budget))
}

// afterGateOnFixers runs the fixers again for as long as they make progress, and then hands on the best that they made.
func (d *decider) afterGateOnFixers(at contracts.Place, judged Checkpoint) {
	checkpoint := d.step(at).Checkpoint
	decision := judged.Decision
	switch {
	case decision.Verdict == contracts.Descent:
		// What the repair revealed may be mechanical too.
		d.engage(at, contracts.Mechanical, judged)
	case decision.Verdict == contracts.NoDescent && decision.Energy < checkpoint.Decision.Energy:
		// The gain is too small for a checkpoint, but it is still work that the reader need not repeat.
		d.handToReader(at, judged)
	default:
		d.handToReader(at, checkpoint)
	}
}

// afterGateOnReader sends the gate's correction, unless another try with it is unlikely to get further.
func (d *decider) afterGateOnReader(at contracts.Place, judged Checkpoint, previous contracts.Decision) {
	decision := judged.Decision
	correction := correctionFor(*d.branch(at), decision)
	if decision.Verdict.Accepted() {
		d.answerCall(at, correction)
		return
	}

	actuator := d.branch(at).Actuator
	earlier := d.step(at).earlierRejectionsOf(actuator)
	isSameTree := slices.ContainsFunc(earlier, func(a contracts.Attempt) bool { return a.Tree == judged.Snapshot.Tree })
	isSameHeadline := slices.ContainsFunc(earlier, func(a contracts.Attempt) bool { return a.Why == decision.Why })
	// A headline that comes back is enough to call a stronger model in. Without one, the findings must be the very same too.
	isRecurring := isSameHeadline && (d.canEscalate(at) || decision.Failure == previous.Failure)
	reason := reasonFor(decision.Verdict)
	switch {
	case isSameTree:
		d.stuck(at, reason, fmt.Sprintf("The %s submitted the same tree again after it was rejected. %s", actuator, decision.Why))
	case !decision.Directed:
		d.stuck(at, contracts.ReasonNoDirection, "The domain has no direction for what is left. "+decision.Why)
	case isRecurring:
		d.climb(at, contracts.Impasse{Reason: reason, Detail: "The same failure came back. " + decision.Why, Recurring: true})
	default:
		d.answerCall(at, correction)
	}
}

// earlierRejectionsOf returns an actuator's rejections before the step's latest one, which must exist.
func (s Step) earlierRejectionsOf(actuator contracts.Actuator) []contracts.Attempt {
	earlier := s.Rejected[:len(s.Rejected)-1]
	return lists.Only(earlier, func(a contracts.Attempt) bool { return a.Actuator == actuator })
}

// reasonFor returns the reason for which a verdict ends a goal, or "" if the verdict is no rejection.
func reasonFor(verdict contracts.Verdict) contracts.Reason {
	switch verdict {
	case contracts.Vetoed:
		return contracts.ReasonVetoed
	case contracts.NoDescent:
		return contracts.ReasonNoDescent
	default:
		return ""
	}
}
