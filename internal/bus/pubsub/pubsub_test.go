package pubsub_test

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/pubsub/tests"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/bus/pubsub"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
)

func start(t *testing.T) jetstream.JetStream {
	js, err := jetstream.New(bustest.Connect(t, bustest.Server(t)))
	require.NoError(t, err)
	// The suite publishes 25,000 messages one by one, which a synced file would make slow.
	stream := jetstream.StreamConfig{Name: "TEST", Subjects: []string{"test.>", "dead.>"}, Storage: jetstream.MemoryStorage}
	_, err = js.CreateStream(t.Context(), stream)
	require.NoError(t, err)
	return js
}

func config(group string) pubsub.Config {
	return pubsub.Config{
		Group: group, Concurrency: 1, AckWait: 3 * time.Second, RetryDelay: time.Millisecond,
		DeadLetters: "dead.", Log: slog.New(slog.DiscardHandler),
	}
}

var long = flag.Bool("long", false, "run the conformance suite with its full numbers of messages")

func TestWatermillConformance(t *testing.T) {
	js := start(t)
	inGroup := func(_ *testing.T, group string) (message.Publisher, message.Subscriber) {
		return pubsub.Publisher{JetStream: js}, pubsub.NewSubscriber(js, config(group))
	}
	tests.TestPubSub(t,
		tests.Features{
			ConsumerGroups: true, Persistent: true, ForceShort: !*long,
			GenerateTopicFunc: func(c tests.TestContext) string { return "test." + c.TestID.String() },
		},
		func(t *testing.T) (message.Publisher, message.Subscriber) { return inGroup(t, "suite") },
		inGroup,
	)
}

func subscribe(t *testing.T, js jetstream.JetStream, c pubsub.Config, topic string) (*pubsub.Subscriber, <-chan *message.Message) {
	subscriber := pubsub.NewSubscriber(js, c)
	t.Cleanup(func() { require.NoError(t, subscriber.Close()) })
	messages, err := subscriber.Subscribe(context.Background(), topic)
	require.NoError(t, err)
	return subscriber, messages
}

func publish(t *testing.T, js jetstream.JetStream, ids ...string) {
	for _, id := range ids {
		require.NoError(t, pubsub.Publisher{JetStream: js}.Publish("test.jobs", message.NewMessage(id, []byte(id))))
	}
}

func TestSlowJobsAreBoundedAndDeliveredOnce(t *testing.T) {
	js := start(t)
	c := config("slow")
	c.Concurrency = 2
	c.AckWait = time.Second
	publish(t, js, "a", "b", "c")
	_, messages := subscribe(t, js, c, "test.jobs")
	first := bustest.Receive(t, messages)
	second := bustest.Receive(t, messages)
	select {
	case third := <-messages:
		t.Fatalf("%s arrived while both workers were busy", third.UUID)
	case <-time.After(2 * c.AckWait):
	}
	first.Ack()
	third := bustest.Receive(t, messages)
	require.ElementsMatch(t, []string{"a", "b", "c"}, []string{first.UUID, second.UUID, third.UUID})

	consumer, err := js.Consumer(t.Context(), "TEST", "slow_test-jobs")
	require.NoError(t, err)
	require.EqualValues(t, 3, consumer.CachedInfo().Delivered.Consumer)
}

func TestAMessageThatKeepsFailingBecomesADeadLetter(t *testing.T) {
	js := start(t)
	c := config("failing")
	c.MaxDeliveries = 3
	publish(t, js, "a")
	_, messages := subscribe(t, js, c, "test.jobs")
	for range 3 {
		m := bustest.Receive(t, messages)
		m.Metadata.Set(pubsub.ErrorKey, "no\ndisk")
		m.Nack()
	}
	_, dead := subscribe(t, js, config("undertaker"), "dead.test.jobs")
	letter := bustest.Receive(t, dead)
	require.Equal(t, "a", string(letter.Payload))
	require.Equal(t, "no disk", letter.Metadata.Get(pubsub.ErrorKey))

	publish(t, js, "b")
	require.Equal(t, "b", bustest.Receive(t, messages).UUID)
}

func TestDrainFinishesWhatIsInHandAndReturnsWhatOutlastsTheGrace(t *testing.T) {
	js := start(t)
	c := config("draining")
	c.Concurrency = 2
	c.AckWait = time.Hour
	publish(t, js, "a", "b")
	// The quick worker must not pull again before the drain begins. The server could hand
	// the slow message to that abandoned pull, and it would then come back only after AckWait.
	var hasBoth atomic.Bool
	first := c
	first.Fit = func() error {
		if hasBoth.Load() {
			return errors.New("it has had its share")
		}
		return nil
	}
	subscriber, messages := subscribe(t, js, first, "test.jobs")
	quick := bustest.Receive(t, messages)
	slow := bustest.Receive(t, messages)
	hasBoth.Store(true)

	grace, expire := context.WithCancel(t.Context())
	drained := make(chan struct{})
	go func() { subscriber.Drain(grace); close(drained) }()
	quick.Ack()
	bustest.Receive(t, quick.Context().Done())
	require.NoError(t, slow.Context().Err())
	expire()
	bustest.Receive(t, drained)
	require.Error(t, slow.Context().Err())

	_, successor := subscribe(t, js, c, "test.jobs")
	require.Equal(t, slow.UUID, bustest.Receive(t, successor).UUID)
}
