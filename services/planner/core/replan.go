package core

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxCause bounds the text of a cause, and of what is said about one.
const maxCause = 1000

// flag notes a cause for which the plan may have to change.
func (d *decider) flag(cause contracts.Cause) {
	switch {
	case d.hasModelFor(contracts.Planning):
		d.emit(contracts.Event{Flagged: &cause})
	case cause.Event != "":
		d.drop(cause, "It is recorded. The goal has no model to assess it.")
	}
}

// drop records that a cause leaves the plan and the world as they are.
func (d *decider) drop(cause contracts.Cause, why string) {
	d.emit(contracts.Event{Dropped: &contracts.Replan{Cause: cause, Why: clip.Middle(why, maxCause)}})
}

// advanceReplanning takes up one cause at a time. The planning model first assesses
// whether an event calls for a patch, while a step that failed always does.
func (d *decider) advanceReplanning() {
	d.dropStaleProposal()
	if len(d.Causes) == 0 || d.proposalToApprove() != nil {
		return
	}
	cause := d.Causes[0]
	isOfStep := cause.Step != ""
	step, _ := plan.Find(d.world(), cause.Step)
	switch {
	case isOfStep && step.State != contracts.StepFailed:
		d.drop(cause, "The step is no longer failed.")
	case cause.Recovery && d.step(atStep(cause.Step)).Queued:
		// What the step achieved is merged first, so that the patch can build on it.
	case d.Replans >= d.Terms.Limits.MaxReplans:
		d.drop(cause, fmt.Sprintf("The budget of %d replans is spent. Raise it with --max-replans.", d.Terms.Limits.MaxReplans))
	case isOfStep:
		d.startDrafting(contracts.Drafted{Stage: contracts.StageReplan, Cause: cause, Assessed: []string{cause.Step}})
	default:
		d.startDrafting(contracts.Drafted{Stage: contracts.StageAssess, Cause: cause})
	}
}

// dropStaleProposal withdraws a patch that the world has overtaken. If it was waiting for approval, its cause is looked at again.
func (d *decider) dropStaleProposal() {
	proposal := d.world().Proposal
	if proposal == nil {
		return
	}
	stale := plan.Stale(*proposal, d.world())
	if stale == nil {
		return
	}
	if d.isAsking(contracts.ApprovePlan) {
		d.closeQuestion(contracts.Withdraw, "")
	}
	d.drop(proposal.Cause, "The patch is stale: "+stale.Error()+".")
	if proposal.Mode == contracts.Confirm {
		d.flag(proposal.Cause)
	}
}

func (d *decider) takeAssessment(document contracts.JSON) error {
	assessment, err := plan.Decode[contracts.Assessment]("assessment", document)
	if err != nil {
		return err
	}
	reach := plan.Reach(d.world(), assessment.Affected)
	unknown := lists.Without(assessment.Affected, func(id string) bool { return reach[id] })
	if len(unknown) > 0 {
		return plan.Findings{"the plan has no step " + strings.Join(unknown, ", ")}
	}
	cause := d.Drafting.Case.Cause
	if !assessment.Replan {
		d.drop(cause, "The plan stands. "+assessment.Reason)
		return nil
	}
	d.startDrafting(contracts.Drafted{Stage: contracts.StageReplan, Cause: cause, Assessed: lists.SortedSet(assessment.Affected)})
	return nil
}

func (d *decider) proposePatch(document contracts.JSON) error {
	patch, err := plan.Decode[contracts.PlanPatch]("patch", document)
	if err != nil {
		return err
	}
	rules, world := d.rulesAndWorld()
	proposal, err := rules.Patch(patch, world, d.Drafting.Case.Cause, d.Drafting.Case.Assessed)
	if err != nil {
		return err
	}
	return d.propose(proposal)
}

// propose adopts a valid proposal at once if its mode is automatic, and otherwise stores it for a person to see.
func (d *decider) propose(proposal contracts.Proposal) error {
	if proposal.Mode != contracts.Automatic {
		d.emit(contracts.Event{Proposed: &proposal})
		return nil
	}
	rules, world := d.rulesAndWorld()
	adopted, err := rules.Adopt(proposal, world)
	if err != nil {
		return err
	}
	d.emit(contracts.Event{Adopted: &adopted})
	return nil
}

// proposalToApprove returns the proposal that a person has yet to decide on, or nil.
func (s State) proposalToApprove() *contracts.Proposal {
	if p := s.world().Proposal; p != nil && p.Mode == contracts.Confirm {
		return p
	}
	return nil
}

// approveProposal adopts the stored proposal, or a person's edit of it. Either is validated
// again, because the world has gone on. If that fails, the proposal stays stored and the question open.
func (d *decider) approveProposal(edited contracts.JSON) error {
	rules, world := d.rulesAndWorld()
	proposal := *world.Proposal
	if err := checkFresh(proposal, rules, world); err != nil {
		return fmt.Errorf("the proposal is stale: %w. Reject it", err)
	}
	if edited != "" {
		var err error
		proposal, err = rules.Edit(edited, world)
		if err != nil {
			return invalidPlan(err)
		}
	}
	adopted, err := rules.Adopt(proposal, world)
	if err != nil {
		return invalidPlan(err)
	}
	if proposal.Mode == contracts.Suggest {
		return fmt.Errorf("the edit touches a capability in %s mode, so it cannot be activated", proposal.Mode)
	}
	d.closeQuestion(contracts.Approve, "")
	d.emit(contracts.Event{Adopted: &adopted})
	return nil
}

// checkFresh returns an error if the domain or the plan has changed since a proposal was made.
func checkFresh(proposal contracts.Proposal, rules plan.Rules, world contracts.World) error {
	if err := rules.Current(proposal.Domain); err != nil {
		return err
	}
	return plan.Stale(proposal, world)
}

func invalidPlan(findings error) error { return fmt.Errorf("the plan is not valid:\n%w", findings) }

// rejectProposal drops the stored proposal. A first plan is made again if the person said what was wrong with it.
func (d *decider) rejectProposal(reason string) {
	proposal := *d.world().Proposal
	d.drop(proposal.Cause, strings.TrimSpace("A person rejected it. "+reason))
	switch {
	case proposal.Patch != nil:
		// The plan in force stays as it is.
	case reason != "" && d.hasModelFor(contracts.Planning):
		d.onClarification("What was wrong with the last plan?", contracts.Tell, reason)
	default:
		d.stop(contracts.ReasonVetoed, "The plan was not approved.")
	}
}

// stepsUnderReplan returns the steps that a patch under way may change. No agent starts on them meanwhile.
func (s State) stepsUnderReplan() map[string]bool {
	if proposal := s.proposalToApprove(); proposal != nil {
		return plan.Reach(s.world(), proposal.Assessed)
	}
	if s.Drafting != nil {
		return plan.Reach(s.world(), s.Drafting.Case.Assessed)
	}
	return nil
}
