package python

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// These are the usual names for the groups, extras and requirements files of each purpose.
var (
	testNames        = []string{"test", "tests", "testing"}
	developmentNames = []string{"dev", "develop", "development"}
	typingNames      = []string{"typing", "types", "type", "typecheck", "mypy"}
	lintNames        = []string{"lint", "linting", "style", "check", "checks", "format"}
)

// breadth says how much of what a project declares is taken to be for its tests.
type breadth int

const (
	// forTests is the project's own dependencies, what tox, nox or CI installs for the tests, and what is named for testing.
	forTests breadth = iota
	// forDevelopment adds what is named for development.
	forDevelopment
	// withExtras adds every extra but those for documentation.
	withExtras
)

// testWants returns what a project's tests need.
func testWants(m manifest, how testPlan, built map[string]metadata, taken breadth) wants {
	g := newGatherer(m.files, built)
	g.addProject(m, nil, "")
	g.addFile(m, "requirements.txt")
	g.addFile(m, "requirements/base.txt")
	own := len(g.Lines)
	g.addInstalls(m, how.installs)
	g.addInstalls(m, m.noxInstalls())
	g.addLines(m, m.setupList("tests_require"))
	for _, name := range testNames {
		g.addNamed(m, name)
	}
	if taken >= forDevelopment || len(g.Lines) == own {
		g.addDevelopment(m)
	}
	if taken == withExtras {
		g.addProject(m, those(g.extras(m), func(extra string) bool { return !strings.HasPrefix(extra, "doc") }), "")
	}
	if how.command != nil {
		// A project need not name pytest to be checked with it, and acceptance commands often use it.
		g.addLines(m, []string{"pytest"})
	}
	return g.done()
}

func (g *gatherer) addInstalls(m manifest, asked installs) {
	extras := asked.extras
	if asked.allExtras {
		extras = g.extras(m)
	}
	groups := asked.groups
	if asked.allGroups {
		groups = m.groupNames()
	}
	g.addProject(m, extras, "")
	g.addLines(m, asked.lines)
	for _, name := range groups {
		g.addGroup(m, name)
	}
	if asked.development {
		g.addDefaultGroups(m)
	}
}

func (m manifest) groupNames() []string {
	return slices.Concat(sortedKeys(m.Groups), sortedKeys(asTable(m.tool("poetry", "group"))))
}

// addDefaultGroups adds the groups that uv, Poetry and Pipenv install unless they are told otherwise.
func (g *gatherer) addDefaultGroups(m manifest) {
	names := texts(m.tool("uv", "default-groups"))
	if m.tool("uv", "default-groups") == "all" {
		names = m.groupNames()
	} else if names == nil {
		names = []string{"dev"}
	}
	for _, name := range sortedKeys(asTable(m.tool("poetry", "group"))) {
		if m.tool("poetry", "group", name, "optional") != true && !strings.HasPrefix(name, "doc") {
			names = append(names, name)
		}
	}
	for _, name := range names {
		g.addGroup(m, name)
	}
}

func (g *gatherer) addDevelopment(m manifest) {
	g.addDefaultGroups(m)
	for _, name := range developmentNames {
		g.addNamed(m, name)
	}
}

// addNamed adds the group, the extra, the requirements files and the environment of Hatch that have a name.
func (g *gatherer) addNamed(m manifest, name string) {
	g.addGroup(m, name)
	g.addProject(m, []string{name}, "")
	for _, file := range []string{
		"requirements-" + name, "requirements_" + name, "requirements." + name, name + "-requirements", name + "_requirements",
		"requirements/" + name, name + "/requirements",
	} {
		g.addFile(m, file+".txt")
	}
	environments := map[string][]string{"test": {"test", "hatch-test"}, "dev": {"dev", "default"}}[name]
	for _, environment := range environments {
		settings := m.tool("hatch", "envs", environment)
		g.addLines(m, slices.Concat(texts(lookUp(settings, "dependencies")), texts(lookUp(settings, "extra-dependencies"))))
		g.addProject(m, texts(lookUp(settings, "features")), "")
	}
}

// addGroup adds a dependency group, in the standard form or in that of uv, Poetry, PDM or Pipenv.
func (g *gatherer) addGroup(m manifest, name string) {
	isNew := g.visit("group", m.dir, canonical(name))
	if !isNew {
		return
	}
	for _, entry := range entryNamed(m.Groups, name) {
		g.addLines(m, texts(entry))
		for _, included := range texts(lookUp(entry, "include-group")) {
			g.addGroup(m, included)
		}
	}
	g.addLines(m, tableRequirements(m.tool("poetry", "group", name, "dependencies"), false))
	g.addLines(m, texts(m.tool("pdm", "dev-dependencies", name)))
	if name == "dev" {
		g.addLines(m, texts(m.tool("uv", "dev-dependencies")))
		g.addLines(m, tableRequirements(m.tool("poetry", "dev-dependencies"), false))
		g.addLines(m, tableRequirements(m.pipfile()["dev-packages"], false))
	}
}

// dependencies maps the packages that one manifest names to their versions.
func dependencies(name string, content []byte) map[string]string {
	file := path.Base(name)
	if language.Named(name, "*requirements*.txt") {
		file = "requirements.txt"
	}
	alone := domain.Files{Paths: []string{file}, Read: func(string) ([]byte, error) { return content, nil }}
	versions := map[string]string{}
	for _, line := range testWants(readManifest(alone, "."), testPlan{}, nil, withExtras).Lines {
		if parts := requirement.FindStringSubmatch(line); parts != nil {
			versions[canonical(parts[1])] = strings.TrimSpace(parts[3])
		}
	}
	return versions
}
