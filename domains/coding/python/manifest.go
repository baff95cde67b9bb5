package python

import (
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
		Name, Version string
		Dependencies  []string
		Optional      map[string][]string `toml:"optional-dependencies"`
		Scripts       map[string]string
	}
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   language.Table

	files domain.Files
	dir   string
}

func readManifest(files domain.Files, dir string) manifest {
	m := manifest{files: files, dir: dir}
	_ = language.TOML.Decode(m.text("pyproject.toml"), &m) // pytest says what is wrong with a broken one
	return m
}

// text reads UTF-16 too, which is how PowerShell saves the output of pip freeze.
func (m manifest) text(name string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), m.files.Text(path.Join(m.dir, name)))
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// tool returns the value at a path of keys under [tool], or nil.
func (m manifest) tool(keys ...string) (value any) {
	value = m.Tool
	for _, key := range keys {
		table, _ := value.(language.Table)
		value = table[key]
	}
	return value
}

func (m manifest) configures(tool string) bool {
	own := slices.ContainsFunc([]string{tool + ".toml", "." + tool + ".toml", tool + ".ini", "." + tool + ".ini", tool + "config.json"},
		func(name string) bool { return m.files.Has(path.Join(m.dir, name)) })
	return own || m.tool(tool) != nil || strings.Contains(m.text("setup.cfg"), "["+tool+"]")
}

func (m manifest) formats() bool {
	return m.tool("ruff", "format") != nil || strings.Contains(m.text("ruff.toml")+m.text(".ruff.toml"), "[format]") ||
		(m.configures("ruff") && strings.Contains(m.text(".pre-commit-config.yaml"), "ruff-format"))
}

// unittestNames has pytest find the files that unittest would, such as tests.py, unless the project has chosen.
func (m manifest) unittestNames() []string {
	own, _ := sources(m.files, m.dir)
	missed := func(name string) bool {
		return language.Named(name, "test*.py") && !language.Named(name, "test_*.py") && testFile.MatchString(name) && strings.Contains(m.files.Text(name), "TestCase")
	}
	if strings.Contains(m.text("pyproject.toml")+m.text("pytest.ini")+m.text("setup.cfg")+m.text("tox.ini"), "python_files") || !slices.ContainsFunc(own, missed) {
		return nil
	}
	return []string{"-o", "python_files=test*.py *_test.py"}
}

var mypyNamesFiles = regexp.MustCompile(`(?m)^(files|packages|modules) *=`)

func (m manifest) mypyTargets() []string {
	switch {
	case m.tool("mypy", "files") != nil, m.tool("mypy", "packages") != nil, mypyNamesFiles.MatchString(m.text("mypy.ini") + m.text(".mypy.ini")):
		return nil
	case slices.ContainsFunc(m.files.Paths, func(name string) bool { return language.Within(name, path.Join(m.dir, "src")) }):
		return []string{"src"}
	default:
		return []string{"."}
	}
}

// roots returns the folders that the project's own packages are in.
func (m manifest) roots() []string {
	roots := []string{m.dir}
	for _, name := range append(texts(m.tool("setuptools", "packages", "find", "where")), append(texts(m.tool("setuptools", "package-dir", "")), "src")...) {
		if dir := path.Join(m.dir, name); !m.files.Has(path.Join(dir, "__init__.py")) {
			roots = append(roots, dir)
		}
	}
	return roots
}

func texts(value any) (found []string) {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, entry := range list {
		if text, isText := entry.(string); isText {
			found = append(found, text)
		}
	}
	return found
}

var (
	// A name, extras, versions and markers: nothing that pip would have to build or run.
	plainRequirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(\[[^\]]*\])?\s*(\(?[<>=!~][^;@]*)?(;.*)?$`)
	indexOption      = regexp.MustCompile(`^(-i|--index-url|--extra-index-url)[ =]+https?://[^\s$]+$`)
	includes         = regexp.MustCompile(`^(?:-r|--requirement)[ =]*(\S+)`)
	noise            = regexp.MustCompile(`(^|\s)#.*|\s--hash[= ]\S+`)
	setupRequires    = regexp.MustCompile(`(?s)(?:install_requires|tests_require)\s*=\s*\[(.*?)\]\s*[,)]`)
	configRequires   = regexp.MustCompile(`install_requires\s*=(.*(?:\n[ \t]+.*)*)`)
	quoted           = regexp.MustCompile(`"([^"\n]*)"|'([^'\n]*)'`)
	separators       = regexp.MustCompile(`[-_.]+`)
)

func canonical(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "-") }

