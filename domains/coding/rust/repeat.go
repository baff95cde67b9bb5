package rust

import (
	"context"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// repeater lists the workspace and builds its tests once, so that each repeat is a single cargo test.
func repeater(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error) {
	w, err := load(ctx, site, upgraded(check), scope)
	if err != nil || w.Dark || w.runsScript() {
		return nil, err
	}
	r := &testRun{workspace: w}
	r.wanted = r.wantedSuites()
	usable, err := r.buildSuites(ctx)
	if err != nil || !usable || len(r.wanted) == 0 {
		return nil, err
	}
	r.dropSuitesThatLackFeatures()
	return r.runAgain, nil
}

// runAgain runs the suites that were built, and reports only this run.
func (r *testRun) runAgain(ctx context.Context) (contracts.Report, error) {
	r.Report = sense.Report{}
	r.sections = map[suite]*section{}
	r.linkBuildFolder()
	err := r.runAndFindCrashes(ctx)
	for _, s := range r.wanted {
		r.record(s, err != nil)
	}
	return r.Done(err)
}
