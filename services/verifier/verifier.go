// Package verifier turns a snapshot and a check into evidence. It judges nothing: a check that fails is evidence like any other.
//
// A request goes this way:
//
//	make the tree      graft.go     the snapshot, perhaps with another tree's tests or rules
//	look in the caches cache.go     the same check on the same tree need not run twice
//	measure            measure.go   run the check in a sandbox (hidden.go, under held-out tests)
//	or try faults      faults.go    run it on trees that are made wrong on purpose
//	or compare         diff.go      a request without a check asks how the tree differs from the base
//
// For example, the gate wants to know whether a candidate still passes the original tests. It asks for the check
// "test" on the candidate, with a graft of the base's tests. The verifier makes that tree, runs the check on
// it, stores the evidence as a blob, and replies with a reading that has the blob's digest and a few counts.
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

	memory  memoryCache
	seconds *prometheus.HistogramVec
	hits    prometheus.Counter
	misses  prometheus.Counter
}

// Serve adds the verifier to a bus.
func (s *Service) Serve(b *bus.Bus) {
	s.memory = newMemoryCache()
	s.seconds = b.Metrics().NewHistogramVec(prometheus.HistogramOpts{
		Name:    "pawl_check_duration_seconds",
		Help:    "Time that measurements took, when they were not cached.",
		Buckets: prometheus.ExponentialBuckets(0.05, 3, 10),
	}, []string{"kind"})
	lookups := b.Metrics().NewCounterVec(prometheus.CounterOpts{
		Name: "pawl_evidence_cache_total",
		Help: "Lookups in the cache of evidence.",
	}, []string{"result"})
	s.hits = lookups.WithLabelValues("hit")
	s.misses = lookups.WithLabelValues("miss")
	bus.WorkWhile(b, contracts.Verify, s.Concurrency, s.Worker.Fit, s.verify)
}

// kindOf labels a measurement in the metrics. A check's id will not do, since a workspace can make up any number of those.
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

type measurementRequest = contracts.Request[contracts.Measurement]

// verify answers one request.
func (s *Service) verify(ctx context.Context, request measurementRequest) (contracts.Reading, error) {
	end, err := s.Worker.Begin(ctx)
	if err != nil {
		return contracts.Reading{}, err
	}
	defer end()
	m := request.Body
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return contracts.Reading{}, err
	}
	tree, err := s.treeToMeasure(ctx, goal, m)
	if err != nil {
		return contracts.Reading{}, err
	}

	memoryKey := request.Goal + identity(tree.ID, request)
	onDisk := s.diskCacheFor(ctx, goal, request, tree.ID)
	unlock := s.lockMeasurement(ctx, goal, cmp.Or(onDisk.forAnyPatch, memoryKey))
	defer unlock()
	if reading, found := s.memory.readings.Get(memoryKey); found {
		s.hits.Inc()
		reading.Cached = true
		reading.Took = 0
		return reading, nil
	}

	started := time.Now()
	evidence, isCached, err := s.loadOrExamine(ctx, goal, tree, m, onDisk)
	if err != nil {
		return contracts.Reading{}, err
	}
	reading := summarise(evidence)
	reading.Cached = isCached
	reading.Took = contracts.Duration(time.Since(started).Round(time.Millisecond))
	// A check that was cut short, or a tally of repeats, may well come out otherwise next time.
	isReusable := evidence.Interrupted == "" && m.Times == 0
	// A diff does not last for the whole goal, since each step has its own barrier.
	reading.Lasting = isReusable && m.Check != nil
	reading.Evidence, err = s.Blobs.PutJSON(ctx, evidence)
	if err != nil {
		return contracts.Reading{}, err
	}
	if isReusable {
		s.memory.readings.Add(memoryKey, reading)
	}
	return reading, nil
}

// loadOrExamine takes the evidence from the disk if it may, and otherwise gets it afresh and leaves it there.
func (s *Service) loadOrExamine(
	ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement, onDisk diskCache,
) (e contracts.Evidence, isCached bool, err error) {
	if stored, found := onDisk.get(); found && !goal.Spec.Options.Fresh {
		s.hits.Inc()
		return stored, true, nil
	}
	e, err = s.examine(ctx, goal, tree, m)
	if err != nil {
		return e, false, err
	}
	onDisk.put(e)
	s.misses.Inc()
	return e, false, nil
}

// examine gets fresh evidence, with the secrets in it masked.
func (s *Service) examine(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, m contracts.Measurement) (contracts.Evidence, error) {
	started := time.Now()
	e := contracts.Evidence{Format: contracts.Format}
	var err error
	switch {
	case m.Check == nil:
		e.Diff, err = s.diff(ctx, goal, tree)
	case m.Faults != nil:
		e.Faults, err = s.tryFaults(ctx, goal, tree, m)
	default:
		e, err = s.measureAwake(ctx, goal, tree, m)
		if took := time.Since(started); m.Check.Tests && took > contracts.MinFaultTime {
			e.Seconds = int(took.Seconds())
		}
	}
	// If this machine has become unfit or is being stopped, what the check did says nothing about the tree.
	if unfit := s.Worker.Fit(); unfit != nil {
		return contracts.Evidence{}, unfit
	}
	if ctx.Err() != nil {
		return contracts.Evidence{}, ctx.Err()
	}
	if err != nil {
		return contracts.Evidence{}, err
	}
	s.seconds.WithLabelValues(kindOf(m.Check)).Observe(time.Since(started).Seconds())
	return masked(e, s.Worker.Masker(ctx, tree)), nil
}

// summarise counts what some evidence shows, for those who follow a goal's progress. A check that could not finish counts as a diagnostic.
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
		reading.Tests.Passed += tally.Passed
		reading.Tests.Failed += tally.Failed
	}
	return reading
}

// masked passes all that a command wrote through mask. It changes the lists of the evidence that it is given.
func masked(e contracts.Evidence, mask func(string) string) contracts.Evidence {
	e.Unresolved = mask(e.Unresolved)
	e.Unbuilt = mask(e.Unbuilt)
	e.Log = mask(e.Log)
	e.Unavailable = mask(e.Unavailable)
	for i := range e.Omitted {
		e.Omitted[i].Detail = mask(e.Omitted[i].Detail)
	}
	for i := range e.Diagnostics {
		d := &e.Diagnostics[i]
		d.Message = mask(d.Message)
		d.Detail = mask(d.Detail)
	}
	if e.Diff != nil {
		for i := range e.Diff.Edits {
			edit := &e.Diff.Edits[i]
			edit.Before = mask(edit.Before)
			edit.After = mask(edit.After)
			for j, value := range edit.Dropped {
				edit.Dropped[j] = mask(value)
			}
		}
	}
	if e.Faults != nil {
		for i, fault := range e.Faults.Tried {
			e.Faults.Tried[i].Detail = mask(fault.Detail)
		}
	}
	for i, test := range e.Tests {
		if test.Output != "" {
			e.Tests[i].Output = mask(test.Output)
		}
	}
	return e
}
