// Package telemetry ties spans and log lines to the goal that they are about.
//
// The bus gives each message a context with an empty place for a goal's id. The handler fills
// that in with About, and from then on every line that is logged with the context names the goal.
package telemetry

import (
	"context"
	"log/slog"
	"sync/atomic"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
)

// Scope names Pawl's instrumentation.
const Scope = "github.com/pawl-dev/pawl"

type goalKey struct{}

// Handling returns the context of one message, whose goal is not known until it is read.
func Handling(ctx context.Context) context.Context {
	return context.WithValue(ctx, goalKey{}, new(atomic.Value))
}

// About names the goal of the message in hand.
func About(ctx context.Context, goal string) {
	if slot, handling := ctx.Value(goalKey{}).(*atomic.Value); handling {
		slot.Store(goal)
	}
	trace.SpanFromContext(ctx).SetAttributes(attribute.String("pawl.goal", goal))
}

// Start begins a span of the service that ctx's span belongs to.
func Start(ctx context.Context, name string, kind trace.SpanKind, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	tracer := trace.SpanFromContext(ctx).TracerProvider().Tracer(Scope)
	return tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
}

// End ends a span, as failed if there is an error.
func End(span trace.Span, err error) {
	if err != nil {
		span.SetAttributes(attribute.String("error.type", "_OTHER"))
		span.SetStatus(codes.Error, clip.Line(redact.Text(err.Error()), 500))
	}
	span.End()
}

// Logger returns a logger that adds the goal and the trace of each line's context, and masks secrets in errors.
func Logger(handler slog.Handler) *slog.Logger { return slog.New(tagging{handler}) }

// tagging is the handler behind Logger.
type tagging struct{ slog.Handler }

func (t tagging) Handle(ctx context.Context, record slog.Record) error {
	tagged := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	if slot, handling := ctx.Value(goalKey{}).(*atomic.Value); handling && slot.Load() != nil {
		tagged.Add("goal", slot.Load())
	}
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		tagged.Add("trace", span.TraceID().String())
	}
	for attr := range record.Attrs {
		if err, is := attr.Value.Any().(error); is {
			attr.Value = slog.StringValue(redact.Text(err.Error()))
		}
		tagged.AddAttrs(attr)
	}
	return t.Handler.Handle(ctx, tagged)
}

func (t tagging) WithAttrs(attrs []slog.Attr) slog.Handler {
	return tagging{t.Handler.WithAttrs(attrs)}
}

func (t tagging) WithGroup(name string) slog.Handler { return tagging{t.Handler.WithGroup(name)} }
