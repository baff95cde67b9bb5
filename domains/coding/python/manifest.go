package python

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// manifest is a project's pyproject.toml, and the files beside it.
type manifest struct {
	Project struct {
		Name, Version  string
		RequiresPython string `toml:"requires-python"`
		Dynamic        []string
		Dependencies   []string
		Optional       map[string][]string `toml:"optional-dependencies"`
		Scripts        map[string]string
		EntryPoints    map[string]map[string]string `toml:"entry-points"`
	}
	BuildSystem buildSystem      `toml:"build-system"`
	Groups      map[string][]any `toml:"dependency-groups"`
	Tool        language.Table

	files    domain.Files
	dir      string
	setupCfg ini
}

// buildSystem names the back end that builds a project.
type buildSystem struct {
	Requires    []string
	Backend     string   `toml:"build-backend"`
	BackendPath []string `toml:"backend-path"`
}

func readManifest(files domain.Files, dir string) manifest {
	m := manifest{files: files, dir: dir}
	// If the file does not parse, pytest and the build will say so.
	_ = language.TOML.Decode(m.text("pyproject.toml"), &m)
	m.setupCfg = parseINI(m.text("setup.cfg"))
	return m
}

func (m manifest) has(name string) bool { return m.files.Has(path.Join(m.dir, name)) }

// text reads UTF-16 too, which is how PowerShell saves the output of pip freeze.
func (m manifest) text(name string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), m.files.Text(path.Join(m.dir, name)))
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// tool returns the value at a path of keys under [tool], or nil.
func (m manifest) tool(keys ...string) any { return lookUp(m.Tool, keys...) }

func lookUp(value any, keys ...string) any {
	for _, key := range keys {
		value = asTable(value)[key]
	}
	return value
}

func asTable(value any) language.Table {
	table, _ := value.(language.Table)
	return table
}

func asText(value any) string {
	text, _ := value.(string)
	return text
}

// asList returns a list's entries, or the value alone if it is no list.
func asList(value any) []any {
	list, isList := value.([]any)
	if !isList && value != nil {
		return []any{value}
	}
	return list
}

// texts returns the strings in a value that is one string or a list.
func texts(value any) (found []string) {
	for _, entry := range asList(value) {
		if text, isText := entry.(string); isText {
			found = append(found, text)
		}
	}
	return found
}

func sortedKeys[V any](table map[string]V) []string { return slices.Sorted(maps.Keys(table)) }

// those is lists.Only, except that it always returns nil for no entries.
// Its results go into the JSON that keys an environment, where null and [] would be two keys for the same packages.
func those[T any](entries []T, holds func(T) bool) (kept []T) {
	for _, entry := range entries {
		if holds(entry) {
			kept = append(kept, entry)
		}
	}
	return kept
}

var (
	separators      = regexp.MustCompile(`[-_.]+`)
	setupName       = regexp.MustCompile(`(?s)\bsetup\(.*?\bname\s*=\s*["']([\w.-]+)["']`)
	setupPython     = regexp.MustCompile(`\bpython_requires\s*=\s*["']([^"']+)["']`)
	callsSetuptools = regexp.MustCompile(`\b(setuptools|distutils|skbuild)\b`)
	packageName     = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
)

