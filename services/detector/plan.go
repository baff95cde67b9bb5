package detector

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Plan is what the detector makes of a submission.
type Plan struct {
	Spec      contracts.Spec
	Domain    domain.Domain
	Detection domain.Detection
}

// Plan returns a *contracts.Failure for a goal that cannot start. It runs no workspace code.
func (s *Service) Plan(ctx context.Context, submission contracts.Submission) (p Plan, err error) {
	if err := s.validate(ctx, submission); err != nil {
		return p, err
	}
	tree, err := s.Store.Load(ctx, *submission.Workspace.Snapshot)
	if err != nil {
		return p, contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("workspace: %w", err))
	}
	files := tree.Files(ctx)
	own, err := workspaceSettings(files)
	if err != nil {
		return p, invalid(err)
	}
	p.Spec = contracts.Spec{
		Format: contracts.Format, Goal: redact.Text(submission.Goal), Patch: submission.Patch, Hidden: submission.Hidden, Rig: own.Rig,
		Workspace: submission.Workspace, MountAt: s.mountAt(submission.Workspace.Path),
	}
	p.Spec.Options, p.Spec.Notes = s.settle(submission.Options, own.Options)
	if p.Domain, p.Detection, err = s.choose(p.Spec.Options.Domain, files); err != nil {
		return p, invalid(err)
	}
	p.Spec.Domain, p.Spec.Energy = p.Domain.Ref(), p.Domain.Energy
	if err := s.equip(ctx, &p.Spec, files); err != nil {
		return p, invalid(err)
	}
	err = s.chooseChecks(ctx, &p, tree, own, submission.Accept)
	return p, err
}

func workspaceSettings(files domain.Files) (config.Workspace, error) {
	i := slices.IndexFunc(files.Paths, func(name string) bool { return strings.EqualFold(name, config.WorkspaceFile) })
	if i < 0 {
		return config.Workspace{}, nil
	}
	data, err := files.Read(files.Paths[i])
	if err != nil {
		return config.Workspace{}, err
	}
	return config.ParseWorkspace(data)
}

// settle merges the settings, and notes the workspace's that were too loose to take.
func (s *Service) settle(asked, workspace contracts.Options) (contracts.Options, []string) {
	operator := config.Over(s.Operator.Options, config.Defaults())
	var notes []string
	workspace.Limits, notes = config.Within(workspace.Limits, operator.Limits)
	for i, note := range notes {
		notes[i] = fmt.Sprintf("%s can only tighten limits, so this was not taken: %s.", config.WorkspaceFile, note)
	}
	return config.Over(asked, config.Over(workspace, operator)), notes
}

// mountAt keeps a draft from covering the sandbox's own folders.
func (s *Service) mountAt(workspace string) string {
	if s.Trusting && path.IsAbs(workspace) && workspace != "/" && workspace != "/tmp" {
		return workspace
	}
	return "/workspace/" + contracts.DigestOf([]byte(workspace)).Hex()[:12]
}

func (s *Service) choose(id string, files domain.Files) (domain.Domain, domain.Detection, error) {
	if id != "" {
		d, err := s.Catalog.Domain(id)
		if err != nil {
			return d, domain.Detection{}, err
		}
		return d, d.Detect(files), nil
	}
	best, claim := s.Catalog.Domains[0], domain.Detection{}
	for _, d := range s.Catalog.Domains {
		c := d.Detect(files)
		if c.Activated && (!claim.Activated || c.Confidence > claim.Confidence || (c.Confidence == claim.Confidence && d.ID < best.ID)) {
			best, claim = d, c
		}
	}
	return best, claim, nil
}
