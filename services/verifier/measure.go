package verifier

import (
	"context"
	"errors"
	"time"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// Slow tests are repeated until repeatTime is up, and at least minRepeats times.
	repeatTime = time.Minute
	minRepeats = 2
	// maxSleeps is how often a check that ran to its end is run again because this verifier slept meanwhile.
	maxSleeps = 3
)

// measureAwake takes a measurement again if this process slept during it and something failed. A sleep
// runs out the tests' own time limits, and a check whose output nobody reads runs out of Pawl's.
func (s *Service) measureAwake(
	ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement,
) (contracts.Evidence, error) {
	for sleeps := 0; ; sleeps++ {
		started := awake.Now()
		e, err := s.measure(ctx, goal, tree, m)
		summary := summarise(e)
		isClean := err == nil && summary.Diagnostics == 0 && summary.Tests.Failed == 0
		isSettled := sleeps >= maxSleeps && e.Interrupted == ""
		if isClean || isSettled || !awake.SleptSince(started) || ctx.Err() != nil {
			return e, err
		}
	}
}

// measure checks a tree out and runs the check on it. What goes wrong because of the tree is evidence, and anything else is an error.
func (s *Service) measure(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement) (contracts.Evidence, error) {
	site, err := s.openSite(ctx, goal, tree, *m.Check)
	if err != nil {
		return contracts.Evidence{}, err
	}
	defer site.Close()
	// What held-out tests print would give them away.
	if !m.Check.Hidden {
		site.KeepLog()
	}
	e, err := s.runCheck(ctx, goal, site, tree, m)
	e.Format = contracts.Format
	e.Toolchain = site.Toolchain()
	e.Sandbox = string(site.Sandbox.Kind)
	switch {
	case errors.As(err, new(domain.Unresolved)):
		e.Unresolved = err.Error()
		e.Dark = true
	case errors.As(err, new(domain.Unbuilt)):
		e.Unbuilt = err.Error()
		e.Dark = true
	case errors.As(err, new(domain.Interruption)):
		e.Interrupted = err.Error()
		e.Dark = e.Dark || len(e.Units) == 0
	case err != nil:
		return e, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	if found := summarise(e); found.Diagnostics+found.Tests.Failed+found.Blocked > 0 {
		e.Log = site.Log()
	}
	return e, nil
}

// openSite returns a checkout of the tree, with the toolchains that the check needs.
func (s *Service) openSite(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, check contracts.Check) (*worksite.Site, error) {
	equippedFor := []contracts.Check{check}
	if check.Toolchain == "" {
		// A command of the user's may call on any of the workspace's toolchains.
		equippedFor = goal.Spec.Checks
	}
	return s.Worker.Open(ctx, goal, roleFor(goal, tree, check), tree, equippedFor)
}

// roleFor chooses the checkouts and build caches in which a check of a tree runs.
func roleFor(goal catalog.Goal, tree snapshot.Tree, check contracts.Check) worksite.Role {
	switch {
	case check.Hidden:
		return worksite.Hiding
	case tree.ID == goal.Base().Tree:
		return worksite.CheckingBase
	default:
		return worksite.Checking
	}
}

// runCheck fetches and builds what the tree needs, and runs the check. With an error, it still returns what it found until then.
func (s *Service) runCheck(
	ctx context.Context, goal catalog.Goal, site *worksite.Site, tree snapshot.Tree, m contracts.Measurement,
) (e contracts.Evidence, err error) {
	if err := site.Prepare(ctx); err != nil {
		return e, err
	}
	check := *m.Check
	switch {
	case m.Times > 0:
		e.Tallies, err = repeat(ctx, site, m)
	case check.Hidden:
		e.Report, err = s.measureHeldOut(ctx, goal, site, check)
	default:
		e.Report, err = site.Measure(ctx, check, m.Scope)
		if err == nil && check.Tests && !m.Plant {
			e.Rewritten = s.rewrittenTests(ctx, goal, site, tree)
		}
	}
	return e, err
}

// repeat runs a check up to m.Times times, and tallies the scope's tests. It stops early once each has both passed and failed.
func repeat(ctx context.Context, site *worksite.Site, m contracts.Measurement) (map[string]contracts.Counts, error) {
	tallies := map[string]contracts.Counts{}
	for _, t := range m.Tests {
		tallies[t.ID] = contracts.Counts{}
	}
	scope := m.Scope
	if len(scope.Units) > 0 {
		// The tests are then only what to tally, and their whole units run.
		scope.Tests = nil
	}
	runAgain, err := site.Repeater(ctx, *m.Check, scope)
	if err != nil {
		return tallies, err
	}

	isFlaky := func(t contracts.Test) bool { return tallies[t.ID].Passed > 0 && tallies[t.ID].Failed > 0 }
	started := time.Now()
	for n := range m.Times {
		isOutOfTime := n >= minRepeats && time.Since(started) >= repeatTime
		if isOutOfTime || lists.All(m.Tests, isFlaky) {
			break
		}
		report, err := runAgain(ctx)
		for _, t := range report.Tests {
			if tally, isWanted := tallies[t.ID]; isWanted {
				tally.Add(t.Status)
				tallies[t.ID] = tally
			}
		}
		if err != nil {
			return tallies, err
		}
	}
	return tallies, nil
}
