package goals

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Cluster is the Host whose services run elsewhere, and meet on a NATS server.
type Cluster struct {
	Bus *bus.Bus
}

// Dial connects to a cluster, and returns it with its blobs.
func Dial(ctx context.Context, url string, options ...nats.Option) (Cluster, blob.Store, error) {
	conn, err := bus.Dial(url, options...)
	if err != nil {
		return Cluster{}, blob.Store{}, err
	}
	b, err := bus.New(conn, bus.Config{})
	if err != nil {
		conn.Close()
		return Cluster{}, blob.Store{}, err
	}
	blobs, err := objectstore.Open(ctx, b.JetStream())
	if err != nil {
		conn.Close()
	}
	return Cluster{Bus: b}, blobs, err
}

func (c Cluster) log() eventlog.Log { return eventlog.On(c.Bus) }

// IsLocal implements Host.
func (Cluster) IsLocal() bool { return false }

// Check implements Host. Only the cluster's own detector knows the operator's settings, so it can tell nothing.
func (Cluster) Check(context.Context, contracts.Submission) error { return nil }

// Submit implements Host.
func (c Cluster) Submit(ctx context.Context, submission contracts.Submission) error {
	return c.log().Submit(ctx, submission)
}

// Submission implements Host. A submission leaves the bus once the detector has taken it.
func (Cluster) Submission(string) (contracts.Submission, bool) { return contracts.Submission{}, false }

// Join implements Host. All of a cluster's goals are on its one bus.
func (c Cluster) Join(ctx context.Context, _ string, _ bool) (*Session, error) {
	return &Session{Bus: c.Bus, Alive: ctx, Close: func() {}}, nil
}

// IsUnheld implements Host. A cluster's goals need no client to run.
func (Cluster) IsUnheld(string) bool { return false }

// Query implements Host.
func (c Cluster) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	return c.Bus.Query(ctx, query)
}

// CatchUp implements Host. A cluster's ledger catches up by itself.
func (Cluster) CatchUp(context.Context, string) ([]contracts.Result, error) { return nil, nil }

// Records implements Host.
func (c Cluster) Records(ctx context.Context, id string, after int) ([]journal.Sealed, error) {
	records, err := c.Stream(ctx, id)
	return lists.Only(records, func(record journal.Sealed) bool { return record.Seq > after }), err
}

// Stream implements Host.
func (c Cluster) Stream(ctx context.Context, id string) ([]journal.Sealed, error) {
	records, _, err := c.log().Read(ctx, id, 0)
	return records, err
}

// Remove implements Host.
func (c Cluster) Remove(ctx context.Context, id string, now time.Time) error {
	return c.log().Remove(ctx, id, now)
}

// Roots implements Host. It reads the inbox first, because what leaves it meanwhile goes into a log.
func (c Cluster) Roots(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for m, err := range c.Bus.Inbox(ctx) {
			if !yield(cmp.Or(m, new(jetstream.RawStreamMsg)).Data, err) {
				return
			}
		}
		for e, err := range c.log().Entries(ctx, eventlog.AnyGoal, 0) {
			if !yield(e.Bytes, err) {
				return
			}
		}
	}
}

// Close implements Host.
func (c Cluster) Close() { c.Bus.JetStream().Conn().Close() }
