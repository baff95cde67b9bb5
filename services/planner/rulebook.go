package planner

import (
	"context"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Rulebook finds the hooks of a goal's domain.
type Rulebook struct {
	Catalog catalog.Catalog
	Blobs   blob.Store
}

// Rules loads the rules of the goal that has the given spec.
func (r Rulebook) Rules(ctx context.Context, spec contracts.Digest) (plan.Rules, error) {
	goal, err := r.Catalog.Goal(ctx, r.Blobs, spec, nil)
	// What only a model is shown need not stay in memory.
	goal.Spec.Prompts = nil
	goal.Spec.Tools = nil
	goal.Spec.Guidance = ""
	goal.Spec.Layout = ""
	goal.Spec.Commands = ""
	return plan.Rules{Spec: goal.Spec, Domain: goal.Domain}, err
}

// Installed returns the version of a spec's domain that a new goal would get.
func (r Rulebook) Installed(spec contracts.Spec) contracts.DomainRef {
	return r.Catalog.Installed(spec)
}
