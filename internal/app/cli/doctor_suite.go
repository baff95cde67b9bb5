package cli

import (
	"context"
	"log/slog"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/local"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// examineSuite measures the workspace once, and says whether a change to it could be judged.
func examineSuite(ctx context.Context, s *session, chosen contracts.Options) []diagnosis {
	r, err := judgeEmptyPatch(ctx, s, chosen)
	if err != nil {
		return []diagnosis{diagnose("suite", "", err)}
	}
	suite := diagnosis{Name: "suite", OK: r.Outcome == contracts.NoChange}
	switch {
	case !suite.OK:
		// With no change there is only one tree to speak of.
		suite.Detail = strings.Replace(r.Detail, " before or after the change", "", 1)
	case r.Tests.Before == contracts.Counts{}:
		suite.Detail = "the checks run under Pawl, and found no test"
	default:
		suite.Detail = "it works under Pawl: " + view.Tally(r.Tests.Before)
	}
	found := []diagnosis{suite}
	for _, line := range r.ToleratedLines() {
		found = append(found, diagnose("tolerated", line, nil))
	}
	for _, gap := range r.Unmeasured {
		// The failing tests have just been summed up.
		if gap.Kind != contracts.FailsOnBoth {
			found = append(found, diagnose("unmeasured", gap.Subject+": "+gap.Detail, nil))
		}
	}
	for _, note := range r.Notes {
		found = append(found, diagnose("note", note, nil))
	}
	return found
}

// judgeEmptyPatch takes one run of each check. The goal lives in a home
// of its own that is then removed, so the user's ledger does not list it.
func judgeEmptyPatch(ctx context.Context, s *session, chosen contracts.Options) (r contracts.Result, err error) {
	loaded, err := s.stack()
	if err != nil {
		return r, err
	}
	usersDirs := loaded.Dirs
	loaded.Dirs.Home, err = os.MkdirTemp("", "pawl-doctor-")
	if err != nil {
		return r, err
	}
	defer func() { _ = disk.Remove(loaded.Dirs.Home) }()
	c, err := local.Open(ctx, loaded, s.log(slog.LevelWarn))
	if err != nil {
		return r, err
	}
	// The user's real home must stay out of the snapshot all the same.
	c.Dirs = usersDirs

	submission := contracts.Submission{Goal: "measure the workspace", Options: chosen}
	submission.Fresh = true
	submission.Workspace, err = c.Capture(ctx, goals.Folders{})
	if err != nil {
		return r, err
	}
	submission.Patch, err = c.Blobs.Put(ctx, nil)
	if err != nil {
		return r, err
	}
	id, err := c.Submit(ctx, submission)
	if err != nil {
		return r, err
	}
	s.notify("Running the workspace's checks once. The first time, that includes fetching and building.")
	return c.Attend(ctx, id, goals.Attention{})
}
