package verifier

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	// Slow tests are repeated until repeatTime is up, and at least minRepeats times.
	repeatTime = time.Minute
	minRepeats = 2
)

// mostSleeps is how often a check that ran to its end is run again because this verifier slept meanwhile.
const mostSleeps = 3

// measureAwake takes a measurement again if this process slept during it and something failed. A sleep
// runs out the tests' own time limits, and a check whose output nobody reads runs out of Pawl's.
func (s *Service) measureAwake(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement) (contracts.Evidence, error) {
	for sleeps := 0; ; sleeps++ {
		e := contracts.Evidence{Format: contracts.Format}
		started := awake.Now()
		err := s.measure(ctx, goal, tree, m, &e)
		summary := summarise(e)
		isClean := err == nil && summary.Diagnostics == 0 && summary.Tests.Failed == 0
		isSettled := sleeps >= mostSleeps && e.Interrupted == ""
		if isClean || isSettled || !awake.SleptSince(started) || ctx.Err() != nil {
			return e, err
		}
	}
}

func (s *Service) measure(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement, e *contracts.Evidence) error {
	check := *m.Check
	role := worksite.Checking
	equipped := []contracts.Check{*m.Check}
	if check.Hidden {
		role = worksite.Hiding
	}
	if check.Toolchain == "" {
		// A command of the user's may call on any of the workspace's toolchains.
		equipped = goal.Spec.Checks
	}
	site, err := s.Worker.Open(ctx, goal, role, tree, equipped)
	if err != nil {
		return err
	}
	defer site.Close()
	err = site.Prepare(ctx)
	switch {
	case err != nil:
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
		return contracts.Fail(contracts.ReasonEnvironment, err)
	}
	return nil
}

// repeat runs a check again and again, until each of the scope's tests has disagreed with itself.
func repeat(ctx context.Context, site *worksite.Site, m contracts.Measurement) (map[string]contracts.Counts, error) {
	tallies := map[string]contracts.Counts{}
	scope := m.Scope
	for _, t := range m.Tests {
		tallies[t.ID] = contracts.Counts{}
	}
	if len(scope.Units) > 0 {
		// The tests are then only what to tally, and their whole units run.
		scope.Tests = nil
	}
	again, err := site.Repeater(ctx, *m.Check, scope)
	if err != nil {
		return tallies, err
	}
	agrees := func(t contracts.Test) bool { return tallies[t.ID].Passed == 0 || tallies[t.ID].Failed == 0 }
	for n, started := 0, time.Now(); n < m.Times && (n < minRepeats || time.Since(started) < repeatTime) && slices.ContainsFunc(m.Tests, agrees); n++ {
		report, err := again(ctx)
		for _, t := range report.Tests {
			if tally, wanted := tallies[t.ID]; wanted {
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
