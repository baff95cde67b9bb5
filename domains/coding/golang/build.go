package golang

import (
	"context"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// build is the sensor that compiles the packages without their tests.
func (p *project) build(ctx context.Context) (err error) {
	packages := lists.Only(p.selected, func(pkg *goPackage) bool { return len(pkg.code()) > 0 || pkg.Error != nil })
	var failed builds
	var out domain.Output
	if ids := loadable(packages); len(ids) > 0 {
		failed, out, err = p.stream(ctx, p.command(p.check.Command, p.flags, ids), func(event) {})
		if err != nil {
			return err
		}
	}
	for _, pkg := range packages {
		stage := p.buildStage(pkg, failed)
		p.addUnit(pkg, pkg.code(), stage)
		if stage == 0 {
			p.reach(pkg, pkg.code())
		}
	}
	p.report.Explain(out, language.Build)
	return nil
}

// buildStage returns the stage at which a check that only compiles was stopped, or 0.
// Type errors are the last thing that such a check looks for, so they hide nothing.
func (p *project) buildStage(pkg *goPackage, failed builds) int {
	stage := p.loadStage(pkg)
	switch {
	case stage > 0:
		return stage
	case failed.anyFailed(pkg.Deps):
		return atDependency
	case failed.stage[pkg.ImportPath] == atSyntax:
		return atSyntax
	default:
		return 0
	}
}
