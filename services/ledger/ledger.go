// Package ledger keeps every goal's hash-chained records in bbolt. Only the
// event stream feeds it, so it can be rebuilt from that stream.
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

const maxBatch = 500

// feed copies the event stream into a ledger.
type feed struct {
	ledger Ledger
	bus    *bus.Bus

	mu sync.Mutex
	// own is the place in a local goal's stream, which the file that all goals share does not keep.
	own bookmark
	// read can be had without the lock.
	read atomic.Uint64
}

// bookmark is how far a stream has been read.
type bookmark struct {
	Stream   string            `json:"stream"`
	Position eventlog.Position `json:"position"`
}

// Serve adds the ledger to a bus.
func (l Ledger) Serve(ctx context.Context, b *bus.Bus) error {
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

func (f *feed) follow(ctx context.Context, bell *eventlog.Bell) {
	defer bell.Close()
	for told := ""; bell.Wait(ctx) == nil; {
		// One cause is told once, however long it lasts.
		if err := f.catchUp(ctx); fmt.Sprint(err) != told && ctx.Err() == nil {
			told = fmt.Sprint(err)
			if err != nil {
				f.bus.Log().Error("the ledger is behind, and will keep trying", "error", err)
			}
		}
		// Records that come close together share one write to the disk. A query does not wait for this.
		select {
		case <-ctx.Done():
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// answer catches up first, so that whoever has seen a result can look it up.
func (f *feed) answer(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if err := f.catchUp(ctx); err != nil {
		return contracts.Answer{}, err
	}
	answer, err := f.ledger.Answer(query)
	if err == nil && query.Verify {
		err = f.auditAgainstStream(ctx, answer.Audit)
	}
	return answer, err
}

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

// startingPoint starts from the first record if the file is new, or the stream is not the one that it was fed from.
func (f *feed) startingPoint(ctx context.Context) (at bookmark, end eventlog.Position, err error) {
	stream, end, err := eventlog.On(f.bus).Extent(ctx)
	at = f.own
	if err == nil && !f.bus.Exclusive() {
		err = f.ledger.view(func(tx *bbolt.Tx) error {
			_ = json.Unmarshal(tx.Bucket(metaBucket).Get(bookmarkKey), &at) // without one it starts over
			return nil
		})
	}
	if at.Stream != stream || at.Position > end {
		at = bookmark{Stream: stream}
	}
	return at, end, err
}

func (f *feed) store(ctx context.Context, batch []eventlog.Entry, at bookmark) error {
	started := time.Now()
	faults := make([]error, len(batch))
	err := f.ledger.transact(true, func(tx *bbolt.Tx) error {
		for i, e := range batch {
			faults[i] = add(tx, e.Sealed)
			if faults[i] != nil && !errors.Is(faults[i], ErrBroken) {
				return faults[i]
			}
		}
		if f.bus.Exclusive() {
			return nil
		}
		return tx.Bucket(metaBucket).Put(bookmarkKey, []byte(contracts.JSONOf(at)))
	})
	if err != nil {
		return err
	}
	f.read.Store(uint64(at.Position))
	if f.bus.Exclusive() {
		f.own = at
	}
	for i, e := range batch {
		ctx, span := f.bus.Tracer("ledger").Start(bus.Under(telemetry.Handling(ctx), e.Trace), "pawl.events", trace.WithSpanKind(trace.SpanKindConsumer), trace.WithTimestamp(started))
		telemetry.About(ctx, e.Goal)
		if faults[i] != nil {
			f.bus.Log().ErrorContext(ctx, "a record is left out", "error", faults[i])
		} else if e.Ending() != nil {
			f.bus.Log().InfoContext(ctx, "recorded a result")
		}
		telemetry.End(span, faults[i])
	}
	return nil
}
