package typescript

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// manifest is a package.json.
type manifest struct {
	Name, Version, Main, PackageManager    string
	Scripts, Dependencies, DevDependencies map[string]string
	Workspaces, EslintConfig, Exports, Bin any
	Config                                 map[string]any
}

func parseManifest(text string) (m manifest) {
	// If the manifest does not parse, the checks will say so.
	_ = language.JSON.Decode(text, &m)
	return m
}

func (m manifest) dependsOn(name string) bool {
	return cmp.Or(m.Dependencies[name], m.DevDependencies[name]) != ""
}

// project is a package of a tree.
type project struct {
	manifest
	files domain.Files
	dir   string
	// top is the folder at the top of the package's workspace, where dependencies are installed. It is dir if there is no workspace.
	top string
}

func readProject(files domain.Files, dir string) project {
	p := project{manifest: parseManifest(files.Text(path.Join(dir, "package.json"))), files: files, dir: dir, top: dir}
	for outer := dir; outer != path.Dir(outer); {
		outer = path.Dir(outer)
		if isMember(memberPatterns(files, outer), language.Relative(dir, outer)) {
			p.top = outer
			break
		}
	}
	return p
}

// memberPatterns returns the globs that name the members of the workspace in a folder.
func memberPatterns(files domain.Files, dir string) []string {
	var pnpm struct{ Packages []string }
	// A workspace whose file does not parse has no members.
	_ = yaml.Unmarshal([]byte(files.Text(path.Join(dir, "pnpm-workspace.yaml"))), &pnpm)
	listed := parseManifest(files.Text(path.Join(dir, "package.json"))).Workspaces
	if table, isTable := listed.(map[string]any); isTable {
		listed = table["packages"]
	}
	return append(pnpm.Packages, stringsIn(listed)...)
}

func isMember(patterns []string, dir string) bool {
	included := false
	for _, pattern := range patterns {
		glob, excludes := strings.CutPrefix(pattern, "!")
		if !doublestar.MatchUnvalidated(path.Clean(glob), dir) {
			continue
		}
		if excludes {
			return false
		}
		included = true
	}
	return included
}

// stringsIn returns the strings of a JSON value, at any depth.
func stringsIn(value any) (found []string) {
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, stringsIn(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = append(found, stringsIn(value[key])...)
		}
	}
	return found
}

// members returns the packages of the project's workspace, without the one at its top. Each comes after those that it depends on.
func (p project) members() (ordered []project) {
	patterns := memberPatterns(p.files, p.top)
	var all []project
	for _, name := range p.files.Paths {
		dir := path.Dir(name)
		if path.Base(name) != "package.json" || dir == p.top || !language.Within(dir, p.top) || inModules(name) {
			continue
		}
		if isMember(patterns, language.Relative(dir, p.top)) {
			all = append(all, project{manifest: parseManifest(p.files.Text(name)), files: p.files, dir: dir, top: p.top})
		}
	}
	visited := map[string]bool{}
	var visit func(project)
	visit = func(member project) {
		if visited[member.dir] {
			return
		}
		visited[member.dir] = true
		for _, other := range all {
			if member.dependsOn(other.Name) {
				visit(other)
			}
		}
		ordered = append(ordered, member)
	}
	for _, member := range all {
		visit(member)
	}
	return ordered
}

func inModules(name string) bool { return strings.Contains("/"+name, "/node_modules/") }

// uses reports whether the package, or the top of its workspace, depends on a package.
func (p project) uses(name string) bool {
	return p.dependsOn(name) || readProject(p.files, p.top).dependsOn(name)
}

// named returns the files in the package's own folder whose names match a glob.
func (p project) named(globs ...string) (found []string) {
	for _, name := range p.files.Paths {
		if path.Dir(name) == p.dir && language.Named(name, globs...) {
			found = append(found, name)
		}
	}
	return found
}

func (p project) has(globs ...string) bool { return len(p.named(globs...)) > 0 }

// testFiles returns the package's source files that are named like tests.
func (p project) testFiles() (found []string) {
	for _, name := range p.files.Paths {
		own := language.Within(name, p.dir) && !language.Foreign(name)
		if own && slices.Contains(extensions, path.Ext(name)) && testFile.MatchString(language.Relative(name, p.dir)) {
			found = append(found, name)
		}
	}
	return found
}

// scriptNames returns the names of the package's scripts in the order of its package.json, which is the order that patterns run them in.
func (p project) scriptNames() []string {
	_, text, _ := strings.Cut(p.files.Text(path.Join(p.dir, "package.json")), `"scripts"`)
	names := slices.Sorted(maps.Keys(p.Scripts))
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Compare(strings.Index(text, `"`+a+`"`), strings.Index(text, `"`+b+`"`))
	})
	return names
}
