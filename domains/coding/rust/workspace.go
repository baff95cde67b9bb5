package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// workspace is a check of one Cargo workspace.
type workspace struct {
	*language.Reading
	layout  *layout
	crates  []*crate
	targets []*target
	// call is the check's command, less the members and features that this tree does not have.
	call invocation
	// built is the folder that cargo builds in.
	built string
	// sysroot is set if the check runs with another toolchain than the project's.
	sysroot string
	// untraced says that the compiler's list of some target's files could not be read.
	untraced bool
	// commandFailed says that a command which runs tests did not exit with 0.
	commandFailed bool
}

// crate is a package, as cargo describes it.
type crate struct {
	ID, Name     string
	Manifest     string `json:"manifest_path"`
	Targets      []*target
	Dependencies []struct{ Path string }

	selected bool
	// features are those that cargo compiled it with.
	features []string
}

// target is a library, a program or a file of tests, and so a unit.
type target struct {
	Name          string
	Kind          []string
	Source        string `json:"src_path"`
	Edition       string
	Required      []string `json:"required-features"`
	Test, Doctest bool

	id    string
	crate *crate
	// compiled says that the target was built as others use it, and compiledTests that it was built with its tests.
	compiled, compiledTests bool
	// stage is the earliest at which the compiler found an error in it.
	stage      int
	executable string
	files      []string
}

// kind is cargo's, but "lib" for every sort of library.
func (t *target) kind() string {
	if slices.Contains([]string{"bin", "test", "example", "bench", "custom-build"}, t.Kind[0]) {
		return t.Kind[0]
	}
	return "lib"
}

// flag names the target to cargo. It names the like targets of the other selected members too.
func (t *target) flag() string {
	if t.kind() == "lib" {
		return "--lib"
	}
	return "--" + t.kind() + "=" + t.Name
}

func load(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (*workspace, error) {
	w := &workspace{Reading: &language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	data, out, err := w.describe(ctx)
	if err != nil {
		return w, err
	}
	var metadata struct {
		Packages []*crate
		Defaults []string `json:"workspace_default_members"`
		Built    string   `json:"target_directory"`
	}
	errDecode := json.Unmarshal(data, &metadata)
	if errDecode != nil || len(metadata.Packages) == 0 || slices.Contains(metadata.Packages, nil) {
		w.Dark = true
		manifest := path.Join(check.Dir, "Cargo.toml")
		w.Place(contracts.Diagnostic{Class: language.Manifest, Path: manifest, Message: "the workspace does not load", Detail: out.Stderr}, 0)
		return w, nil //nolint:nilerr // Output that cannot be read is a finding.
	}
	w.crates = metadata.Packages
	w.built = metadata.Built
	w.layout = readLayout(siteFiles(site), check.Dir)
	for _, c := range w.crates {
		c.Targets = lists.Only(c.Targets, func(t *target) bool { return t != nil && len(t.Kind) > 0 })
		for _, t := range c.Targets {
			t.crate = c
			t.id = c.Name
			if t.kind() != "lib" {
				t.id += "/" + t.kind() + "/" + t.Name
			}
			w.targets = append(w.targets, t)
		}
	}
	if !w.runsScript() {
		w.call = parseInvocation(check.Command)
		w.fitCall(metadata.Defaults)
	}
	return w, nil
}

func (w *workspace) describe(ctx context.Context) ([]byte, domain.Output, error) {
	var stdout sense.Document
	out, err := w.run(ctx, []string{"cargo", "metadata", "--no-deps", "--format-version=1"}, &stdout)
	data, tooMuch := stdout.Bytes()
	return data, out, cmp.Or(err, tooMuch)
}

func (w *workspace) runsScript() bool { return len(w.Check.Command) > 0 && w.Check.Command[0] == "sh" }

// fitCall selects the command's members. One command serves several trees, and cargo
// refuses a member or a feature that only another of them has.
func (w *workspace) fitCall(defaults []string) {
	for _, c := range w.crates {
		switch {
		case w.call.workspace:
			c.selected = !namedBy(w.call.excluded, c.Name)
		case len(w.call.packages) > 0:
			c.selected = namedBy(w.call.packages, c.Name)
		default:
			c.selected = len(defaults) == 0 || slices.Contains(defaults, c.ID)
		}
	}
	selected := w.selectedCrates()
	w.call.features = lists.Only(w.call.features, func(feature string) bool {
		return slices.ContainsFunc(selected, func(c *crate) bool {
			m := w.layout.memberNamed(c.Name)
			return m == nil || m.accepts(feature)
		})
	})
	if len(w.call.packages) == 0 {
		return
	}
	w.call.packages = nil
	for _, c := range selected {
		w.call.packages = append(w.call.packages, c.Name)
	}
}

func (w *workspace) selectedCrates() []*crate {
	return lists.Only(w.crates, func(c *crate) bool { return c.selected })
}

// sources returns a target's files: those that it was built from, or else those that it may have.
func (w *workspace) sources(t *target) []string {
	root := w.InTree(t.Source)
	switch {
	case len(t.files) > 0:
		return t.files
	case t.kind() != "lib" && path.Base(root) != "main.rs":
		return []string{root}
	default:
		return w.sourcesUnder(path.Dir(root))
	}
}

func (w *workspace) sourcesUnder(dir string) []string {
	return lists.Only(w.Site.Paths, func(name string) bool { return path.Ext(name) == ".rs" && language.Within(name, dir) })
}

func (w *workspace) mentions(t *target, text string) bool {
	return slices.ContainsFunc(w.sources(t), func(name string) bool { return strings.Contains(w.Source(name).Text, text) })
}

// unit describes a target that was stopped at some stage, or not at all.
func (w *workspace) unit(t *target, blockedAt int) contracts.Unit {
	unit := contracts.Unit{ID: t.id, Files: w.sources(t), BlockedAt: blockedAt}
	// A change to a blocked unit's files is never accepted. That is too much to ask
	// of a further set of features, which may not build on this machine at all.
	if blockedAt > 0 && isExtra(w.Check) {
		unit.Files = nil
	}
	return unit
}

// lacksFeatures reports whether cargo passed over a target because of its required-features.
func (w *workspace) lacksFeatures(t *target) bool {
	if len(t.Required) == 0 || t.compiled || t.compiledTests || t.stage > 0 {
		return false
	}
	enabled := w.layout.resolve(w.call).enabled[w.layout.memberNamed(t.crate.Name)]
	isOn := func(feature string) bool { return enabled[feature] || slices.Contains(t.crate.features, feature) }
	return !lists.All(t.Required, isOn)
}
