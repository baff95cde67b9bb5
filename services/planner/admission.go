package planner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// shortQueue is as many requests as may wait for a worker before goals stop being started. It keeps the
// workers busy, and what a later goal must wait behind small.
const shortQueue = 8

// admission starts the goals that wait for their turn.
type admission struct {
	driver  *driver
	backlog func(context.Context) (int, error)
	arrived chan struct{}
	// recent counts the goals started since the last tick, whose work the backlog may not show yet.
	recent int
	newest bool
}

func (a *admission) ring() {
	select {
	case a.arrived <- struct{}{}:
	default:
	}
}

// batch is the goals of one batch, or all those that have none.
type batch struct {
	running int
	queued  []contracts.Result
}

func (a *admission) admit(ctx context.Context) error {
	batches := map[string]batch{}
	for _, state := range a.driver.states {
		b := batches[state.Terms.Batch]
		if state.Queued() {
			b.queued = append(b.queued, contracts.Result{ID: state.Terms.ID, Started: state.Time})
		} else if !state.Resting() {
			b.running++
		}
		batches[state.Terms.Batch] = b
	}
	waiting := slices.DeleteFunc(slices.Collect(maps.Values(batches)), func(b batch) bool { return len(b.queued) == 0 })
	if len(waiting) == 0 {
		return nil
	}
	backlog, err := a.backlog(ctx)
	if err != nil {
		return err
	}
	for _, id := range a.choose(waiting, shortQueue-backlog-a.recent) {
		a.recent++
		err = errors.Join(err, a.driver.drive(ctx, id, core.Input{}))
	}
	return err
}

// choose serves the batch with the fewest goals running, and one with none even if there is no room.
// Within a batch it takes the oldest and the newest by turns, for the sake of goals that were not marked as one.
func (a *admission) choose(batches []batch, room int) (ids []string) {
	for _, b := range batches {
		slices.SortFunc(b.queued, func(x, y contracts.Result) int { return x.Started.Compare(y.Started) })
	}
	for len(batches) > 0 {
		slices.SortFunc(batches, func(x, y batch) int {
			return cmp.Or(x.running-y.running, x.queued[0].Started.Compare(y.queued[0].Started))
		})
		b := &batches[0]
		i := 0
		if b.running > 0 && len(ids) >= room {
			break
		}
		if a.newest {
			i = len(b.queued) - 1
		}
		ids = append(ids, b.queued[i].ID)
		a.newest = !a.newest
		b.running = b.running + 1
		b.queued = slices.Delete(b.queued, i, i+1)
		if len(b.queued) == 0 {
			batches = batches[1:]
		}
	}
	return ids
}
