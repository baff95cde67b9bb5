package eventlog

import (
	"context"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Remove replaces the log of a goal that has ended with a tombstone. It finishes a removal that was cut short.
func (l Log) Remove(ctx context.Context, goal string, now time.Time) error {
	var records []journal.Sealed
	var doomed []Position
	for e, err := range l.Entries(ctx, goal, 0) {
		if err != nil {
			return err
		}
		if e.IsRecord() {
			records = append(records, e.Sealed)
		}
		if e.Tombstone() == nil {
			doomed = append(doomed, e.Position)
		}
	}
	if len(doomed) == 0 {
		return nil
	}
	tombstone, err := journal.TombstoneFor(records, now)
	if err != nil {
		return err
	}
	isStored := tombstone.Digest == records[len(records)-1].Digest
	if !isStored {
		if err := l.Append(ctx, tombstone, doomed[len(doomed)-1]); err != nil {
			return err
		}
	}
	return l.erase(ctx, tombstone, doomed)
}

// erase deletes all that the bus holds of a goal, but for its tombstone.
func (l Log) erase(ctx context.Context, tombstone journal.Sealed, doomed []Position) error {
	events, err := l.bus.Stream(ctx, bus.EventStream)
	if err != nil {
		return err
	}
	if err := l.bus.ForgetWork(ctx, tombstone.Goal); err != nil {
		return err
	}
	result := journal.FoldRecord(contracts.Result{}, tombstone)
	if err := bus.Publish(ctx, l.bus, contracts.Results, result); err != nil {
		return err
	}
	// The last record goes first, so that what is left at any moment is a chain.
	for _, position := range slices.Backward(doomed) {
		if err := events.DeleteMsg(ctx, uint64(position)); err != nil {
			return err
		}
	}
	return nil
}
