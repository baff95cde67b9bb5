// Package ledger keeps every goal's hash-chained records in bbolt. Only the
// event stream feeds it, so it can be rebuilt from that stream.
//
// Beside the records it keeps each goal's result, as package journal folds it from them. So a query such as
// "the latest goals that were rejected" reads one value for each goal, and replays nothing (query.go).
// An audit does replay them, to show that the results still follow from the records (audit.go).
package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"go.etcd.io/bbolt"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	// maxBatch is the most records that go into one transaction.
	maxBatch = 500
	// pauseBetweenWrites lets records that come close together share one write to the disk. A query does not wait for it.
	pauseBetweenWrites = 100 * time.Millisecond
)

// feed copies the event stream into a ledger.
type feed struct {
	ledger Ledger
	bus    *bus.Bus

	// mu is held while the feed catches up.
	mu sync.Mutex
	// own is the bookmark in a local goal's own stream. The file cannot keep that, since all local goals share it.
	own bookmark
	// read is the position up to which the stream has been stored. It can be had without the lock.
	read atomic.Uint64
}

// bookmark is how far a stream has been read.
type bookmark struct {
	Stream   string            `json:"stream"`
	Position eventlog.Position `json:"position"`
}

// Serve adds the ledger to a bus.
func (l Ledger) Serve(ctx context.Context, b *bus.Bus) error {
	// Adding nothing creates the file, or finds out at once that it cannot be used.
	if err := l.Add(); err != nil {
		return err
	}
	f := &feed{ledger: l, bus: b}
	bell, err := eventlog.On(b).Bell(eventlog.AnyGoal)
	if err != nil {
		return err
	}
	b.Go(func(ctx context.Context) { f.follow(ctx, bell) })
	b.Collect(collector{f})
	return b.AnswerQueries(func(query contracts.Query) (contracts.Answer, error) { return f.answer(ctx, query) })
}

// follow catches up whenever the stream has a new record, until the context ends.
func (f *feed) follow(ctx context.Context, bell *eventlog.Bell) {
	defer bell.Close()
	lastError := ""
	for {
		if err := bell.Wait(ctx); err != nil {
			return
		}
		err := f.catchUp(ctx)
		// One cause is logged once, however long it lasts.
		isNew := fmt.Sprint(err) != lastError
		lastError = fmt.Sprint(err)
		if err != nil && isNew && ctx.Err() == nil {
			f.bus.Log().Error("the ledger is behind, and will keep trying", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(pauseBetweenWrites):
		}
	}
}

// answer catches up first, so that whoever has seen a result can look it up.
func (f *feed) answer(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if err := f.catchUp(ctx); err != nil {
		return contracts.Answer{}, err
	}
	answer, err := f.ledger.Answer(query)
	if err != nil || !query.Verify {
		return answer, err
	}
	err = f.auditAgainstStream(ctx, answer.Audit)
	return answer, err
}

// catchUp stores all that the stream had when it was called.
func (f *feed) catchUp(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, end, err := f.startingPoint(ctx)
	if err != nil {
		return err
	}
	f.read.Store(uint64(at.Position))
	if at.Position == end {
		return nil
	}
	var batch []eventlog.Entry
	for e, err := range eventlog.On(f.bus).Entries(ctx, eventlog.AnyGoal, at.Position) {
		switch {
		case err != nil && e.Position == 0:
			// The fault is the stream's, and not one record's.
			return err
		case err != nil:
			f.bus.Log().Error("a record cannot be read, and is left out", "position", e.Position, "error", err)
		case e.IsRecord():
			batch = append(batch, e)
		}
		at.Position = e.Position
		if at.Position >= end {
			break
		}
		if len(batch) == maxBatch {
			if err := f.store(ctx, batch, at); err != nil {
				return err
			}
			batch = nil
		}
	}
	at.Position = max(at.Position, end)
	return f.store(ctx, batch, at)
}

// startingPoint returns where to go on reading, and where the stream now ends. It goes back
// to the first record if the file is new, or the stream is not the one that the file was fed from.
func (f *feed) startingPoint(ctx context.Context) (at bookmark, end eventlog.Position, err error) {
	stream, end, err := eventlog.On(f.bus).Extent(ctx)
	if err != nil {
		return at, end, err
	}
	at, err = f.loadBookmark()
	if err != nil {
		return at, end, err
	}
	if at.Stream != stream || at.Position > end {
		at = bookmark{Stream: stream}
	}
	return at, end, nil
}

func (f *feed) loadBookmark() (at bookmark, err error) {
	if f.bus.Local() {
		return f.own, nil
	}
	err = f.ledger.view(func(tx *bbolt.Tx) error {
		// Without a bookmark that can be read, the feed starts over.
		_ = json.Unmarshal(tx.Bucket(metaBucket).Get(bookmarkKey), &at)
		return nil
	})
	return at, err
}

// store writes some records and the bookmark after them in one transaction.
// A record that does not continue its chain is left out, so that it holds up no other goal.
func (f *feed) store(ctx context.Context, batch []eventlog.Entry, at bookmark) error {
	started := time.Now()
	faults := make([]error, len(batch))
	err := f.ledger.update(func(tx *bbolt.Tx) error {
		for i, e := range batch {
			faults[i] = add(tx, e.Sealed)
			if faults[i] != nil && !errors.Is(faults[i], ErrBroken) {
				return faults[i]
			}
		}
		if f.bus.Local() {
			return nil
		}
		return tx.Bucket(metaBucket).Put(bookmarkKey, []byte(contracts.JSONOf(at)))
	})
	if err != nil {
		return err
	}
	f.read.Store(uint64(at.Position))
	if f.bus.Local() {
		f.own = at
	}
	for i, e := range batch {
		f.traceRecord(ctx, e, started, faults[i])
	}
	return nil
}

// traceRecord shows in a goal's trace, and in the log, what became of one of its records.
func (f *feed) traceRecord(ctx context.Context, e eventlog.Entry, started time.Time, fault error) {
	ctx = bus.Under(telemetry.Handling(ctx), e.Trace)
	ctx, span := f.bus.Tracer("ledger").Start(ctx, "pawl.events", trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(started))
	telemetry.About(ctx, e.Goal)
	if fault != nil {
		f.bus.Log().ErrorContext(ctx, "a record is left out", "error", fault)
	} else if e.Ending() != nil {
		f.bus.Log().InfoContext(ctx, "recorded a result")
	}
	telemetry.End(span, fault)
}
