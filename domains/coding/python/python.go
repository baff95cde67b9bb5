// Package python is the coding domain's plugin for Python.
//
// A project gets a check of its syntax, one for each linter that it uses, and one for its tests (checks.go).
// How the tests run is read from its manifests, its tox.ini and its CI (testplan.go).
//
// Checks run in a virtual environment that Pawl links together in each checkout, from the user's own packages and from those
// that it has downloaded (toolchain.go). The Python programs in the folder helpers run inside that environment and report back.
package python

import (
	"context"
	"fmt"
	"regexp"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var dialect = language.Dialect{
	Literal:     regexp.MustCompile(`(#.*)|"""(?s:\\.|[^\\])*?"""|'''(?s:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'`),
	Declaration: regexp.MustCompile(`(?m)\b(?:def|class)\s+(\w+)|^(\w+)\s*[:=][^=\n]|^    (\w+)\s*: *[^\s]|\bself\.(\w+)\s*[:=][^=]`),
	Holder:      regexp.MustCompile(`\b(?:def|class)\s+(\w+)`),
	Import:      regexp.MustCompile(`(?m)^\s*(from \S+ )?import (\([^)]*\)|.*)`),
}

var (
	// keyFiles are those that make a folder a project.
	keyFiles    = []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"}
	testFile    = regexp.MustCompile(`(^|/)(tests?/|testing/test|test(_|s?\.py$|[A-Z])[^/]*$|[^/]*_tests?\.py$)`)
	suppression = regexp.MustCompile(`(?i)#\s*(type:\s*ignore|(ruff:\s*|flake8:\s*)?noqa|mypy:|pyright:|ruff:` +
		`|fmt:\s*(off|skip)|isort:\s*skip)[^\r\n]*|@(\w+\.)?no_type_check\b`)
	// undeclared has a missing module's name in its second group, and any other missing name in one of the others.
	undeclared = regexp.MustCompile(`cannot import name '(\w+)'` +
		`|No module named '(?:[\w.]*\.)?(\w+)'` +
		`|has no attribute '(\w+)'` +
		"|[nN]ame ['\"`](\\w+)")
	ranNothing = regexp.MustCompile(`(?m)^(=+ )?(no tests ran|(\d+ (skipped|deselected|xfailed|warnings?)(, )?)+) in \d|^Ran 0 tests in`)
)

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: "python", Locate: locate, Registries: registries},
		Aliases:      []string{"py"},
		Extensions:   []string{".py", ".pyi"},
		Manifests:    []string{"pyproject.toml", "setup.cfg", "*requirements*.txt", "uv.lock", "poetry.lock"},
		Litter:       litter,
		Checks:       checks,
		Configure:    configure,
		Scaffold:     scaffold,
		Measure:      measure,
		ByHand:       byHand,
		RanNoTest:    ranNothing.MatchString,
		IsTest:       testFile.MatchString,
		Settings:     settings,
		InlineTests:  graftDoctests,
		Suppression:  suppression,
		Grammar:      grammar,
		Idioms:       idioms,
		Declarations: dialect.Declarations,
		Review:       dialect.Review,
		Dependencies: dependencies,
		Fix:          language.Fixers(fixers...),
		Depend:       depend,
		Server:       server,
		Direct:       direct,
	}
}

var litter = []string{
	".venv", ".pawl-venv/", "/venv/", "__pycache__/", ".pytest_cache/", ".ruff_cache/", ".mypy_cache/", ".tox/", "*.egg-info/", ".coverage",
}

var scaffold = map[string]string{
	"pyproject.toml": "[project]\nname = \"app\"\nversion = \"0.1.0\"\n\n[dependency-groups]\ndev = [\"pytest\"]\n",
	".gitignore":     ".venv/\n__pycache__/\n",
}

// reading is a check of one project.
type reading struct {
	*language.Reading
	// files are the project's own Python files, and nested are the folders of the projects within it.
	files, nested []string
}

var sensors = map[string]func(reading, context.Context) error{
	"build":   reading.compile,
	"ruff":    reading.ruff,
	"format":  reading.format,
	"mypy":    reading.mypy,
	"pyright": reading.pyright,
	"test":    reading.test,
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

func direct(r contracts.Residual) string {
	missing := undeclared.FindStringSubmatch(r.Message)
	switch {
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
