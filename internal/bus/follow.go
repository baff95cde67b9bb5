package bus

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/goal/journal"
)

const (
	shortestWait = time.Millisecond
	longestWait  = 2 * time.Second
)

// Bell tells a reader when a log is worth reading again. Readers have no
// consumer, so they need no right to make one and lose nothing with a server.
type Bell struct {
	rung         chan struct{}
	wait         time.Duration
	subscription *nats.Subscription
}

// Bell returns a bell that rings when a record of the goal is sent.
func (b *Bus) Bell(goal string) (_ *Bell, err error) {
	bell := &Bell{rung: make(chan struct{}, 1), wait: shortestWait}
	bell.subscription, err = b.js.Conn().Subscribe(eventSubject(goal), func(*nats.Msg) {
		select {
		case bell.rung <- struct{}{}:
		default:
		}
	})
	return bell, err
}

// Wait returns at a ring, and at growing intervals after one: a record is heard
// of before it is stored, and one that is sent during a reconnection is not heard of at all.
func (b *Bell) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-time.After(b.wait):
		b.wait = min(2*b.wait, longestWait)
	case <-b.rung:
		b.wait = shortestWait
	}
	return ctx.Err()
}

// Close stops the bell.
func (b *Bell) Close() { _ = b.subscription.Unsubscribe() } // it fails only on a closed connection

// Follow yields a goal's records from the first, and waits for more until ctx ends.
func (b *Bus) Follow(ctx context.Context, goal string) iter.Seq2[journal.Sealed, error] {
	return func(yield func(journal.Sealed, error) bool) {
		bell, err := b.Bell(goal)
		if err == nil {
			defer bell.Close()
		}
		for at := Position(0); err == nil; {
			var records []journal.Sealed
			records, at, err = b.ReadLog(ctx, goal, at)
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
			if err == nil {
				err = bell.Wait(ctx)
			}
		}
		yield(journal.Sealed{}, fmt.Errorf("follow %s: %w", goal, err))
	}
}
