package goals

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (l local) tombstoneFile(id string) string { return filepath.Join(l.dir(id), "tombstone.json") }

// records reads a goal's own log, and not the ledger's copy. It returns none of a goal that another process holds.
func (l local) records(ctx context.Context, id string) ([]journal.Sealed, error) {
	if data, err := os.ReadFile(l.tombstoneFile(id)); err == nil {
		tombstone, err := journal.Parse(data)
		return []journal.Sealed{tombstone}, err
	}
	if !embedded.Used(l.dir(id)) {
		return nil, nil
	}
	server, err := embedded.Hold(l.dir(id))
	if errors.Is(err, disk.ErrLocked) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer server.Close()
	conn, err := server.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	b, err := bus.New(conn, bus.Config{})
	if err == nil {
		err = b.Provision(ctx)
	}
	if err != nil {
		return nil, err
	}
	records, _, err := eventlog.On(b).Read(ctx, id, 0)
	return records, err
}

func (l local) restore(ctx context.Context, id string) (bool, error) {
	records, err := l.records(ctx, id)
	if err == nil && len(records) > 0 {
		err = l.stack.Ledger.Add(records...)
	}
	return err == nil && len(records) > 0, err
}

// audit also compares with its own log each goal whose chain no signature vouches for.
func (l local) audit(ctx context.Context) (contracts.Answer, error) {
	ids, err := l.ids("")
	if err != nil {
		return contracts.Answer{}, err
	}
	var faults []string
	for _, id := range ids {
		// What is wrong with a summary is for the ledger's own audit to say.
		if listed, _ := l.stack.Ledger.Answer(contracts.Query{Prefix: id}); len(listed.Results) == 1 && listed.Results[0].Signature != nil {
			continue
		}
		if _, err := l.restore(ctx, id); err != nil {
			faults = append(faults, fmt.Sprintf("goal %s: the ledger differs from its log: %v", id, err))
		}
	}
	answer, err := l.stack.Ledger.Answer(contracts.Query{Verify: true})
	answer.Audit.Faults = append(answer.Audit.Faults, faults...)
	return answer, err
}

func (l local) remove(ctx context.Context, id string, now time.Time) error {
	records, err := l.records(ctx, id)
	if err != nil {
		return err
	}
	release, err := embedded.Lock(l.dir(id))
	if err != nil {
		return err
	}
	defer release()
	if len(records) == 0 {
		records, err = l.stack.Ledger.Records(id, 0)
		if err != nil {
			return err
		}
	}
	tombstone, err := journal.TombstoneFor(records, now)
	if err != nil {
		return err
	}
	if err := disk.WriteBytes(l.tombstoneFile(id), tombstone.Bytes); err != nil {
		return err
	}
	// The ledger is told last, so that a removal which is cut short is taken up again.
	if err := errors.Join(embedded.Erase(l.dir(id)), os.RemoveAll(l.ticketFile(id))); err != nil {
		return err
	}
	return l.stack.Ledger.Add(tombstone)
}

func (l local) roots(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		ids, err := l.ids("")
		if !yield(nil, err) {
			return
		}
		for _, id := range ids {
			text, _ := os.ReadFile(l.ticketFile(id)) // a goal that was removed has none
			records, err := l.stack.Ledger.Records(id, 0)
			// The ledger can be behind a goal that was killed.
			if n := len(records); err == nil && (n == 0 || records[n-1].Ending() == nil) {
				var own []journal.Sealed
				own, err = l.records(ctx, id)
				records = append(records, own...)
			}
			for _, record := range records {
				text = append(text, record.Bytes...)
			}
			if !yield(text, err) {
				return
			}
		}
	}
}
