package verifier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A fault can make a loop endless. So a run may take slowdown times as long as one with no fault did, and leeway more.
const (
	slowdown = 3
	leeway   = 10 * time.Second
)

// faultTrial is one contracts.FaultTrial in progress.
type faultTrial struct {
	*Service
	goal      catalog.Goal
	candidate snapshot.Tree
	m         contracts.Measurement
	// limit bounds each run of chosen tests.
	limit time.Duration
}

// tryFaults runs the measurement's tests with each of the faults that the domain chooses.
func (s *Service) tryFaults(
	ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement,
) (*contracts.FaultReport, error) {
	base, err := s.Worker.Store.Load(ctx, goal.Base())
	if err != nil {
		return nil, err
	}
	plan := goal.Domain.Faults(base.Files(ctx), tree.Files(ctx), base.Changed(tree), *m.Faults)
	report := &contracts.FaultReport{Exempt: plan.Exempt}
	if len(plan.Faults) == 0 {
		return report, nil
	}
	trial := faultTrial{Service: s, goal: goal, candidate: tree, m: m, limit: time.Duration(m.Faults.Time)}
	if m.Faults.Aim == contracts.AtOldTests {
		report.Tried, report.Untried, err = trial.compareSuites(ctx, plan.Faults)
	} else {
		report.Tried, report.Untried, err = trial.testSubjects(ctx, plan.Faults)
	}
	return report, err
}

// testSubjects plants faults until each subject has caught one.
func (t faultTrial) testSubjects(ctx context.Context, faults []domain.Fault) (tried []contracts.TriedFault, untried int, err error) {
	started := time.Now()
	var proven []string
	for i, fault := range faults {
		if time.Since(started) >= time.Duration(t.m.Faults.Time) {
			return tried, len(faults) - i, nil
		}
		tests := lists.Only(t.m.Tests, func(test contracts.Test) bool {
			return slices.Contains(fault.For, test.ID) && !slices.Contains(proven, test.ID)
		})
		if len(tests) == 0 {
			continue
		}
		run, err := t.run(ctx, fault, nil, tests)
		if err != nil {
			return nil, 0, err
		}
		if run.isTelling() {
			// One test's panic can keep the others from running, and then none has been shown to miss the fault.
			caughtBy := slices.Concat(run.failed, run.unfinished)
			tried = append(tried, contracts.TriedFault{Detail: fault.Detail, For: idsOf(tests), CaughtBy: caughtBy})
			proven = append(proven, caughtBy...)
		}
	}
	return tried, 0, nil
}

// compareSuites looks for the faults that the base's tests catch and the candidate's do not.
func (t faultTrial) compareSuites(ctx context.Context, faults []domain.Fault) (tried []contracts.TriedFault, untried int, err error) {
	// A test that fails with no fault, as one may when it runs alone, would seem to catch them all.
	started := time.Now()
	t.limit = time.Duration(t.goal.Spec.Options.CheckTimeout)
	control, err := t.run(ctx, domain.Fault{}, nil, t.m.Tests)
	if err != nil {
		return nil, 0, err
	}
	t.m.Tests = control.passed
	t.limit = slowdown*time.Since(started) + leeway

	started = time.Now()
	var accused []string
	for i, fault := range faults {
		if time.Since(started) >= time.Duration(t.m.Faults.Time) {
			return tried, len(faults) - i, nil
		}
		found, isTelling, err := t.compareOn(ctx, fault, accused)
		if err != nil {
			return nil, 0, err
		}
		if isTelling {
			tried = append(tried, found)
			accused = append(accused, found.OldCaughtBy...)
		}
	}
	return tried, 0, nil
}

// compareOn tries one fault. It runs the cheapest tests first, and the whole of the new suite only before an old test would be accused.
func (t faultTrial) compareOn(
	ctx context.Context, fault domain.Fault, accused []string,
) (found contracts.TriedFault, isTelling bool, err error) {
	found = contracts.TriedFault{Detail: fault.Detail, For: fault.For}
	heirs, err := t.run(ctx, fault, nil, t.m.Tests)
	if err != nil || (len(t.m.Tests) > 0 && !heirs.isTelling()) {
		return found, false, err
	}
	if len(heirs.failed) > 0 {
		found.CaughtBy = heirs.failed
		return found, true, nil
	}
	catchers, err := t.oldCatchers(ctx, fault, accused)
	if err != nil || len(catchers) == 0 {
		return found, true, err
	}
	found.CaughtBy, err = t.catchersInSuite(ctx, fault)
	if len(found.CaughtBy) == 0 {
		found.OldCaughtBy = catchers
	}
	return found, true, err
}

