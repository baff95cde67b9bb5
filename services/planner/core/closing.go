package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// closeGraph ends a graph in which nothing more can happen. The outcome is decided once, on the trunk against the base.
func (d *decider) closeGraph() {
	steps := d.world().Steps
	if len(steps) == 0 || d.hasWorkUnderWay() || d.Result.Question != nil || d.mayAnyStepMove() {
		return
	}
	failed, hasFailed := lists.Find(steps, func(step contracts.LiveStep) bool { return step.State == contracts.StepFailed })
	switch {
	case hasFailed:
		impasse := d.step(atStep(failed.ID)).Rung
		d.stop(impasse.Reason, fmt.Sprintf("Step %s failed. %s", failed.ID, impasse.Detail))
	case d.restsOnReportsAlone():
		d.pass()
	case d.isUnmeasured():
		// The acceptance commands run on the workspace as people last left it.
		d.offer(atGoal, contracts.ForGate, *cmp.Or(d.Reported, &d.Base.Snapshot))
	default:
		d.offer(atGoal, contracts.ForGate, d.Trunk.Snapshot)
	}
}

// hasWorkUnderWay reports whether the planner itself has more to do for the goal.
// The trunk may be under judgement with no request outstanding, when all of its evidence has come from memory.
func (s State) hasWorkUnderWay() bool {
	return !s.Resting() || s.Judging != nil || s.Drafting != nil || len(s.Causes) > 0
}

// mayAnyStepMove reports whether something can still become of any step.
func (s State) mayAnyStepMove() bool {
	if slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Queued }) {
		return true
	}
	board := newBoard(s.world())
	return slices.ContainsFunc(s.world().Steps, func(step contracts.LiveStep) bool {
		switch step.State {
		case contracts.StepBlocked:
			return len(board.unfinishedBefore(step.Step)) == 0
		case contracts.StepFailed:
			// A person can retry or skip it. For an agent's step, the goal waits for that only if it may ask.
			return step.Executor != contracts.ByAgent || s.Terms.Ask
		default:
			return !step.State.Final()
		}
	})
}

// afterGateOnTrunk ends a graph whose trunk passes, and otherwise gives what the plan left undone to one more step.
func (d *decider) afterGateOnTrunk(judged Checkpoint) {
	decision := judged.Decision
	hasDeclaredChanges := decision.Approval != nil && len(d.Waived) > 0
	switch {
	case decision.Verdict == contracts.HardPass:
		d.pass()
	case hasDeclaredChanges && d.wasRefused(judged):
		d.stop(contracts.ReasonVetoed, "A person did not accept the changes to tests. "+decision.Why)
	case hasDeclaredChanges:
		d.askToApproveTests(atGoal, judged, d.Reasons)
	default:
		d.addFinishingStep(decision, "")
	}
}

// addFinishingStep gives the trunk to one more step, with some more words on what that is to do, unless too many have tried.
func (d *decider) addFinishingStep(decision contracts.Decision, detail string) {
	if d.Closings > d.Terms.Rejections {
		d.stop(cmp.Or(reasonFor(decision.Verdict), contracts.ReasonBudget), decision.Why)
		return
	}
	world := d.world()
	step := d.finishingStep()
	step.Detail = detail
	d.emit(contracts.Event{Adopted: &contracts.Adopted{
		Version: world.Version + 1,
		Patch:   &contracts.PlanPatch{Add: []contracts.Step{step}},
		Facts:   world.Facts,
		Cause:   contracts.Cause{Text: "Every step is finished, and the whole does not pass. " + decision.Why},
	}})
}

// finishingStep returns the step that the planner adds by itself when the trunk does not pass.
func (s State) finishingStep() contracts.Step {
	id := fmt.Sprint(plan.OwnPrefix, "finish-", s.Closings)
	if s.isUnmeasured() {
		return contracts.Step{ID: id, Title: "Make the acceptance commands pass", Executor: contracts.ByHuman}
	}
	return contracts.Step{ID: id, Title: "Mend what the plan left", Executor: contracts.ByAgent, Targets: []string{"*"}}
}
