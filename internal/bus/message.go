package bus

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/propagation"

	"github.com/pawl-dev/pawl/internal/bus/pubsub"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	// formatHeader is absent from a plain client's message, which then counts as current.
	formatHeader = "Pawl-Format"
	ackWait      = 15 * time.Second
)

// Group says how a service's replicas share a topic.
type Group struct {
	Name string
	// Concurrency bounds the messages that this replica handles at once.
	Concurrency int
	// MaxDeliveries is how often a message is tried. Zero means without limit.
	MaxDeliveries int
	// Fit, if set, says why this replica should leave messages to the others for now.
	Fit func() error
}

// Poison marks an error that no retry can mend. Its message becomes a dead letter at once.
func Poison(err error) error { return poison{err} }

type poison struct{ error }

func (p poison) Unwrap() error { return p.error }

// Publish stores m on its topic.
func Publish[M any](ctx context.Context, b *Bus, topic contracts.Topic[M], m M) error {
	return b.publishJSON(ctx, topic.Subject(m), m, nil)
}

func (b *Bus) publishJSON(ctx context.Context, subject string, m any, headers map[string]string) error {
	data, err := json.Marshal(m)
	if err != nil {
		return fmt.Errorf("encode a message for %s: %w", subject, err)
	}
	return b.publish(ctx, subject, data, headers)
}

func (b *Bus) publish(ctx context.Context, subject string, data []byte, headers map[string]string) error {
	m := message.NewMessageWithContext(ctx, watermill.NewUUID(), data)
	maps.Copy(m.Metadata, headers)
	m.Metadata.Set(formatHeader, strconv.Itoa(contracts.Format))
	propagator.Inject(ctx, propagation.MapCarrier(m.Metadata))
	return pubsub.Publisher{JetStream: b.js}.Publish(subject, m)
}

// PublishAfter stores data on a subject only if the subject's last message has the given sequence number,
// which is zero for none. It reports whether the data was stored.
func (b *Bus) PublishAfter(ctx context.Context, subject string, data []byte, last uint64) (bool, error) {
	err := b.publish(ctx, subject, data, map[string]string{jetstream.ExpectedLastSubjSeqHeader: strconv.FormatUint(last, 10)})
	refusal, isRefused := errors.AsType[*jetstream.APIError](err)
	if !isRefused {
		return err == nil, err
	}
	switch refusal.ErrorCode {
	case jetstream.JSErrCodeStreamWrongLastSequence, jetstream.JSErrCodeStreamWrongLastSequenceConstant:
		return false, nil
	default:
		return false, err
	}
}

// Handle adds a handler for a topic. An error has the message tried again.
func Handle[M any](b *Bus, group Group, topic contracts.Topic[M], handle func(context.Context, M) error) {
	HandleBytes(b, group, topic, func(ctx context.Context, data []byte, _ string) error {
		m, err := Decode[M](data)
		if err != nil {
			return err
		}
		return handle(ctx, m)
	})
}

// Decode reads a message. One that cannot be read is poison.
func Decode[M any](data []byte) (m M, err error) {
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &m); err != nil {
		return m, Poison(fmt.Errorf("not a valid message: %w", err))
	}
	return m, nil
}

// HandleBytes is Handle for a service that needs the message exactly as it was sent.
// The stamp is the same for each delivery of a message, and differs between messages.
func HandleBytes[M any](b *Bus, group Group, topic contracts.Topic[M], handle func(ctx context.Context, data []byte, stamp string) error) {
	b.subscribe(group, topic.Filter(), func(m *message.Message) error {
		if format := m.Metadata.Get(formatHeader); format != "" && format != strconv.Itoa(contracts.Format) {
			return Poison(errors.New("the message has format " + format + ", which this build does not read"))
		}
		return handle(m.Context(), m.Payload, m.Metadata.Get(pubsub.StoredKey))
	})
}

func (b *Bus) subscriber(group Group) *pubsub.Subscriber {
	return pubsub.NewSubscriber(b.js, pubsub.Config{
		Group:         group.Name,
		Concurrency:   max(group.Concurrency, 1),
		Fit:           group.Fit,
		AckWait:       ackWait,
		RetryDelay:    b.config.RetryDelay,
		Volatile:      b.config.Local,
		MaxDeliveries: group.MaxDeliveries,
		DeadLetters:   contracts.DeadLetters,
		Log:           b.config.Log,
	})
}

// subscribe adds a handler to the router. It is traced, and a panic in it counts as an error.
func (b *Bus) subscribe(group Group, filter string, handle message.NoPublishHandlerFunc) {
	subscriber := b.subscriber(group)
	b.subscribers = append(b.subscribers, subscriber)
	tracer := b.Tracer(serviceOf(group.Name))
	spanName := strings.TrimRight(filter, ".*>")
	handler := b.router.AddConsumerHandler(group.Name+" "+filter, filter, subscriber, handle)
	handler.AddMiddleware(b.observe(tracer, spanName), middleware.Recoverer)
}
