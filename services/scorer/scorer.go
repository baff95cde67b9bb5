// Package scorer serves the gate. It only loads and stores: the deciding is in package gate.
package scorer

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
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
	c, err := s.load(ctx, request)
	if err != nil {
		return contracts.Ruling{}, err
	}
	ruling, err := gate.Judge(c)
	if err != nil {
		return contracts.Ruling{}, err
	}
	return s.store(ctx, ruling)
}

// load reads the blobs that a request names.
func (s *Service) load(ctx context.Context, request contracts.Request[contracts.Case]) (gate.Case, error) {
	goal, err := s.Catalog.Goal(ctx, s.Blobs, request.Spec, request.Scope)
	if err != nil {
		return gate.Case{}, err
	}
	body := request.Body
	goal.Spec.Options.Approve = cmp.Or(body.Approve, goal.Spec.Options.Approve)
	goal.Spec.Options.AllowTestChange = slices.Concat(goal.Spec.Options.AllowTestChange, body.Waive)
	c := gate.Case{
		Goal:       gate.Goal{Spec: goal.Spec, Domain: goal.Domain, Scope: request.Scope, Targets: body.Targets},
		Purpose:    body.Purpose,
		Candidate:  body.Candidate,
		Evidence:   map[string]contracts.Evidence{},
		Tried:      body.Tried,
		Adjudicate: body.Adjudicate,
		Opinion:    body.Opinion,
		Summary:    body.Summary,
		Conflicts:  body.Conflicts,
	}
	for key, digest := range body.Evidence {
		c.Evidence[key], err = blob.GetJSON[contracts.Evidence](ctx, s.Blobs, digest)
		if err != nil {
			return c, err
		}
	}
	if body.Purpose != contracts.ForBaseline {
		c.Standing, err = blob.GetJSON[survey.Standing](ctx, s.Blobs, body.Standing)
		if err != nil {
			return c, err
		}
	}
	if body.Alone != "" {
		c.Alone, err = blob.GetJSON[survey.Standing](ctx, s.Blobs, body.Alone)
	}
	return c, err
}

// store puts a ruling's packet and standing into blobs, since they may not fit in a message.
func (s *Service) store(ctx context.Context, ruling gate.Ruling) (reply contracts.Ruling, err error) {
	if len(ruling.Needs) > 0 || ruling.Review != "" {
		return contracts.Ruling{Needs: ruling.Needs, Review: ruling.Review}, nil
	}
	decision := ruling.Decision
	decision.Packet, err = s.Blobs.PutJSON(ctx, ruling.Packet)
	if err != nil {
		return reply, err
	}
	if ruling.Standing != nil {
		decision.Standing, err = s.Blobs.PutJSON(ctx, ruling.Standing)
	}
	return contracts.Ruling{Decision: &decision}, err
}
