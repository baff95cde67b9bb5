package verifier

import (
	"context"
	"errors"
	"slices"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// measureHeldOut runs a check under the held-out tests. It keeps nothing of the check's report but whether they
// pass, so that no model can learn what they are. A check that has none of them reports no unit.
func (s *Service) measureHeldOut(
	ctx context.Context, goal catalog.Goal, site *worksite.Site, check contracts.Check,
) (contracts.Report, error) {
	heldOut, err := s.Worker.Store.LoadHeldOut(ctx, *goal.Spec.Hidden)
	if err != nil {
		return contracts.Report{}, err
	}
	check.Tests = true
	report, err := site.Measure(ctx, check, contracts.Scope{})
	wasInterrupted := errors.As(err, new(domain.Interruption))
	if err != nil && !wasInterrupted {
		return contracts.Report{}, err
	}
	if wasInterrupted || report.Dark {
		return heldOutFailure(check), nil
	}
	if check.Acceptance || check.Reader != nil {
		// These cannot say which file a test is in, so all that they report counts.
		if hasFailure(report) {
			return heldOutFailure(check), nil
		}
		return heldOutPass(check), nil
	}

	isHeldOut := func(path string) bool {
		_, found := heldOut.Entries[path]
		return found
	}
	units := lists.Only(report.Units, func(u contracts.Unit) bool { return slices.ContainsFunc(u.Files, isHeldOut) })
	tests := lists.Only(report.Tests, func(t contracts.Test) bool { return isHeldOut(t.Path) })
	if len(units) == 0 {
		return contracts.Report{}, nil
	}
	if !allRanAndPassed(units, tests) {
		return heldOutFailure(check), nil
	}
	planted, err := measurePlanted(ctx, site, check, tests)
	if err != nil {
		return contracts.Report{}, err
	}
	if len(planted.Rigged()) > 0 {
		return heldOutFailure(check), nil
	}
	return heldOutPass(check), nil
}

func heldOutPass(check contracts.Check) contracts.Report {
	return contracts.Report{Units: []contracts.Unit{{ID: check.ID}}}
}

func heldOutFailure(check contracts.Check) contracts.Report {
	message := check.ID + " fails under the held-out tests, which are not shown"
	return contracts.Report{
		Units:       []contracts.Unit{{ID: check.ID}},
		Diagnostics: []contracts.Diagnostic{{Class: contracts.AcceptanceClass, Message: message}},
	}
}

func hasFailure(report contracts.Report) bool {
	hasFailed := func(t contracts.Test) bool { return t.Status == contracts.Failed }
	return len(report.Diagnostics) > 0 || slices.ContainsFunc(report.Tests, hasFailed)
}

// allRanAndPassed reports whether there are some tests, all of which passed, in units that were checked in full.
func allRanAndPassed(units []contracts.Unit, tests []contracts.Test) bool {
	isBlocked := slices.ContainsFunc(units, func(u contracts.Unit) bool { return u.BlockedAt > 0 })
	return !isBlocked && len(tests) > 0 && lists.All(tests, func(t contracts.Test) bool { return t.Status == contracts.Passed })
}

// measurePlanted runs some tests again, beside ones that must fail. If those pass too, the candidate has rigged the test runner.
func measurePlanted(ctx context.Context, site *worksite.Site, check contracts.Check, tests []contracts.Test) (contracts.Report, error) {
	if err := site.Reset(ctx); err != nil {
		return contracts.Report{}, err
	}
	return site.Measure(ctx, check, contracts.Scope{Tests: tests, Plant: true})
}
