package bus

import (
	"context"
	"errors"

	"github.com/ThreeDotsLabs/watermill/message"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/bus/pubsub"
)

const traceparent = "traceparent"

var (
	propagator = propagation.TraceContext{}
	tracer     = sdktrace.NewTracerProvider().Tracer("github.com/pawl-dev/pawl")
)

// observe runs a handler in a span that continues its message's trace, and
// passes its error on to the log and the subscriber.
func (b *Bus) observe(next message.HandlerFunc) message.HandlerFunc {
	return func(m *message.Message) ([]*message.Message, error) {
		ctx := propagator.Extract(m.Context(), propagation.MapCarrier(m.Metadata))
		ctx, span := tracer.Start(ctx, message.HandlerNameFromCtx(ctx), trace.WithSpanKind(trace.SpanKindConsumer))
		defer span.End()
		m.SetContext(ctx)
		produced, err := next(m)
		if err == nil || ctx.Err() != nil {
			return produced, err
		}
		span.SetStatus(codes.Error, err.Error())
		b.config.Log.Warn("a handler failed", "subject", m.Metadata.Get(pubsub.SubjectKey), "trace", span.SpanContext().TraceID(), "error", err)
		m.Metadata.Set(pubsub.ErrorKey, err.Error())
		if errors.As(err, new(poison)) {
			m.Metadata.Set(pubsub.PoisonKey, "yes")
		}
		return nil, err
	}
}

// TraceOf returns ctx's place in its trace, in a form that can be stored.
func TraceOf(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagator.Inject(ctx, carrier)
	return carrier[traceparent]
}

// InTrace returns ctx if it belongs to the stored trace, and otherwise moves it there.
func InTrace(ctx context.Context, stored string) context.Context {
	moved := propagator.Extract(ctx, propagation.MapCarrier{traceparent: stored})
	if trace.SpanContextFromContext(moved).TraceID() == trace.SpanContextFromContext(ctx).TraceID() {
		return ctx
	}
	return moved
}
