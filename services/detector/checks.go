package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/frozen"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// chooseChecks gives the spec the domain's checks, the workspace's and the user's.
func (s *Service) chooseChecks(ctx context.Context, p *Plan, tree snapshot.Tree, own config.Workspace, accept []string) error {
	spec := &p.Spec
	files := withSettings(tree.Files(ctx), spec.Options.Config)
	var stock []contracts.Check
	var none error
	if p.Domain.Measures() {
		stock, none = p.Domain.Suite.Checks(files, spec.Options.Language)
	}
	if errors.As(none, new(*contracts.Failure)) {
		return none
	}
	stock, declared, err := followRecipes(p.Domain, files, stock, own, spec.Options.Language)
	if err != nil {
		return invalid(err)
	}
	if len(stock) == 0 && len(own.Checks) == 0 && spec.Patch == "" {
		stock, err = s.initialise(ctx, p, tree)
		if err != nil {
			return err
		}
	}
	stock, errSkip := skip(stock, own.Skip)
	spec.Checks = slices.Concat(stock, declared)
	if err := cmp.Or(errSkip, makeAdvisory(spec.Checks, own.Advisory, p.Domain.HardGate.Sensors)); err != nil {
		return invalid(fmt.Errorf("%s: %w", config.WorkspaceFile, err))
	}
	for i, check := range spec.Checks {
		// A patch has no fixers to tidy it, so what the project does not enforce is only advice.
		if check.Unenforced && spec.Patch != "" {
			spec.Checks[i].Required = false
		}
	}
	if spec.Hidden != nil {
		spec.Checks = append(spec.Checks, heldOut(spec.Checks)...)
	}
	for i, command := range accept {
		spec.Checks = append(spec.Checks, contracts.Check{
			ID: fmt.Sprint("accept-", i+1), Dir: ".", Sensor: "accept", Command: []string{"sh", "-c", command},
			Required: true, Acceptance: true, Hidden: spec.Hidden != nil, FailureClass: contracts.AcceptanceClass,
		})
	}
	if len(spec.Checks) == 0 && p.Domain.Measures() {
		return contracts.Fail(contracts.ReasonEnvironment, cmp.Or(none, errors.New("the workspace has nothing to check: declare a check in "+config.WorkspaceFile)))
	}
	freeze(spec.Checks, files)
	return invalid(checkDeclared(*spec))
}

// initialise gives a workspace that has nothing to check a new project, and returns its checks.
func (s *Service) initialise(ctx context.Context, p *Plan, tree snapshot.Tree) ([]contracts.Check, error) {
	scaffold := map[string][]byte{}
	if p.Domain.Suite.Scaffold != nil {
		for name, content := range p.Domain.Suite.Scaffold(p.Spec.Options.Language) {
			if _, taken := tree.Entries[name]; !taken {
				scaffold[name] = []byte(content)
			}
		}
	}
	if len(scaffold) == 0 {
		return nil, nil
	}
	tree, err := tree.With(ctx, scaffold, tree)
	if err != nil {
		return nil, err
	}
	start, _, err := s.Store.Seal(ctx, *p.Spec.Workspace.Snapshot, tree.ID)
	if err != nil {
		return nil, err
	}
	checks, _ := p.Domain.Suite.Checks(tree.Files(ctx), p.Spec.Options.Language) // none is refused later
	for i := range checks {
		checks[i].Added = true
	}
	p.Spec.Start = &start
	p.Spec.Notes = append(p.Spec.Notes, "The workspace had no project, so the patch starts one.")
	return checks, nil
}

func heldOut(checks []contracts.Check) (hidden []contracts.Check) {
	for _, check := range checks {
		if check.Tests && !check.Reaching {
			check.ID = check.ID + "-hidden"
			check.FailureClass = contracts.AcceptanceClass
			check.Hidden = true
			check.Required = true
			check.Tests = false
			check.Quick = false
			check.Added = false
			hidden = append(hidden, check)
		}
	}
	return hidden
}

func freeze(checks []contracts.Check, files domain.Files) {
	for i, check := range checks {
		if check.Acceptance || check.Reader != nil {
			checks[i].Frozen = slices.Concat(check.Frozen, frozen.Files(files, check.Dir, check.Command[len(check.Command)-1]))
		}
	}
}

func checkDeclared(spec contracts.Spec) error {
	weighs := func(class string) bool {
		return class == "" || slices.ContainsFunc(spec.Energy.Weights, func(w contracts.Weight) bool { return w.Class == class })
	}
	for i, check := range spec.Checks {
		switch {
		case slices.IndexFunc(spec.Checks, func(c contracts.Check) bool { return c.ID == check.ID }) < i:
			return fmt.Errorf("%s: two checks have the id %s: rename yours", config.WorkspaceFile, check.ID)
		case check.Reader != nil && !weighs(check.Reader.Class):
			return fmt.Errorf("%s: check %q: the domain %s has no class %q. Use one such as lint or build", config.WorkspaceFile, check.ID, spec.Domain.ID, check.Reader.Class)
		case !weighs(check.FailureClass):
			return fmt.Errorf("the domain %s has no class %q, which %s needs", spec.Domain.ID, check.FailureClass, check.ID)
		}
	}
	if spec.Hidden != nil && !slices.ContainsFunc(spec.Checks, func(c contracts.Check) bool { return c.Hidden }) {
		return errors.New("hidden: no check runs tests here. Add an acceptance command that runs them")
	}
	return nil
}

// names takes a check by its id, or by the id's last part for every project.
func names(name string, check contracts.Check) bool {
	return strings.EqualFold(name, check.ID) || strings.EqualFold(name, path.Base(check.ID))
}

func noSuchCheck(key, kind, name string) error {
	return fmt.Errorf("%s: there is no %s %q. Without that line, pawl detect lists the checks", key, kind, name)
}

func skip(checks []contracts.Check, skipped []string) ([]contracts.Check, error) {
	kept := slices.Clone(checks)
	for _, name := range skipped {
		named := func(c contracts.Check) bool {
			return names(name, c) || strings.HasPrefix(c.Dir+"/", path.Clean(name)+"/")
		}
		if !slices.ContainsFunc(checks, named) {
			return nil, noSuchCheck("skip", "stock check", name)
		}
		kept = slices.DeleteFunc(kept, named)
	}
	return kept, nil
}

func makeAdvisory(checks []contracts.Check, advisory, hard []string) error {
	for _, name := range advisory {
		found := false
		for i, check := range checks {
			if !names(name, check) {
				continue
			}
			if slices.Contains(hard, check.Sensor) {
				return fmt.Errorf("advisory: %s is always required. To let a known failure be, list it under tolerate", check.ID)
			}
			found = true
			checks[i].Required = false
		}
		if !found {
			return noSuchCheck("advisory", "check", name)
		}
	}
	return nil
}
