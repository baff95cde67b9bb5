package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// examineSuite measures the workspace once, and says whether a change to it could be judged.
func (a *app) examineSuite(ctx context.Context, chosen contracts.Options) []finding {
	r, err := a.trial(ctx, chosen)
	if err != nil {
		return []finding{found("suite", "", err)}
	}
	suite := finding{Name: "suite", OK: r.Outcome == contracts.NoChange, Detail: r.Detail}
	switch {
	case !suite.OK:
	case r.Tests.Before == contracts.Counts{}:
		suite.Detail = "the checks run under Pawl, and found no test"
	default:
		suite.Detail = "it works under Pawl: " + view.Tally(r.Tests.Before)
	}
	findings := []finding{suite}
	for _, line := range r.ToleratedLines() {
		findings = append(findings, found("tolerated", line, nil))
	}
	for _, gap := range r.Unmeasured {
		// The failing tests have just been summed up.
		if gap.Kind != contracts.FailsOnBoth {
			findings = append(findings, found("unmeasured", gap.Subject+": "+gap.Detail, nil))
		}
	}
	for _, note := range r.Notes {
		findings = append(findings, found("note", note, nil))
	}
	return findings
}

// trial has the gate judge an empty patch, which takes one run of each check. The goal
// lives in a home of its own that is then removed, so the user's ledger does not list it.
func (a *app) trial(ctx context.Context, chosen contracts.Options) (contracts.Result, error) {
	s, err := a.stack()
	if err != nil {
		return contracts.Result{}, err
	}
	home, err := os.MkdirTemp("", "pawl-doctor-")
	if err != nil {
		return contracts.Result{}, err
	}
	defer func() { _ = disk.Remove(home) }()
	c, err := goals.Local(ctx, s, home, a.log(slog.LevelWarn))
	if err != nil {
		return contracts.Result{}, err
	}
	defer c.Close()

	submission := contracts.Submission{ID: journal.NewID(), Goal: "measure the workspace", Options: chosen}
	submission.Fresh = true
	submission.Workspace, err = a.capture(ctx, c)
	if err != nil {
		return contracts.Result{}, err
	}
	submission.Patch, err = c.Blobs.Put(ctx, nil)
	if err != nil {
		return contracts.Result{}, err
	}
	if err := c.Submit(ctx, submission); err != nil {
		return contracts.Result{}, err
	}
	fmt.Fprintln(a.err, "Running the workspace's checks once. The first time, that includes fetching and building.")
	r, err := c.Attend(ctx, submission.ID, goals.Attention{})
	// With no change there is only one tree to speak of.
	r.Detail = strings.Replace(r.Detail, " before or after the change", "", 1)
	return r, err
}
