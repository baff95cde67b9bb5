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
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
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
	s.cache = newMemoryCache()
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

func (s *Service) verify(ctx context.Context, request contracts.Request[contracts.Measurement]) (reading contracts.Reading, _ error) {
	end, err := s.Worker.Begin(ctx)
	if err != nil {
		return reading, err
	}
	defer end()
	m := request.Body
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return reading, err
	}
	tree, err := s.treeToMeasure(ctx, goal, m)
	if err != nil {
		return reading, err
	}
	id := identity(tree.ID, request)
	own := request.Goal + id
	shared := s.diskCacheFor(ctx, goal, request, id)
	defer s.lockMeasurement(ctx, goal, cmp.Or(shared.forAny, own))()
	if reading, found := s.cache.readings.Get(own); found {
		s.lookups.WithLabelValues("hit").Inc()
		reading.Cached = true
		reading.Took = 0
		return reading, nil
	}
	started := time.Now()
	evidence, cached := shared.get()
	cached = cached && !goal.Spec.Options.Fresh
	if !cached {
		evidence, err = s.examine(ctx, goal, tree, m)
		if err != nil {
			return reading, err
		}
		shared.put(evidence)
	}
	s.lookups.WithLabelValues(map[bool]string{true: "hit", false: "miss"}[cached]).Inc()
	reading = summarise(evidence)
	reading.Cached = cached
	reading.Took = contracts.Duration(time.Since(started).Round(time.Millisecond))
	final := evidence.Interrupted == "" && m.Times == 0
	// A diff is not lasting, since each step has its own barrier.
	reading.Lasting = final && m.Check != nil
	reading.Evidence, err = s.Blobs.PutJSON(ctx, evidence)
	if err == nil && final {
		s.cache.readings.Add(own, reading)
	}
	return reading, err
}

func (s *Service) examine(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement) (e contracts.Evidence, err error) {
	started := time.Now()
	e.Format = contracts.Format
	if m.Check == nil {
		e.Diff, err = s.diff(ctx, goal, tree)
	} else {
		e, err = s.measureAwake(ctx, goal, tree, m)
	}
	err = cmp.Or(s.Worker.Fit(), ctx.Err(), err)
	if err == nil {
		s.seconds.WithLabelValues(kindOf(m.Check)).Observe(time.Since(started).Seconds())
	}
	return masked(e, s.Worker.Masker(ctx, tree)), err
}

func summarise(e contracts.Evidence) contracts.Reading {
	reading := contracts.Reading{Diagnostics: len(e.Diagnostics)}
	if e.Interrupted != "" || e.Unresolved != "" || e.Unbuilt != "" {
		reading.Diagnostics++
	}
	for _, unit := range e.Units {
		if unit.BlockedAt > 0 {
			reading.Blocked++
		}
	}
	for _, test := range e.Tests {
		reading.Tests.Count(test)
	}
	for _, tally := range e.Tallies {
		reading.Tests.Passed = reading.Tests.Passed + tally.Passed
		reading.Tests.Failed = reading.Tests.Failed + tally.Failed
	}
	return reading
}

func masked(e contracts.Evidence, mask func(string) string) contracts.Evidence {
	e.Unresolved = mask(e.Unresolved)
	e.Unbuilt = mask(e.Unbuilt)
	e.Unavailable = mask(e.Unavailable)
	for i := range e.Omitted {
		e.Omitted[i].Detail = mask(e.Omitted[i].Detail)
	}
	for i := range e.Diagnostics {
		d := &e.Diagnostics[i]
		d.Message = mask(d.Message)
		d.Detail = mask(d.Detail)
	}
	for i := range e.Tests {
		if t := &e.Tests[i]; t.Output != "" {
			t.Output = mask(t.Output)
		}
	}
	return e
}
