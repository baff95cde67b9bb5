// Package coding is the domain of source code, measured by each project's own
// compiler, linters and tests. Languages are its plugins.
package coding

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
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
