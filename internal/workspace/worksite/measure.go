package worksite

import (
	"context"
	"fmt"

	"github.com/pawl-dev/pawl/internal/workspace/usercheck"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// Measure runs a check.
func (s *Site) Measure(ctx context.Context, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	switch {
	case check.Acceptance:
		return s.accept(ctx, check)
	case check.Reader != nil:
		return usercheck.Measure(ctx, s.Site, check)
	default:
		return s.goal.Domain.Suite.Measure(ctx, s.Site, check, scope)
	}
}

// accept runs an acceptance command. It fails if it exits with an error, or if the domain can tell that it ran no test.
func (s *Site) accept(ctx context.Context, check contracts.Check) (contracts.Report, error) {
	said := clip.NewBuffer(1 << 20)
	argv := append([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, check.Command...)
	out, err := s.Run(ctx, domain.Command{Argv: argv, Stdout: said, Sidecars: true})
	report := contracts.Report{Units: []contracts.Unit{{ID: check.ID}}}
	output := said.String()
	ending := fmt.Sprint("exit status ", out.ExitCode)
	if out.ExitCode == 0 {
		if ranNoTest := s.goal.Domain.Suite.RanNoTest; ranNoTest == nil || !ranNoTest(output) {
			return report, err
		}
		ending = "it ran no test"
	}
	if err == nil {
		message := "the acceptance command fails: " + check.Command[len(check.Command)-1]
		detail := sense.Text(output) + "\n[" + ending + "]"
		report.Diagnostics = []contracts.Diagnostic{{Class: contracts.AcceptanceClass, Message: message, Detail: detail}}
	}
	return report, err
}

// Repeater returns a function that runs a check once more, on a tree that is as it was checked out.
func (s *Site) Repeater(ctx context.Context, check contracts.Check, scope contracts.Scope) (_ domain.Repeat, err error) {
	var run domain.Repeat
	if build := s.goal.Domain.Suite.Repeater; build != nil && check.Reader == nil && !check.Acceptance {
		run, err = build(ctx, s.Site, check, scope)
	}
	if run == nil {
		run = func(ctx context.Context) (contracts.Report, error) { return s.Measure(ctx, check, scope) }
	}
	return func(ctx context.Context) (contracts.Report, error) {
		if err := s.Reset(ctx); err != nil {
			return contracts.Report{}, err
		}
		return run(ctx)
	}, err
}
