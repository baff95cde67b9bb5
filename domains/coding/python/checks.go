package python

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// projects returns the folders of a tree's Python projects. Most have one of the keyFiles. A folder with only
// a requirements.txt is one too if it has tests, and so is the top of the tree if it has tests or Python of its own.
func projects(files domain.Files) []string {
	dirs := withoutSamples(language.Projects(files, keyFiles...))
	// These are the Python files that belong to no project so far.
	loose := lists.Only(files.Paths, func(name string) bool { return isOwnPython(name) && !withinAny(name, dirs) })
	for _, dir := range append(language.Projects(files, "requirements.txt"), ".") {
		isInDir := func(name string) bool { return language.Within(name, dir) }
		if amountToProject(files, dir, lists.Only(loose, isInDir)) {
			dirs = append(dirs, dir)
			loose = lists.Without(loose, isInDir)
		}
	}
	slices.Sort(dirs)
	return dirs
}

// amountToProject reports whether the Python files under a folder that has none of the keyFiles are enough to call it a project.
func amountToProject(files domain.Files, dir string, python []string) bool {
	return slices.ContainsFunc(python, func(name string) bool {
		isTest := language.Named(name, "test*.py", "*_test.py")
		isTopsOwn := dir == "." && (path.Dir(name) == "." || files.Has("requirements.txt"))
		return isTest || isTopsOwn
	})
}

// isOwnPython reports whether a file is Python, and is neither vendored nor data for a test.
func isOwnPython(name string) bool { return path.Ext(name) == ".py" && !language.Foreign(name) }

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return language.Within(name, dir) })
}

// withoutSamples leaves out the projects in another's folder of tests. They are what those tests work on, and may be broken on purpose.
func withoutSamples(dirs []string) []string {
	return lists.Without(dirs, func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool {
			first, _, _ := strings.Cut(language.Relative(dir, outer), "/")
			return language.Within(dir, outer) && slices.Contains(testNames, first)
		})
	})
}

// sources returns a project's own files, and the projects within it.
func sources(files domain.Files, dir string) (own, nested []string) {
	nested = lists.Only(projects(files), func(other string) bool { return other != dir && language.Within(other, dir) })
	for _, name := range files.Paths {
		if isOwnPython(name) && language.Within(name, dir) && !withinAny(name, nested) {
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
		ID:           "py-syntax",
		Dir:          m.dir,
		Sensor:       "build",
		Command:      []string{"pawl-python", "compile"},
		Required:     true,
		Quick:        true,
		SourceOnly:   true,
		FailureClass: language.ToolFailure,
	}}
	for _, l := range linters(m, steps) {
		all = append(all, l.check(m))
	}
	return append(all, contracts.Check{
		// The id is the same under every runner, so that settings which name it outlast a change of runner.
		ID:           "pytest",
		Dir:          m.dir,
		Sensor:       "test",
		Command:      plan.command,
		Frozen:       plan.scripts,
		Required:     true,
		Tests:        true,
		Divisible:    true,
		FailureClass: language.Runtime,
		TestClass:    language.TestFailure,
	})
}
