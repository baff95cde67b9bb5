package pubsub

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
)

// Config describes a group of subscribers that share a topic's messages.
type Config struct {
	Group string
	// Concurrency bounds the unsettled messages of each subscription.
	Concurrency int
	// AckWait is how long after its last heartbeat a message is delivered again.
	AckWait time.Duration
	// RetryDelay is the wait after a first nack. It grows with each delivery, to tenfold.
	RetryDelay time.Duration
	// MaxDeliveries is how often a message is tried. Zero means without limit.
	MaxDeliveries int
	// DeadLetters is put before a subject to make that of its dead letter.
	DeadLetters string
	// Volatile keeps the group's progress in memory, so that a restarted server
	// delivers unsettled messages at once rather than after AckWait.
	Volatile bool
	// Fit, if set, says why this subscriber should leave messages to others for now.
	Fit func() error
	Log *slog.Logger
}

// Subscriber pulls messages from a durable consumer.
type Subscriber struct {
	js     jetstream.JetStream
	config Config

	// pulling ends when no more messages are to be taken.
	pulling     context.Context
	stopPulling context.CancelFunc
	// handling ends when the messages in hand are to be given back as well.
	handling     context.Context
	stopHandling context.CancelFunc

	// mu makes sure that no worker is added once Drain has begun to wait for them.
	mu      sync.Mutex
	workers sync.WaitGroup
	// inHand has a key for each message that is being handled.
	inHand sync.Map
}

// NewSubscriber returns a subscriber in the configured group.
func NewSubscriber(js jetstream.JetStream, config Config) *Subscriber {
	s := &Subscriber{js: js, config: config}
	s.handling, s.stopHandling = context.WithCancel(context.Background())
	s.pulling, s.stopPulling = context.WithCancel(s.handling)
	return s
}

// SubscribeInitialize creates the topic's consumer.
func (s *Subscriber) SubscribeInitialize(topic string) error {
	_, err := s.consumer(s.handling, topic)
	return err
}

// Durable returns the name of the consumer that a group has on a topic.
func Durable(group, topic string) string {
	return group + "_" + strings.NewReplacer(".*", "", ".>", "", ".", "-").Replace(topic)
}

// consumer opens the topic's consumer. It creates one only if that is missing, since this NATS user may have no right to.
func (s *Subscriber) consumer(ctx context.Context, topic string) (jetstream.Consumer, error) {
	config := jetstream.ConsumerConfig{
		Durable:       Durable(s.config.Group, topic),
		FilterSubject: topic,
		AckWait:       s.config.AckWait,
		MemoryStorage: s.config.Volatile,
	}
	consumer, err := persist.Do(ctx, s.js.Conn(), func(ctx context.Context) (jetstream.Consumer, error) {
		stream, err := s.js.StreamNameBySubject(ctx, topic)
		if err != nil {
			return nil, err
		}
		if consumer, err := s.js.Consumer(ctx, stream, config.Durable); !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return consumer, err
		}
		return s.js.CreateOrUpdateConsumer(ctx, stream, config)
	})
	if err != nil {
		return nil, fmt.Errorf("open or create consumer %s: %w", config.Durable, err)
	}
	return consumer, nil
}

// Subscribe delivers the topic's messages until ctx ends, or the subscriber is drained or closed.
func (s *Subscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	consumer, err := s.consumer(ctx, topic)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pulling.Err() != nil {
		return nil, errors.New("the subscriber is closed")
	}
	out := make(chan *message.Message)
	s.workers.Go(func() {
		defer close(out)
		var pullers sync.WaitGroup
		for range s.config.Concurrency {
			pullers.Go(func() { s.pull(ctx, consumer, out) })
		}
		pullers.Wait()
	})
	return out, nil
}

// pull is one worker. It takes a message, sees it settled, and only then takes the next.
func (s *Subscriber) pull(ctx context.Context, consumer jetstream.Consumer, out chan<- *message.Message) {
	pulling, stop := either(ctx, s.pulling)
	defer stop()
	// One cause is logged once, however long it lasts.
	logged := ""
	for pulling.Err() == nil {
		in, err := s.next(pulling, consumer)
		if err == nil {
			logged = ""
			s.deliver(ctx, in, out)
			continue
		}
		nothingCame := errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded)
		if nothingCame || pulling.Err() != nil {
			continue
		}
		if err.Error() != logged {
			logged = err.Error()
			s.config.Log.Warn("cannot take work from the bus", "group", s.config.Group, "error", err)
		}
		select {
		case <-pulling.Done():
		case <-time.After(time.Second):
		}
	}
}

// pullTime is how long a pull that was lost with its server keeps a worker idle.
const pullTime = 5 * time.Second

// next waits a while for one message, if this subscriber is fit and connected.
func (s *Subscriber) next(ctx context.Context, consumer jetstream.Consumer) (jetstream.Msg, error) {
	if s.config.Fit != nil {
		if err := s.config.Fit(); err != nil {
			return nil, err
		}
	}
	// Pulls that piled up in the connection's buffer would be handed messages that nobody waits for.
	if !s.js.Conn().IsConnected() {
		return nil, nats.ErrDisconnected
	}
	ctx, cancel := context.WithTimeout(ctx, pullTime)
	defer cancel()
	return consumer.Next(jetstream.FetchContext(ctx))
}

// Drain stops pulling, and waits until the messages in hand are settled or ctx ends.
func (s *Subscriber) Drain(ctx context.Context) {
	s.mu.Lock()
	s.stopPulling()
	s.mu.Unlock()
	forget := context.AfterFunc(ctx, s.stopHandling)
	defer forget()
	s.workers.Wait()
}

// Close cancels the messages in hand and gives them back to the group.
func (s *Subscriber) Close() error {
	s.stopHandling()
	s.Drain(context.Background())
	return nil
}

// either returns a context with a's values that ends when a or b does.
func either(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a)
	stop := context.AfterFunc(b, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}
