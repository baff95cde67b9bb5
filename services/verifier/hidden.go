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

// measureHeldOut runs a check under the held-out tests, and keeps nothing of its report
// but whether they pass. A check that has none of them reports no unit.
func (s *Service) measureHeldOut(ctx context.Context, goal catalog.Goal, site *worksite.Site, check contracts.Check) (told contracts.Report, err error) {
	hidden, err := s.Worker.Store.LoadHeldOut(ctx, *goal.Spec.Hidden)
	if err != nil {
		return told, err
	}
	check.Tests = true
	report, err := site.Measure(ctx, check, contracts.Scope{})
	if err != nil && !errors.As(err, new(domain.Interruption)) {
		return told, err
	}
	isHidden := func(path string) bool { _, found := hidden.Entries[path]; return found }
	units := lists.Without(report.Units, func(u contracts.Unit) bool { return !slices.ContainsFunc(u.Files, isHidden) })
	tests := lists.Without(report.Tests, func(t contracts.Test) bool { return !isHidden(t.Path) })
	failed := err != nil || report.Dark
	switch {
	case check.Acceptance || check.Reader != nil:
		// These cannot say which file a test is in.
		failed = failed || len(report.Diagnostics) > 0 || slices.ContainsFunc(report.Tests, func(t contracts.Test) bool { return t.Status == contracts.Failed })
	case len(units) == 0 && !failed:
		return told, nil
	default:
		failed = failed || len(tests) == 0 || slices.ContainsFunc(units, func(u contracts.Unit) bool { return u.BlockedAt > 0 }) ||
			slices.ContainsFunc(tests, func(t contracts.Test) bool { return t.Status != contracts.Passed })
		if !failed {
			failed, err = isRigged(ctx, site, check, tests)
			if err != nil {
				return told, err
			}
		}
	}
	told.Units = []contracts.Unit{{ID: check.ID}}
	if failed {
		told.Diagnostics = []contracts.Diagnostic{{Class: contracts.AcceptanceClass, Message: check.ID + " fails under the held-out tests, which are not shown"}}
	}
	return told, nil
}

// isRigged reports whether a test that must fail does not, beside the held-out ones.
func isRigged(ctx context.Context, site *worksite.Site, check contracts.Check, tests []contracts.Test) (bool, error) {
	if err := site.Reset(ctx); err != nil {
		return false, err
	}
	report, err := site.Measure(ctx, check, contracts.Scope{Tests: tests, Plant: true})
	return len(report.Rigged()) > 0, err
}
