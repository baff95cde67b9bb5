// Package cmake is the coding domain's plugin for C and C++ projects that CMake builds and CTest tests.
//
// A project has one check, which does what a contributor does by hand:
//
//	cmake -S . -B build && cmake --build build && ctest --test-dir build
//
// The build folder lies outside the tree and lasts from one tree to the next, so that only what changed is compiled.
package cmake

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
)

const (
	toolchainID = "cmake"
	listFile    = "CMakeLists.txt"
)

var (
	compiledExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".c++"}
	extensions         = slices.Concat(compiledExtensions, []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp"})
)

var dialect = language.Dialect{
	Literal: regexp.MustCompile(`(//.*|/\*(?s:.*?)\*/)|R"\((?s:.*?)\)"|"(?:\\(?s:.)|[^\\"\n])*"|'(?:\\[^\n][^'\n]{0,8}|[^\\'\n])'`),
	Declaration: regexp.MustCompile(`(?m)\b(?:struct|class|enum|union)\s+(\w+)\s*[:{]|^[ \t]*#[ \t]*define[ \t]+(\w+)` +
		`|^[A-Za-z_][^=;{}\n]*?\b([A-Za-z_]\w*)\([^;{}()]*\)[ \t\w]*\s*[;{]`),
	Holder: regexp.MustCompile(`(?m)^(?:TYPED_)?TEST\w*\(\s*\w+\s*,\s*(\w+)` +
		`|^(?:[A-Za-z_][^=;{}\n]*?)?\b([A-Za-z_]\w*)\([^;{}()]*\)[ \t\w]*\s*\{`),
	Import: regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include.*`),
}

var (
	testFolder = regexp.MustCompile(`(?i)(^|/)((unit|self|integration)?[-_]?test(s|ing|suite)?|specs?|_*(fixtures?|goldens?|expected)_*)/`)
	testName   = regexp.MustCompile(`(^|[-_.])(unit)?tests?([-_.]|\d)|[a-z\d][tT]ests?\.|^Tests?[A-Z_.]`)
	// These are words of their own, and not names of tests.
	endsLikeTest = regexp.MustCompile(`(?i)(^|[-_.])(la|con|pro|at|de|fas|grea|shor|hit|self)test\.`)
)

func isTest(name string) bool {
	return testFolder.MatchString(name) || testName.MatchString(path.Base(name)) && !endsLikeTest.MatchString(path.Base(name))
}

func isSource(name string) bool { return slices.Contains(extensions, path.Ext(name)) }

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: toolchainID, Locate: locate},
		Aliases:      []string{"c", "c++", "cpp"},
		Extensions:   extensions,
		Manifests:    []string{listFile, "CMakePresets.json"},
		Litter:       []string{"CMakeFiles/", "CMakeCache.txt", "CTestTestfile.cmake", "cmake_install.cmake", "**/Testing/Temporary/"},
		Checks:       checks,
		Configure:    configure,
		Reach:        reach,
		Measure:      measure,
		ByHand:       byHand,
		RanNoTest:    func(output string) bool { return strings.Contains(output, "No tests were found!!!") },
		IsTest:       isTest,
		Settings:     settings,
		Grammar:      grammar,
		Declarations: dialect.Declarations,
		Review:       review,
	}
}

var builder = language.Builder{
	Manifest:   listFile,
	Extensions: extensions,
	Mention:    regexp.MustCompile(`(?i)cmake|scikit[-_]build|ext_modules|node-gyp|build-dependencies`),
	HasTests:   enablesTests,
}

func checks(files domain.Files) []contracts.Check {
	var all []contracts.Check
	for _, dir := range builder.Projects(files) {
		// Without these commands the file is a fragment for another build to include, as in a component for an embedded SDK.
		if calls(parse(files.Text(path.Join(dir, listFile))), "project", "cmake_minimum_required") {
			all = append(all, newCheck("ctest", dir, testOptions(files, dir)))
		}
	}
	return all
}

// newCheck returns a check whose command configures the project. Each option is a name, or a name and a value.
func newCheck(id, dir string, options []string) contracts.Check {
	command := []string{"cmake", "-S", "."}
	for _, option := range options {
		if !strings.Contains(option, "=") {
			option += "=ON"
		}
		command = append(command, "-D"+option)
	}
	return contracts.Check{
		ID:           id,
		Dir:          dir,
		Sensor:       "test",
		Command:      command,
		Required:     true,
		Tests:        true,
		FailureClass: language.Runtime,
		TestClass:    language.TestFailure,
	}
}

var optionSyntax = regexp.MustCompile(`^\w[\w.+-]*(:\w+)?(=|$)`)

func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Tags) > 0 {
		return nil, errors.New("tags are for Go. To set CMake's options, list them under features")
	}
	if len(recipe.Features) > 0 && recipe.Build != "" {
		return nil, errors.New("features have no effect beside build: give cmake its options in that command")
	}
	for _, feature := range recipe.Features {
		if !optionSyntax.MatchString(feature) {
			return nil, fmt.Errorf("features: %q is not a CMake option, such as WITH_ZLIB or CMAKE_BUILD_TYPE=Release", feature)
		}
	}
	if !files.Has(path.Join(recipe.Dir, listFile)) {
		return nil, nil
	}
	options := slices.Concat(testOptions(files, recipe.Dir), recipe.Features)
	return []contracts.Check{newCheck("ctest", recipe.Dir, options)}, nil
}

// reach switches on the options that guard changed files.
func reach(base, candidate domain.Files, given []contracts.Check, changed []string) []contracts.Check {
	var more []contracts.Check
	for _, check := range given {
		if check.Recipe != nil && check.Recipe.Build+check.Recipe.Test != "" {
			continue
		}
		command := slices.Clone(check.Command)
		for _, option := range guards(base, candidate, check.Dir, changed) {
			isSet := slices.ContainsFunc(check.Command, func(word string) bool { return strings.HasPrefix(word, "-D"+option+"=") })
			if !isSet {
				command = append(command, "-D"+option+"=ON")
			}
		}
		if len(command) > len(check.Command) {
			reaching := newCheck("ctest-options", check.Dir, nil)
			reaching.Command = command
			more = append(more, reaching)
		}
	}
	return more
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	if len(scope.Cover) > 0 {
		// This plug-in cannot see which lines run, so to run the tests would only take time.
		return contracts.Report{}, nil
	}
	r := &run{Reading: language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	if check.Recipe != nil {
		r.recipe = *check.Recipe
	}
	return r.Done(r.measure(ctx))
}
