package bus_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

type (
	request = contracts.Request[contracts.Action]
	reply   = contracts.Reply[contracts.Effect]
)

func ask(ctx context.Context, t *testing.T, b *bus.Bus, goal string) {
	require.NoError(t, bus.Ask(ctx, b, contracts.Act, request{Ref: contracts.Ref{Goal: goal, Request: 1}}))
}

func TestAWorkersErrorsBecomeRepliesOrDeadLetters(t *testing.T) {
	t.Setenv("DECOY_TOKEN", "decoy-token-value")
	b := bustest.New(t, bustest.Server(t))
	bus.Work(b, contracts.Act, 1, func(_ context.Context, r request) (contracts.Effect, error) {
		if r.Goal == "fails" {
			return contracts.Effect{}, contracts.Fail(contracts.ReasonEnvironment, errors.New("decoy-token-value was refused"))
		}
		panic("out of cheese")
	})
	replies := make(chan reply, 1)
	dead := make(chan string, 1)
	bus.Handle(b, bus.Group{Name: "test"}, contracts.Act.Replies, func(_ context.Context, r reply) error { replies <- r; return nil })
	b.HandleDeadWork(bus.Group{Name: "test"}, func(_ context.Context, ref contracts.Ref, why string) error {
		dead <- ref.Goal + ": " + why
		return nil
	})
	bustest.Run(t, b)

	ask(t.Context(), t, b, "panics")
	ask(t.Context(), t, b, "fails")
	require.Equal(t, "[redacted] was refused", bustest.Receive(t, replies).Failure.Message)
	require.Regexp(t, "^panics: .*out of cheese", bustest.Receive(t, dead))
}

func TestTraceContextRidesEveryHop(t *testing.T) {
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	b := bustest.New(t, bustest.Server(t))
	seen := make(chan string, 2)
	bus.Work(b, contracts.Act, 1, func(ctx context.Context, _ request) (contracts.Effect, error) {
		seen <- bus.TraceOf(ctx)
		return contracts.Effect{}, nil
	})
	bus.Handle(b, bus.Group{Name: "test"}, contracts.Act.Replies, func(ctx context.Context, _ reply) error {
		seen <- bus.TraceOf(ctx)
		return nil
	})
	bustest.Run(t, b)

	ask(bus.InTrace(t.Context(), "00-"+trace+"-00f067aa0ba902b7-01"), t, b, "goal")
	atWorker := bustest.Receive(t, seen)
	atPlanner := bustest.Receive(t, seen)
	require.Contains(t, atWorker, trace)
	require.Contains(t, atPlanner, trace)
	require.NotEqual(t, atWorker, atPlanner, "each hop has its own span")
}

func TestWorkOfAnEndedGoalIsDropped(t *testing.T) {
	b := bustest.New(t, bustest.Server(t))
	started := make(chan string, 2)
	stopped := make(chan struct{}, 2)
	bus.Work(b, contracts.Act, 1, func(ctx context.Context, r request) (contracts.Effect, error) {
		started <- r.Goal
		<-ctx.Done()
		stopped <- struct{}{}
		return contracts.Effect{}, ctx.Err()
	})
	bustest.Run(t, b)

	require.NoError(t, bus.Publish(t.Context(), b, contracts.Results, contracts.Result{ID: "ended"}))
	ask(t.Context(), t, b, "ended")
	ask(t.Context(), t, b, "running")
	require.Equal(t, "running", bustest.Receive(t, started))
	require.NoError(t, bus.Publish(t.Context(), b, contracts.Results, contracts.Result{ID: "running"}))
	bustest.Receive(t, stopped)
}

func TestAQueuedRequestIsNotQueuedTwice(t *testing.T) {
	b := bustest.New(t, bustest.Server(t))
	// Published without an id, as if the de-duplication window had passed.
	require.NoError(t, bus.Publish(t.Context(), b, contracts.Act.Requests, request{Ref: contracts.Ref{Goal: "goal", Request: 1}}))
	ask(t.Context(), t, b, "goal")
	stream, err := b.JetStream().Stream(t.Context(), "PAWL_REQUESTS")
	require.NoError(t, err)
	require.EqualValues(t, 1, stream.CachedInfo().State.Msgs)
}

func TestUnreadableMessagesBecomeDeadLettersAndBlockNothing(t *testing.T) {
	server := bustest.Server(t)
	b := bustest.New(t, server)
	client := bustest.Connect(t, server)
	handled := make(chan string, 3)
	bus.Handle(b, bus.Group{Name: "test"}, contracts.Cancel, func(_ context.Context, c contracts.Cancellation) error {
		handled <- c.Goal
		return nil
	})
	bustest.Run(t, b)
	dead, err := client.SubscribeSync("pawl.dead.>")
	require.NoError(t, err)

	require.NoError(t, client.Publish("pawl.goals.cancel", []byte("{")))
	ofLaterFormat := &nats.Msg{Subject: "pawl.goals.cancel", Data: []byte(`{"goal":"later"}`), Header: nats.Header{"Pawl-Format": {"2"}}}
	require.NoError(t, client.PublishMsg(ofLaterFormat))
	require.NoError(t, client.Publish("pawl.goals.cancel", []byte(`{"goal":"plain"}`)))
	require.Equal(t, "plain", bustest.Receive(t, handled))
	for _, why := range []string{"not a valid message", "format 2"} {
		letter, err := dead.NextMsg(time.Minute)
		require.NoError(t, err)
		require.Contains(t, letter.Header.Get("Pawl-Error"), why)
	}
}

func TestAStreamOfAnotherFormatIsRefused(t *testing.T) {
	conn := bustest.Connect(t, bustest.Server(t))
	b, err := bus.New(conn, bus.Config{})
	require.NoError(t, err)
	_, err = b.JetStream().CreateStream(t.Context(), jetstream.StreamConfig{
		Name: "PAWL_EVENTS", Subjects: []string{"pawl.events.*"}, Metadata: map[string]string{"pawl_format": "2"},
	})
	require.NoError(t, err)
	require.ErrorContains(t, b.Provision(t.Context()), "stream PAWL_EVENTS has format 2")
}
