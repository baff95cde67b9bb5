package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Goal is a goal's frozen spec, with the domain that gives it meaning. Under a Scope, both are as they apply to that step.
type Goal struct {
	Spec   contracts.Spec
	Domain domain.Domain
	Scope  *contracts.StepScope
}

// ErrVersion says that a build lacks the version of a goal's domain.
var ErrVersion = errors.New("use the build that started the goal, or cancel it")

// specs spares each request from decoding its goal's again. They are shared, so nobody may change one.
var specs, _ = lru.New[contracts.Digest, contracts.Spec](64)

// Goal loads a spec. A build without its domain returns an error, and so leaves
// the request to another worker.
func (c Catalog) Goal(ctx context.Context, blobs blob.Store, digest contracts.Digest, scope *contracts.StepScope) (Goal, error) {
	spec, err := loadSpec(ctx, blobs, digest)
	g := Goal{Spec: spec}
	if err != nil {
		return g, err
	}
	// The tools are changed below, and the cache shares the original.
	g.Spec.Tools = slices.Clone(g.Spec.Tools)
	g.Domain, err = c.DomainOf(g.Spec)
	if err != nil {
		return g, err
	}
	if scope != nil {
		if err := g.narrow(*scope); err != nil {
			return g, err
		}
	}
	g.Spec.Tools = lists.Only(g.Spec.Tools, func(t contracts.ToolSpec) bool { return g.Withholds(t.Name) == nil })
	return g, nil
}

func loadSpec(ctx context.Context, blobs blob.Store, digest contracts.Digest) (contracts.Spec, error) {
	if spec, known := specs.Get(digest); known {
		return spec, nil
	}
	spec, err := blob.GetJSON[contracts.Spec](ctx, blobs, digest)
	if err != nil {
		return spec, err
	}
	specs.Add(digest, spec)
	return spec, nil
}

// DomainOf returns the very version of the domain that a spec was made under.
func (c Catalog) DomainOf(spec contracts.Spec) (domain.Domain, error) {
	if spec.Declared != nil {
		return declarative.Compile(spec.Declared.Files)
	}
	i := slices.IndexFunc(c.Domains, func(d domain.Domain) bool { return d.Ref() == spec.Domain })
	if i < 0 {
		return domain.Domain{}, fmt.Errorf("this build lacks version %d of the domain %s: %w", spec.Domain.Version, spec.Domain.ID, ErrVersion)
	}
	return c.Domains[i], nil
}

// Installed returns the version of a goal's domain that a new goal would get. For a
// declarative one whose folder cannot be read here, that is the goal's own.
func (c Catalog) Installed(spec contracts.Spec) contracts.DomainRef {
	if spec.Declared != nil {
		if d, _, err := declarative.Load(spec.Declared.Dir); err == nil && d.ID == spec.Domain.ID {
			return d.Ref()
		}
	}
	if d, err := c.Domain(spec.Domain.ID); err == nil {
		return d.Ref()
	}
	if spec.Declared != nil {
		return spec.Domain
	}
	return contracts.DomainRef{ID: spec.Domain.ID}
}

// narrow makes the goal what it is for one step: its domain, its energy model and its tools.
func (g *Goal) narrow(scope contracts.StepScope) error {
	whole := g.Domain
	g.Scope = &scope
	g.Domain = whole.Within(scope)
	if whole.Scoped != nil {
		if err := errors.Join(g.Domain.Validate(), validateTools(toolsOf(g.Domain))); err != nil {
			return contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("for step %s: %w", scope.Step, err))
		}
		g.Spec.Energy = Weighing(g.Domain.Energy, g.Spec.Energy.Weights...)
		g.Spec.Tools = replaceTools(g.Spec.Tools, whole.Tools, g.Domain.Tools)
	}
	capability, _ := plan.Rules{Domain: whole}.Capability(scope.Capability)
	for i, t := range g.Spec.Tools {
		if slices.Contains(capability.Tools, t.Name) {
			g.Spec.Tools[i].Core = true
		}
		if t.Name == contracts.ToolSubmit && capability.Output != "" {
			g.Spec.Tools[i].Schema = requiringOutput(t.Schema, capability.Output)
		}
	}
	return nil
}

// replaceTools returns the offered tools without the old ones, and with the new ones at the end.
func replaceTools(offered []contracts.ToolSpec, old, replacements []domain.Tool) []contracts.ToolSpec {
	kept := lists.Without(offered, func(spec contracts.ToolSpec) bool {
		return slices.ContainsFunc(old, func(t domain.Tool) bool { return t.Spec().Name == spec.Name })
	})
	for _, t := range replacements {
		kept = append(kept, t.Spec())
	}
	return kept
}

// requiringOutput returns a copy of the submit tool's schema that also demands the step's output.
func requiringOutput(schema map[string]any, output domain.Schema) map[string]any {
	properties, has := schema["properties"].(map[string]any)
	if !has {
		return schema
	}
	properties = maps.Clone(properties)
	properties["output"] = output.Object()
	schema = maps.Clone(schema)
	schema["properties"] = properties
	schema["required"] = []string{"summary", "output"}
	return schema
}

// Weighing returns an energy model with a weight for each of some classes, where it has none of its own.
func Weighing(energy contracts.EnergyModel, weights ...contracts.Weight) contracts.EnergyModel {
	for _, weight := range weights {
		if !slices.ContainsFunc(energy.Weights, func(w contracts.Weight) bool { return w.Class == weight.Class }) {
			energy.Weights = lists.Plus(energy.Weights, weight)
		}
	}
	return energy
}

// Withholds returns an error if the work may not call a tool, because the tool belongs to capabilities and the step has none of them.
func (g Goal) Withholds(name string) (err error) {
	if g.Domain.Planning == nil {
		return nil
	}
	for _, c := range g.Domain.Planning.Capabilities {
		if slices.Contains(c.Tools, name) {
			if g.Scope != nil && g.Scope.Capability == c.ID {
				return nil
			}
			err = fmt.Errorf("%s is only for a step with the capability %s", name, c.ID)
		}
	}
	return err
}

// Base returns the snapshot that the goal started from.
func (g Goal) Base() contracts.Snapshot { return *g.Spec.Workspace.Snapshot }
