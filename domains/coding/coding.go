// Package coding is the domain of source code, which each project's own compiler, linters and tests measure.
//
// The domain holds what is the same in every language: what a finding weighs, which files no change may touch, and
// how one tree is given another's tests. For all else it asks the plug-in of the language that a file or a check belongs to.
// A build chooses its languages:
//
//	code, err := coding.New(golang.Language(), python.Language())
//
// Package [language] says how to write another.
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
	ls := languages(plugins)
	d := domain.Domain{
		ID:      "coding",
		Version: 1,
		Detect:  ls.detect,
		Energy:  energy(),
		Suite: domain.Suite{
			Checks:    ls.checks,
			Configure: ls.configure,
			Reach:     ls.reach,
			Apart:     ls.apart,
			Scaffold:  ls.scaffold,
			Measure:   ls.measure,
			Repeater:  ls.repeater,
			RanNoTest: ls.ranNoTest,
			ByHand:    ls.byHand,
			Cadence:   domain.MaxCadence,
			Risky:     ls.isManifest,
		},
		HardGate: domain.HardGate{Sensors: []string{"build", "test"}},
		Barrier:  domain.Barrier{Channels: []domain.Channel{protectedPath, newSecret}},
		Direct:   ls.direct,
		Search:   domain.Search{Strategies: strategies},
		Planning: planning(),
		Fix:      ls.fix,
		Graft:    ls.graft,
		Review:   ls.review,
		Edits:    ls.edits,
		Faults:   ls.faults,
		Doubts:   ls.doubts,
		Depend:   ls.depend,
		Server:   ls.server,
	}
	var faults []error
	for _, plugin := range plugins {
		faults = append(faults, plugin.Validate())
		d.Toolchains = append(d.Toolchains, plugin.Toolchain)
		d.Litter = append(d.Litter, plugin.Litter...)
	}
	return d, errors.Join(faults...)
}

// languages holds a build's plug-ins. Most of its methods implement the member of domain.Domain that has the same name.
type languages []language.Language

// named returns the language that has a name or an alias. With an error it returns the zero Language, whose members are all nil.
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

// isSource reports whether a file is written in one of the languages.
func (ls languages) isSource(name string) bool {
	_, found := ls.ofSource(name)
	return found
}

// isManifest reports whether a file describes a project or locks its dependencies, in any of the languages.
func (ls languages) isManifest(name string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return language.Named(name, l.Manifests...) })
}
