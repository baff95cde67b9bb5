// Package coding is the domain of source code, measured by each project's own
// compiler, linters and tests. Languages are its plugins.
package coding

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// New returns the coding domain for the given languages.
func New(plugins ...language.Language) (domain.Domain, error) {
	l := languages(plugins)
	d := domain.Domain{
		ID: "coding", Version: 1,
		Detect: l.detect,
		Energy: energy(),
		Suite: domain.Suite{
			Checks: l.checks, Scaffold: l.scaffold, Measure: l.measure, Repeater: l.repeater, RanNoTest: l.ranNoTest,
			Configure: l.configure, Reach: l.reach, Cadence: domain.MaxCadence, Risky: l.isManifest,
		},
		HardGate: domain.HardGate{Sensors: []string{"build", "test"}},
		Barrier:  domain.Barrier{Channels: []domain.Channel{protectedPath, newSecret}},
		Direct:   l.direct, Fix: l.fix, Graft: l.graft, Review: l.review, Depend: l.depend, Server: l.server,
		Search: domain.Search{Strategies: strategies}, Planning: planning(),
	}
	var faults []error
	for _, plugin := range plugins {
		faults = append(faults, plugin.Validate())
		d.Toolchains = append(d.Toolchains, plugin.Toolchain)
		d.Litter = append(d.Litter, plugin.Litter...)
	}
	return d, errors.Join(faults...)
}

type languages []language.Language

func (ls languages) named(name string) (language.Language, error) {
	var names []string
	for _, l := range ls {
		if strings.EqualFold(l.Name(), name) || slices.Contains(l.Aliases, strings.ToLower(name)) {
			return l, nil
		}
		names = append(names, l.Name())
	}
	return language.Language{}, fmt.Errorf("language: %q is not one of %s", name, strings.Join(names, ", "))
}

// ofSource returns the language that a file is written in.
func (ls languages) ofSource(name string) (language.Language, bool) {
	for _, l := range ls {
		if slices.Contains(l.Extensions, path.Ext(name)) {
			return l, true
		}
	}
	return language.Language{}, false
}

func (ls languages) isManifest(name string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return language.Named(name, l.Manifests...) })
}

func (ls languages) detect(files domain.Files) (d domain.Detection) {
	for _, l := range ls {
		for _, check := range l.Checks(files) {
			found := lists.Without(files.Paths, func(name string) bool { return path.Dir(name) != check.Dir || !language.Named(name, l.Manifests...) })
			if len(found) == 0 {
				found = []string{"the " + l.Name() + " files in " + check.Dir}
			}
			d = domain.Detection{Activated: true, Confidence: 0.8, Evidence: lists.SortedSet(append(d.Evidence, found...))}
		}
	}
	return d
}

func (ls languages) checks(files domain.Files, only string) ([]contracts.Check, error) {
	if only != "" {
		l, err := ls.named(only)
		if err != nil {
			return nil, contracts.Fail(contracts.ReasonInvalidGoal, err)
		}
		ls = languages{l}
	}
	var checks []contracts.Check
	var sought []string
	for _, l := range ls {
		sought = append(sought, l.Manifests[0])
		checks = append(checks, stamped(l, l.Checks(files))...)
	}
	if len(checks) == 0 {
		return nil, fmt.Errorf("the workspace has nothing to check: it holds no project with a %s. Name the project's top folder with -C, start a project with pawl run --language NAME, or declare checks with pawl init", strings.Join(sought, " or "))
	}
	markBystanders(files, checks)
	return checks, nil
}

func (ls languages) scaffold(name string) map[string]string {
	l, _ := ls.named(name) // no language has no scaffold
	return l.Scaffold
}

func (ls languages) ranNoTest(output string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return l.RanNoTest != nil && l.RanNoTest(output) })
}

func (ls languages) measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	l, err := ls.named(check.Toolchain)
	if err != nil {
		return contracts.Report{}, err
	}
	if info, err := site.Files.Stat(check.Dir); err != nil || !info.IsDir() {
		gone := contracts.Diagnostic{Class: language.Manifest, Path: check.Dir, Message: "the project's folder is gone"}
		return contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{gone}}, nil //nolint:nilerr // the tree's fault, and so a finding
	}
	return l.Measure(ctx, site, check, scope)
}

func (ls languages) repeater(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error) {
	if l, _ := ls.named(check.Toolchain); l.Repeater != nil && slices.ContainsFunc(site.Paths, func(name string) bool { return path.Dir(name) == check.Dir }) {
		return l.Repeater(ctx, site, check, scope)
	}
	return nil, nil
}

func (ls languages) fix(ctx context.Context, site domain.Site, checks []contracts.Check, targets []contracts.Residual) ([]string, error) {
	type project struct{ language, dir string }
	var order []project
	byProject := map[project][]contracts.Residual{}
	for _, check := range checks {
		p := project{check.Toolchain, check.Dir}
		for _, target := range targets {
			if target.Sensor == check.ID && check.Toolchain != "" && !check.Hidden && target.Class != language.TestFailure {
				order = append(order, p)
				byProject[p] = append(byProject[p], target)
			}
		}
	}
	var ran []string
	for _, p := range slices.Compact(order) {
		l, err := ls.named(p.language)
		if err == nil && l.Fix != nil {
			var fixers []string
			fixers, err = l.Fix(ctx, site, p.dir, byProject[p])
			ran = append(ran, fixers...)
		}
		if err != nil {
			return nil, err
		}
	}
	return lists.SortedSet(ran), nil
}

func (ls languages) depend(ctx context.Context, site domain.Site, project contracts.Check, change domain.Dependency) error {
	if l, _ := ls.named(project.Toolchain); l.Depend != nil {
		return l.Depend(ctx, site, project.Dir, change)
	}
	return errors.New("there is no tool for this language's dependencies: edit the manifest")
}

func (ls languages) server(ctx context.Context, name string) (domain.Server, error) {
	if l, _ := ls.ofSource(name); l.Server != nil {
		return l.Server(ctx, name)
	}
	return domain.Server{}, fmt.Errorf("there is no language server for %s", name)
}
