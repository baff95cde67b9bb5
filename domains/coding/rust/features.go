package rust

import (
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// featureNames lists a member's features. An optional dependency is one too, unless a feature names it with "dep:".
func (m *member) featureNames() []string {
	names := slices.Collect(maps.Keys(m.Features))
	entries := slices.Concat(slices.Collect(maps.Values(m.Features))...)
	for _, d := range m.dependencies {
		if d.optional && !slices.Contains(entries, "dep:"+d.key) {
			names = append(names, d.key)
		}
	}
	return lists.SortedSet(names)
}

// definition returns what a feature turns on, with the manifest's entry for each optional dependency among that.
func (m *member) definition(feature string) map[string]any {
	entries, declared := m.Features[feature]
	if !declared {
		entries = []string{feature}
	}
	definition := map[string]any{}
	for _, entry := range entries {
		dependency, _ := m.Dependencies[strings.TrimPrefix(entry, "dep:")].(language.Table)
		definition[entry] = dependency
	}
	return definition
}

// accepts reports whether cargo would take a feature for this member: one of its own, or one of a dependency's.
func (m *member) accepts(feature string) bool {
	owner, rest, qualified := strings.Cut(feature, "/")
	switch {
	case !qualified:
		return slices.Contains(m.featureNames(), feature)
	case owner == m.name:
		return m.accepts(rest)
	default:
		return slices.ContainsFunc(m.dependencies, func(d dependency) bool { return d.key == strings.TrimSuffix(owner, "?") })
	}
}

// resolution holds the features that a command turns on in the members of a workspace.
// It does not see those that a package from a registry turns on in a member.
type resolution struct {
	layout  *layout
	tested  []*member
	enabled map[*member]map[string]bool
}

func (l *layout) resolve(call invocation) resolution {
	r := resolution{layout: l, tested: l.selected(call), enabled: map[*member]map[string]bool{}}
	for _, m := range r.tested {
		r.include(m)
		asked := lists.Only(call.features, m.accepts)
		if call.allFeatures {
			asked = append(asked, m.featureNames()...)
		}
		if !call.noDefaults {
			asked = append(asked, "default")
		}
		for _, feature := range asked {
			r.enable(m, strings.TrimPrefix(feature, m.name+"/"))
		}
	}
	return r
}

// include brings a member into the build, with the members that it always depends on.
func (r resolution) include(m *member) {
	if r.enabled[m] != nil {
		return
	}
	r.enabled[m] = map[string]bool{}
	for _, d := range m.dependencies {
		if !d.optional && (!d.dev || slices.Contains(r.tested, m)) {
			r.depend(d)
		}
	}
}

func (r resolution) depend(d dependency, more ...string) {
	m := r.layout.memberAt(d.dir)
	if m == nil {
		return
	}
	r.include(m)
	if !d.noDefaults {
		r.enable(m, "default")
	}
	for _, feature := range slices.Concat(d.features, more) {
		r.enable(m, feature)
	}
}

// enable turns on an entry of a list of features, and all that it implies.
func (r resolution) enable(m *member, entry string) {
	if r.enabled[m][entry] {
		return
	}
	r.enabled[m][entry] = true
	for _, implied := range m.Features[entry] {
		r.enable(m, implied)
	}
	key, feature, qualified := strings.Cut(strings.TrimPrefix(entry, "dep:"), "/")
	key, weak := strings.CutSuffix(key, "?")
	for _, d := range m.dependencies {
		switch {
		case d.key != key || d.dev:
		case weak && d.optional && !r.enabled[m][key] && !r.enabled[m]["dep:"+key]:
		case qualified:
			r.depend(d, feature)
			if d.optional && m.accepts(key) {
				r.enable(m, key)
			}
		case d.optional:
			r.depend(d)
		}
	}
}

// coverage lists what the command tests: each member by its name, and each of their features as "member/feature".
func (r resolution) coverage() (covered []string) {
	for _, m := range r.tested {
		covered = append(covered, m.name)
		for _, feature := range r.featuresOf(m) {
			if feature != "default" {
				covered = append(covered, m.name+"/"+feature)
			}
		}
	}
	return covered
}

func (r resolution) featuresOf(m *member) []string {
	if m == nil {
		return nil
	}
	return lists.Only(m.featureNames(), func(feature string) bool { return r.enabled[m][feature] })
}

// qualified returns a command's features with the name of the member before each, so that more members can join the command.
func (l *layout) qualified(call invocation) (features []string) {
	for _, m := range l.selected(call) {
		for _, feature := range lists.Only(call.features, m.accepts) {
			if !strings.Contains(feature, "/") {
				feature = m.name + "/" + feature
			}
			features = append(features, feature)
		}
	}
	return lists.SortedSet(features)
}

// joined returns a command that tests the members of two, each with its own features.
func (l *layout) joined(a, b invocation) invocation {
	both := a
	both.workspace = false
	both.excluded = nil
	both.packages = lists.SortedSet(memberNames(l.selected(a)), memberNames(l.selected(b)))
	both.features = lists.SortedSet(l.qualified(a), l.qualified(b))
	return both
}

// tidied returns a command in the shortest words that mean the same.
func (l *layout) tidied(call invocation) invocation {
	selected := l.selected(call)
	call.features = lists.Only(call.features, func(feature string) bool {
		return slices.ContainsFunc(selected, func(m *member) bool { return m.accepts(feature) })
	})
	if len(selected) == 1 {
		call.features = unqualified(call.features, selected[0].name)
	}
	switch {
	case len(call.packages) == 0:
	case slices.Equal(selected, l.selected(invocation{})):
		call.packages = nil
	case len(selected) == len(l.members):
		call.packages = nil
		call.workspace = true
	}
	return call
}

func unqualified(features []string, name string) (plain []string) {
	for _, feature := range features {
		plain = append(plain, strings.TrimPrefix(feature, name+"/"))
	}
	return lists.SortedSet(plain)
}
