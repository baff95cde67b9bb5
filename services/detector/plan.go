package detector

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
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

// Plan returns a *contracts.Failure for a goal that cannot start. It runs no workspace code.
func (s *Service) Plan(ctx context.Context, submission contracts.Submission) (p Plan, err error) {
	done := s.Cache.Work()
	defer done()
	release, err := s.Store.Hold(ctx)
	if err != nil {
		return p, err
	}
	defer release()
	if err := s.validate(ctx, submission); err != nil {
		return p, err
	}
	if submission.Workspace.Git != "" && s.NeedsWorkspace(submission) {
		submission.Workspace, err = s.clone(ctx, submission.Workspace, submission.Push)
		if err != nil {
			return p, err
		}
	}
	p, tree, own, err := s.place(ctx, submission)
	if err != nil {
		return p, err
	}
	spec := &p.Spec
	spec.Format = contracts.Format
	spec.Goal = redact.Text(submission.Goal)
	spec.Patch = submission.Patch
	spec.Hidden = submission.Hidden
	spec.Rig = own.Rig
	spec.MountAt = s.mountAt(cmp.Or(spec.Workspace.Git, spec.Workspace.Path))
	spec.Domain = p.Domain.Ref()
	spec.Energy = energy(p.Domain)
	spec.PlanFile = submission.PlanFile
	spec.Push = submission.Push
	if declared, is := s.Catalog.Declared[p.Domain.ID]; is {
		spec.Declared = &declared
	}
	var errSources, errInput, errGraph error
	spec.Sources, errSources = takeSources(submission.Sources)
	spec.Input, errInput = takeInput(submission.Input, spec.Goal, p.Domain)
	spec.Graph, errGraph = chooseGraph(*spec, p.Domain)
	if err := cmp.Or(errSources, errInput, errGraph); err != nil {
		return p, invalid(err)
	}
	if err := s.equip(ctx, spec, p.Domain, tree.Files(ctx)); err != nil {
		return p, invalid(err)
	}
	return p, cmp.Or(s.chooseChecks(ctx, &p, tree, own, submission.Accept), invalid(checkWritten(p)))
}

// NeedsWorkspace reports whether a goal has any use for one: its domain measures files, or it has acceptance commands.
func (s *Service) NeedsWorkspace(submission contracts.Submission) bool {
	d, err := s.Catalog.Domain(cmp.Or(submission.Domain, s.Operator.Options.Domain))
	return err != nil || d.Measures() || len(submission.Accept) > 0
}

// place finds the goal's tree, its settings and its domain. A goal with no use for a workspace gets the empty tree.
func (s *Service) place(ctx context.Context, submission contracts.Submission) (p Plan, tree snapshot.Tree, own config.Workspace, err error) {
	p.Spec.Workspace = submission.Workspace
	if !s.NeedsWorkspace(submission) {
		empty, err := s.Store.Empty(ctx)
		if err != nil {
			return p, tree, own, err
		}
		p.Spec.Workspace = contracts.Workspace{Snapshot: &empty}
	}
	tree, err = s.Store.Load(ctx, *p.Spec.Workspace.Snapshot)
	if err != nil {
		return p, tree, own, unusable(ctx, "workspace", err)
	}
	files := tree.Files(ctx)
	chosenFile := cmp.Or(submission.Config, s.Operator.Options.Config)
	own, err = workspaceSettings(files, chosenFile)
	if err != nil {
		return p, tree, own, invalid(err)
	}
	p.Spec.Options, p.Spec.Notes = s.settle(submission.Options, own.Options)
	p.Spec.Notes = append(p.Spec.Notes, settingsNotes(p.Spec.Workspace, chosenFile)...)
	p.Spec.Notes = append(p.Spec.Notes, withheldNotes(p.Spec.Workspace.Withheld)...)
	p.Domain, p.Detection, err = s.choose(p.Spec.Options.Domain, files)
	if err != nil || p.Domain.Measures() {
		return p, tree, own, invalid(err)
	}
	submission.Domain = p.Domain.ID
	if tree.ID != snapshot.EmptyTree && !s.NeedsWorkspace(submission) {
		return s.place(ctx, submission)
	}
	own = config.Workspace{Options: own.Options, Rig: own.Rig}
	return p, tree, own, nil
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

// withheldNotes tells of the files that the snapshot lacks for their secrets, since a test may fail for want of one.
func withheldNotes(withheld *contracts.Withheld) []string {
	if withheld == nil {
		return nil
	}
	names := strings.Join(withheld.Files, ", ")
	if more := withheld.Count - len(withheld.Files); more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return []string{"These untracked files usually hold secrets, and were left out: " + names + ". To let one in, name it with --include."}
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
	best := s.Catalog.Domains[0]
	claim := domain.Detection{}
	for _, d := range s.Catalog.Domains {
		c := d.Detect(files)
		if c.Fault != "" {
			return d, c, fmt.Errorf("the domain %s cannot tell whether the workspace is its own: %s", d.ID, c.Fault)
		}
		if c.Activated && (!claim.Activated || c.Confidence > claim.Confidence || (c.Confidence == claim.Confidence && d.ID < best.ID)) {
			best = d
			claim = c
		}
	}
	return best, claim, nil
}
