// Package scorer serves the gate. It only loads and stores: the deciding is in package gate.
package scorer

import (
	"context"
	"runtime"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

// Service is one scorer.
type Service struct {
	Catalog catalog.Catalog
	Blobs   blob.Store
}

// Serve adds the scorer to a bus.
func (s *Service) Serve(b *bus.Bus) { bus.Work(b, contracts.Score, runtime.NumCPU(), s.Score) }

// Score answers one request.
func (s *Service) Score(ctx context.Context, request contracts.Request[contracts.Case]) (contracts.Ruling, error) {
	put, err := s.load(ctx, request)
	if err != nil {
		return contracts.Ruling{}, err
	}
	judged, err := gate.Judge(put)
	if err != nil || len(judged.Needs) > 0 || judged.Review != "" {
		return contracts.Ruling{Needs: judged.Needs, Review: judged.Review}, err
	}
	decision := &judged.Decision
	decision.Packet, err = s.Blobs.PutJSON(ctx, judged.Packet)
	if err == nil && judged.Standing != nil {
		decision.Standing, err = s.Blobs.PutJSON(ctx, judged.Standing)
	}
	return contracts.Ruling{Decision: decision}, err
}

func (s *Service) load(ctx context.Context, request contracts.Request[contracts.Case]) (gate.Case, error) {
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return gate.Case{}, err
	}
	body := request.Body
	put := gate.Case{
		Spec: goal.Spec, Direct: goal.Domain.Direct, Predicates: goal.Domain.HardGate.Predicates,
		Purpose: body.Purpose, Candidate: body.Candidate, Tried: body.Tried, Evidence: map[string]contracts.Evidence{},
		Adjudicate: body.Adjudicate, Opinion: body.Opinion, Summary: body.Summary, Scope: request.Scope, Conflicts: body.Conflicts,
		Correct: goal.Domain.Packet, Audit: goal.Domain.Audit, Geometry: goal.Domain.Geometry,
	}
	for key, digest := range body.Evidence {
		if put.Evidence[key], err = blob.GetJSON[contracts.Evidence](ctx, s.Blobs, digest); err != nil {
			return put, err
		}
	}
	if body.Purpose != contracts.ForBaseline {
		put.Standing, err = blob.GetJSON[gate.Standing](ctx, s.Blobs, body.Standing)
	}
	if body.Alone != "" && err == nil {
		put.Alone, err = blob.GetJSON[gate.Standing](ctx, s.Blobs, body.Alone)
	}
	return put, err
}
