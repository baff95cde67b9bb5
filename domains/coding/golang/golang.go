// Package golang is the coding domain's plugin for Go.
//
// Each module gets four checks: go build, go vet, gofmt and go test. The project's CI says which build
// tags they use, and which findings of vet and gofmt reject a change. A changed file that those checks
// leave out gets one more: store_sqlite.go is tested with its tag, and term_windows.go is type-checked for Windows.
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
	"github.com/pawl-dev/pawl/pkg/lists"
)

// sensors run a check's command on the selected packages, and read its output.
var sensors = map[string]func(*project, context.Context) error{
	"build": (*project).build,
	"vet":   (*project).vet,
	"fmt":   (*project).format,
	"test":  (*project).test,
	"types": (*project).types,
}

// Language returns the plugin.
func Language() language.Language {
	return language.Language{
		Toolchain:    domain.Toolchain{ID: "go", Locate: locate, Registries: registries, Warm: warm},
		Aliases:      []string{"golang"},
		Extensions:   []string{".go"},
		Manifests:    manifests,
		Checks:       checks,
		Configure:    configure,
		Reach:        reach,
		Apart:        apart,
		Scaffold:     map[string]string{"go.mod": "module app\n\ngo 1.24\n"},
		Measure:      measure,
		ByHand:       byHand,
		Repeater:     repeater,
		RanNoTest:    ranNoTest,
		IsTest:       isTest,
		Suppression:  suppression,
		Grammar:      grammar,
		Idioms:       idioms,
		Declarations: declarations,
		Review:       review,
		Dependencies: dependencies,
		Fix:          fix,
		Depend:       depend,
		Server:       server,
		Direct:       direct,
	}
}

func measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	sensor, known := sensors[check.Sensor]
	if !known {
		return contracts.Report{}, fmt.Errorf("the Go plugin has no sensor %q", check.Sensor)
	}
	p, err := load(ctx, site, check, scope)
	if err == nil && !p.unloaded {
		err = sensor(p, ctx)
	}
	for _, omission := range p.options.Omitted {
		p.report.Omit(omission.Subject, omission.Detail)
	}
	p.report.Reached = lists.SortedSet(p.report.Reached)
	return p.report.Done(err)
}

// load lists a module as a check builds it.
func load(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (p *project, err error) {
	p = newProject(site, check.Dir)
	p.check = check
	p.scope = scope
	p.options, err = optionsOf(check)
	if err != nil {
		return p, err
	}
	p.env = append(p.env, p.options.Variant.env()...)
	if len(p.options.Variant.Tags) > 0 {
		// A -tags flag takes the place of the one in GOFLAGS.
		s, err := userSettings(ctx)
		if err != nil {
			return p, err
		}
		p.tags = lists.SortedSet(p.options.Variant.Tags, tagsInFlags(s.values["GOFLAGS"]))
	}
	return p, p.list(ctx)
}

var (
	manifests = []string{"go.mod", "go.sum", "go.work", "go.work.sum", "modules.txt"}
	// suppression matches the mark of a generated file, because the check for formatting passes over those.
	suppression = regexp.MustCompile(`(?m)^// Code generated .* DO NOT EDIT\.`)

	packageEnded = regexp.MustCompile(`(?m)^(ok  |\?   )\t.*`)
	testEnded    = regexp.MustCompile(`(?m)^--- (PASS|SKIP)`)
)

// ranNoTest reports whether some output is that of a go test which ran nothing.
func ranNoTest(output string) bool {
	if tests := testEnded.FindAllString(output, -1); len(tests) > 0 {
		return !slices.Contains(tests, "--- PASS")
	}
	packages := packageEnded.FindAllString(output, -1)
	// For the package in the current folder, go test says so on a line of its own.
	if len(packages) == 1 && strings.Contains(output, "warning: no tests to run") {
		return true
	}
	return len(packages) > 0 && lists.All(packages, func(line string) bool { return strings.Contains(line, "[no test") })
}

func dependencies(name string, content []byte) map[string]string {
	versions := map[string]string{}
	file, err := modfile.Parse(name, content, nil)
	if err != nil || path.Base(name) != "go.mod" {
		return versions
	}
	for _, require := range file.Require {
		versions[require.Mod.Path] = require.Mod.Version
	}
	for _, replace := range file.Replace {
		versions[replace.Old.Path] += " => " + replace.New.String()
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
	case r.Class == language.Format && r.Message == notSimplified:
		return "Run gofmt -s -w on " + r.Path + "."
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
