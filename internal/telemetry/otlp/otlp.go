// Package otlp exports traces as the standard OTEL_* variables say.
package otlp

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/telemetry"
)

const flushTime = 2 * time.Second

// Start returns a tracer for each service, and a function that sends what is left.
// Nothing is exported unless an endpoint is named, and the tracers are then nil.
func Start(ctx context.Context, log *slog.Logger) (tracers func(service string) trace.Tracer, stop func(), err error) {
	if setting("ENDPOINT") == "" || isTurnedOff() {
		return nil, func() {}, nil
	}
	if protocol := setting("PROTOCOL"); strings.EqualFold(protocol, "grpc") {
		const remedy = "set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf, and name the collector's HTTP port"
		log.Warn("traces are not exported: "+remedy, "protocol", protocol)
		return nil, func() {}, nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("export traces: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot export traces", "error", err) }))
	batches := sdktrace.NewBatchSpanProcessor(exporter)
	tracers = func(service string) trace.Tracer {
		name := attribute.String("service.name", "pawl-"+service)
		// If a variable is malformed, the resource still has what could be read.
		named, _ := resource.New(ctx, resource.WithAttributes(name), resource.WithHost(), resource.WithFromEnv())
		return sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(batches), sdktrace.WithResource(named)).Tracer(telemetry.Scope)
	}
	stop = func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
		defer cancel()
		if err := batches.Shutdown(ctx); err != nil {
			otel.Handle(err)
		}
	}
	return tracers, stop, nil
}

func isTurnedOff() bool {
	return strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || strings.EqualFold(os.Getenv("OTEL_TRACES_EXPORTER"), "none")
}

// setting returns an exporter's variable: the one for traces, or else the one for all signals.
func setting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}
