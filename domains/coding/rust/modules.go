package rust

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// route is one way in which a file comes to be compiled: as a part of some target, under some condition.
type route struct {
	// kind is lib, bin, test, example, bench or custom-build.
	kind, name string
	// built says that cargo test builds the target, and tested that it also runs it.
	built, tested bool
	condition     condition
	// nightly is the condition under which the target asks for unstable features of the compiler.
	nightly condition
}

// packageOutline is what a package's source says of how it can be compiled.
type packageOutline struct {
	// routes and parsed are keyed by file.
	routes map[string][]route
	parsed map[string]*guardedFile
	// nightly holds the conditions under which a target that cargo test builds needs a nightly compiler.
	nightly []condition
	// libraryNightly is that condition for the library alone.
	libraryNightly condition
	// refused holds the conditions under which the library stops the build with compile_error!.
	refused []condition
}

var (
	moduleDeclaration = regexp.MustCompile(`\bmod\s+(?:r#)?(\w+)\s*([;{])`)
	pathAttribute     = regexp.MustCompile(`#\s*\[\s*(?:cfg_attr\s*\(([^\]]*),\s*)?path\s*=\s*"([^"]+)"`)
	inclusion         = regexp.MustCompile(`\binclude!\s*\(\s*"([^"]+)"`)
	unstableFeature   = regexp.MustCompile(`#!\s*\[\s*(?:cfg_attr\s*\(([^\]]*?),\s*)?feature\s*\(`)
	refusal           = regexp.MustCompile(`\bcompile_error!`)
	macroDefinition   = regexp.MustCompile(`\bmacro_rules!`)
)

func (l *layout) outline(m *member) *packageOutline {
	if m.outline != nil {
		return m.outline
	}
	m.outline = &packageOutline{routes: map[string][]route{}, parsed: map[string]*guardedFile{}}
	walk := &moduleWalk{layout: l, outline: m.outline}
	for _, kind := range []string{"lib", "bin", "test", "example", "bench"} {
		for _, table := range l.targetTables(m, kind) {
			r := route{kind: kind, name: table.Name, tested: kind != "example" && kind != "bench"}
			if table.Test != nil {
				r.tested = *table.Test
			}
			r.built = r.tested || (kind != "test" && kind != "bench")
			r.condition = allOf()
			for _, feature := range table.Required {
				r.condition.operands = append(r.condition.operands, condition{name: "feature", value: feature})
			}
			walk.root(path.Join(m.dir, table.Path), r)
		}
	}
	walk.root(path.Join(m.dir, "build.rs"), route{kind: "custom-build", built: true, condition: allOf()})
	return m.outline
}

