// Package catalog holds the domains, tools and providers that a build was given.
//
// The services import no plug-in. They look one up here by name, and a request's spec leads them to its domain:
//
//	goal, err := c.Goal(ctx, blobs, specDigest, nil)
//	t, err := c.For(goal.Domain).Tool(ctx, "read_file")
//
// Names match in any letter case. A catalog is a value, and the methods that add to one return another.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// Catalog is what the services may use. The first domain takes the workspaces that none claims.
type Catalog struct {
	Domains   []domain.Domain
	Tools     []tool.Tool
	Providers []provider.Provider
	// Declared holds the folders of the declarative domains, by their ids.
	Declared map[string]contracts.Declaration
	// Served returns the tools of the operator's MCP servers. Optional.
	Served func(context.Context) ([]tool.Tool, error)
}

var toolName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// Validate returns an error that names each entry that is wrong or repeated.
func (c Catalog) Validate() error {
	sharedToolsFault := validateTools(c.Tools)
	faults := []error{sharedToolsFault}
	if len(c.Domains) == 0 {
		faults = append(faults, errors.New("no domain is listed"))
	}
	var entries []string
	for _, d := range c.Domains {
		faults = append(faults, d.Validate())
		entries = append(entries, "domain "+d.ID)
		if _, err := prompt.Parse(d.Prompts); err != nil {
			faults = append(faults, fmt.Errorf("domain %q: Prompts: %w", d.ID, err))
		}
		// A fault in the shared tools would otherwise be repeated for every domain.
		if err := validateTools(c.For(d).Tools); err != nil && sharedToolsFault == nil {
			faults = append(faults, fmt.Errorf("domain %q: Tools: %w", d.ID, err))
		}
	}
	for _, p := range c.Providers {
		entries = append(entries, "provider "+p.Name)
		if p.Name == "" || p.Complete == nil {
			faults = append(faults, fmt.Errorf("provider %s needs a name and a function", p.Name))
		}
	}
	return errors.Join(append(faults, refuseRepeats(entries))...)
}

func validateTools(tools []tool.Tool) error {
	var faults []error
	// The planner answers these three itself, so no other tool may have their names.
	entries := []string{"tool " + contracts.ToolSubmit, "tool " + contracts.ToolGiveUp, "tool " + contracts.ToolUse}
	for _, t := range tools {
		entries = append(entries, "tool "+t.Name)
		if !isComplete(t) {
			faults = append(faults, fmt.Errorf("tool %s needs a name of letters, digits, - or _, a function, an effect and a risk", t.Name))
		}
	}
	return errors.Join(append(faults, refuseRepeats(entries))...)
}

func isComplete(t tool.Tool) bool {
	hasEffect := slices.Contains([]tool.Effect{tool.Reads, tool.Writes, tool.Outside}, t.Effect)
	hasRisk := t.Risk == tool.Low || t.Risk == tool.High
	return toolName.MatchString(t.Name) && t.Prepare != nil && hasEffect && hasRisk
}

// refuseRepeats returns an error that names each entry that an earlier one equals, in any letter case.
func refuseRepeats(entries []string) (err error) {
	seen := map[string]bool{}
	for _, entry := range entries {
		if seen[strings.ToLower(entry)] {
			err = errors.Join(err, fmt.Errorf("%s is listed twice", entry))
		}
		seen[strings.ToLower(entry)] = true
	}
	return err
}

// For returns the catalog with a domain's own tools.
func (c Catalog) For(d domain.Domain) Catalog {
	c.Tools = slices.Concat(c.Tools, toolsOf(d))
	return c
}

// toolsOf returns a domain's own tools. An entry that is not a tool.Tool keeps only its name, so that validation refuses it.
func toolsOf(d domain.Domain) (tools []tool.Tool) {
	for _, entry := range d.Tools {
		t, _ := entry.(tool.Tool)
		if entry != nil {
			t.Name = entry.Spec().Name
		}
		tools = append(tools, t)
	}
	return tools
}

// Declaring returns the catalog with the declarative domains in some folders.
func (c Catalog) Declaring(dirs []string) (Catalog, error) {
	c.Declared = map[string]contracts.Declaration{}
	for _, dir := range dirs {
		d, files, err := declarative.Load(dir)
		if err != nil {
			return c, err
		}
		if _, err := c.Domain(d.ID); err == nil {
			return c, fmt.Errorf("%s: id: there is already a domain called %s", dir, d.ID)
		}
		c.Domains = lists.Plus(c.Domains, d)
		c.Declared[d.ID] = contracts.Declaration{Dir: dir, Files: files}
	}
	if len(dirs) == 0 {
		return c, nil
	}
	return c, c.Validate()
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
	return c.Tools, errors.Join(err, validateTools(c.Tools))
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

// find returns the entry with a name, or an error that lists the names there are.
func find[T any](list []T, what, name string, nameOf func(T) string) (T, error) {
	var names []string
	for _, entry := range list {
		if strings.EqualFold(nameOf(entry), name) {
			return entry, nil
		}
		names = append(names, nameOf(entry))
	}
	var none T
	return none, fmt.Errorf("%s: %q is not one of %s", what, name, strings.Join(names, ", "))
}
