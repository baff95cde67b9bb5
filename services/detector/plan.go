package detector

import (
	"cmp"
	"context"

	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Plan is what the detector makes of a submission.
type Plan struct {
	Spec      contracts.Spec
	Domain    domain.Domain
	Detection domain.Detection
}

// Plan returns a *contracts.Failure for a goal that cannot start, and with it as much of the plan as was made.
func (s *Service) Plan(ctx context.Context, submission contracts.Submission) (Plan, error) {
	release, err := s.holdStore(ctx)
	if err != nil {
		return Plan{}, err
	}
	defer release()

	submission.Goal = intake.GoalOf(submission)
	if submission.PR && submission.Push == "" {
		// A goal that is only being checked has no id yet.
		submission.Push = "pawl/" + cmp.Or(submission.ID, "goal")
	}
	if err := s.validate(ctx, submission); err != nil {
		return Plan{}, err
	}
	base, plan, err := s.place(ctx, submission)
	if err != nil {
		return Plan{}, err
	}
	// Only now is it known whether the domain has any use for the workspace.
	submission.Domain = plan.Domain.ID
	if base.tree.ID != snapshot.EmptyTree && !s.needsWorkspace(submission) {
		base, plan, err = s.place(ctx, submission)
		if err != nil {
			return Plan{}, err
		}
	}
	if err := s.addContinuation(ctx, &plan.Spec, submission.Continues); err != nil {
		return plan, err
	}
	if err := addMaterial(&plan, submission); err != nil {
		return plan, invalid(err)
	}
	if err := s.addChecks(ctx, &plan, base, submission.Accept); err != nil {
		return plan, err
	}
	plan.Spec.Patched = s.patchedTree(ctx, plan.Spec)
	if err := s.addModels(&plan.Spec); err != nil {
		return plan, invalid(err)
	}
	if err := s.addBriefing(ctx, &plan, base.tree.Files(ctx)); err != nil {
		return plan, invalid(err)
	}
	return plan, invalid(checkPlanFile(plan))
}

// place finds a goal's workspace, its options and its domain, and starts its plan from those.
func (s *Service) place(ctx context.Context, submission contracts.Submission) (base, Plan, error) {
	found, err := s.openWorkspace(ctx, submission)
	if err != nil {
		return base{}, Plan{}, err
	}
	options, notes := s.settleOptions(submission.Options, found.settings.Options)
	d, detection, err := s.chooseDomain(options.Domain, found.tree.Files(ctx))
	if err != nil {
		return base{}, Plan{}, invalid(err)
	}
	spec := contracts.Spec{
		Format:    contracts.Format,
		Goal:      redact.Text(submission.Goal),
		Domain:    d.Ref(),
		Workspace: found.workspace,
		MountAt:   s.mountPoint(found.workspace),
		Options:   options,
		Energy:    energyOf(d),
		Rig:       found.settings.Rig,
		Hidden:    submission.Hidden,
		Patch:     cmp.Or(found.patch, submission.Patch),
		Policies:  s.Operator.Policies,
		Notes:     append(notes, found.notes...),
		Push:      submission.Push,
		PRBase:    found.prBase,
	}
	if declaration, isDeclared := s.Catalog.Declared[d.ID]; isDeclared {
		spec.Declared = &declaration
	}
	return found, Plan{Spec: spec, Domain: d, Detection: detection}, nil
}
