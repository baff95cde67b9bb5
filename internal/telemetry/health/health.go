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

// Monitor is what a process shows of itself.
type Monitor struct {
	Pages    *http.ServeMux
	Registry *prometheus.Registry
	// Timing times the bus's handlers.
	Timing message.HandlerMiddleware
}

// New returns a monitor of a process that can take work while ready returns nil.
func New(ready func() error) Monitor {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		readyGauge(ready),
	)
	timing := metrics.NewPrometheusMetricsBuilder(registry, "pawl", "")
	// Watermill's own buckets end at a second, and a check can take many minutes.
	timing.HandlerBuckets = prometheus.ExponentialBuckets(0.001, 4, 11)

	pages := http.NewServeMux()
	pages.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	pages.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "alive") })
	pages.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if err := ready(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	})
	return Monitor{Pages: pages, Registry: registry, Timing: timing.NewRouterMiddleware().Middleware}
}

func readyGauge(ready func() error) prometheus.Collector {
	options := prometheus.GaugeOpts{Name: "pawl_ready", Help: "1 while the process can take work."}
	return prometheus.NewGaugeFunc(options, func() float64 {
		if ready() != nil {
			return 0
		}
		return 1
	})
}
