// Package python is the coding domain's plugin for Python.
package python

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var dialect = language.Dialect{
	Literal:     regexp.MustCompile(`(#.*)|"""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'`),
	Declaration: regexp.MustCompile(`(?m)\b(?:def|class)\s+(\w+)|^(\w+)\s*[:=][^=\n]|^    (\w+)\s*: *[^\s]|\bself\.(\w+)\s*[:=][^=]`),
	Holder:      regexp.MustCompile(`\b(?:def|class)\s+(\w+)`),
	Import:      regexp.MustCompile(`(?m)^\s*(from \S+ )?import (\([^)]*\)|.*)`),
}

var (
	keyFiles    = []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"}
	testFile    = regexp.MustCompile(`(^|/)(tests?/|testing/test|test(_|s?\.py$|[A-Z])[^/]*$|[^/]*_tests?\.py$)`)
	suppression = regexp.MustCompile(`(?i)#\s*(type:\s*ignore|(ruff:\s*|flake8:\s*)?noqa|mypy:|pyright:|ruff:|fmt:\s*(off|skip)|isort:\s*skip)[^\r\n]*|@(\w+\.)?no_type_check\b`)
	undeclared  = regexp.MustCompile("cannot import name '(\\w+)'|No module named '(?:[\\w.]*\\.)?(\\w+)'|has no attribute '(\\w+)'|[nN]ame ['\"`](\\w+)")
	ranNothing  = regexp.MustCompile(`(?m)^(=+ )?(no tests ran|(\d+ (skipped|deselected|xfailed|warnings?)(, )?)+) in \d|^Ran 0 tests in`)
)

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain: domain.Toolchain{ID: "python", Locate: locate, Registries: registries}, Aliases: []string{"py"},
		Extensions: []string{".py", ".pyi"},
		Manifests:  []string{"pyproject.toml", "setup.cfg", "*requirements*.txt", "uv.lock", "poetry.lock"},
		Litter: []string{
			".venv", ".pawl-venv/", "/venv/", "__pycache__/", ".pytest_cache/", ".ruff_cache/", ".mypy_cache/", ".tox/", "*.egg-info/", ".coverage",
		},
		Checks: checks, Configure: configure, Measure: measure, RanNoTest: ranNothing.MatchString,
		Scaffold: map[string]string{
			"pyproject.toml": "[project]\nname = \"app\"\nversion = \"0.1.0\"\n\n[dependency-groups]\ndev = [\"pytest\"]\n",
			".gitignore":     ".venv/\n__pycache__/\n",
		},
		IsTest: testFile.MatchString, Settings: settings, InlineTests: graftDoctests, Suppression: suppression,
		Declarations: dialect.Declarations, Review: dialect.Review, Dependencies: dependencies, Direct: direct,
		Depend: depend, Server: server,
		Fix: language.Fixers(
			language.Fixer{Name: "ruff's fixes", Classes: []string{language.Lint}, Run: language.Command("ruff", "check", "--no-cache", "--fix-only", "--no-unsafe-fixes")},
			language.Fixer{Name: "ruff format", Classes: []string{language.Format}, Run: language.Command("ruff", "format", "--no-cache")},
		),
	}
}

// projects takes the top of the tree for one if there is Python there, or tests that no project has.
func projects(files domain.Files) []string {
	dirs := withoutSamples(language.Projects(files, keyFiles...))
	loose := lists.Without(files.Paths, func(name string) bool {
		return path.Ext(name) != ".py" || language.Foreign(name) || slices.ContainsFunc(dirs, func(dir string) bool { return language.Within(name, dir) })
	})
	tested := func(dir string) bool {
		return slices.ContainsFunc(loose, func(name string) bool {
			return language.Within(name, dir) && language.Named(name, "test*.py", "*_test.py")
		})
	}
	for _, dir := range append(language.Projects(files, "requirements.txt"), ".") {
		bare := dir == "." && slices.ContainsFunc(loose, func(name string) bool { return !strings.Contains(name, "/") || files.Has("requirements.txt") })
		if bare || tested(dir) {
			dirs = append(dirs, dir)
			loose = slices.DeleteFunc(loose, func(name string) bool { return language.Within(name, dir) })
		}
	}
	slices.Sort(dirs)
	return dirs
}

// withoutSamples leaves out the projects in another's folder of tests. They are what those tests work on, and may be broken on purpose.
func withoutSamples(dirs []string) []string {
	return those(dirs, func(dir string) bool {
		return !slices.ContainsFunc(dirs, func(outer string) bool {
			first, _, _ := strings.Cut(language.Relative(dir, outer), "/")
			return language.Within(dir, outer) && slices.Contains(testNames, first)
		})
	})
}

// sources returns a project's own files, and the projects within it.
func sources(files domain.Files, dir string) (own, nested []string) {
	nested = slices.DeleteFunc(projects(files), func(other string) bool { return other == dir || !language.Within(other, dir) })
	for _, name := range files.Paths {
		inNested := slices.ContainsFunc(nested, func(other string) bool { return language.Within(name, other) })
		if path.Ext(name) == ".py" && language.Within(name, dir) && !language.Foreign(name) && !inNested {
			own = append(own, name)
		}
	}
	return own, nested
}