func canonical(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// firstGroup returns what a pattern's first group matches in some text, or "".
func firstGroup(pattern *regexp.Regexp, text string) string {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// name returns the name of the project's package, or "" if only its build can tell.
func (m manifest) name() string {
	name := cmp.Or(m.Project.Name, asText(m.tool("poetry", "name")), m.setupCfg["metadata"]["name"], firstGroup(setupName, m.text("setup.py")))
	if !packageName.MatchString(name) {
		return ""
	}
	return canonical(name)
}

func (m manifest) requiresPython() string {
	return cmp.Or(
		m.Project.RequiresPython,
		asText(m.tool("poetry", "dependencies", "python")),
		m.setupCfg["options"]["python_requires"],
		firstGroup(setupPython, m.text("setup.py")),
	)
}

// isPackage reports whether the project is meant to be built and installed. Others are imported from their folders.
func (m manifest) isPackage() bool {
	if m.tool("uv", "package") == false || m.tool("poetry", "package-mode") == false {
		return false
	}
	if callsSetuptools.MatchString(m.text("setup.py")) || m.setupCfg["metadata"]["name"] != "" {
		return true
	}
	if m.BuildSystem.Backend != "" || len(m.BuildSystem.Requires) > 0 {
		return m.name() != ""
	}
	return m.Project.Name != "" && (m.tool("uv", "package") == true || m.tool("setuptools") != nil || len(m.Project.Dynamic) > 0)
}

// backend returns the project's build system, with the defaults that pip and uv give it.
func (m manifest) backend() buildSystem {
	system := m.BuildSystem
	if system.Backend == "" {
		system.Backend = "setuptools.build_meta:__legacy__"
		system.Requires = append(slices.Clone(system.Requires), "setuptools>=40.8.0")
	}
	return system
}

// isInstalledAsCopy reports whether an editable install would not do. Pytest rewrites the assertions of a plug-in
// only if its files are installed, and meson-python would build again at each import, with tools that tests do not have.
func (m manifest) isInstalledAsCopy() bool {
	return m.BuildSystem.Backend == "mesonpy" || strings.Contains(m.text("pyproject.toml")+m.text("setup.py")+m.text("setup.cfg"), "pytest11")
}

// hasDynamicDependencies reports whether only the build back end can list what the project depends on.
func (m manifest) hasDynamicDependencies() bool {
	if !m.isPackage() {
		return false
	}
	if m.Project.Name == "" {
		return m.tool("poetry") == nil
	}
	return slices.Contains(m.Project.Dynamic, "dependencies") || slices.Contains(m.Project.Dynamic, "optional-dependencies")
}

// hasNativeSources reports whether building the project may need a compiler.
func (m manifest) hasNativeSources() bool {
	return slices.ContainsFunc(m.files.Paths, func(name string) bool {
		return language.Within(name, m.dir) && language.Named(name, "*.c", "*.cc", "*.cpp", "*.cxx", "*.pyx", "*.rs") && !language.Foreign(name)
	})
}

// entryPoints returns those that pyproject.toml states, as an installed package records them.
func (m manifest) entryPoints() string {
	groups := map[string]map[string]string{"console_scripts": m.Project.Scripts}
	maps.Copy(groups, m.Project.EntryPoints)
	var lines []string
	for _, group := range sortedKeys(groups) {
		if len(groups[group]) > 0 {
			lines = append(lines, "["+group+"]")
		}
		for _, name := range sortedKeys(groups[group]) {
			lines = append(lines, name+" = "+groups[group][name])
		}
	}
	return strings.Join(lines, "\n")
}

func (m manifest) configures(tool string) bool {
	ownFiles := []string{tool + ".toml", "." + tool + ".toml", tool + ".ini", "." + tool + ".ini", tool + "config.json"}
	return slices.ContainsFunc(ownFiles, m.has) || m.tool(tool) != nil || m.setupCfg[tool] != nil
}

// roots returns the folders that the project's own packages are in.
func (m manifest) roots() []string {
	names := slices.Concat(texts(m.tool("setuptools", "packages", "find", "where")), texts(m.tool("setuptools", "package-dir", "")))
	for _, included := range asList(m.tool("poetry", "packages")) {
		names = append(names, texts(lookUp(included, "from"))...)
	}
	roots := []string{m.dir}
	for _, name := range append(names, "src") {
		if !m.has(path.Join(name, "__init__.py")) {
			roots = append(roots, path.Join(m.dir, name))
		}
	}
	return roots
}

// ini holds the values of an INI file by section and key. A value may have several lines.
type ini map[string]map[string]string

func parseINI(text string) ini {
	sections := ini{}
	section := map[string]string{}
	key := ""
	for line := range strings.SplitSeq(text, "\n") {
		trimmed := strings.TrimSpace(line)
		split := strings.IndexAny(line, "=:")
		switch {
		case trimmed == "" || trimmed[0] == '#' || trimmed[0] == ';':
		case line[0] == ' ' || line[0] == '\t':
			section[key] += "\n" + trimmed
		case line[0] == '[':
			section = map[string]string{}
			name, _, _ := strings.Cut(trimmed[1:], "]")
			sections[name] = section
		case split > 0:
			key = strings.TrimSpace(line[:split])
			section[key] = strings.TrimSpace(line[split+1:])
		}
	}
	return sections
}

var lineComment = regexp.MustCompile(`(^|\s)#.*`)

// logicalLines returns the lines of some text without comments, with continued lines joined and empty ones left out.
func logicalLines(text string) (lines []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\\\n", " "), "\n") {
		line = strings.TrimSpace(lineComment.ReplaceAllString(line, ""))
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
