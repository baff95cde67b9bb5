package goals

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Cluster returns a client of the services on a NATS server.
func Cluster(ctx context.Context, s stack.Stack, url string, options ...nats.Option) (*Client, error) {
	conn, err := bus.Dial(url, options...)
	if err != nil {
		return nil, err
	}
	b, err := bus.New(conn, bus.Config{})
	if err == nil {
		s.Blobs, err = objectstore.Open(ctx, b.JetStream())
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return On(ctx, s, b)
}

// On returns a client on a bus that is open already.
func On(ctx context.Context, s stack.Stack, b *bus.Bus) (*Client, error) {
	c, err := newClient(ctx, s, cluster{b})
	if err == nil {
		c.Bus = b
	}
	return c, err
}

type cluster struct{ bus *bus.Bus }

func (c cluster) submit(ctx context.Context, submission contracts.Submission) error {
	return eventlog.On(c.bus).Submit(ctx, submission)
}

func (c cluster) join(ctx context.Context, _ string, _ bool) (*session, error) {
	return &session{bus: c.bus, alive: ctx, close: func() {}}, nil
}

func (c cluster) query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	return c.bus.Query(ctx, query)
}

func (cluster) unrecorded(context.Context, string) ([]contracts.Result, error) { return nil, nil }

func (c cluster) records(ctx context.Context, id string) ([]journal.Sealed, error) {
	records, _, err := eventlog.On(c.bus).Read(ctx, id, 0)
	return records, err
}

func (c cluster) remove(ctx context.Context, id string, now time.Time) error {
	return eventlog.On(c.bus).Remove(ctx, id, now)
}

// roots reads the inbox first, because what leaves it meanwhile goes into a log.
func (c cluster) roots(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for m, err := range c.bus.Inbox(ctx) {
			if !yield(cmp.Or(m, new(jetstream.RawStreamMsg)).Data, err) {
				return
			}
		}
		for e, err := range eventlog.On(c.bus).Entries(ctx, eventlog.AnyGoal, 0) {
			if !yield(e.Bytes, err) {
				return
			}
		}
	}
}

func (cluster) stalled(string) bool { return false }

func (c cluster) close() { c.bus.JetStream().Conn().Close() }
