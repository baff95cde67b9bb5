package rust

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// manifest is what Pawl reads of a Cargo.toml where it cannot ask cargo: checks are chosen before anything may run.
type manifest struct {
	dependencyTables
	Target  map[string]dependencyTables
	Package struct {
		Name                                           string
		Autobins, Autotests, Autoexamples, Autobenches *bool
	}
	Workspace *struct {
		dependencyTables
		Members, Exclude []string
		Defaults         []string `toml:"default-members"`
		Lints            lintTables
	}
	Features                  map[string][]string
	Lints                     lintTables
	Lib                       targetTable
	Bin, Test, Example, Bench []targetTable
}

type dependencyTables struct {
	Dependencies language.Table
	Dev          language.Table `toml:"dev-dependencies"`
	Build        language.Table `toml:"build-dependencies"`
}

type lintTables struct{ Clippy language.Table }

type targetTable struct {
	Name, Path    string
	Test, Harness *bool
	Required      []string `toml:"required-features"`
}

func parseManifest(text string) manifest {
	var m manifest
	// If the manifest does not parse, cargo will say so.
	_ = language.TOML.Decode(text, &m)
	return m
}

// tables returns the manifest's entries for the targets of one kind.
func (m manifest) tables(kind string) []targetTable {
	return map[string][]targetTable{"lib": {m.Lib}, "bin": m.Bin, "test": m.Test, "example": m.Example, "bench": m.Bench}[kind]
}

func isOff(setting *bool) bool { return setting != nil && !*setting }

// layout is a Cargo workspace as its files describe it.
type layout struct {
	files   domain.Files
	dir     string
	top     manifest
	members []*member
}

// member is a package of a workspace.
type member struct {
	manifest
	name, dir    string
	dependencies []dependency
	// outline is read when it is first needed.
	outline *packageOutline
}

// dependency is an entry of a manifest's tables of dependencies.
type dependency struct {
	// key is what the manifest's features call it, and name is the package's own name.
	key, name string
	// dir is the package's folder in the tree, if it is given by a path.
	dir                       string
	features                  []string
	optional, noDefaults, dev bool
}

func readLayout(files domain.Files, dir string) *layout {
	l := &layout{files: files, dir: dir, top: parseManifest(files.Text(path.Join(dir, "Cargo.toml")))}
	l.add(dir)
	if l.top.Workspace == nil {
		return l
	}
	for _, name := range files.Paths {
		if path.Base(name) == "Cargo.toml" && l.matches(l.top.Workspace.Members, path.Dir(name)) {
			l.add(path.Dir(name))
		}
	}
	return l
}

// siteFiles lets a check read its checkout as a tree.
func siteFiles(site domain.Site) domain.Files {
	read := func(name string) ([]byte, error) { return []byte(language.Read(site, name)), nil }
	return domain.Files{Paths: site.Paths, Read: read}
}

func (l *layout) matches(globs []string, dir string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		// If the glob is not valid, cargo will say so.
		matches, _ := path.Match(path.Join(l.dir, glob), dir)
		return matches
	})
}

// add makes a package a member. As in cargo, the packages under the workspace that it depends on become members too.
func (l *layout) add(dir string) {
	if l.memberAt(dir) != nil || !language.Within(dir, l.dir) || l.excludes(dir) {
		return
	}
	m := &member{manifest: parseManifest(l.files.Text(path.Join(dir, "Cargo.toml"))), dir: dir}
	m.name = m.Package.Name
	if m.name == "" {
		return
	}
	l.members = append(l.members, m)
	all := []dependencyTables{m.dependencyTables}
	for _, platform := range slices.Sorted(maps.Keys(m.Target)) {
		all = append(all, m.Target[platform])
	}
	for _, tables := range all {
		l.readDependencies(m, tables.Dependencies, false)
		l.readDependencies(m, tables.Build, false)
		l.readDependencies(m, tables.Dev, true)
	}
	for _, d := range m.dependencies {
		if d.dir != "" && l.top.Workspace != nil {
			l.add(d.dir)
		}
	}
}

func (l *layout) excludes(dir string) bool {
	if l.top.Workspace == nil || dir == l.dir {
		return false
	}
	named := slices.Contains(l.top.Workspace.Members, language.Relative(dir, l.dir))
	return !named && slices.ContainsFunc(l.top.Workspace.Exclude, func(excluded string) bool {
		return language.Within(dir, path.Join(l.dir, excluded))
	})
}

func (l *layout) readDependencies(m *member, table language.Table, dev bool) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		d := dependency{key: key, name: key, dev: dev}
		own, _ := table[key].(language.Table)
		if own["workspace"] == true && l.top.Workspace != nil {
			inherited, _ := l.top.Workspace.Dependencies[key].(language.Table)
			d.read(inherited, l.dir)
		}
		d.read(own, m.dir)
		m.dependencies = append(m.dependencies, d)
	}
}

func (d *dependency) read(entry language.Table, dir string) {
	name, _ := entry["package"].(string)
	d.name = cmp.Or(name, d.name)
	if relative, given := entry["path"].(string); given {
		d.dir = path.Join(dir, relative)
	}
	features, _ := entry["features"].([]any)
	for _, feature := range features {
		if text, isText := feature.(string); isText {
			d.features = append(d.features, text)
		}
	}
	d.optional = d.optional || entry["optional"] == true
	d.noDefaults = d.noDefaults || entry["default-features"] == false
}

func (l *layout) find(is func(*member) bool) *member {
	i := slices.IndexFunc(l.members, is)
	if i < 0 {
		return nil
	}
	return l.members[i]
}

func (l *layout) memberAt(dir string) *member {
	return l.find(func(m *member) bool { return m.dir == dir })
}

func (l *layout) memberNamed(name string) *member {
	return l.find(func(m *member) bool { return m.name == name })
}

func (l *layout) namesDefaultMembers() bool {
	return l.top.Workspace != nil && len(l.top.Workspace.Defaults) > 0
}

// selected returns the members that a command works on.
func (l *layout) selected(call invocation) []*member {
	root := l.memberAt(l.dir)
	return lists.Only(l.members, func(m *member) bool {
		switch {
		case call.workspace:
			return !namedBy(call.excluded, m.name)
		case len(call.packages) > 0:
			return namedBy(call.packages, m.name)
		case l.namesDefaultMembers():
			return l.matches(l.top.Workspace.Defaults, m.dir)
		default:
			return root == nil || m == root
		}
	})
}

// namedBy reports whether a package is among those given to cargo, which takes globs and versions.
func namedBy(specs []string, name string) bool {
	return slices.ContainsFunc(specs, func(spec string) bool {
		glob, _, _ := strings.Cut(spec, "@")
		// A glob that is not valid names nothing.
		matches, _ := path.Match(glob, name)
		return matches
	})
}

func memberNames(members []*member) (names []string) {
	for _, m := range members {
		names = append(names, m.name)
	}
	return names
}
