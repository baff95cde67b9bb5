package core

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const maxCause = 1000

// flag notes that the plan may have to change.
func (d *decider) flag(cause contracts.Cause) {
	if d.hasModelFor(contracts.Planning) {
		d.emit(contracts.Event{Flagged: &cause})
	} else if cause.Event != "" {
		d.drop(cause, "It is recorded. The goal has no model to assess it.")
	}
}

// drop records that a cause leaves the plan and the world as they are.
func (d *decider) drop(cause contracts.Cause, why string) {
	d.emit(contracts.Event{Dropped: &contracts.Replan{Cause: cause, Why: clip.Middle(why, maxCause)}})
}

// proposalToApprove returns the proposal that a person has yet to decide on, or nil.
func (s State) proposalToApprove() *contracts.Proposal {
	if p := s.world().Proposal; p != nil && p.Mode == contracts.Confirm {
		return p
	}
	return nil
}

// advanceReplanning takes up one cause at a time.
func (d *decider) advanceReplanning() {
	if p := d.world().Proposal; p != nil {
		if err := plan.Stale(*p, d.world()); err != nil {
			d.dropStale(*p, err)
		}
	}
	if len(d.Causes) == 0 || d.proposalToApprove() != nil {
		return
	}
	cause := d.Causes[0]
	switch step, _ := plan.Find(d.world(), cause.Step); {
	case cause.Step != "" && step.State != contracts.StepFailed:
		d.drop(cause, "The step is no longer failed.")
	case cause.Recovery && d.step(mainLine(cause.Step)).Queued:
		// What it achieved is merged first.
	case d.Replans >= d.Terms.Limits.MaxReplans:
		d.drop(cause, fmt.Sprintf("The budget of %d replans is spent. Raise it with --max-replans.", d.Terms.Limits.MaxReplans))
	case cause.Step != "":
		d.draft(contracts.Drafted{Stage: contracts.StageReplan, Cause: cause, Assessed: []string{cause.Step}})
	default:
		d.draft(contracts.Drafted{Stage: contracts.StageAssess, Cause: cause})
	}
}

// dropStale has the cause of a patch that nobody can approve any more looked at again.
func (d *decider) dropStale(p contracts.Proposal, stale error) {
	if q := d.Result.Question; q != nil && q.Kind == contracts.ApprovePlan {
		d.closeQuestion(contracts.Withdraw, "")
	}
	d.drop(p.Cause, "The patch is stale: "+stale.Error()+".")
	if p.Mode == contracts.Confirm {
		d.flag(p.Cause)
	}
}

func (d *decider) takeAssessment(document contracts.JSON) error {
	assessment, err := plan.Decode[contracts.Assessment]("assessment", document)
	if err != nil {
		return err
	}
	reach := plan.Reach(d.world(), assessment.Affected)
	if unknown := lists.Without(assessment.Affected, func(id string) bool { return reach[id] }); len(unknown) > 0 {
		return plan.Findings{"the plan has no step " + strings.Join(unknown, ", ")}
	}
	if cause := d.Drafting.Case.Cause; assessment.Replan {
		d.draft(contracts.Drafted{Stage: contracts.StageReplan, Cause: cause, Assessed: lists.SortedSet(assessment.Affected)})
	} else {
		d.drop(cause, "The plan stands. "+assessment.Reason)
	}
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

// propose adopts a valid proposal, or stores it, as its mode says.
func (d *decider) propose(p contracts.Proposal) error {
	if p.Mode != contracts.Automatic {
		d.emit(contracts.Event{Proposed: &p})
		return nil
	}
	rules, world := d.rulesAndWorld()
	adopted, err := rules.Adopt(p, world)
	if err == nil {
		d.emit(contracts.Event{Adopted: &adopted})
	}
	return err
}

// approve adopts the stored proposal, or a person's edit of it. Either is validated
// again, because the world has gone on. One that is refused stays stored.
func (d *decider) approve(edited contracts.JSON) error {
	rules, world := d.rulesAndWorld()
	p := *world.Proposal
	if err := cmp.Or(rules.Current(p.Domain), plan.Stale(p, world)); err != nil {
		return fmt.Errorf("the proposal is stale: %w. Reject it", err)
	}
	var err error
	if edited != "" {
		p, err = rules.Edit(edited, world)
	}
	var adopted contracts.Adopted
	if err == nil {
		adopted, err = rules.Adopt(p, world)
	}
	if err != nil {
		return fmt.Errorf("the plan is not valid:\n%w", err)
	}
	if p.Mode == contracts.Suggest {
		return fmt.Errorf("the edit touches a capability in %s mode, so it cannot be activated", p.Mode)
	}
	d.closeQuestion(contracts.Approve, "")
	d.emit(contracts.Event{Adopted: &adopted})
	return nil
}

// rejectProposal has a first plan made again, if the person said what was wrong with it.
func (d *decider) rejectProposal(reason string) {
	p := *d.world().Proposal
	d.drop(p.Cause, strings.TrimSpace("A person rejected it. "+reason))
	switch {
	case p.Patch != nil:
	case reason != "" && d.hasModelFor(contracts.Planning):
		d.onClarification("What was wrong with the last plan?", contracts.Tell, reason)
	default:
		d.stop(contracts.ReasonVetoed, "The plan was not approved.")
	}
}

// stepsUnderReplan returns the steps that a patch under way may change. No agent starts on them meanwhile.
func (s State) stepsUnderReplan() map[string]bool {
	if p := s.proposalToApprove(); p != nil {
		return plan.Reach(s.world(), p.Assessed)
	}
	if s.Drafting != nil {
		return plan.Reach(s.world(), s.Drafting.Case.Assessed)
	}
	return nil
}
