package language

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// Reading is one check of one project, and its report so far.
type Reading struct {
	sense.Report
	Site    domain.Site
	Check   contracts.Check
	Scope   contracts.Scope
	Dialect Dialect
	// Undeclared matches a message about a name that is missing, and has the name in a group.
	Undeclared *regexp.Regexp

	sources map[string]*Source
	found   map[contracts.Diagnostic]bool
}

// Run runs the check's command with more arguments.
func (r *Reading) Run(ctx context.Context, stdout io.Writer, args ...string) (domain.Output, error) {
	return r.Site.Run(ctx, domain.Command{Argv: slices.Concat(r.Check.Command, args), Dir: r.Check.Dir, Stdout: stdout, Sidecars: r.Check.Tests})
}

// Source returns a file of the tree.
func (r *Reading) Source(name string) *Source {
	if r.sources == nil {
		r.sources = map[string]*Source{}
	}
	if r.sources[name] == nil {
		r.sources[name] = r.Dialect.Parse(Read(r.Site, name))
	}
	return r.sources[name]
}

// InTree returns a path that the check printed as the tree has it, or "" if it lies outside.
func (r *Reading) InTree(name string) string {
	if name, inside := InTree(r.Site, r.Check.Dir, name); inside && !strings.Contains("/"+name, "/node_modules/") {
		return name
	}
	return ""
}

// Unrooted returns text without the path at which this checkout happens to be.
func (r *Reading) Unrooted(text string) string {
	return strings.NewReplacer("file://"+r.Site.Root+"/", "", r.Site.Root+"/", "", r.Site.Root, ".").Replace(text)
}

var lineNumbers = regexp.MustCompile(`(line |\.\w+:)\d+(:\d+)?`)

// Place adds a diagnostic, unless it has been added with the same column.
func (r *Reading) Place(d contracts.Diagnostic, column int) {
	d.Message = lineNumbers.ReplaceAllString(r.Unrooted(sense.Text(d.Message)), "${1}N")
	d.Detail = r.Unrooted(sense.Text(d.Detail))
	if d.Path != "" && d.Line > 0 {
		d.Symbol = r.Source(d.Path).HolderAt(d.Line)
	}
	if missing := r.Undeclared.FindStringSubmatch(d.Message); missing != nil {
		d.Missing = cmp.Or(missing[1:]...)
	}
	key := contracts.Diagnostic{Unit: d.Unit, Path: d.Path, Line: d.Line, Message: d.Message, Magnitude: float64(column)}
	if r.found == nil {
		r.found = map[contracts.Diagnostic]bool{}
	}
	if !r.found[key] && len(r.found) <= sense.MaxDiagnostics {
		r.found[key] = true
		r.Find(d)
	}
}

// FileUnits makes each file a unit. Those for which blocked holds were not checked.
func (r *Reading) FileUnits(files []string, blocked func(name string) bool) {
	for _, name := range files {
		unit := contracts.Unit{ID: name, Files: []string{name}}
		if blocked(name) {
			unit.BlockedAt = 1
		}
		r.Units = append(r.Units, unit)
	}
}

// Selected returns the units that the scope names, itself or by its tests.
func (r *Reading) Selected() []string {
	units := slices.Clone(r.Scope.Units)
	for _, t := range r.Scope.Tests {
		units = append(units, t.Unit)
	}
	return lists.SortedSet(units)
}

// RecordCase adds a test, and counts its result towards the parent that it may have.
func (r *Reading) RecordCase(t contracts.Test) {
	t.Output = r.Unrooted(t.Output)
	r.Record(t)
	if t.Parent == "" {
		return
	}
	group := t
	group.ID = t.Parent
	group.Parent = ""
	group.Output = ""
	group.Group = true
	r.Record(group)
}
