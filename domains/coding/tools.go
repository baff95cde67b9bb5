package coding

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// project is a folder with code in one language.
type project struct{ language, dir string }

// fix runs each project's fixers on that project's targets, and names the fixers that changed something.
func (ls languages) fix(ctx context.Context, site domain.Site, checks []contracts.Check, targets []contracts.Residual) ([]string, error) {
	projects, targetsOf := fixableTargets(checks, targets)
	var ran []string
	for _, p := range projects {
		l, err := ls.named(p.language)
		if err != nil {
			return nil, err
		}
		if l.Fix == nil {
			continue
		}
		fixers, err := l.Fix(ctx, site, p.dir, targetsOf[p])
		if err != nil {
			return nil, err
		}
		ran = append(ran, fixers...)
	}
	return lists.SortedSet(ran), nil
}

// fixableTargets groups the targets that a fixer might mend by their projects, which it lists in the order of their checks.
// No fixer mends a failing test, or what a check finds that is hidden or belongs to no language.
func fixableTargets(checks []contracts.Check, targets []contracts.Residual) (projects []project, of map[project][]contracts.Residual) {
	of = map[project][]contracts.Residual{}
	for _, check := range checks {
		if check.Toolchain == "" || check.Hidden {
			continue
		}
		p := project{language: check.Toolchain, dir: check.Dir}
		for _, target := range targets {
			if target.Sensor == check.ID && target.Class != language.TestFailure {
				projects = append(projects, p)
				of[p] = append(of[p], target)
			}
		}
	}
	return slices.Compact(projects), of
}

// depend changes a dependency of the project that a check belongs to.
func (ls languages) depend(ctx context.Context, site domain.Site, check contracts.Check, change domain.Dependency) error {
	l, _ := ls.named(check.Toolchain)
	if l.Depend == nil {
		return errors.New("there is no tool for this language's dependencies: edit the manifest")
	}
	return l.Depend(ctx, site, check.Dir, change)
}

// server returns the language server for a file.
func (ls languages) server(ctx context.Context, name string) (domain.Server, error) {
	l, _ := ls.ofSource(name)
	if l.Server == nil {
		return domain.Server{}, fmt.Errorf("there is no language server for %s", name)
	}
	return l.Server(ctx, name)
}
