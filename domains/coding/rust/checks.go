package rust

import (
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
	"github.com/pawl-dev/pawl/pkg/shell"
)

// The ids of the checks that every project has. Those for more features or platforms start with them.
const (
	buildID = "cargo-check"
	testID  = "cargo-test"
)

// projects returns the workspaces, and the packages that are in none.
func projects(files domain.Files) []string {
	dirs := language.Projects(files, "Cargo.toml")
	isWorkspace := func(dir string) bool { return strings.Contains(files.Text(path.Join(dir, "Cargo.toml")), "[workspace") }
	return lists.Only(dirs, func(dir string) bool {
		isOuterWorkspace := func(outer string) bool { return language.Within(dir, outer) && isWorkspace(outer) }
		return isWorkspace(dir) || !slices.ContainsFunc(dirs, isOuterWorkspace)
	})
}

func checks(files domain.Files) (all []contracts.Check) {
	dirs := projects(files)
	if len(dirs) == 0 {
		return nil
	}
	calls := automatedCalls(files)
	for _, dir := range dirs {
		l := readLayout(files, dir)
		suites, _ := l.suites(calls)
		all = append(all, l.checks(calls, suites)...)
	}
	return all
}

// checks returns a workspace's checks, given the commands that test it.
func (l *layout) checks(calls []automatedCall, suites []invocation) []contracts.Check {
	main := suites[0]
	build := invocation{verb: "check", features: main.features, allFeatures: main.allFeatures, noDefaults: main.noDefaults}
	build.workspace = main.workspace || !l.namesDefaultMembers()
	build.excluded = main.excluded
	if !build.workspace {
		build.packages = main.packages
	}
	all := []contracts.Check{buildCheck(buildID, build), l.clippyCheck(calls, build), l.formatCheck(calls), testCheck(testID, main)}
	all[0].Quick = true
	for i := range all {
		all[i].Dir = l.dir
	}
	for _, suite := range suites[1:] {
		all = append(all, extraCheck(l.dir, suite, checkIDs(all, l.dir)))
	}
	return all
}

func buildCheck(id string, call invocation) contracts.Check {
	return contracts.Check{ID: id, Sensor: "build", Required: true, FailureClass: language.Build, Command: call.words()}
}

func testCheck(id string, call invocation) contracts.Check {
	return contracts.Check{
		ID: id, Sensor: "test", Required: true, Tests: true, Divisible: true,
		FailureClass: language.Runtime, TestClass: language.TestFailure, Command: call.words(),
	}
}

var notInID = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// extraCheck returns a check whose id says what sets its command apart, and is not among those taken.
func extraCheck(dir string, call invocation, taken []string) contracts.Check {
	const mostFeatures = 3
	parts := []string{"cargo", call.verb, call.toolchain}
	parts = append(parts, call.platforms[:min(len(call.platforms), 1)]...)
	if call.noDefaults {
		parts = append(parts, "no-default-features")
	}
	switch {
	case call.allFeatures:
		parts = append(parts, "all-features")
	case len(call.features) > mostFeatures:
		parts = append(parts, "features")
	case len(call.features) > 0:
		parts = append(parts, "with")
		var names []string
		for _, feature := range call.features {
			names = append(names, path.Base(feature))
		}
		parts = append(parts, lists.SortedSet(names)...)
	case len(call.packages) == 1:
		parts = append(parts, "of", call.packages[0])
	case call.verb == "check":
		parts = append(parts, call.targets...)
	}
	name := strings.Trim(notInID.ReplaceAllString(strings.Join(parts, "-"), "-"), "-")
	id := name
	for n := 2; slices.Contains(taken, id) || id == buildID || id == testID; n++ {
		id = fmt.Sprint(name, "-", n)
	}
	check := testCheck(id, call)
	if call.verb == "check" {
		check = buildCheck(id, call)
	}
	check.Dir = dir
	return check
}

// isExtra reports whether a check is for more members, features or platforms than the main ones.
func isExtra(check contracts.Check) bool {
	id := strings.TrimSuffix(path.Base(check.ID), "-hidden")
	return strings.HasPrefix(id, buildID+"-") || strings.HasPrefix(id, testID+"-")
}

// configure implements language.Language.Configure.
func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Tags) > 0 {
		return nil, errors.New("tags are for Go. A Rust project takes features")
	}
	if !files.Has(path.Join(recipe.Dir, "Cargo.toml")) {
		return nil, errors.New("there is no Cargo.toml in that folder")
	}
	l := readLayout(files, recipe.Dir)
	calls := automatedCalls(files)
	suites, _ := l.suites(calls)
	if recipe.Test == "" && len(recipe.Features) == 0 {
		return l.checks(calls, suites), nil
	}
	suite, plain := plainCargoTest(recipe.Test)
	if !plain {
		suite = suites[0]
		suite.features = nil
		suite.allFeatures = false
		suite.noDefaults = false
	}
	suite.features = lists.SortedSet(suite.features, recipe.Features)
	for _, feature := range suite.features {
		accepts := func(m *member) bool { return m.accepts(feature) }
		if slices.ContainsFunc(l.selected(suite), accepts) {
			continue
		}
		owner := l.find(accepts)
		if owner == nil || plain {
			return nil, fmt.Errorf("no package that is tested has the feature %q. Name one from [features] in Cargo.toml", feature)
		}
		suite = l.tidied(l.joined(suite, invocation{packages: []string{owner.name}, features: suite.features}))
	}
	all := l.checks(calls, []invocation{suite})
	if recipe.Test != "" && !plain {
		script := &all[len(all)-1]
		script.Command = []string{"sh", "-c", recipe.Test}
		script.Divisible = false
	}
	return all, nil
}

// plainCargoTest reads shell text that is one cargo test, of a kind that Pawl can narrow to single tests.
func plainCargoTest(text string) (invocation, bool) {
	calls := shell.Calls(text)
	if len(calls) != 1 || len(calls[0].Env) > 0 || strings.ContainsAny(text, "$`|&;<>*!") {
		return invocation{}, false
	}
	words := calls[0].Words
	call := parseInvocation(words)
	harness := parseInvocation(slices.Concat([]string{"cargo", "test"}, call.trailing))
	filtered := len(call.operands)+len(harness.operands) > 0 || harness.hasOption("--exact", "--format", "--list")
	unusual := call.manifest != "" || call.toolchain != "" || len(call.platforms) > 0 || call.hasOption("--no-run", "-Z")
	otherTargets := len(lists.Only(call.targets, isSuiteTarget)) < len(call.targets)
	call.trailing = lists.Only(call.trailing, func(word string) bool { return word != "-q" && word != "--quiet" })
	return call, len(words) > 0 && words[0] == "cargo" && call.verb == "test" && !filtered && !unusual && !otherTargets
}
