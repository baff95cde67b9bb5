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
)

// New returns the coding domain for the given languages.
func New(plugins ...language.Language) (domain.Domain, error) {
	l := languages(plugins)
	d := domain.Domain{
		ID: "coding", Version: 1,
		Detect:   l.detect,
		Energy:   energy(),
		Suite:    domain.Suite{Checks: l.checks, Measure: l.measure, Cadence: domain.MaxCadence, Risky: l.isManifest},
		HardGate: domain.HardGate{Sensors: []string{"build", "test"}},
		Barrier:  domain.Barrier{Channels: []domain.Channel{protectedPath, newSecret}},
		Direct:   l.direct, Fix: l.fix, IsTest: l.isTest, Review: l.review,
	}
	var faults []error
	for _, plugin := range plugins {
		faults, d.Toolchains = append(faults, plugin.Validate()), append(d.Toolchains, plugin.Toolchain)
	}
	return d, errors.Join(faults...)
}

type languages []language.Language

func (ls languages) named(name string) (language.Language, error) {
	var names []string
	for _, l := range ls {
		if strings.EqualFold(l.Name(), name) {
			return l, nil
		}
		names = append(names, l.Name())
	}
	return language.Language{}, fmt.Errorf("language: %q is not one of %s", name, strings.Join(names, ", "))
}

func (ls languages) ofFile(name string) (language.Language, bool) {
	for _, l := range ls {
		if slices.Contains(l.Extensions, path.Ext(name)) || path.Base(name) == l.KeyFile {
			return l, true
		}
	}
	return language.Language{}, false
}

func keyFiles(l language.Language, files domain.Files) []string {
	return slices.DeleteFunc(slices.Clone(files.Paths), func(name string) bool {
		return path.Base(name) != l.KeyFile || (l.Skips != nil && l.Skips(name))
	})
}

func (ls languages) detect(files domain.Files) domain.Detection {
	var found []string
	for _, l := range ls {
		found = append(found, keyFiles(l, files)...)
	}
	if len(found) == 0 {
		return domain.Detection{}
	}
	return domain.Detection{Activated: true, Confidence: 0.8, Evidence: found}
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
		sought = append(sought, l.KeyFile)
		for _, key := range keyFiles(l, files) {
			for _, check := range l.Checks {
				check.Dir, check.Toolchain = path.Dir(key), l.Name()
				check.ID = path.Join(check.Dir, l.Name()+"-"+check.Sensor)
				checks = append(checks, check)
			}
		}
	}
	if len(checks) == 0 {
		return nil, fmt.Errorf("the workspace has nothing to check: it holds no %s. Name the project's top folder with -C, or create that file", strings.Join(sought, " or "))
	}
	return checks, nil
}

func (ls languages) measure(ctx context.Context, site domain.Site, check contracts.Check, units []string) (contracts.Report, error) {
	l, err := ls.named(check.Toolchain)
	if err != nil {
		return contracts.Report{}, err
	}
	return l.Measure(ctx, site, check, units)
}

func (ls languages) fix(ctx context.Context, site domain.Site, checks []contracts.Check, targets []contracts.Residual) ([]string, error) {
	type project struct{ language, dir string }
	var order []project
	byProject := map[project][]contracts.Residual{}
	for _, check := range checks {
		p := project{check.Toolchain, check.Dir}
		for _, target := range targets {
			if target.Sensor == check.ID {
				order, byProject[p] = append(order, p), append(byProject[p], target)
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
	return slices.Compact(slices.Sorted(slices.Values(ran))), nil
}

func (ls languages) isTest(name string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return l.IsTest(name) })
}

func (ls languages) isManifest(name string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool {
		return l.Toolchain.IsManifest != nil && l.Toolchain.IsManifest(name)
	})
}

func (ls languages) review(name string, before, after []byte) contracts.Review {
	if l, found := ls.ofFile(name); found && l.Review != nil && path.Base(name) != l.KeyFile {
		return l.Review(before, after)
	}
	return contracts.Review{}
}
