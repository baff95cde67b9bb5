package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	requestStream = "PAWL_REQUESTS"
	inboxStream   = "PAWL_INBOX"
	eventStream   = "PAWL_EVENTS"
	resultStream  = "PAWL_RESULTS"
	thoughtStream = "PAWL_THOUGHTS"
	deadStream    = "PAWL_DEAD"

	workSubjects    = "pawl.work.>"
	thoughtSubjects = "pawl.thoughts."
	claimSubjects   = "pawl.claims."
	formatKey       = "pawl_format"
)

// Errors that JetStream gives codes but nats.go gives no names.
const errStoreFailed jetstream.ErrorCode = 10077

func streams() []jetstream.StreamConfig {
	return []jetstream.StreamConfig{
		{
			Name: requestStream, Subjects: []string{workSubjects}, Retention: jetstream.WorkQueuePolicy,
			MaxMsgsPerSubject: 1, DiscardNewPerSubject: true, Discard: jetstream.DiscardNew,
		},
		{Name: inboxStream, Subjects: []string{"pawl.goals.*", "pawl.replies.>"}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew},
		{Name: eventStream, Subjects: []string{contracts.Events.Filter()}, Discard: jetstream.DiscardNew, DenyPurge: true},
		{Name: resultStream, Subjects: []string{contracts.Results.Filter()}, MaxMsgsPerSubject: 1},
		{Name: thoughtStream, Subjects: []string{thoughtSubjects + ">", claimSubjects + ">"}, MaxMsgsPerSubject: 1},
		{Name: deadStream, Subjects: []string{contracts.DeadLetters + ">"}, MaxBytes: 64 << 20},
	}
}

// Provision creates the streams that are missing, and refuses those of another format.
func (b *Bus) Provision(ctx context.Context) error {
	for _, config := range streams() {
		config.Metadata = map[string]string{formatKey: strconv.Itoa(contracts.Format)}
		stream, err := b.js.Stream(ctx, config.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = b.js.CreateStream(ctx, config)
		}
		if err != nil {
			return fmt.Errorf("open or create stream %s: %w", config.Name, err)
		}
		format, _ := strconv.Atoi(stream.CachedInfo().Config.Metadata[formatKey]) // none reads as 0, which is refused
		if err := contracts.CheckFormat("stream "+config.Name, format); err != nil {
			return err
		}
	}
	return nil
}

// stream returns a handle on a stream, and asks the server only the first time.
func (b *Bus) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	if known, ok := b.streams.Load(name); ok {
		return known.(jetstream.Stream), nil
	}
	stream, err := b.js.Stream(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", name, err)
	}
	b.streams.Store(name, stream)
	return stream, nil
}

// last returns the latest message on a subject, or nil if there is none.
func (b *Bus) last(ctx context.Context, name, subject string) ([]byte, error) {
	stream, err := b.stream(ctx, name)
	if err != nil {
		return nil, err
	}
	m, err := stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", subject, err)
	}
	return m.Data, nil
}
