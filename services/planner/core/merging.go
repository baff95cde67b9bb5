package core

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// merge joins a step's checkpoint to the trunk, and has the result judged. Steps merge one at a time.
func (d *decider) merge(at contracts.Place) {
	if slices.ContainsFunc(d.Steps, d.isBeingMerged) {
		return
	}
	step := d.step(at)
	if step.From.Tree == d.Trunk.Snapshot.Tree {
		// The trunk has not moved since the step began, so there is nothing to join.
		d.offer(at, contracts.ForMerge, step.Checkpoint.Snapshot)
		return
	}
	d.request(at, contracts.Asked{Job: contracts.Act.Name, Merge: &contracts.Merge{Base: step.From, Into: d.Trunk.Snapshot}})
}

func (s State) isBeingMerged(step Step) bool {
	isBeingJoined := step.Phase() == StepQueued && s.isBusyAt(atStep(step.ID))
	return isBeingJoined || step.Phase() == StepMerging
}

// afterMerge completes the step, or hands it the merged tree with a correction.
func (d *decider) afterMerge(at contracts.Place, judged Checkpoint) {
	step := *d.step(at)
	if step.isStuck() {
		// The step has failed, and the merge was only to keep what it had achieved.
		return
	}
	if judged.Decision.Verdict.Accepted() {
		d.move(contracts.Move{Step: step.ID, Progress: contracts.Progress{State: contracts.StepCompleted, Output: step.Checkpoint.Output}})
		return
	}

	again := contracts.Began{From: d.Trunk.Snapshot, Scope: d.widened(*step.Scope), Rejections: step.Budget}
	d.emit(contracts.Event{Place: at, Began: &again})
	main := mainLine(at.Step)
	switch {
	case step.isOutOfRejections():
		d.stopOutOfRejections(main)
	case d.branch(main).Actuator == contracts.Mechanical:
		d.handToReader(main, judged)
	default:
		d.answerCall(main, contracts.Entry{Kind: contracts.EntryCorrection, Blob: judged.Decision.Packet})
	}
}

// widened lets a step that repairs a merge write wherever the merged steps could, since the fault may lie on either side.
func (s State) widened(scope contracts.StepScope) contracts.StepScope {
	for _, other := range s.world().Steps {
		hasEnded := other.State == contracts.StepCompleted || other.State == contracts.StepFailed
		if other.Executor != contracts.ByAgent || !hasEnded {
			continue
		}
		// A step that lists nothing may write anywhere.
		if len(other.Writes) == 0 || len(scope.Writes) == 0 {
			scope.Writes = nil
			break
		}
		scope.Writes = lists.SortedSet(scope.Writes, other.Writes)
	}
	return scope
}
