package coding

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// configure implements domain.Suite.Configure.
func (ls languages) configure(files domain.Files, checks []contracts.Check, recipe contracts.Recipe) ([]contracts.Check, error) {
	l, err := ls.forRecipe(checks, recipe)
	if err != nil {
		return nil, err
	}
	recipe.Language = l.Name()
	ofProject := func(check contracts.Check) bool { return check.Dir == recipe.Dir && check.Toolchain == l.Name() }
	var own, others []contracts.Check
	for _, check := range checks {
		if ofProject(check) {
			own = append(own, check)
		} else {
			others = append(others, check)
		}
	}
	switch {
	case l.Configure != nil:
		own, err = l.Configure(files, recipe)
		if err != nil {
			return nil, err
		}
		own = stamped(l, own)
	case recipe.Test != "" || len(recipe.Features)+len(recipe.Tags) > 0:
		return nil, fmt.Errorf("a project in %s takes only setup and build", l.Name())
	}
	if len(own) == 0 {
		return nil, fmt.Errorf("there is no project in %s there", l.Name())
	}
	for i := range own {
		own[i].Recipe = &recipe
		// A project that pawl.toml speaks of is the workspace's own, wherever it lies.
		own[i].Reaching = false
	}
	return append(others, own...), nil
}

// forRecipe returns the language that a recipe names, or else that of the only project in its folder.
func (ls languages) forRecipe(checks []contracts.Check, recipe contracts.Recipe) (language.Language, error) {
	if recipe.Language != "" {
		return ls.named(recipe.Language)
	}
	var names []string
	for _, check := range checks {
		if check.Dir == recipe.Dir && !slices.Contains(names, check.Toolchain) {
			names = append(names, check.Toolchain)
		}
	}
	if len(names) != 1 {
		return language.Language{}, fmt.Errorf("the folder has projects in %s: say which is meant, with language", strings.Join(names, " and "))
	}
	return ls.named(names[0])
}

// reach implements domain.Suite.Reach.
func (ls languages) reach(base, candidate domain.Files, checks []contracts.Check, changed []string) (more []contracts.Check) {
	for _, l := range ls {
		var own []contracts.Check
		for _, check := range checks {
			if check.Toolchain == l.Name() && !check.Hidden {
				own = append(own, check)
			}
		}
		if l.Reach == nil || len(own) == 0 {
			continue
		}
		for _, check := range stamped(l, l.Reach(base, candidate, own, changed)) {
			// A project that pawl.toml skips gets no check by this way either.
			sibling := slices.IndexFunc(own, func(other contracts.Check) bool { return other.Dir == check.Dir })
			if sibling < 0 {
				continue
			}
			check.Reaching = true
			check.Recipe = own[sibling].Recipe
			more = append(more, check)
		}
	}
	return more
}

// apart implements domain.Suite.Apart.
func (ls languages) apart(base domain.Files, check contracts.Check, changed []string) []string {
	for _, l := range ls {
		if l.Name() == check.Toolchain && l.Apart != nil {
			return l.Apart(base, check, changed)
		}
	}
	return nil
}

// stamped returns a language's checks with its toolchain, and with their folders before their ids.
func stamped(l language.Language, checks []contracts.Check) []contracts.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		checks[i].ID = path.Join(checks[i].Dir, checks[i].ID)
		checks[i].Toolchain = l.Name()
	}
	return checks
}
