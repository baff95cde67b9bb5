package bus

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// The streams that hold the goals' logs and their results.
const (
	EventStream  = "PAWL_EVENTS"
	ResultStream = "PAWL_RESULTS"
)

const (
	requestStream = "PAWL_REQUESTS"
	inboxStream   = "PAWL_INBOX"
	thoughtStream = "PAWL_THOUGHTS"
	deadStream    = "PAWL_DEAD"

	workSubjects    = "pawl.work.>"
	thoughtSubjects = "pawl.thoughts."
	claimSubjects   = "pawl.claims."
	formatKey       = "pawl_format"
)

func streams() []jetstream.StreamConfig {
	return []jetstream.StreamConfig{
		{
			Name:      requestStream,
			Subjects:  []string{workSubjects},
			Retention: jetstream.WorkQueuePolicy,
			// Each request has a subject of its own, so one that is still queued is not queued again.
			MaxMsgsPerSubject:    1,
			DiscardNewPerSubject: true,
			Discard:              jetstream.DiscardNew,
		},
		{
			Name:      inboxStream,
			Subjects:  []string{"pawl.goals.*", "pawl.replies.>"},
			Retention: jetstream.WorkQueuePolicy,
			Discard:   jetstream.DiscardNew,
		},
		{Name: EventStream, Subjects: []string{contracts.Events.Filter()}, Discard: jetstream.DiscardNew, DenyPurge: true},
		{Name: ResultStream, Subjects: []string{contracts.Results.Filter()}, MaxMsgsPerSubject: 1},
		{Name: thoughtStream, Subjects: []string{thoughtSubjects + ">", claimSubjects + ">"}, MaxMsgsPerSubject: 1},
		{Name: deadStream, Subjects: []string{contracts.DeadLetters + ">"}, MaxBytes: 64 << 20},
	}
}

// Provision creates the streams that are missing, and refuses those of another format.
func (b *Bus) Provision(ctx context.Context) error { return b.provision(ctx, 0) }

// ProvisionAll also creates every consumer, so that no service needs the right to.
// It gives each stream that many replicas; zero leaves them as they are.
func (b *Bus) ProvisionAll(ctx context.Context, replicas int) error {
	if err := b.provision(ctx, replicas); err != nil {
		return err
	}
	for _, q := range queues() {
		if err := b.subscriber(Group{Name: q.group}).SubscribeInitialize(q.filter); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bus) provision(ctx context.Context, replicas int) error {
	for _, config := range streams() {
		config.Replicas = replicas
		if _, err := EnsureStream(ctx, b.js, config, nil); err != nil {
			return err
		}
	}
	return nil
}

// EnsureStream opens a stream of this format, or creates it. One that exists is given the
// number of replicas, if that is set, and is amended; the rest of its settings are the operator's.
func EnsureStream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig, amend Amendment) (jetstream.Stream, error) {
	config.Metadata = map[string]string{formatKey: strconv.Itoa(contracts.Format)}
	stream, err := persist.Do(ctx, js.Conn(), func(ctx context.Context) (jetstream.Stream, error) {
		return ensureStream(ctx, js, config, amend)
	})
	if err != nil {
		return nil, fmt.Errorf("open or create stream %s: %w", config.Name, err)
	}
	return stream, nil
}

// Amendment changes the settings that a stream was found with.
type Amendment func(*jetstream.StreamConfig)

// ensureStream is one try of EnsureStream.
func ensureStream(ctx context.Context, js jetstream.JetStream, config jetstream.StreamConfig, amend Amendment) (jetstream.Stream, error) {
	stream, err := js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = js.CreateStream(ctx, config)
	}
	if err != nil {
		return nil, err
	}
	found := stream.CachedInfo().Config
	// A stream with no stamp reads as format 0, which is refused.
	format, _ := strconv.Atoi(found.Metadata[formatKey])
	if err := contracts.CheckFormat("stream "+config.Name, format); err != nil {
		return nil, err
	}
	replicas := cmp.Or(config.Replicas, found.Replicas)
	if amend == nil && replicas == found.Replicas {
		return stream, nil
	}
	found.Replicas = replicas
	if amend != nil {
		amend(&found)
	}
	return js.UpdateStream(ctx, found)
}

// Stream returns a handle on a stream, and asks the server only the first time.
func (b *Bus) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	if known, ok := b.streams.Load(name); ok {
		return known.(jetstream.Stream), nil
	}
	stream, err := persist.Stream(ctx, b.js, name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil, fmt.Errorf("the bus has no stream %s: check that pawl serve runs on it", name)
	}
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", name, err)
	}
	b.streams.Store(name, stream)
	return stream, nil
}

// Last returns the latest message on a subject, or nil if there is none.
func (b *Bus) Last(ctx context.Context, name, subject string) (*jetstream.RawStreamMsg, error) {
	stream, err := b.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	m, err := persist.Last(ctx, b.js.Conn(), stream, subject)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", subject, err)
	}
	return m, nil
}

// Messages yields what a stream holds after a sequence number, on the subjects that match a filter.
func (b *Bus) Messages(ctx context.Context, name, filter string, after uint64) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return func(yield func(*jetstream.RawStreamMsg, error) bool) {
		stream, err := b.Stream(ctx, name)
		if err != nil {
			yield(nil, fmt.Errorf("read %s: %w", filter, err))
			return
		}
		for {
			m, err := persist.Next(ctx, b.js.Conn(), stream, filter, after)
			if err != nil {
				yield(nil, fmt.Errorf("read %s: %w", filter, err))
				return
			}
			if m == nil || !yield(m, nil) {
				return
			}
			after = m.Sequence
		}
	}
}

// IsOurs reports whether a message is a record or a result that a planner wrote. The subject does not prove it: any user
// can have the server send a reply to a subject that the user may not publish on, by naming it as the place for the reply.
func IsOurs(header nats.Header, data []byte) bool {
	return header.Get(formatHeader) != "" && header.Get(jetstream.StreamHeader) == "" && bytes.HasPrefix(data, []byte(`{"format":`))
}
