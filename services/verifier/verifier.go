// Package verifier turns a snapshot and a check into evidence.
package verifier

import (
	"context"
	"time"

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

	cache cache
}

// Serve adds the verifier to a bus.
func (s *Service) Serve(b *bus.Bus) { bus.Work(b, contracts.Verify, s.Concurrency, s.verify) }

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
		reading.Cached, reading.Took = true, 0
		return reading, nil
	}
	evidence := contracts.Evidence{Format: contracts.Format}
	if m.Check == nil {
		evidence.Diff, err = s.diff(ctx, goal, tree)
	} else {
		err = s.measure(ctx, goal, tree, m, &evidence)
	}
	if err != nil {
		return contracts.Reading{}, err
	}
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
