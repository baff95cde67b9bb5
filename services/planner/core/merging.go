package core

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// merge joins a step's checkpoint to the trunk, and has the result judged. Steps merge one at a time.
func (d *decider) merge(at contracts.Place) {
	underWay := func(step Step) bool {
		return step.Queued && (step.Judging != nil || d.isBusyAt(contracts.Place{Step: step.ID}))
	}
	switch step := d.step(at); {
	case slices.ContainsFunc(d.Steps, underWay):
	case step.From.Tree == d.Trunk.Snapshot.Tree:
		d.offer(at, contracts.ForMerge, step.Checkpoint.Snapshot, "")
	default:
		d.request(at, contracts.Asked{Job: contracts.Act.Name, Merge: &contracts.Merge{Base: step.From, Into: d.Trunk.Snapshot}})
	}
}

// afterMerge completes the step, or hands it the merged tree with a correction.
func (d *decider) afterMerge(at contracts.Place, judged Checkpoint) {
	step := *d.step(at)
	main := mainLine(at.Step)
	if step.Rung != nil {
		// It has failed, and this was only to keep what it had achieved.
		return
	}
	if judged.Decision.Verdict.Accepted() {
		d.move(contracts.Move{Step: step.ID, Progress: contracts.Progress{State: contracts.StepCompleted, Output: step.Checkpoint.Output}})
		return
	}
	d.emit(contracts.Event{Place: at, Began: &contracts.Began{From: d.Trunk.Snapshot, Scope: d.widened(*step.Scope), Rejections: step.Budget}})
	switch {
	case step.isOutOfRejections():
		d.outOfRejections(main)
	case d.branch(main).Actuator == contracts.Mechanical:
		d.handToReader(main, judged)
	default:
		d.answerCall(main, contracts.Entry{Kind: contracts.EntryCorrection, Blob: judged.Decision.Packet})
	}
}

// widened lets a step that repairs a merge write wherever the merged steps could, since the fault may lie on either side.
func (d *decider) widened(scope contracts.StepScope) contracts.StepScope {
	for _, other := range d.world().Steps {
		if other.Executor != contracts.ByAgent || (other.State != contracts.StepCompleted && other.State != contracts.StepFailed) {
			continue
		}
		if len(other.Writes) == 0 || len(scope.Writes) == 0 {
			scope.Writes = nil
			break
		}
		scope.Writes = lists.SortedSet(scope.Writes, other.Writes)
	}
	return scope
}

// closeGraph ends a graph in which nothing more can happen. The outcome is decided once, on the trunk against the base.
func (d *decider) closeGraph() {
	steps := d.world().Steps
	// The trunk may be under judgement with no request outstanding, when all of its evidence has come from memory.
	isBusy := !d.Resting() || d.Judging != nil || d.Drafting != nil || len(d.Causes) > 0
	if len(steps) == 0 || isBusy || d.Result.Question != nil || d.mayMove() {
		return
	}
	switch failed := slices.IndexFunc(steps, func(step contracts.LiveStep) bool { return step.State == contracts.StepFailed }); {
	case failed >= 0:
		impasse := d.step(mainLine(steps[failed].ID)).Rung
		d.stop(impasse.Reason, fmt.Sprintf("Step %s failed. %s", steps[failed].ID, impasse.Detail))
	case d.unmeasured() && !d.Terms.Acceptance:
		d.pass()
	case d.unmeasured():
		d.offer(contracts.Place{}, contracts.ForGate, *cmp.Or(d.Reported, &d.Base.Snapshot), "")
	default:
		d.offer(contracts.Place{}, contracts.ForGate, d.Trunk.Snapshot, "")
	}
}

// mayMove reports whether something can still become of any step.
func (d *decider) mayMove() bool {
	b := newBoard(d.world())
	return slices.ContainsFunc(d.Steps, func(step Step) bool { return step.Queued }) || slices.ContainsFunc(d.world().Steps, func(step contracts.LiveStep) bool {
		switch step.State {
		case contracts.StepBlocked:
			return len(b.unfinishedBefore(step.Step)) == 0
		case contracts.StepFailed:
			return step.Executor != contracts.ByAgent || d.Terms.Ask
		default:
			return !step.State.Final()
		}
	})
}

// afterGateOnTrunk gives what the plan left undone to one more step.
func (d *decider) afterGateOnTrunk(decision contracts.Decision) {
	if decision.Verdict == contracts.HardPass {
		d.pass()
		return
	}
	if d.Closings > d.Terms.Rejections {
		d.stop(cmp.Or(reasonFor(decision.Verdict), contracts.ReasonBudget), decision.Why)
		return
	}
	step := contracts.Step{ID: fmt.Sprint(plan.OwnPrefix, "finish-", d.Closings), Title: "Mend what the plan left", Executor: contracts.ByAgent, Targets: []string{"*"}}
	if d.unmeasured() {
		step.Title = "Make the acceptance commands pass"
		step.Executor = contracts.ByHuman
		step.Targets = nil
	}
	world := d.world()
	d.emit(contracts.Event{Adopted: &contracts.Adopted{
		Version: world.Version + 1, Patch: &contracts.PlanPatch{Add: []contracts.Step{step}}, Facts: world.Facts,
		Cause: contracts.Cause{Text: "Every step is finished, and the whole does not pass. " + decision.Why},
	}})
}
