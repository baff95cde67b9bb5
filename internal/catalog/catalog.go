// Package catalog holds the domains, tools and providers that a build was given.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// Catalog is what the services may use. The first domain takes the workspaces that none claims.
type Catalog struct {
	Domains   []domain.Domain
	Tools     []tool.Tool
	Providers []provider.Provider
}

// Validate returns an error that names each entry that is wrong or repeated.
func (c Catalog) Validate() error {
	var faults []error
	seen := map[string]bool{"tool " + contracts.ToolSubmit: true, "tool " + contracts.ToolGiveUp: true}
	enter := func(entry string, whole bool) {
		if !whole {
			faults = append(faults, fmt.Errorf("%s needs a name and a function", entry))
		}
		if seen[entry] {
			faults = append(faults, fmt.Errorf("%s is listed twice", entry))
		}
		seen[entry] = true
	}
	if len(c.Domains) == 0 {
		faults = append(faults, errors.New("no domain is listed"))
	}
	for _, d := range c.Domains {
		faults = append(faults, d.Validate())
		enter("domain "+d.ID, true)
	}
	for _, t := range c.Tools {
		enter("tool "+t.Name, t.Name != "" && t.Call != nil)
	}
	for _, p := range c.Providers {
		enter("provider "+p.Name, p.Name != "" && p.Complete != nil)
	}
	return errors.Join(faults...)
}

// Domain returns the domain with the given id.
func (c Catalog) Domain(id string) (domain.Domain, error) {
	return find(c.Domains, "domain", id, func(d domain.Domain) string { return d.ID })
}

// Tool returns the tool with the given name.
func (c Catalog) Tool(name string) (tool.Tool, error) {
	return find(c.Tools, "tool", name, func(t tool.Tool) string { return t.Name })
}

// Provider returns the provider and the endpoint that a goal's options name.
func (c Catalog) Provider(options contracts.Options) (provider.Provider, provider.Endpoint, error) {
	name, model, _ := strings.Cut(options.Model, "/")
	endpoint := provider.Endpoint{Model: model, BaseURL: options.BaseURL}
	if model == "" {
		return provider.Provider{}, endpoint, fmt.Errorf("model: %q is not of the form PROVIDER/NAME", options.Model)
	}
	p, err := find(c.Providers, "model's provider", name, func(p provider.Provider) string { return p.Name })
	if err == nil && p.Check != nil {
		err = p.Check(endpoint)
	}
	return p, endpoint, err
}

func find[T any](list []T, what, name string, nameOf func(T) string) (T, error) {
	var names []string
	for _, entry := range list {
		if strings.EqualFold(nameOf(entry), name) {
			return entry, nil
		}
		names = append(names, nameOf(entry))
	}
	return *new(T), fmt.Errorf("%s: %q is not one of %s", what, name, strings.Join(names, ", "))
}

// Goal is a goal's frozen spec, with the domain that gives it meaning.
type Goal struct {
	Spec   contracts.Spec
	Domain domain.Domain
}

// Goal loads a spec. A build without its domain returns an error, and so leaves
// the request to another worker.
func (c Catalog) Goal(ctx context.Context, blobs blob.Store, digest contracts.Digest) (Goal, error) {
	spec, err := blob.GetJSON[contracts.Spec](ctx, blobs, digest)
	if err != nil {
		return Goal{}, err
	}
	i := slices.IndexFunc(c.Domains, func(d domain.Domain) bool { return d.Ref() == spec.Domain })
	if i < 0 {
		return Goal{}, fmt.Errorf("this build lacks version %d of the domain %s: use the build that started the goal", spec.Domain.Version, spec.Domain.ID)
	}
	return Goal{Spec: spec, Domain: c.Domains[i]}, nil
}

// Base returns the snapshot that the goal started from.
func (g Goal) Base() contracts.Snapshot { return *g.Spec.Workspace.Snapshot }
