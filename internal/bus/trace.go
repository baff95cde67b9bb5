package bus

import (
	"context"
	"errors"

	"github.com/ThreeDotsLabs/watermill/message"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/bus/pubsub"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/telemetry"
)

// TraceHeader holds a message's place in its trace.
const TraceHeader = "traceparent"

var (
	propagator = propagation.TraceContext{}
	// idsOnlyTracer sends its spans nowhere, but their ids still tie log lines together.
	idsOnlyTracer = sdktrace.NewTracerProvider().Tracer(telemetry.Scope)
)

// observe runs a handler in a span that continues its message's trace, and
// passes its error on to the log and the subscriber.
func (b *Bus) observe(tracer trace.Tracer, name string) message.HandlerMiddleware {
	return func(next message.HandlerFunc) message.HandlerFunc {
		return func(m *message.Message) ([]*message.Message, error) {
			ctx := propagator.Extract(telemetry.Handling(m.Context()), propagation.MapCarrier(m.Metadata))
			ctx, span := tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindConsumer))
			logWait := func(err error) { b.config.Log.WarnContext(ctx, "waiting for the bus", "error", err) }
			m.SetContext(persist.Patiently(ctx, logWait))
			produced, err := next(m)
			telemetry.End(span, err)
			if err == nil || ctx.Err() != nil {
				return produced, err
			}
			b.config.Log.WarnContext(ctx, "a handler failed", "subject", m.Metadata.Get(pubsub.SubjectKey), "error", err)
			m.Metadata.Set(pubsub.ErrorKey, redact.Text(err.Error()))
			if errors.As(err, new(poison)) {
				m.Metadata.Set(pubsub.PoisonKey, "yes")
			}
			return nil, err
		}
	}
}

// TraceOf returns ctx's place in its trace, in a form that can be stored.
func TraceOf(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagator.Inject(ctx, carrier)
	return carrier[TraceHeader]
}

// Under returns ctx at a stored place in a trace.
func Under(ctx context.Context, stored string) context.Context {
	return propagator.Extract(ctx, propagation.MapCarrier{TraceHeader: stored})
}

// InTrace returns ctx if it belongs to the stored trace, and otherwise moves it there.
func InTrace(ctx context.Context, stored string) context.Context {
	moved := Under(ctx, stored)
	if trace.SpanContextFromContext(moved).TraceID() == trace.SpanContextFromContext(ctx).TraceID() {
		return ctx
	}
	return moved
}
