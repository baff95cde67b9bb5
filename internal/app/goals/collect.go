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
	results, err := c.List(ctx, "")
	if err != nil {
		return collected, err
	}
	settled := now.Add(-uploadTime)
	busy := now
	for _, r := range results {
		if r.Outcome == contracts.Running && !c.Stalled(r) && r.Started.Add(-objectstore.RenewAfter).Before(busy) {
			busy = r.Started.Add(-objectstore.RenewAfter)
		}
		switch due := !r.Ended.IsZero() && r.Ended.Before(before); {
		case !due || (!r.Removed.IsZero() && (dry || c.Local)):
			continue
		case !dry:
			if err := c.host.remove(ctx, r.ID, now); err != nil {
				collected.Faults = append(collected.Faults, fmt.Sprintf("goal %s is kept: %v", r.ID, err))
				continue
			}
		}
		if r.Removed.IsZero() {
			collected.Goals = append(collected.Goals, r.ID)
		}
		if r.Ended.After(settled) {
			settled = r.Ended
		}
	}
	if dry {
		return collected, nil
	}
	collected.Swept, err = c.sweep(ctx, slices.MinFunc([]time.Time{settled, busy}, time.Time.Compare))
	return collected, err
}

func (c *Client) sweep(ctx context.Context, before time.Time) (blob.Swept, error) {
	found := map[contracts.Digest]bool{}
	for text, err := range c.host.roots(ctx) {
		if err == nil {
			err = c.Blobs.Reach(ctx, text, found)
		}
		if err != nil {
			return blob.Swept{}, fmt.Errorf("no blob was removed, because not all that refers to them can be read: %w", err)
		}
	}
	return c.Blobs.Sweep(ctx, found, before)
}
