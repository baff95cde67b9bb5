package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/frozen"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// addChecks gives a spec the domain's checks, the workspace's and the user's.
func (s *Service) addChecks(ctx context.Context, p *Plan, b base, accept []string) error {
	spec := &p.Spec
	files := withSettings(b.tree.Files(ctx), spec.Options.Config)
	var stock []contracts.Check
	var whyNone error
	// A domain that measures no files has only acceptance commands, whatever the workspace declares.
	var settings config.Workspace
	if p.Domain.Measures() {
		settings = b.settings
		stock, whyNone = p.Domain.Suite.Checks(files, spec.Options.Language)
	}
	if errors.As(whyNone, new(*contracts.Failure)) {
		return whyNone
	}
	stock, declared, err := followRecipes(p.Domain, files, stock, settings, spec.Options.Language)
	if err != nil {
		return invalid(err)
	}
	if len(stock)+len(declared) == 0 && spec.Patch == "" {
		stock, err = s.addScaffold(ctx, p, b.tree)
		if err != nil {
			return err
		}
	}
	spec.Checks, err = adjusted(stock, declared, settings, p.Domain.HardGate.Sensors)
	if err != nil {
		return invalid(fmt.Errorf("%s: %w", config.WorkspaceFile, err))
	}
	for i, check := range spec.Checks {
		// A patch has no fixers to tidy it, so what the project does not enforce is only advice.
		if check.Unenforced && spec.Patch != "" {
			spec.Checks[i].Required = false
		}
	}
	if spec.Hidden != nil {
		spec.Checks = append(spec.Checks, heldOutChecks(spec.Checks)...)
	}
	spec.Checks = append(spec.Checks, acceptanceChecks(accept, spec.Hidden != nil)...)
	if len(spec.Checks) == 0 && p.Domain.Measures() {
		nothing := errors.New("the workspace has nothing to check: declare a check in " + config.WorkspaceFile)
		return contracts.Fail(contracts.ReasonEnvironment, cmp.Or(whyNone, nothing))
	}
	freezeScripts(spec.Checks, files)
	return invalid(checkChecks(*spec))
}

// addScaffold gives a workspace that has nothing to check a new project, and returns its checks.
func (s *Service) addScaffold(ctx context.Context, p *Plan, tree snapshot.Tree) ([]contracts.Check, error) {
	if p.Domain.Suite.Scaffold == nil {
		return nil, nil
	}
	scaffold := map[string][]byte{}
	for name, content := range p.Domain.Suite.Scaffold(p.Spec.Options.Language) {
		if _, isTaken := tree.Entries[name]; !isTaken {
			scaffold[name] = []byte(content)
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
	p.Spec.Start = &start
	p.Spec.Notes = append(p.Spec.Notes, "The workspace had no project, so the patch starts one.")
	// If even the scaffold has no checks, the caller refuses the goal.
	checks, _ := p.Domain.Suite.Checks(tree.Files(ctx), p.Spec.Options.Language)
	for i := range checks {
		checks[i].Added = true
	}
	return checks, nil
}

// heldOutChecks returns a second check for each that runs tests, which sees the held-out ones and tells only pass or fail.
func heldOutChecks(checks []contracts.Check) (heldOut []contracts.Check) {
	for _, check := range checks {
		if !check.Tests || check.Reaching {
			continue
		}
		check.ID += "-hidden"
		check.FailureClass = contracts.AcceptanceClass
		check.Hidden = true
		check.Required = true
		check.Tests = false
		check.Quick = false
		check.Added = false
		heldOut = append(heldOut, check)
	}
	return heldOut
}

func acceptanceChecks(commands []string, seeHeldOut bool) (checks []contracts.Check) {
	for i, command := range commands {
		checks = append(checks, contracts.Check{
			ID:           fmt.Sprint("accept-", i+1),
			Dir:          ".",
			Sensor:       "accept",
			Command:      []string{"sh", "-c", command},
			Required:     true,
			Acceptance:   true,
			Hidden:       seeHeldOut,
			FailureClass: contracts.AcceptanceClass,
		})
	}
	return checks
}

// freezeScripts lists in each check that a user wrote the scripts which it runs, so that a change cannot pass by editing those.
func freezeScripts(checks []contracts.Check, files domain.Files) {
	for i, check := range checks {
		if check.Acceptance || check.Reader != nil {
			script := check.Command[len(check.Command)-1]
			checks[i].Frozen = slices.Concat(check.Frozen, frozen.Files(files, check.Dir, script))
		}
	}
}

// checkChecks refuses checks whose results could not be told apart or weighed.
func checkChecks(spec contracts.Spec) error {
	hasWeight := func(class string) bool {
		return class == "" || slices.ContainsFunc(spec.Energy.Weights, func(w contracts.Weight) bool { return w.Class == class })
	}
	isTaken := map[string]bool{}
	for _, check := range spec.Checks {
		switch {
		case isTaken[check.ID]:
			return fmt.Errorf("%s: two checks have the id %s: rename yours", config.WorkspaceFile, check.ID)
		case check.Reader != nil && !hasWeight(check.Reader.Class):
			return fmt.Errorf("%s: check %q: the domain %s has no class %q. Use one such as lint or build",
				config.WorkspaceFile, check.ID, spec.Domain.ID, check.Reader.Class)
		case !hasWeight(check.FailureClass):
			return fmt.Errorf("the domain %s has no class %q, which %s needs", spec.Domain.ID, check.FailureClass, check.ID)
		}
		isTaken[check.ID] = true
	}
	if spec.Hidden != nil && !slices.ContainsFunc(spec.Checks, func(c contracts.Check) bool { return c.Hidden }) {
		return errors.New("hidden: no check runs tests here. Add an acceptance command that runs them")
	}
	return nil
}
