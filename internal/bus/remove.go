package bus

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Remove replaces the log of a goal that has ended with a tombstone. It finishes a removal that was cut short.
func (b *Bus) Remove(ctx context.Context, goal string, now time.Time) error {
	var records []journal.Sealed
	var positions []Position
	for e, err := range b.Entries(ctx, goal, 0) {
		if err != nil {
			return err
		}
		if positions = append(positions, e.Position); e.Bytes != nil {
			records = append(records, e.Sealed)
		}
		if e.Tombstone() != nil {
			positions = positions[:len(positions)-1]
		}
	}
	if len(positions) == 0 {
		return nil
	}
	tombstone, err := journal.Bury(records, now)
	if err == nil && tombstone.Digest != records[len(records)-1].Digest {
		err = b.Append(ctx, tombstone, positions[len(positions)-1])
	}
	if err == nil {
		err = b.forget(ctx, tombstone, positions)
	}
	return err
}

func (b *Bus) forget(ctx context.Context, tombstone journal.Sealed, positions []Position) error {
	thoughts, errThoughts := b.stream(ctx, thoughtStream)
	events, errEvents := b.stream(ctx, eventStream)
	if err := errors.Join(errThoughts, errEvents); err != nil {
		return err
	}
	for _, prefix := range []string{thoughtSubjects, claimSubjects} {
		if err := persist.Purge(ctx, b.js.Conn(), thoughts, prefix+tombstone.Goal+".*"); err != nil {
			return err
		}
	}
	if err := Publish(ctx, b, contracts.Results, journal.FoldRecord(contracts.Result{}, tombstone)); err != nil {
		return err
	}
	// From the end, so that what is left at any moment is a chain.
	for _, position := range slices.Backward(positions) {
		if err := events.DeleteMsg(ctx, uint64(position)); err != nil {
			return err
		}
	}
	return nil
}
