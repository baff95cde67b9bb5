// Package golang is the coding domain's plugin for Go.
package golang

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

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
		Toolchain:  domain.Toolchain{ID: "go", Locate: locate, IsManifest: isManifest, Setup: download, Warm: warm},
		Extensions: []string{".go"}, KeyFile: "go.mod", Skips: ignoredByGo,
		Checks: []contracts.Check{
			{Sensor: "build", Required: true, Quick: true, FailureClass: language.Build, Command: []string{"go", "build", "-json", allErrors, "-o", "/dev/null"}},
			{Sensor: "vet", Required: true, Quick: true, FailureClass: language.ToolFailure, Command: vetCommand},
			{Sensor: "fmt", Required: true, FailureClass: language.ToolFailure, Command: []string{"gofmt", "-l"}},
			{
				Sensor: "test", Required: true, Tests: true, FailureClass: language.Runtime, TestClass: language.TestFailure,
				// The sandbox keeps the time, and vet has a check of its own.
				Command: []string{"go", "test", "-json", allErrors, "-count=1", "-timeout=0", "-vet=off"},
			},
		},
		Measure: measure, IsTest: isTest, Review: review, Fix: fix, Direct: direct,
	}
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, units []string) (contracts.Report, error) {
	sense, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the Go plugin has no sensor %q", check.Sensor)
	}
	p := newProject(site, check.Dir)
	err := p.list(ctx, units)
	if err == nil && !p.report.Dark {
		err = sense(p, ctx, check.Command)
	}
	return p.report, err
}

func ignoredByGo(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part == "testdata" || part == "vendor" || strings.HasPrefix(part, "_") || strings.HasPrefix(part, ".")
	})
}

func isTest(name string) bool {
	return strings.HasSuffix(name, "_test.go") || slices.Contains(strings.Split(path.Dir(name), "/"), "testdata")
}

func isManifest(name string) bool {
	return slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}, path.Base(name))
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
