package golang

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func (p *project) build(ctx context.Context, command []string) (err error) {
	packages := slices.DeleteFunc(slices.Clone(p.selected), func(pkg *goPackage) bool { return len(pkg.code()) == 0 && pkg.Error == nil })
	var failed builds
	var out domain.Output
	if ids := loadable(packages); len(ids) > 0 {
		if failed, out, err = p.stream(ctx, slices.Concat(command, ids), func(event) {}); err != nil {
			return err
		}
	}
	for _, pkg := range packages {
		stage := p.loadStage(pkg)
		switch {
		case stage > 0:
		case failed.anyFailed(pkg.Deps):
			stage = atDependency
		case failed.stage[pkg.ImportPath] == atSyntax:
			// Type errors are the last thing that this check looks for, so they hide nothing.
			stage = atSyntax
		}
		p.addUnit(pkg, pkg.code(), stage)
	}
	p.report.Explain(out, language.Build)
	return nil
}
