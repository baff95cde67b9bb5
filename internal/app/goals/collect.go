package goals

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Collected is what Collect removed.
type Collected struct {
	Goals []string `json:"goals"`
	blob.Swept
	// Faults tells of the goals that were due and had to be kept.
	Faults []string `json:"faults"`
}

// uploadTime is how long a blob may wait for the goal or the record that names it.
const uploadTime = time.Hour

// Collect removes the goals that ended before a time, and then the blobs that no goal refers to.
// If dry, it only lists the goals.
func (c *Client) Collect(ctx context.Context, before time.Time, dry bool) (Collected, error) {
	now := time.Now()
	collected := Collected{Goals: []string{}, Faults: []string{}}
	results, err := c.All(ctx)
	if err != nil {
		return collected, err
	}
	var removed []contracts.Result
	for _, r := range results {
		isDue := !r.Ended.IsZero() && r.Ended.Before(before)
		wasRemoved := !r.Removed.IsZero()
		// On a cluster the tombstone is written first, so a removal that has one may have been cut short.
		if !isDue || (wasRemoved && (dry || c.IsLocal())) {
			continue
		}
		if !dry {
			if err := c.Host.Remove(ctx, r.ID, now); err != nil {
				collected.Faults = append(collected.Faults, fmt.Sprintf("goal %s is kept: %v", r.ID, err))
				continue
			}
		}
		removed = append(removed, r)
		if !wasRemoved {
			collected.Goals = append(collected.Goals, r.ID)
		}
	}
	if dry {
		return collected, nil
	}
	collected.Swept, err = c.sweep(ctx, c.safeToSweepBefore(now, results, removed))
	return collected, err
}

// safeToSweepBefore returns the time before which a blob that nothing names is no longer wanted.
// A younger one may be an upload for a goal that has yet to open, or the work of one that is running.
func (c *Client) safeToSweepBefore(now time.Time, all, removed []contracts.Result) time.Time {
	before := now.Add(-uploadTime)
	for _, r := range removed {
		if r.Ended.After(before) {
			before = r.Ended
		}
	}
	limits := []time.Time{before, now}
	for _, r := range all {
		if r.Outcome == contracts.Running && !c.Stalled(r) {
			limits = append(limits, r.Started.Add(-objectstore.RenewAfter))
		}
	}
	return slices.MinFunc(limits, time.Time.Compare)
}

func (c *Client) sweep(ctx context.Context, before time.Time) (blob.Swept, error) {
	found := map[contracts.Digest]bool{}
	for text, err := range c.Host.Roots(ctx) {
		if err == nil {
			err = c.Blobs.Reach(ctx, text, found)
		}
		if err != nil {
			return blob.Swept{}, fmt.Errorf("no blob was removed, because not all that refers to them can be read: %w", err)
		}
	}
	return c.Blobs.Sweep(ctx, found, before)
}
