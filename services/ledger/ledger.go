// Package ledger keeps every goal's hash-chained records in bbolt. Only the
// event stream feeds it, so it can be rebuilt from that stream.
package ledger

import (
	"context"
	"errors"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Serve adds the ledger to a bus.
func (l Ledger) Serve(b *bus.Bus) error {
	identity, err := l.identity()
	if err != nil {
		return err
	}
	// A new file is a new consumer, which starts from the stream's first record.
	group := bus.Group{Name: "ledger-" + identity, Ordered: true}
	bus.HandleBytes(b, group, contracts.Events, func(ctx context.Context, data []byte, _ string) error {
		record, err := journal.Parse(data)
		if err != nil || !contracts.ValidID(record.Goal) {
			return bus.Poison(errors.Join(errors.New("not a record of a goal"), err))
		}
		if err = l.Add(record); errors.Is(err, ErrBroken) {
			// The file may be older than its consumer, as after a restore from a backup.
			var records []journal.Sealed
			if records, _, err = b.ReadLog(ctx, record.Goal, 0); err == nil {
				err = l.Add(records...)
			}
		}
		if errors.Is(err, ErrBroken) {
			return bus.Poison(err)
		}
		return err
	})
	return b.AnswerQueries(l.Answer)
}
