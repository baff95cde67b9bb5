package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/app/local"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Bench runs tasks on this machine.
type Bench struct {
	client  local.Client
	options contracts.Options
	worker  *worksite.Worker
}

// New returns a bench whose goals have the given options, and whose commands get the operator's grants.
func New(c local.Client, grants config.Grants, options contracts.Options) Bench {
	worker := &worksite.Worker{Store: c.Snapshots, Cache: c.Dirs.Cache, Grants: grants}
	return Bench{client: c, options: options, worker: worker}
}

// setting is a task as a goal. Nothing in it names the task's folder, or holds more of it than the fixture.
type setting struct {
	Task
	submission contracts.Submission
	goal       catalog.Goal
}

func (b Bench) set(ctx context.Context, t Task) (setting, error) {
	fixture, err := b.client.Snapshots.Capture(ctx, filepath.Join(t.Dir, "fixture"), snapshot.Selection{})
	if err != nil {
		return setting{}, err
	}
	workspace := contracts.Workspace{Snapshot: fixture.Snapshot}
	submission := contracts.Submission{Goal: t.Goal, Workspace: workspace, Batch: "bench", Options: b.options}
	plan, err := b.client.Detector.Plan(ctx, submission)
	return setting{t, submission, catalog.Goal{Spec: plan.Spec, Domain: plan.Domain}}, err
}

// oracle runs the hidden check on a tree, under the task's folders, and returns why it fails, or "".
func (b Bench) oracle(ctx context.Context, s setting, on contracts.Snapshot, folders ...string) (string, error) {
	store := b.client.Snapshots
	tree, err := store.Load(ctx, on)
	if err != nil {
		return "", err
	}
	for _, folder := range append(folders, "hidden") {
		captured, err := store.CaptureHeldOut(ctx, filepath.Join(s.Dir, folder))
		if err != nil {
			return "", err
		}
		overlay, err := store.LoadHeldOut(ctx, *captured)
		if err == nil {
			tree, err = overlay.Over(ctx, tree)
		}
		if err != nil {
			return "", err
		}
	}
	site, err := b.worker.Open(ctx, s.goal, worksite.Hiding, tree, s.goal.Spec.Checks)
	if err != nil {
		return "", err
	}
	defer site.Close()
	switch report, err := site.Measure(ctx, contracts.Check{Acceptance: true, Command: s.HiddenCheck}, contracts.Scope{}); {
	case errors.As(err, new(domain.Interruption)):
		return "it " + err.Error(), nil
	case err != nil || len(report.Diagnostics) == 0:
		return "", err
	default:
		return report.Diagnostics[0].Detail, nil
	}
}

// Validate says what is wrong with a task whose fixture passes its oracle, or whose solution fails it.
func (b Bench) Validate(ctx context.Context, t Task) ([]string, error) {
	s, err := b.set(ctx, t)
	if errors.As(err, new(*contracts.Failure)) {
		return []string{t.ID + ": " + err.Error()}, nil
	} else if err != nil {
		return nil, err
	}
	unsolved, errFixture := b.oracle(ctx, s, s.goal.Base())
	solved, errSolution := b.oracle(ctx, s, s.goal.Base(), "solution")
	var f faultList
	f.need(unsolved != "", "%s: the fixture already passes its oracle", t.ID)
	f.need(solved == "", "%s: the solution fails its oracle:\n%s", t.ID, solved)
	if err := cmp.Or(errFixture, errSolution); err != nil {
		return nil, fmt.Errorf("%s: %w", t.ID, err)
	}
	return f, nil
}