// oldCatchers returns the base's tests, among those not yet accused, that fail with a fault and pass without it.
func (t faultTrial) oldCatchers(ctx context.Context, fault domain.Fault, accused []string) ([]string, error) {
	var subjects []contracts.Test
	for _, subject := range t.m.Faults.Subjects {
		if !slices.Contains(accused, subject.ID) {
			subjects = append(subjects, subject.Test)
		}
	}
	with, err := t.run(ctx, fault, t.m.Graft, subjects)
	if err != nil || with.timedOut {
		return nil, err
	}
	failing := lists.Only(subjects, func(test contracts.Test) bool { return slices.Contains(with.failed, test.ID) })
	without, err := t.run(ctx, domain.Fault{}, t.m.Graft, failing)
	return idsOf(without.passed), err
}

// catchersInSuite runs the whole check with a fault, and returns what newly fails.
func (t faultTrial) catchersInSuite(ctx context.Context, fault domain.Fault) (catchers []string, err error) {
	tree, err := t.candidate.With(ctx, fault.Files, t.candidate)
	if err != nil {
		return nil, err
	}
	e, err := t.measure(ctx, t.goal, tree, contracts.Measurement{Check: t.m.Check})
	if e.Interrupted != "" {
		return []string{t.m.Check.ID}, err
	}
	for _, test := range e.Tests {
		if test.Status == contracts.Failed && !slices.Contains(t.m.Faults.Failing, test.ID) {
			catchers = append(catchers, test.ID)
		}
	}
	const enough = 10
	return lists.First(catchers, enough), err
}

// faultRun sorts some tests by what they did in one run.
type faultRun struct {
	passed []contracts.Test
	// failed lists them all if the run did not end, and unfinished those that gave no result.
	failed, unfinished []string
	timedOut           bool
}

// isTelling reports whether the code built, so that the run says something about the tests.
func (r faultRun) isTelling() bool { return len(r.failed)+len(r.passed) > 0 }

// run runs some tests on the candidate with a fault, and perhaps with another tree's tests.
func (t faultTrial) run(ctx context.Context, fault domain.Fault, graft *contracts.Graft, tests []contracts.Test) (faultRun, error) {
	if len(tests) == 0 {
		return faultRun{}, nil
	}
	tree, err := t.candidate.With(ctx, fault.Files, t.candidate)
	if err == nil && graft != nil {
		tree, err = t.grafted(ctx, t.goal, tree, *graft, t.m.Check.Frozen)
	}
	if err != nil {
		return faultRun{}, err
	}
	limited, cancel := context.WithTimeout(ctx, t.limit)
	defer cancel()
	e, err := t.measure(limited, t.goal, tree, contracts.Measurement{Check: t.m.Check, Scope: contracts.Scope{Tests: tests}})
	if ctx.Err() == nil && (errors.Is(limited.Err(), context.DeadlineExceeded) || e.Interrupted != "") {
		return faultRun{failed: idsOf(tests), timedOut: true}, nil
	}
	return sortedByResult(tests, e.Tests), err
}

func sortedByResult(tests, results []contracts.Test) (run faultRun) {
	statuses := map[string]contracts.Status{}
	for _, result := range results {
		statuses[result.ID] = result.Status
	}
	for _, test := range tests {
		switch statuses[test.ID] {
		case contracts.Passed:
			run.passed = append(run.passed, test)
		case contracts.Failed:
			run.failed = append(run.failed, test.ID)
		default:
			run.unfinished = append(run.unfinished, test.ID)
		}
	}
	return run
}

func idsOf(tests []contracts.Test) (ids []string) {
	for _, test := range tests {
		ids = append(ids, test.ID)
	}
	return ids
}
