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

// Reading is one run of one check, and its report so far. A plug-in's Measure makes one, runs the
// command, adds what it printed with Place and Record, and returns the results of Done. RecordCase is for tests that have cases.
type Reading struct {
	sense.Report
	Site    domain.Site
	Check   contracts.Check
	Scope   contracts.Scope
	Dialect Dialect
	// Undeclared matches a message about a name that is missing, and has the name in a group. Place needs it.
	Undeclared *regexp.Regexp

	sources map[string]*Source
	placed  map[placement]bool
}

// placement is what tells one diagnostic from another. Tools often print the same one once for each target that they build.
type placement struct {
	unit, path, message string
	line, column        int
}

// Run runs the check's command with more arguments.
func (r *Reading) Run(ctx context.Context, stdout io.Writer, args ...string) (domain.Output, error) {
	return r.Site.Run(ctx, domain.Command{
		Argv:     slices.Concat(r.Check.Command, args),
		Dir:      r.Check.Dir,
		Stdout:   stdout,
		Sidecars: r.Check.Tests,
	})
}

// Source returns a file of the tree, which it reads only once.
func (r *Reading) Source(name string) *Source {
	if r.sources == nil {
		r.sources = map[string]*Source{}
	}
	if r.sources[name] == nil {
		r.sources[name] = r.Dialect.Parse(Read(r.Site, name))
	}
	return r.sources[name]
}

// InTree turns a path that the check printed into one from the top of the tree. It returns "" for a file outside, or in node_modules.
func (r *Reading) InTree(name string) string {
	name, inside := InTree(r.Site, r.Check.Dir, name)
	if !inside || strings.Contains("/"+name, "/node_modules/") {
		return ""
	}
	return name
}

// Unrooted returns text without the path at which this checkout happens to be.
func (r *Reading) Unrooted(text string) string {
	return strings.NewReplacer("file://"+r.Site.Root+"/", "", r.Site.Root+"/", "", r.Site.Root, ".").Replace(text)
}

var lineNumbers = regexp.MustCompile(`(line |\.\w+:)\d+(:\d+)?`)

// Place adds a diagnostic, unless the same one has been added at the same column. It fills in Symbol and Missing.
// It also takes line numbers and the checkout's path out of the message, which must stay the same when code moves.
func (r *Reading) Place(d contracts.Diagnostic, column int) {
	d.Message = lineNumbers.ReplaceAllString(r.Unrooted(sense.Text(d.Message)), "${1}N")
	d.Detail = r.Unrooted(sense.Text(d.Detail))
	if d.Path != "" && d.Line > 0 {
		d.Symbol = r.Source(d.Path).HolderAt(d.Line)
	}
	if missing := r.Undeclared.FindStringSubmatch(d.Message); missing != nil {
		d.Missing = cmp.Or(missing[1:]...)
	}
	at := placement{unit: d.Unit, path: d.Path, message: d.Message, line: d.Line, column: column}
	if r.placed[at] || len(r.placed) > sense.MaxDiagnostics {
		return
	}
	if r.placed == nil {
		r.placed = map[placement]bool{}
	}
	r.placed[at] = true
	r.Find(d)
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

// Selected returns the units that the scope names, and those of the tests that it names.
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
