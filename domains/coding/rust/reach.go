package rust

import (
	"math/bits"
	"path"
	"reflect"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// maxReachingSuites is how many more times the tests may run. Further sets of features are only type-checked.
	maxReachingSuites = 3
	// maxAskedFeatures bounds the search for the features that satisfy one condition.
	maxAskedFeatures = 8
)

// need is some changed code of one tree, with each of the routes by which it can be compiled.
type need struct {
	layout *layout
	member *member
	routes []route
}

// reaching is a command that compiles code which the stock checks leave out, and the needs that it meets.
type reaching struct {
	call  invocation
	needs []need
}

// reach implements language.Language.Reach.
func reach(base, candidate domain.Files, checks []contracts.Check, changed []string) (more []contracts.Check) {
	changed = lists.Only(changed, func(name string) bool { return path.Ext(name) == ".rs" || path.Base(name) == "Cargo.toml" })
	suites := map[string][]invocation{}
	var dirs []string
	for _, check := range checks {
		check = upgraded(check)
		if check.Tests && len(check.Command) > 0 && check.Command[0] == "cargo" && len(changed) > 0 {
			suites[check.Dir] = append(suites[check.Dir], parseInvocation(check.Command))
			dirs = append(dirs, check.Dir)
		}
	}
	for _, dir := range lists.SortedSet(dirs) {
		before := readLayout(base, dir)
		after := readLayout(candidate, dir)
		var planned []reaching
		// The base comes first, so that a candidate cannot talk its way out of a suite that the base can run.
		for _, n := range slices.Concat(before.needs(changed, after), after.needs(changed, before)) {
			if !slices.ContainsFunc(suites[dir], n.isMetBy) {
				planned = plan(planned, n, suites[dir][0])
			}
		}
		ids := checkIDs(checks, dir)
		for i, p := range planned {
			call := p.needs[len(p.needs)-1].layout.tidied(p.call)
			isOneTooMany := len(lists.Only(planned[:i], reaching.runsTests)) >= maxReachingSuites
			// Tests that the change has moved out of the project's sight must count as lost, so they are not run.
			if p.runsTests() && (isOneTooMany || hidesTests(before, after, suites[dir], p.call)) {
				call = invocation{verb: "check", packages: call.packages, features: call.features, noDefaults: call.noDefaults}
				call.targets = []string{"--tests"}
			}
			check := extraCheck(dir, call, ids)
			ids = append(ids, check.ID)
			more = append(more, check)
		}
	}
	return more
}

func (r reaching) runsTests() bool { return r.call.verb == "test" }

func checkIDs(checks []contracts.Check, dir string) (ids []string) {
	for _, check := range checks {
		if check.Dir == dir {
			ids = append(ids, path.Base(check.ID))
		}
	}
	return ids
}

// needs returns this tree's side of a change: each changed file, and each guarded stretch of it that the other tree lacks.
func (l *layout) needs(changed []string, other *layout) (needs []need) {
	for _, name := range lists.Only(changed, l.files.Has) {
		if path.Base(name) == "Cargo.toml" {
			needs = append(needs, l.needsOfManifest(path.Dir(name), other)...)
			continue
		}
		m := l.owner(name)
		if m == nil {
			continue
		}
		for _, c := range parseGuards(l.files.Text(name)).conditionsOfChanges(parseGuards(other.files.Text(name))) {
			n := need{layout: l, member: m}
			for _, r := range l.outline(m).routes[name] {
				n.routes = append(n.routes, r.under(c))
			}
			needs = append(needs, n)
		}
	}
	return needs
}

// needsOfManifest returns the features of a member that the other tree defines differently, or with another optional dependency.
func (l *layout) needsOfManifest(dir string, other *layout) (needs []need) {
	m := l.memberAt(dir)
	counterpart := other.memberAt(dir)
	if m == nil || counterpart == nil {
		return nil
	}
	for _, feature := range m.featureNames() {
		if !reflect.DeepEqual(m.definition(feature), counterpart.definition(feature)) {
			library := route{kind: "lib", built: true, tested: true, condition: condition{name: "feature", value: feature}}
			needs = append(needs, need{layout: l, member: m, routes: []route{library}})
		}
	}
	return needs
}

// owner returns the innermost member that holds a file, or else any whose modules lead to it.
func (l *layout) owner(name string) *member {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		m := l.memberAt(dir)
		if m != nil && len(l.outline(m).routes[name]) > 0 {
			return m
		}
		if dir == "." {
			return l.find(func(m *member) bool { return len(l.outline(m).routes[name]) > 0 })
		}
	}
}

func (n need) isMetBy(call invocation) bool { return n.isMetUnder(n.layout.resolve(call), call) }