// requirements returns the lines of a requirements file for the project and its tests.
func (m manifest) requirements() []string {
	lines := slices.Clone(m.Project.Dependencies)
	groups := []string{"test", "tests", "testing"}
	if !slices.ContainsFunc(groups, func(name string) bool { return len(m.group(name, 0)) > 0 }) {
		groups, lines = []string{"dev"}, append(lines, texts(m.tool("uv", "dev-dependencies"))...)
	}
	for _, name := range append(groups, "typing") {
		lines = append(lines, m.group(name, 0)...)
	}
	for _, name := range []string{"requirements", "requirements/base"} {
		lines = append(lines, m.requirementsFile(name+".txt", 0)...)
	}
	for _, table := range []any{m.tool("poetry", "dependencies"), m.tool("poetry", "dev-dependencies"), m.tool("poetry", "group", "dev", "dependencies"), m.tool("poetry", "group", "test", "dependencies")} {
		// The lock file has the versions.
		named, _ := table.(language.Table)
		lines = slices.AppendSeq(lines, maps.Keys(named))
	}
	for _, list := range setupRequires.FindAllStringSubmatch(m.text("setup.py"), -1) {
		for _, entry := range quoted.FindAllStringSubmatch(list[1], -1) {
			lines = append(lines, entry[1]+entry[2])
		}
	}
	if list := configRequires.FindStringSubmatch(m.text("setup.cfg")); list != nil {
		lines = append(lines, strings.Split(list[1], "\n")...)
	}
	return m.installable(lines)
}

// installable drops the workspace's own packages, and all that is not a plain requirement.
func (m manifest) installable(lines []string) (kept []string) {
	own := []string{"python"}
	for _, dir := range projects(m.files) {
		own = append(own, canonical(readManifest(m.files, dir).Project.Name))
	}
	for _, line := range lines {
		line = strings.TrimSpace(noise.ReplaceAllString(line, ""))
		parts := plainRequirement.FindStringSubmatch(line)
		if indexOption.MatchString(line) || (parts != nil && !slices.Contains(own, canonical(parts[1])) && !language.Named(parts[1], "*.whl", "*.gz", "*.zip")) {
			kept = append(kept, line)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(kept)))
}

const deepest = 5

func (m manifest) group(name string, depth int) []string {
	lines := slices.Concat(m.Project.Optional[name], texts(m.Groups[name]))
	for _, entry := range m.Groups[name] {
		if table, isTable := entry.(language.Table); isTable && depth < deepest {
			lines = append(lines, m.group(strings.Join(texts(table["include-group"]), ""), depth+1)...)
		}
	}
	for _, file := range []string{"requirements-" + name, "requirements_" + name, name + "-requirements", name + "_requirements", "requirements/" + name, name + "/requirements"} {
		lines = append(lines, m.requirementsFile(file+".txt", 0)...)
	}
	return lines
}

func (m manifest) requirementsFile(name string, depth int) (lines []string) {
	for line := range strings.Lines(strings.ReplaceAll(m.text(name), "\\\n", " ")) {
		if included := includes.FindStringSubmatch(line); included == nil {
			lines = append(lines, line)
		} else if depth < deepest {
			lines = append(lines, m.requirementsFile(path.Join(path.Dir(name), included[1]), depth+1)...)
		}
	}
	return lines
}

// constraints pins what uv or Poetry locked to one version.
func (m manifest) constraints() (pins []string) {
	var lock struct {
		Package []struct{ Name, Version string }
	}
	for _, name := range []string{"uv.lock", "poetry.lock"} {
		if text := m.text(name); text != "" {
			_ = language.TOML.Decode(text, &lock) // a broken one pins nothing
		}
	}
	versions := map[string][]string{}
	for _, p := range lock.Package {
		versions[p.Name] = append(versions[p.Name], p.Version)
	}
	for name, locked := range versions {
		if len(locked) == 1 && locked[0] != "" {
			pins = append(pins, name+"=="+locked[0])
		}
	}
	return m.installable(pins)
}

func dependencies(name string, content []byte) map[string]string {
	versions, file := map[string]string{}, path.Base(name)
	if language.Named(name, "*requirements*.txt") {
		file = "requirements.txt"
	}
	alone := domain.Files{Paths: []string{file}, Read: func(string) ([]byte, error) { return content, nil }}
	for _, line := range readManifest(alone, ".").requirements() {
		if parts := plainRequirement.FindStringSubmatch(line); parts != nil {
			versions[canonical(parts[1])] = strings.TrimSpace(parts[3])
		}
	}
	return versions
}
