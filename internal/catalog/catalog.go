// Package catalog holds the domains, tools and providers that a build was given.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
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
	// Served returns the tools of the operator's MCP servers. Optional.
	Served func(context.Context) ([]tool.Tool, error)
}

var toolName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// Validate returns an error that names each entry that is wrong or repeated.
func (c Catalog) Validate() error {
	var faults []error
	seen := map[string]bool{"tool " + contracts.ToolSubmit: true, "tool " + contracts.ToolGiveUp: true, "tool " + contracts.ToolUse: true}
	enter := func(entry string, whole bool, needs string) {
		if !whole {
			faults = append(faults, fmt.Errorf("%s needs %s", entry, needs))
		}
		if seen[strings.ToLower(entry)] {
			faults = append(faults, fmt.Errorf("%s is listed twice", entry))
		}
		seen[strings.ToLower(entry)] = true
	}
	if len(c.Domains) == 0 {
		faults = append(faults, errors.New("no domain is listed"))
	}
	for _, d := range c.Domains {
		faults = append(faults, d.Validate())
		enter("domain "+d.ID, true, "")
	}
	for _, t := range c.Tools {
		declared := slices.Contains([]tool.Effect{tool.Reads, tool.Writes, tool.Outside}, t.Effect) && (t.Risk == tool.Low || t.Risk == tool.High)
		enter("tool "+t.Name, toolName.MatchString(t.Name) && t.Prepare != nil && declared, "a name of letters, digits, - or _, a function, an effect and a risk")
	}
	for _, p := range c.Providers {
		enter("provider "+p.Name, p.Name != "" && p.Complete != nil, "a name and a function")
	}
	return errors.Join(faults...)
}

// Domain returns the domain with the given id.
func (c Catalog) Domain(id string) (domain.Domain, error) {
	return find(c.Domains, "domain", id, func(d domain.Domain) string { return d.ID })
}

// AllTools returns the build's tools and the served ones.
func (c Catalog) AllTools(ctx context.Context) ([]tool.Tool, error) {
	if c.Served == nil {
		return c.Tools, nil
	}
	served, err := c.Served(ctx)
	c.Tools = slices.Concat(c.Tools, served)
	return c.Tools, errors.Join(err, c.Validate())
}

// Tool returns the tool with the given name. One of the build's own needs no server.
func (c Catalog) Tool(ctx context.Context, name string) (tool.Tool, error) {
	nameOf := func(t tool.Tool) string { return t.Name }
	if t, err := find(c.Tools, "tool", name, nameOf); err == nil {
		return t, nil
	}
	tools, err := c.AllTools(ctx)
	if err != nil {
		return tool.Tool{}, err
	}
	return find(tools, "tool", name, nameOf)
}

// Provider returns the provider with the given name.
func (c Catalog) Provider(name string) (provider.Provider, error) {
	return find(c.Providers, "model's provider", name, func(p provider.Provider) string { return p.Name })
}

// ModelByKey returns the default model of the first provider whose key is set, and that key's variable.
func (c Catalog) ModelByKey() (model, variable string) {
	for _, p := range c.Providers {
		for _, name := range p.KeyVariables {
			if p.DefaultModel != "" && strings.TrimSpace(os.Getenv(name)) != "" {
				return p.Name + "/" + p.DefaultModel, name
			}
		}
	}
	return "", ""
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
