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

func (ls languages) fix(ctx context.Context, site domain.Site, checks []contracts.Check, targets []contracts.Residual) ([]string, error) {
	type project struct{ language, dir string }
	var order []project
	byProject := map[project][]contracts.Residual{}
	for _, check := range checks {
		p := project{check.Toolchain, check.Dir}
		for _, target := range targets {
			if target.Sensor == check.ID && check.Toolchain != "" && !check.Hidden && target.Class != language.TestFailure {
				order = append(order, p)
				byProject[p] = append(byProject[p], target)
			}
		}
	}
	var ran []string
	for _, p := range slices.Compact(order) {
		l, err := ls.named(p.language)
		if err == nil && l.Fix != nil {
			var fixers []string
			fixers, err = l.Fix(ctx, site, p.dir, byProject[p])
			ran = append(ran, fixers...)
		}
		if err != nil {
			return nil, err
		}
	}
	return lists.SortedSet(ran), nil
}

func (ls languages) depend(ctx context.Context, site domain.Site, project contracts.Check, change domain.Dependency) error {
	if l, _ := ls.named(project.Toolchain); l.Depend != nil {
		return l.Depend(ctx, site, project.Dir, change)
	}
	return errors.New("there is no tool for this language's dependencies: edit the manifest")
}

func (ls languages) server(ctx context.Context, name string) (domain.Server, error) {
	if l, _ := ls.ofSource(name); l.Server != nil {
		return l.Server(ctx, name)
	}
	return domain.Server{}, fmt.Errorf("there is no language server for %s", name)
}