// isMetUnder is isMetBy for a command whose features are resolved already.
func (n need) isMetUnder(resolved resolution, call invocation) bool {
	on := host()
	if len(call.platforms) > 0 {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.triple == call.platforms[0] })
		on = platforms[max(i, 0)]
	}
	if !slices.Contains(resolved.tested, n.member) {
		return false
	}
	return slices.ContainsFunc(n.routes, func(r route) bool {
		config := configuration{features: resolved.enabled[n.member], platform: on}
		named := call.names(r.kind, r.name, r.tested)
		byDefault := len(call.targets) == 0 && call.verb == "test" && r.built
		if (named || byDefault || r.kind == "lib" || r.kind == "custom-build") && r.condition.under(config) != no {
			return true
		}
		config.test = true
		withTests := call.verb == "test" || slices.Contains(call.targets, "--tests") || r.kind == "test" || r.kind == "bench"
		return (named || byDefault) && withTests && r.condition.under(config) != no
	})
}

// plan returns the commands with a need met too, by one that is there if it can be.
func plan(planned []reaching, n need, primary invocation) []reaching {
	if slices.ContainsFunc(planned, func(p reaching) bool { return n.isMetBy(p.call) }) {
		return planned
	}
	call, found := n.solve(primary)
	if !found {
		return planned
	}
	for i, p := range planned {
		if !alike(p.call, call) {
			continue
		}
		both := reaching{call: p.call, needs: append(slices.Clone(p.needs), n)}
		both.call.packages = lists.SortedSet(p.call.packages, call.packages)
		both.call.features = lists.SortedSet(p.call.features, call.features)
		unmet := slices.ContainsFunc(both.needs, func(n need) bool { return !n.isMetBy(both.call) })
		if !unmet && (len(call.platforms) > 0 || !n.layout.resolve(both.call).isRefused(host())) {
			planned[i] = both
			return planned
		}
	}
	return append(planned, reaching{call: call, needs: []need{n}})
}

// alike reports whether two commands differ only in their members and in the features that they name.
func alike(a, b invocation) bool {
	sameFlags := a.verb == b.verb && a.toolchain == b.toolchain && a.noDefaults == b.noDefaults && a.allFeatures == b.allFeatures
	return sameFlags && slices.Equal(a.targets, b.targets) && slices.Equal(a.platforms, b.platforms)
}

// solve returns a command that meets a need: one that runs the tests here if that can be, and else one that type-checks.
func (n need) solve(primary invocation) (invocation, bool) {
	for _, on := range slices.Concat([]platform{host()}, platforms) {
		for _, r := range n.routes {
			for _, call := range n.featureChoices(r, primary) {
				resolved := n.layout.resolve(call)
				if r.isPossible(resolved.enabled[n.member], on) && !resolved.isRefused(on) {
					return n.command(call, r, on), true
				}
			}
		}
	}
	return invocation{}, false
}

func (r route) isPossible(features map[string]bool, on platform) bool {
	plain := r.condition.under(configuration{features: features, platform: on})
	testing := r.condition.under(configuration{features: features, platform: on, test: true})
	return max(plain, testing) != no
}

// featureChoices lists the sets of features worth trying for a route, from the nearest to the main suite's to the furthest.
func (n need) featureChoices(r route, primary invocation) (choices []invocation) {
	asked := lists.Only(r.condition.features(), n.member.accepts)
	asked = asked[:min(len(asked), maxAskedFeatures)]
	subsets := make([]uint, 1<<len(asked))
	for i := range subsets {
		subsets[i] = uint(i)
	}
	slices.SortStableFunc(subsets, func(a, b uint) int { return bits.OnesCount(a) - bits.OnesCount(b) })
	starts := []invocation{{features: primary.features, noDefaults: primary.noDefaults}, {}, {noDefaults: true}}
	for _, start := range starts {
		for _, subset := range subsets {
			call := invocation{verb: "test", packages: []string{n.member.name}, noDefaults: start.noDefaults}
			call.features = slices.Clone(start.features)
			for i, feature := range asked {
				if subset&(1<<i) != 0 {
					call.features = append(call.features, feature)
				}
			}
			call.features = n.layout.qualified(call)
			choices = append(choices, call)
		}
	}
	return choices
}

// command completes a choice of features that lets a route be compiled for a platform.
func (n need) command(call invocation, r route, on platform) invocation {
	resolved := n.layout.resolve(call)
	features := resolved.enabled[n.member]
	unstable := resolved.needsNightly() || resolved.certainly(n.member, on, r.nightly)
	if unstable && !n.layout.pinsNightly() {
		call.toolchain = "nightly"
	}
	if on == host() && r.built && call.toolchain == "" {
		return call
	}
	call.verb = "check"
	switch {
	case r.kind == "test" || r.kind == "bench" || r.kind == "example":
		call.targets = []string{"--" + r.kind + "=" + r.name}
	case r.condition.under(configuration{features: features, platform: on}) == no:
		call.targets = []string{"--tests"}
	case r.kind == "bin":
		call.targets = []string{"--bins"}
	}
	if on == host() {
		return call
	}
	// Any of these will do, and the check takes the first that is installed.
	for _, other := range platforms {
		if r.isPossible(features, other) && !resolved.isRefused(other) {
			call.platforms = append(call.platforms, other.triple)
		}
	}
	return call
}