func checks(files domain.Files) (all []contracts.Check) {
	dirs := projects(files)
	if len(dirs) == 0 {
		return nil
	}
	steps := language.Automation(files)
	for _, dir := range dirs {
		m := readManifest(files, dir)
		// A pyproject.toml may only configure a tool, in a project of another language.
		if own, _ := sources(files, dir); len(own) > 0 || m.Project.Name != "" {
			all = append(all, projectChecks(m, steps, planTests(m, steps, ""))...)
		}
	}
	return all
}

// configure implements language.Language.Configure.
func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Features)+len(recipe.Tags) > 0 {
		return nil, errors.New("features and tags mean nothing in Python: install extras with setup, and select tests with test")
	}
	m := readManifest(files, recipe.Dir)
	steps := language.Automation(files)
	plan := planTests(m, steps, "")
	if recipe.Test != "" {
		plan = testPlan{command: recipeCommand(recipe.Test)}
	}
	return projectChecks(m, steps, plan), nil
}

func projectChecks(m manifest, steps []language.Step, plan testPlan) []contracts.Check {
	all := []contracts.Check{{
		ID: "py-syntax", Dir: m.dir, Sensor: "build", Command: []string{"pawl-python", "compile"},
		Required: true, Quick: true, SourceOnly: true, FailureClass: language.ToolFailure,
	}}
	for _, l := range linters(m, steps) {
		all = append(all, l.check(m))
	}
	// The id is the same under every runner, so that settings which name it outlast a change of runner.
	return append(all, contracts.Check{
		ID: "pytest", Dir: m.dir, Sensor: "test", Command: plan.command, Frozen: plan.scripts,
		Required: true, Tests: true, Divisible: true, FailureClass: language.Runtime, TestClass: language.TestFailure,
	})
}

// reading is a check of one project.
type reading struct {
	*language.Reading
	files, nested []string
}

var sensors = map[string]func(reading, context.Context) error{
	"build": reading.compile, "ruff": reading.ruff, "format": reading.format, "mypy": reading.mypy, "pyright": reading.pyright, "test": reading.test,
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	sensor, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the Python plugin has no sensor %q", check.Sensor)
	}
	r := reading{Reading: &language.Reading{Site: site, Check: upgraded(check), Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	r.files, r.nested = sources(domain.Files{Paths: site.Paths}, check.Dir)
	return r.Done(sensor(r, ctx))
}

func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case language.Named(name, "pyproject.toml"):
		return language.TOML.Graft(into, from,
			"tool.pytest", "tool.ruff", "tool.mypy", "tool.pyright", "tool.basedpyright"), true
	case language.Named(name, "setup.cfg", "tox.ini"):
		return graftSections(into, from), true
	default:
		// The last few would be imported in place of the runner, or before it.
		return from, language.Named(name, "conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "ruff.toml", ".ruff.toml",
			"mypy.ini", ".mypy.ini", "pyrightconfig.json", "sitecustomize.py", "usercustomize.py", "entry_points.txt") || strings.Contains("/"+name, "/.venv/")
	}
}

var toolSection = regexp.MustCompile(`(?m)^\[(tool:pytest|pytest|mypy[^\]]*)\].*(\n([^\[\n].*)?)*`)

func graftSections(into, from []byte) []byte {
	ours := toolSection.FindAllString(string(into), -1)
	theirs := toolSection.FindAllString(string(from), -1)
	if slices.Equal(strings.Fields(strings.Join(ours, "\n")), strings.Fields(strings.Join(theirs, "\n"))) {
		return into
	}
	return []byte(toolSection.ReplaceAllString(string(into), "") + "\n" + strings.Join(theirs, "\n"))
}

var docstring = regexp.MustCompile(`(?:\A(?:\s|#.*\n)*|\b(?:def|class)\s+(\w+)(?:[^"']|"[^"\n]*"|'[^'\n]*')*?:\s*\n\s*)([rR]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''))`)

// graftDoctests swaps the docstrings that hold examples, by the name of what they document.
func graftDoctests(into, from []byte) []byte {
	old := map[string][]string{}
	for _, match := range docstring.FindAllStringSubmatch(string(from), -1) {
		old[match[1]] = append(old[match[1]], match[2])
	}
	var edits []language.Edit
	for _, at := range docstring.FindAllSubmatchIndex(into, -1) {
		name := string(into[max(at[2], 0):max(at[3], 0)])
		if len(old[name]) == 0 {
			continue
		}
		if strings.Contains(old[name][0], ">>>") {
			edits = append(edits, language.Edit{Start: at[4], End: at[5], New: old[name][0]})
		}
		old[name] = old[name][1:]
	}
	return language.Spliced(into, edits)
}

func direct(r contracts.Residual) string {
	switch missing := undeclared.FindStringSubmatch(r.Message); {
	case r.Class == language.Format:
		return "Run ruff format on " + r.Path + "."
	case r.Class == language.TestFailure || missing == nil:
		return ""
	case missing[2] != "":
		return "Create the module " + missing[2] + ", correct the import, or declare its package as a dependency."
	default:
		return "Define " + missing[1] + missing[3] + missing[4] + ", import it, or correct its spelling. Search for it first."
	}
}
