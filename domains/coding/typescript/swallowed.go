package typescript

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// isSwallowed reports whether a test has failed in this run, and the measured tree's own script would still have exited with 0.
// If that script has the check's steps, their statuses tell. Otherwise it is run as well.
func (s *suite) isSwallowed(ctx context.Context, own []step) bool {
	failed := lists.Only(s.Tests, func(t contracts.Test) bool { return t.Status == contracts.Failed && !t.Group })
	if len(failed) == 0 {
		return false
	}
	if joined(own) == s.Check.Command[2] {
		return slices.ContainsFunc(s.outcomes, (*outcome).hasFailed) && endsWell(s.outcomes, own)
	}
	// Narrowed runs are many, and unless they plant a test, they are not made to learn this.
	if len(s.Selected()) > 0 && !s.Scope.Plant {
		return false
	}
	again := s.aside().newSuite(s.only)
	out, err := again.runSteps(ctx, lists.Without(own, step.onlyChecksTypes))
	if err != nil || again.judgeSteps(again.outcomes, out) != nil {
		// A script that does not run to its end does not exit with 0.
		return false
	}
	passesNow := func(t contracts.Test) bool {
		return slices.ContainsFunc(again.Tests, func(now contracts.Test) bool { return now.ID == t.ID && now.Status == contracts.Passed })
	}
	// If all that failed passes this time, the script had nothing to swallow.
	return !lists.All(failed, passesNow) && endsWell(again.outcomes, own)
}

// hasFailed reports whether a step is, or has, a test that failed.
func (o *outcome) hasFailed() bool { return o.failures > 0 || o.ownFailure() }

// endsWell reports whether a script with some steps would exit with 0, given how they went. What comes before the first step
// with a failing test is left out, because a planted test may upset a compiler that a real failure would not.
func endsWell(outcomes []*outcome, script []step) bool {
	first := slices.IndexFunc(outcomes, func(o *outcome) bool { return o.failures > 0 })
	return lists.All(outcomes[max(first, 0):], func(o *outcome) bool {
		return (o.finished && o.code == 0) || isUnheeded(o.step, script)
	})
}

// isUnheeded reports whether a script has a step, and never heeds its status.
func isUnheeded(wanted step, script []step) bool {
	same := lists.Only(flattened(script), func(s step) bool { return s.dir == wanted.dir && s.text == wanted.text })
	return len(same) > 0 && lists.All(same, func(s step) bool { return s.unheeded })
}

// flattened returns some steps, and those that they wrap.
func flattened(steps []step) (all []step) {
	for _, s := range steps {
		all = append(all, s)
		all = append(all, flattened(s.inner)...)
	}
	return all
}
