// Package health serves a process's probes and metrics over HTTP.
package health

import (
	"fmt"
	"net/http"

	"github.com/ThreeDotsLabs/watermill/components/metrics"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// New returns the pages, and the middleware that times the bus's handlers for them.
func New(ready func() bool) (http.Handler, message.HandlerMiddleware) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	timing := metrics.NewPrometheusMetricsBuilder(registry, "pawl", "")
	// Watermill's own buckets end at a second, and a check can take many minutes.
	timing.HandlerBuckets = prometheus.ExponentialBuckets(0.001, 4, 11)
	pages := http.NewServeMux()
	pages.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	pages.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	pages.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if ready() {
			fmt.Fprintln(w, "ready")
		} else {
			http.Error(w, "not serving the bus", http.StatusServiceUnavailable)
		}
	})
	return pages, timing.NewRouterMiddleware().Middleware
}
