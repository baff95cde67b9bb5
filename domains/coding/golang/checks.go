package golang

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Without this the compiler stops after ten errors, and fixing one would reveal another.
const allErrors = "-gcflags=-e"

var (
	buildCommand = []string{"go", "build", "-json", allErrors, "-o", "/dev/null"}
	vetCommand   = []string{"go", "vet", "-json", allErrors}
	// The sandbox keeps the time, and vet has a check of its own.
	testCommand = []string{"go", "test", "-json", allErrors, "-count=1", "-timeout=0", "-vet=off"}
)

func checks(files domain.Files) (all []contracts.Check) {
	dirs := modules(files)
	if len(dirs) == 0 {
		return nil
	}
	steps := language.Automation(files)
	for _, dir := range dirs {
		all = append(all, newModule(files, dir, steps).checks(contracts.Recipe{})...)
	}
	return all
}

// modules returns the folders of the tree's own modules.
func modules(files domain.Files) (dirs []string) {
	for _, name := range files.Paths {
		if path.Base(name) == "go.mod" && !ignoredByGo(name) && !language.Foreign(name) && !onlyPinsTools(files, path.Dir(name)) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return dirs
}

// onlyPinsTools reports whether a module lies inside another and has no code of its own.
// Such a module fixes the versions of tools, which can take hundreds of downloads, and it has nothing to check.
func onlyPinsTools(files domain.Files, dir string) bool {
	if dir == "." || moduleOf(files, path.Dir(dir)) == "" {
		return false
	}
	return !slices.ContainsFunc(files.Paths, func(name string) bool {
		return path.Ext(name) == ".go" && language.Within(name, dir) && !readHeader(name, files.Text(name)).isListOfTools()
	})
}

var tagName = regexp.MustCompile(`^[\pL\pN_.]+$`)

func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Features) > 0 {
		return nil, errors.New("features are Cargo's: give a Go project tags")
	}
	for _, tag := range recipe.Tags {
		if !tagName.MatchString(tag) {
			return nil, fmt.Errorf(`%q is not a build tag: list each one apart, as in tags = ["integration", "sqlite"]`, tag)
		}
	}
	if !files.Has(path.Join(recipe.Dir, "go.mod")) {
		return nil, nil
	}
	return newModule(files, recipe.Dir, language.Automation(files)).checks(recipe), nil
}

// checks returns the module's checks. A recipe that says how it is tested takes the place of its CI.
func (m module) checks(recipe contracts.Recipe) []contracts.Check {
	runs := m.testRuns()
	main := variant{Tags: m.mainTags(runs)}
	testOptions := options{Variant: main, Pacing: m.pacing(runs)}.withOtherTags(runs)
	if recipe.Test != "" || len(recipe.Tags) > 0 {
		runs = m.testRunsOf(recipe.Test)
		main = variant{Tags: lists.SortedSet(m.mainTags(runs), recipe.Tags)}
		testOptions = options{Variant: main, Pacing: testOptions.Pacing}
	}
	formatRules := m.formatRules()

	test := testCheck("go-test", m.dir, testOptions)
	test.Separable = recipe.Test == "" && len(testedFolders(m.files, m.dir)) > 1
	if recipe.Test != "" {
		test.Command = []string{"sh", "-c", recipe.Test}
		test.Divisible = false
	}
	return []contracts.Check{
		{
			ID:           "go-build",
			Dir:          m.dir,
			Sensor:       "build",
			Command:      buildCommand,
			Settings:     options{Variant: main}.encode(),
			Required:     true,
			Quick:        true,
			FailureClass: language.Build,
		},
		{
			ID:           "go-vet",
			Dir:          m.dir,
			Sensor:       "vet",
			Command:      vetCommand,
			Settings:     options{Variant: main, Rules: m.vetRules(runs)}.encode(),
			Required:     true,
			Linter:       true,
			Quick:        true,
			FailureClass: language.ToolFailure,
		},
		{
			ID:           "go-fmt",
			Dir:          m.dir,
			Sensor:       "fmt",
			Command:      formatCommand(formatRules),
			Settings:     options{Variant: main, Rules: formatRules}.encode(),
			Required:     true,
			Linter:       true,
			Unenforced:   len(formatRules) == 0,
			SourceOnly:   true,
			FailureClass: language.ToolFailure,
		},
		test,
	}
}

func testCheck(id, dir string, o options) contracts.Check {
	return contracts.Check{
		ID:           id,
		Dir:          dir,
		Sensor:       "test",
		Command:      slices.Concat(testCommand, o.Pacing),
		Settings:     o.encode(),
		Required:     true,
		Tests:        true,
		Divisible:    true,
		FailureClass: language.Runtime,
		TestClass:    language.TestFailure,
	}
}

func formatCommand(rules []rule) []string {
	if slices.ContainsFunc(rules, func(r rule) bool { return r.Simplify }) {
		return []string{"gofmt", "-l", "-s"}
	}
	return []string{"gofmt", "-l"}
}

// Each set of tags can cost a run of the whole suite on each tree.
const maxOtherTags = 6

// withOtherTags adds the other sets of tags that CI tests with, and lists those that will not be run as omitted.
func (o options) withOtherTags(runs []testInvocation) options {
	seen := map[string]bool{tagsFlag(o.Variant.Tags): true}
	for _, run := range runs {
		flag := tagsFlag(run.tags)
		if seen[flag] {
			continue
		}
		seen[flag] = true
		runsAlone := func(other testInvocation) bool { return !other.needsServices && slices.Equal(other.tags, run.tags) }
		omission := contracts.Omission{Subject: "go test " + flag}
		switch {
		case !slices.ContainsFunc(runs, runsAlone):
			omission.Detail = "CI starts services for it. To run it, declare sidecars and tags in pawl.toml"
		case len(o.OtherTags) == maxOtherTags:
			omission.Detail = fmt.Sprintf("CI tests with more than %d other sets of tags. Choose one with tags in pawl.toml", maxOtherTags)
		default:
			o.OtherTags = append(o.OtherTags, run.tags)
			continue
		}
		o.Omitted = append(o.Omitted, omission)
	}
	return o
}
