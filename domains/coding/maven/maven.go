// Package maven is the coding domain's plugin for Java projects that Maven builds and Surefire tests.
//
// A project has one check, which runs "mvn test" offline and reads the compiler's errors and Surefire's reports.
// Maven cannot list what a build needs without running it, so the fetch builds the base with the network
// and runs none of its tests. What a candidate adds is fetched for a copy of its POMs that holds only coordinates.
package maven

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

const (
	toolchainID = "maven"
	pomFile     = "pom.xml"
)

const (
	typeHead = `\b(?:class|interface|enum|record)\s+(\w+)`
	// A method's head starts with a modifier or with its type, which no statement that ends in a call does.
	methodHead = `(?:\b(?:public|protected|private|static|void)|^[ \t]*(?:int|long|boolean|double|[A-Z]\w*))\b` +
		`[\w \t<>\[\],.?&@]*?[ \t](\w+)\s*\(`
	fieldHead = `\b(?:public|protected|private|static)\b[^=;(){}\n]*?(\w+)\s*[=;]`
)

var dialect = language.Dialect{
	Literal:     regexp.MustCompile(`(//.*|/\*(?s:.*?)\*/)|"""(?s:\\.|[^\\])*?"""|"(?:\\.|[^\\"\n])*"|'(?:\\[^\n][^'\n]{0,5}|[^\\'\n])'`),
	Declaration: regexp.MustCompile(`(?m)` + typeHead + `|` + methodHead + `|` + fieldHead),
	Holder:      regexp.MustCompile(`(?m)` + methodHead + `|` + typeHead),
	Import:      regexp.MustCompile(`(?m)^[ \t]*import\s[^;]*;`),
}

var (
	mainSources = regexp.MustCompile(`(^|/)src/main/`)
	testSources = regexp.MustCompile(`(^|/)src/(test|it|integration-?[tT]est)[^/]*/`)
	testsByName = regexp.MustCompile(`(^|/)(tests?|_*(fixtures?|goldens?|expected)_*)/|(Tests?|TestCase)\.java$`)
	testsRun    = regexp.MustCompile(`Tests run: [1-9]`)
	noTestsRun  = regexp.MustCompile(`\[INFO\] (No tests to run|Tests are skipped)|Tests run: 0,`)
)

func isTest(name string) bool {
	return testSources.MatchString(name) || !mainSources.MatchString(name) && testsByName.MatchString(name)
}

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:  domain.Toolchain{ID: toolchainID, Locate: locate, Registries: registries},
		Aliases:    []string{"java"},
		Extensions: []string{".java"},
		Manifests:  []string{pomFile},
		Litter: []string{
			"**/target/classes/", "**/target/test-classes/", "**/target/generated-sources/", "**/target/generated-test-sources/",
			"**/target/maven-status/", "**/target/maven-archiver/", "**/target/surefire/", "**/target/surefire-reports/",
			"**/target/*.jar", "**/target/jacoco.exec",
		},
		Checks:       checks,
		Configure:    configure,
		Measure:      measure,
		RanNoTest:    func(output string) bool { return noTestsRun.MatchString(output) && !testsRun.MatchString(output) },
		IsTest:       isTest,
		Settings:     settings,
		Grammar:      grammar,
		Declarations: dialect.Declarations,
		Review:       dialect.Review,
		Dependencies: dependencies,
	}
}

var builder = language.Builder{
	Manifest:   pomFile,
	Extensions: []string{".java", ".kt", ".scala", ".groovy"},
	Mention:    regexp.MustCompile(`\bmvnw?\b`),
	HasTests: func(files domain.Files, dir string) bool {
		return slices.ContainsFunc(files.Paths, func(name string) bool { return language.Within(name, dir) && testSources.MatchString(name) })
	},
}

func checks(files domain.Files) []contracts.Check {
	dirs := builder.Projects(files)
	// A module may lie beside the POM that lists it, and is then checked with that one.
	var listed []string
	for _, dir := range dirs {
		for _, m := range readModules(files.Text, dir)[1:] {
			listed = append(listed, m.dir)
		}
	}
	var all []contracts.Check
	for _, dir := range dirs {
		if !slices.Contains(listed, dir) {
			all = append(all, newCheck(dir, command(files, dir, contracts.Recipe{})))
		}
	}
	return all
}

func newCheck(dir string, command []string) contracts.Check {
	return contracts.Check{
		ID:           "maven-test",
		Dir:          dir,
		Sensor:       "test",
		Command:      command,
		Required:     true,
		Tests:        true,
		FailureClass: language.Runtime,
		TestClass:    language.TestFailure,
	}
}

func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Features)+len(recipe.Tags) > 0 {
		return nil, errors.New(`features and tags mean nothing to Maven. Name profiles in the command, as in test = "mvn test -Pslow"`)
	}
	if !files.Has(path.Join(recipe.Dir, pomFile)) {
		return nil, nil
	}
	return []contracts.Check{newCheck(recipe.Dir, command(files, recipe.Dir, recipe))}, nil
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	if len(scope.Cover) > 0 {
		// This plug-in cannot see which lines run, so to run the tests would only take time.
		return contracts.Report{}, nil
	}
	r := &run{Reading: language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	r.modules = readModules(func(name string) string { return language.Read(site, name) }, check.Dir)
	return r.Done(r.measure(ctx))
}

func dependencies(name string, content []byte) map[string]string {
	versions := map[string]string{}
	project := parseXML(string(content)).child("project")
	if path.Base(name) != pomFile || project == nil {
		return versions
	}
	managed := project.all("dependencyManagement", "dependencies", "dependency")
	for _, dependency := range slices.Concat(project.all("dependencies", "dependency"), managed) {
		version := dependency.value("version")
		if strings.HasPrefix(version, "${") {
			version = cmp.Or(project.value("properties", strings.Trim(version, "${}")), version)
		}
		versions[dependency.value("groupId")+":"+dependency.value("artifactId")] = version
	}
	return versions
}