// targetTables returns a member's targets of one kind: those that its manifest lists, and those that cargo finds by their places.
func (l *layout) targetTables(m *member, kind string) []targetTable {
	tables := slices.Clone(m.tables(kind))
	if kind == "lib" {
		tables[0].Path = cmp.Or(tables[0].Path, "src/lib.rs")
		return tables
	}
	folder := map[string]string{"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}[kind]
	automatic := map[string]*bool{
		"bin": m.Package.Autobins, "test": m.Package.Autotests, "example": m.Package.Autoexamples, "bench": m.Package.Autobenches,
	}
	for _, file := range l.files.Paths {
		if path.Ext(file) != ".rs" || !language.Within(file, m.dir) {
			continue
		}
		found := targetTable{Path: language.Relative(file, m.dir)}
		switch {
		case kind == "bin" && found.Path == "src/main.rs":
			found.Name = m.name
		case path.Dir(found.Path) == folder:
			found.Name = strings.TrimSuffix(path.Base(file), ".rs")
		case path.Dir(path.Dir(found.Path)) == folder && path.Base(file) == "main.rs":
			found.Name = path.Base(path.Dir(file))
		default:
			continue
		}
		i := slices.IndexFunc(tables, func(t targetTable) bool { return t.Name == found.Name || path.Clean(t.Path) == found.Path })
		if i >= 0 {
			tables[i].Path = cmp.Or(tables[i].Path, found.Path)
		} else if !isOff(automatic[kind]) {
			tables = append(tables, found)
		}
	}
	return tables
}

// moduleWalk follows the mod declarations of one package.
type moduleWalk struct {
	layout  *layout
	outline *packageOutline
}

// maxRoutes bounds the routes to one file, since modules can name each other.
const maxRoutes = 16

func (w *moduleWalk) file(name string) *guardedFile {
	if w.outline.parsed[name] == nil {
		w.outline.parsed[name] = parseGuards(w.layout.files.Text(name))
	}
	return w.outline.parsed[name]
}

func (w *moduleWalk) root(name string, r route) {
	f := w.file(name)
	r.nightly = condition{name: "any"}
	for _, at := range unstableFeature.FindAllStringSubmatchIndex(f.Bare, -1) {
		asks := allOf(r.condition, f.conditionAt(at[0]))
		if at[2] >= 0 {
			asks = allOf(asks, parseCondition(f.Code[at[2]:at[3]]))
		}
		r.nightly.operands = append(r.nightly.operands, asks)
	}
	if r.built {
		w.outline.nightly = append(w.outline.nightly, r.nightly)
	}
	if r.kind == "lib" {
		w.outline.libraryNightly = r.nightly
		w.outline.refused = f.refusals()
	}
	w.visit(name, path.Dir(name), r)
}

// refusals returns the conditions of the file's own uses of compile_error!. One in a macro speaks of that macro's callers.
func (f *guardedFile) refusals() (conditions []condition) {
	macros := macroDefinition.FindAllStringIndex(f.Bare, -1)
	for _, at := range refusal.FindAllStringIndex(f.Bare, -1) {
		inMacro := slices.ContainsFunc(macros, func(macro []int) bool { return macro[0] < at[0] && at[0] < f.Closing(macro[0]) })
		guarded := f.conditionAt(at[0])
		if !inMacro && len(guarded.operands) > 0 {
			conditions = append(conditions, guarded)
		}
	}
	return conditions
}

// visit notes a route to a file, whose own modules lie in a folder.
func (w *moduleWalk) visit(name, folder string, r route) {
	if !w.layout.files.Has(name) || len(w.outline.routes[name]) >= maxRoutes {
		return
	}
	w.outline.routes[name] = append(w.outline.routes[name], r)
	f := w.file(name)
	declarations := moduleDeclaration.FindAllStringSubmatchIndex(f.Bare, -1)
	inline := lists.Only(declarations, func(at []int) bool { return f.Bare[at[4]] == '{' })
	for _, at := range declarations {
		if f.Bare[at[4]] == '{' {
			continue
		}
		within := folder
		for _, outer := range inline {
			if outer[0] < at[0] && at[0] < f.Closing(outer[4]) {
				within = path.Join(within, f.Bare[outer[2]:outer[3]])
			}
		}
		// Outside an inline module, #[path] starts from the file's own folder.
		pathsFrom := within
		if within == folder {
			pathsFrom = path.Dir(name)
		}
		child := r.under(f.conditionAt(at[0]))
		head := strings.LastIndexAny(f.Bare[:at[0]], ";{}") + 1
		for _, given := range pathAttribute.FindAllStringSubmatch(f.Code[head:at[0]], -1) {
			applies := parseCondition(cmp.Or(given[1], "true"))
			file := path.Join(pathsFrom, given[2])
			w.visit(file, path.Dir(file), child.under(applies))
			child = child.under(noneOf(applies))
		}
		own := path.Join(within, f.Bare[at[2]:at[3]])
		w.visit(own+".rs", own, child)
		w.visit(own+"/mod.rs", own, child)
	}
	for _, at := range inclusion.FindAllStringSubmatchIndex(f.Code, -1) {
		file := path.Join(path.Dir(name), f.Code[at[2]:at[3]])
		w.visit(file, path.Dir(file), r.under(f.conditionAt(at[0])))
	}
}

// under returns the route with one more condition.
func (r route) under(more condition) route {
	r.condition = allOf(r.condition, more)
	return r
}

// certainly reports whether one of some conditions is known to hold for a member, with its tests or without.
func (r resolution) certainly(m *member, on platform, conditions ...condition) bool {
	either := condition{name: "any", operands: conditions}
	plain := configuration{features: r.enabled[m], platform: on}
	testing := configuration{features: r.enabled[m], platform: on, test: true}
	return either.under(plain) == yes || either.under(testing) == yes
}

// needsNightly reports whether a member in the build asks for unstable features of the compiler.
func (r resolution) needsNightly() bool {
	for m, features := range r.enabled {
		outline := r.layout.outline(m)
		if outline.libraryNightly.under(configuration{features: features, platform: host()}) == yes {
			return true
		}
		if slices.Contains(r.tested, m) && r.certainly(m, host(), outline.nightly...) {
			return true
		}
	}
	return false
}

// isRefused reports whether a member in the build says that its features do not go together.
func (r resolution) isRefused(on platform) bool {
	return slices.ContainsFunc(r.tested, func(m *member) bool { return r.certainly(m, on, r.layout.outline(m).refused...) })
}
