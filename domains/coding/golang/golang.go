// Package golang is the coding domain's plugin for Go.
package golang

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// Without this the compiler stops after ten errors, and fixing one would reveal another.
const allErrors = "-gcflags=-e"

// A sensor adds the packages or files to a check's command, runs it and reads its output.
type sensor func(p *project, ctx context.Context, command []string) error

var (
	sensors = map[string]sensor{"build": (*project).build, "vet": (*project).vet, "fmt": (*project).format, "test": (*project).test}

	vetCommand = []string{"go", "vet", "-json", allErrors}
)

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain: domain.Toolchain{ID: "go", Locate: locate, Warm: warm}, Aliases: []string{"golang"},
		Extensions: []string{".go"}, Manifests: manifests,
		Checks: checks, Measure: measure, Repeater: repeater, RanNoTest: ranNoTest,
		Scaffold: map[string]string{"go.mod": "module app\n\ngo 1.24\n"},
		IsTest:   isTest, Suppression: suppression,
		Declarations: declarations, Review: review, Dependencies: dependencies, Fix: fix, Direct: direct,
		Depend: depend, Server: server,
	}
}

func checks(files domain.Files) (all []contracts.Check) {
	for _, name := range files.Paths {
		if path.Base(name) != "go.mod" || ignoredByGo(name) || language.Foreign(name) {
			continue
		}
		for _, check := range []contracts.Check{
			{Sensor: "build", Quick: true, FailureClass: language.Build, Command: []string{"go", "build", "-json", allErrors, "-o", "/dev/null"}},
			{Sensor: "vet", Quick: true, FailureClass: language.ToolFailure, Command: vetCommand},
			{Sensor: "fmt", FailureClass: language.ToolFailure, Command: []string{"gofmt", "-l"}},
			{
				Sensor: "test", Tests: true, Divisible: true, FailureClass: language.Runtime, TestClass: language.TestFailure,
				// The sandbox keeps the time, and vet has a check of its own.
				Command: []string{"go", "test", "-json", allErrors, "-count=1", "-timeout=0", "-vet=off"},
			},
		} {
			check.ID, check.Dir, check.Required = "go-"+check.Sensor, path.Dir(name), true
			all = append(all, check)
		}
	}
	return all
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	sense, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the Go plugin has no sensor %q", check.Sensor)
	}
	p, err := load(ctx, site, check.Dir, scope)
	if err == nil && !p.report.Dark {
		err = sense(p, ctx, check.Command)
	}
	return p.report.Done(err)
}

func load(ctx context.Context, site domain.Site, dir string, scope contracts.Scope) (*project, error) {
	p := newProject(site, dir)
	p.scope = scope
	for _, t := range scope.Tests {
		scope.Units = append(slices.Clip(scope.Units), t.Unit)
	}
	return p, p.list(ctx, scope.Units)
}

var (
	manifests = []string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}
	// The check for formatting passes over generated files.
	suppression = regexp.MustCompile(`(?m)^// Code generated .* DO NOT EDIT\.`)

	packageEnded = regexp.MustCompile(`(?m)^(ok  |\?   )\t.*`)
	testEnded    = regexp.MustCompile(`(?m)^--- (PASS|SKIP)`)
)

func ranNoTest(output string) bool {
	packages, tests := packageEnded.FindAllString(output, -1), testEnded.FindAllString(output, -1)
	if len(tests) > 0 {
		return !slices.Contains(tests, "--- PASS")
	}
	// For the package in the current folder, go test says so on a line of its own.
	tested := slices.DeleteFunc(slices.Clone(packages), func(line string) bool { return strings.Contains(line, "[no test") })
	return len(packages) > 0 && (len(tested) == 0 || (len(packages) == 1 && strings.Contains(output, "warning: no tests to run")))
}

func dependencies(name string, content []byte) map[string]string {
	versions := map[string]string{}
	if file, err := modfile.Parse(name, content, nil); err == nil && path.Base(name) == "go.mod" {
		for _, require := range file.Require {
			versions[require.Mod.Path] = require.Mod.Version
		}
		for _, replace := range file.Replace {
			versions[replace.Old.Path] += " => " + replace.New.String()
		}
	}
	return versions
}

func ignoredByGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

func isTest(name string) bool {
	return strings.HasSuffix(name, "_test.go") || slices.Contains(strings.Split(path.Dir(name), "/"), "testdata")
}

func direct(r contracts.Residual) string {
	name, undefined := strings.CutPrefix(r.Message, "undefined: ")
	switch {
	case r.Class == language.Format:
		return "Run gofmt -w on " + r.Path + "."
	case r.Class != language.Type:
		return ""
	case undefined:
		return "Declare " + name + ", import its package, or correct its spelling. Search for it first."
	case unusedImport.MatchString(r.Message):
		return "Remove the import, unless the code that should use it is missing."
	case strings.HasPrefix(r.Message, "declared and not used"):
		return "Use the variable where it was meant to be used, or remove it."
	default:
		return ""
	}
}
