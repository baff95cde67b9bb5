// Package verifier turns a snapshot and a check into evidence.
package verifier

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Service is one verifier.
type Service struct {
	Catalog catalog.Catalog
	Blobs   blob.Store
	Worker  *worksite.Worker
	// Concurrency is the number of checks that run at once.
	Concurrency int

	cache   cache
	seconds *prometheus.HistogramVec
	lookups *prometheus.CounterVec
}

// Serve adds the verifier to a bus.
func (s *Service) Serve(b *bus.Bus) {
	s.seconds = b.Metrics().NewHistogramVec(prometheus.HistogramOpts{
		Name: "pawl_check_duration_seconds", Help: "Time that measurements took, when they were not cached.", Buckets: prometheus.ExponentialBuckets(0.05, 3, 10),
	}, []string{"kind"})
	s.lookups = b.Metrics().NewCounterVec(prometheus.CounterOpts{Name: "pawl_evidence_cache_total", Help: "Lookups in the cache of evidence."}, []string{"result"})
	s.lookups.WithLabelValues("hit")
	s.lookups.WithLabelValues("miss")
	bus.WorkWhile(b, contracts.Verify, s.Concurrency, s.Worker.Fit, s.verify)
}

// kindOf stands in for a check's id, which a workspace can choose.
func kindOf(check *contracts.Check) string {
	switch {
	case check == nil:
		return "diff"
	case check.Hidden || check.Acceptance:
		return "acceptance"
	case check.Tests:
		return "tests"
	default:
		return "static"
	}
}

func (s *Service) verify(ctx context.Context, request contracts.Request[contracts.Measurement]) (contracts.Reading, error) {
	started, m := time.Now(), request.Body
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return contracts.Reading{}, err
	}
	tree, err := s.tree(ctx, goal, m)
	if err != nil {
		return contracts.Reading{}, err
	}
	key := cacheKey(request.Goal, tree.ID, m)
	if m.Check == nil && request.Scope != nil {
		// A step can have a barrier of its own.
		key += string(contracts.JSONOf(request.Scope))
	}
	if reading, found := s.cache.get(key); found {
		s.lookups.WithLabelValues("hit").Inc()
		reading.Cached, reading.Took = true, 0
		return reading, nil
	}
	s.lookups.WithLabelValues("miss").Inc()
	evidence := contracts.Evidence{Format: contracts.Format}
	if m.Check == nil {
		evidence.Diff, err = s.diff(ctx, goal, tree)
	} else {
		stalled := watchForStalls()
		if err = s.measure(ctx, goal, tree, m, &evidence); stalled() && evidence.Interrupted != "" {
			err = errStalled
		}
	}
	if err := cmp.Or(s.Worker.Fit(), err); err != nil {
		return contracts.Reading{}, err
	}
	s.seconds.WithLabelValues(kindOf(m.Check)).Observe(time.Since(started).Seconds())
	reading := summarise(evidence)
	reading.Took = contracts.Duration(time.Since(started).Round(time.Millisecond))
	if reading.Evidence, err = s.Blobs.PutJSON(ctx, redacted(evidence)); err == nil && evidence.Interrupted == "" && m.Times == 0 {
		s.cache.put(key, reading)
	}
	return reading, err
}

func summarise(e contracts.Evidence) contracts.Reading {
	reading := contracts.Reading{Diagnostics: len(e.Diagnostics)}
	if e.Interrupted != "" || e.Unresolved != "" {
		reading.Diagnostics++
	}
	for _, unit := range e.Units {
		if unit.BlockedAt > 0 {
			reading.Blocked++
		}
	}
	for _, test := range e.Tests {
		reading.Tests.Add(test.Status)
	}
	for _, tally := range e.Tallies {
		reading.Tests.Passed, reading.Tests.Failed = reading.Tests.Passed+tally.Passed, reading.Tests.Failed+tally.Failed
	}
	return reading
}

func redacted(e contracts.Evidence) contracts.Evidence {
	e.Unresolved = redact.Text(e.Unresolved)
	for i := range e.Diagnostics {
		d := &e.Diagnostics[i]
		d.Message, d.Detail = redact.Text(d.Message), redact.Text(d.Detail)
	}
	for i := range e.Tests {
		if t := &e.Tests[i]; t.Output != "" {
			t.Output = redact.Text(t.Output)
		}
	}
	return e
}
