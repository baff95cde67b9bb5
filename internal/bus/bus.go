// Package bus carries Pawl's typed messages over NATS JetStream.
//
// A service adds its handlers, and then runs the bus. Tracing, metrics, retries and dead letters wrap every handler here, once.
// There are two kinds of traffic. A topic carries plain messages, with Publish and Handle. A job pairs a request with its reply:
//
//	bus.Work(b, contracts.Verify, 4, measure)          // a verifier serves the job, four requests at a time
//	err := bus.Ask(ctx, b, contracts.Verify, request)  // the planner asks, and the reply comes on contracts.Verify.Replies
//
// A message is delivered at least once, so a handler must be safe to repeat. The file once.go helps those that are not.
package bus

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/bus/pubsub"
)

// Config tunes a Bus. The zero value suits a client that only publishes and reads.
type Config struct {
	// Local says that no other process works on this server's queues.
	Local bool
	// Grace is how long handlers may go on after Run is told to stop.
	Grace time.Duration
	// RetryDelay is the wait before a failed handler's second try. The default is 250ms.
	RetryDelay time.Duration
	Log        *slog.Logger
	// Middleware wraps every handler.
	Middleware []message.HandlerMiddleware
	// Metrics takes the services' collectors, and Tracers gives each service its tracer. Either may be nil.
	Metrics prometheus.Registerer
	Tracers func(service string) trace.Tracer
}

// Bus is one connection to NATS, and the handlers that run on it.
type Bus struct {
	js      jetstream.JetStream
	config  Config
	streams sync.Map

	router      *message.Router
	subscribers []*pubsub.Subscriber
	tasks       []func(context.Context)
}

// New returns a bus on a connection that the caller closes.
func New(conn *nats.Conn, config Config) (*Bus, error) {
	config.RetryDelay = cmp.Or(config.RetryDelay, 250*time.Millisecond)
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Tracers == nil {
		config.Tracers = func(string) trace.Tracer { return idsOnlyTracer }
	}
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(30*time.Second))
	if err != nil {
		return nil, fmt.Errorf("open JetStream: %w", err)
	}
	router, err := message.NewRouter(message.RouterConfig{}, watermill.NopLogger{})
	if err != nil {
		return nil, fmt.Errorf("make the router: %w", err)
	}
	b := &Bus{js: js, config: config, router: router}
	router.AddMiddleware(config.Middleware...)
	return b, nil
}

// JetStream returns the underlying API, for stores that live beside the streams.
func (b *Bus) JetStream() jetstream.JetStream { return b.js }

// Log returns the logger that services on this bus use.
func (b *Bus) Log() *slog.Logger { return b.config.Log }

// Metrics returns the maker of this process's metrics.
func (b *Bus) Metrics() promauto.Factory { return promauto.With(b.config.Metrics) }

// Collect adds metrics that are read at each scrape.
func (b *Bus) Collect(collector prometheus.Collector) {
	if b.config.Metrics != nil {
		b.config.Metrics.MustRegister(collector)
	}
}

// Tracer returns a service's tracer.
func (b *Bus) Tracer(service string) trace.Tracer { return b.config.Tracers(service) }

// Local reports whether this process has the server to itself.
func (b *Bus) Local() bool { return b.config.Local }

// Go adds a task that runs beside the handlers until the bus stops. Call it before Run.
func (b *Bus) Go(task func(context.Context)) { b.tasks = append(b.tasks, task) }

// Running is closed once every handler is subscribed.
func (b *Bus) Running() <-chan struct{} { return b.router.Running() }

// Run serves the handlers until ctx ends. Then it takes no more messages, gives
// those in hand the grace period, and returns what is unfinished to its queue.
func (b *Bus) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var tasks sync.WaitGroup
	tasks.Go(func() {
		<-ctx.Done()
		b.drain()
	})
	for _, task := range b.tasks {
		tasks.Go(func() { task(ctx) })
	}
	if len(b.subscribers) == 0 {
		// A router with no handler has nothing to drain, and must be told to stop.
		context.AfterFunc(ctx, func() {
			<-b.router.Running()
			_ = b.router.Close()
		})
	}
	// The router stops by itself once every subscription is drained.
	err := b.router.Run(context.WithoutCancel(ctx))
	stopping := ctx.Err() != nil
	cancel()
	tasks.Wait()
	if err != nil && !stopping {
		return fmt.Errorf("run the handlers: %w", err)
	}
	return nil
}

// drain stops every subscriber from taking messages, and waits out the grace period for those in hand.
func (b *Bus) drain() {
	grace, cancel := context.WithTimeout(context.Background(), b.config.Grace)
	defer cancel()
	var drains sync.WaitGroup
	for _, subscriber := range b.subscribers {
		drains.Go(func() { subscriber.Drain(grace) })
	}
	drains.Wait()
}
