package eventlog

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

// Bell tells a reader when a log is worth reading again.
type Bell struct {
	rung         chan struct{}
	wait         time.Duration
	subscription *nats.Subscription
}

// Bell returns a bell that rings when a record of the goal is sent.
func (l Log) Bell(goal string) (_ *Bell, err error) {
	bell := &Bell{rung: make(chan struct{}, 1), wait: shortestWait}
	bell.subscription, err = l.bus.JetStream().Conn().Subscribe(subjectOf(goal), func(*nats.Msg) {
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
func (b *Bell) Close() {
	// This fails only on a closed connection.
	_ = b.subscription.Unsubscribe()
}

// Follow yields a goal's records from the first, and waits for more until ctx ends.
func (l Log) Follow(ctx context.Context, goal string) iter.Seq2[journal.Sealed, error] {
	return func(yield func(journal.Sealed, error) bool) {
		err := l.follow(ctx, goal, func(record journal.Sealed) bool { return yield(record, nil) })
		if err != nil {
			yield(journal.Sealed{}, fmt.Errorf("follow %s: %w", goal, err))
		}
	}
}

// follow returns nil only when take wants no more.
func (l Log) follow(ctx context.Context, goal string, take func(journal.Sealed) bool) error {
	bell, err := l.Bell(goal)
	if err != nil {
		return err
	}
	defer bell.Close()
	var end Position
	for {
		var records []journal.Sealed
		records, end, err = l.Read(ctx, goal, end)
		if err != nil {
			return err
		}
		for _, record := range records {
			if !take(record) {
				return nil
			}
		}
		if err := bell.Wait(ctx); err != nil {
			return err
		}
	}
}
