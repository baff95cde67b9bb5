package planner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// shortQueue is as many requests as may wait for a worker before goals stop being started. That is
// enough to keep the workers busy, and little for a goal that comes later to wait behind.
const shortQueue = 8

// admission starts the goals that wait for their turn.
type admission struct {
	driver *driver
	// backlog counts the requests that no worker has taken.
	backlog func(context.Context) (int, error)
	// arrived signals that a goal has opened.
	arrived chan struct{}
	// startedSinceTick counts the goals whose work the backlog may not show yet.
	startedSinceTick int
	// takesNewest says from which end of a batch the next goal is taken.
	takesNewest bool
}

// notify has admit called soon. It never blocks.
func (a *admission) notify() {
	select {
	case a.arrived <- struct{}{}:
	default:
	}
}

// batch is the goals of one batch, or all those that have none.
type batch struct {
	running int
	queued  []queuedGoal
}

type queuedGoal struct {
	id    string
	since time.Time
}

// admit starts as many of the waiting goals as there is room for.
func (a *admission) admit(ctx context.Context) error {
	waiting := a.waitingBatches()
	if len(waiting) == 0 {
		return nil
	}
	backlog, err := a.backlog(ctx)
	if err != nil {
		return err
	}
	room := shortQueue - backlog - a.startedSinceTick
	var errs []error
	for _, id := range a.choose(waiting, room) {
		a.startedSinceTick++
		err := a.driver.drive(ctx, id, core.Input{})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// waitingBatches returns the batches in which some goal waits for its turn.
func (a *admission) waitingBatches() []batch {
	batches := map[string]batch{}
	for _, state := range a.driver.states {
		b := batches[state.Terms.Batch]
		if state.Queued() {
			b.queued = append(b.queued, queuedGoal{id: state.Terms.ID, since: state.Time})
		} else if !state.Resting() {
			b.running++
		}
		batches[state.Terms.Batch] = b
	}
	return lists.Only(slices.Collect(maps.Values(batches)), func(b batch) bool { return len(b.queued) > 0 })
}

// choose returns the goals to start. It serves the batch with the fewest goals running, and one with none even if there is no room.
func (a *admission) choose(batches []batch, room int) (ids []string) {
	for _, b := range batches {
		slices.SortFunc(b.queued, func(x, y queuedGoal) int { return x.since.Compare(y.since) })
	}
	for len(batches) > 0 {
		slices.SortFunc(batches, func(x, y batch) int {
			return cmp.Or(x.running-y.running, x.queued[0].since.Compare(y.queued[0].since))
		})
		neediest := &batches[0]
		if neediest.running > 0 && len(ids) >= room {
			break
		}
		ids = append(ids, a.takeFrom(neediest))
		if len(neediest.queued) == 0 {
			batches = batches[1:]
		}
	}
	return ids
}

// takeFrom takes the oldest and the newest goal by turns. So one goal need not
// wait behind a flood of others that was not marked as a batch.
func (a *admission) takeFrom(b *batch) (id string) {
	i := 0
	if a.takesNewest {
		i = len(b.queued) - 1
	}
	a.takesNewest = !a.takesNewest
	id = b.queued[i].id
	b.queued = slices.Delete(b.queued, i, i+1)
	b.running++
	return id
}
