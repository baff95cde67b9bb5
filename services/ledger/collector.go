package ledger

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pawl-dev/pawl/internal/bus/eventlog"
)

var (
	queueLabels = []string{"queue", "served_by"}

	depthDesc = prometheus.NewDesc("pawl_queue_depth", "Messages that no worker has taken.", queueLabels, nil)
	takenDesc = prometheus.NewDesc("pawl_queue_in_progress", "Messages that workers have in hand.", queueLabels, nil)
	ageDesc   = prometheus.NewDesc("pawl_queue_oldest_age_seconds", "Age of the oldest message that no worker has taken.", queueLabels, nil)
	deadDesc  = prometheus.NewDesc("pawl_dead_letters_total", "Messages that were given up.", nil, nil)
	lagDesc   = prometheus.NewDesc("pawl_ledger_lag_records", "Records that the ledger has yet to store.", nil, nil)
	busDesc   = prometheus.NewDesc("pawl_bus_readable", "1 if the queues could be read.", nil, nil)
)

// collector reports on the whole bus. The ledger does that because it has no replicas, and so reports each figure once.
type collector struct{ *feed }

func (collector) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{depthDesc, takenDesc, ageDesc, deadDesc, lagDesc, busDesc} {
		out <- desc
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	queues, errQueues := c.bus.Queues(ctx)
	_, dead, errDead := c.bus.DeadLetters(ctx, 0)
	_, end, errEnd := eventlog.On(c.bus).Extent(ctx)
	if errors.Join(errQueues, errDead, errEnd) != nil {
		gauge(busDesc, 0)
		return
	}
	gauge(busDesc, 1)
	for _, q := range queues {
		name := strings.TrimRight(q.Subject, ".*>")
		gauge(depthDesc, float64(q.Waiting), name, q.Service)
		gauge(takenDesc, float64(q.Taken), name, q.Service)
		gauge(ageDesc, q.Age.Seconds(), name, q.Service)
	}
	gauge(lagDesc, max(float64(end)-float64(c.read.Load()), 0))
	out <- prometheus.MustNewConstMetric(deadDesc, prometheus.CounterValue, float64(dead))
}
