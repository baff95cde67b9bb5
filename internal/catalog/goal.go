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
func (c Catalog) Goal(ctx context.Context, blobs blob.Store, digest contracts.Digest, scope *contracts.StepScope) (g Goal, err error) {
	var known bool
	g.Spec, known = specs.Get(digest)
	if !known {
		g.Spec, err = blob.GetJSON[contracts.Spec](ctx, blobs, digest)
		if err != nil {
			return g, err
		}
		specs.Add(digest, g.Spec)
	}
	g.Spec.Tools = slices.Clone(g.Spec.Tools)
	g.Domain, err = c.DomainOf(g.Spec)
	if err == nil && scope != nil {
		err = g.narrow(*scope)
	}
	g.Spec.Tools = slices.DeleteFunc(g.Spec.Tools, func(t contracts.ToolSpec) bool { return g.Withholds(t.Name) != nil })
	return g, err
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

func (g *Goal) narrow(scope contracts.StepScope) error {
	whole := g.Domain
	g.Scope = &scope
	g.Domain = whole.Within(scope)
	if whole.Scoped != nil {
		if err := errors.Join(g.Domain.Validate(), validateTools(toolsOf(g.Domain))); err != nil {
			return contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("for step %s: %w", scope.Step, err))
		}
		g.Spec.Energy = Weighing(g.Domain.Energy, g.Spec.Energy.Weights...)
		g.Spec.Tools = slices.DeleteFunc(g.Spec.Tools, func(spec contracts.ToolSpec) bool {
			return slices.ContainsFunc(whole.Tools, func(t domain.Tool) bool { return t.Spec().Name == spec.Name })
		})
		for _, t := range g.Domain.Tools {
			g.Spec.Tools = append(g.Spec.Tools, t.Spec())
		}
	}
	capability, _ := plan.Rules{Domain: whole}.Capability(scope.Capability)
	for i, t := range g.Spec.Tools {
		g.Spec.Tools[i].Core = t.Core || slices.Contains(capability.Tools, t.Name)
		if properties, has := t.Schema["properties"].(map[string]any); has && t.Name == contracts.ToolSubmit && capability.Output != "" {
			g.Spec.Tools[i].Schema = with(with(t.Schema, "properties", with(properties, "output", capability.Output.Object())), "required", []string{"summary", "output"})
		}
	}
	return nil
}

func with(properties map[string]any, name string, schema any) map[string]any {
	properties = maps.Clone(properties)
	properties[name] = schema
	return properties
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

// Withholds says why the work may not call a tool: it belongs to capabilities, and the step has none of them.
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
