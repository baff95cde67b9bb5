package rust

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxSuites is the most sets of features that every tree is tested with. Each costs a build and a run of the tests.
const maxSuites = 3

// defaultSuite is for a project that does not show how it is tested.
func (l *layout) defaultSuite() invocation {
	return invocation{verb: "test", workspace: !l.namesDefaultMembers()}
}

// suites chooses among the test commands of the project's CI. The first is the main one.
// It also returns the commands that test a member or a feature which the chosen ones do not.
func (l *layout) suites(calls []automatedCall) (chosen []invocation, omitted []contracts.Omission) {
	type refusal struct {
		call invocation
		why  string
	}
	var usable []invocation
	var refused []refusal
	for _, call := range l.callsOf(calls, "test") {
		for _, suite := range l.suitesOf(call) {
			why := l.obstacleTo(call, suite)
			if why == "" {
				usable = l.withSuite(usable, suite)
			} else {
				suite.platforms = call.platforms
				refused = append(refused, refusal{suite, why})
			}
		}
	}
	usable = l.joinedByMember(usable)
	chosen = []invocation{l.mainSuite(usable)}
	for len(chosen) < maxSuites {
		next, found := l.nextSuite(usable, chosen)
		if !found {
			break
		}
		taken := append(slices.Clone(chosen), next)
		waiting := lists.Only(usable, func(suite invocation) bool { return l.gain(suite, taken) > 0 })
		if len(taken)+len(waiting) > maxSuites {
			next = l.widened(next, usable, chosen)
		}
		chosen = append(chosen, next)
	}
	// These come first, since a command that could run here may be in the CI for other platforms too.
	for _, suite := range slices.Backward(usable) {
		const why = "Pawl tests at most three sets of features. Name those that matter most with features in pawl.toml"
		refused = slices.Insert(refused, 0, refusal{suite, why})
	}
	said := slices.Clone(chosen)
	for _, r := range refused {
		if l.gain(r.call, said) > 0 {
			said = append(said, r.call)
			omitted = append(omitted, contracts.Omission{Subject: l.tidied(r.call).String(), Detail: "the project's CI runs it, but " + r.why})
		}
	}
	for i := range chosen {
		chosen[i] = l.tidied(chosen[i])
	}
	return chosen, omitted
}

// suitesOf returns what Pawl keeps of a test command. Of the many sets that cargo-hack goes through, those are the default and the widest.
func (l *layout) suitesOf(call automatedCall) []invocation {
	if call.hasOption("--no-run") || slices.Contains(call.trailing, "--ignored") {
		return nil
	}
	suite := invocation{
		verb: "test", workspace: call.workspace, packages: call.packages, excluded: call.excluded,
		features: call.features, allFeatures: call.allFeatures, noDefaults: call.noDefaults,
		trailing: harnessOptions(call),
	}
	choosesProfile := func(option string) bool { return option == "--release" || strings.HasPrefix(option, "--profile=") }
	suite.options = lists.Only(call.options, choosesProfile)
	for _, flag := range call.targets {
		if flag == "--all-targets" {
			flag = "--tests"
		}
		if isSuiteTarget(flag) {
			suite.targets = lists.SortedSet(suite.targets, []string{flag})
		}
	}
	if len(call.targets) > 0 && len(suite.targets) == 0 {
		return nil
	}
	if !call.hasOption("--feature-powerset", "--each-feature") {
		return []invocation{suite}
	}
	widest := suite
	skipped := call.listed("--exclude-features", "--skip")
	included := call.listed("--include-features")
	for _, m := range l.selected(suite) {
		for _, feature := range m.featureNames() {
			_, declared := m.Features[feature]
			if declared && feature != "default" && !slices.Contains(skipped, feature) && (included == nil || slices.Contains(included, feature)) {
				widest.features = lists.SortedSet(widest.features, []string{feature})
			}
		}
	}
	return []invocation{suite, widest}
}

// isSuiteTarget reports whether a flag names targets that a plain cargo test runs too.
func isSuiteTarget(flag string) bool {
	name, _, _ := strings.Cut(flag, "=")
	return slices.Contains([]string{"--lib", "--bins", "--bin", "--tests", "--test", "--doc"}, name)
}

// harnessOptions returns those arguments of the test programs on which the tests' results may depend.
func harnessOptions(call automatedCall) (options []string) {
	harness := parseInvocation(slices.Concat([]string{"cargo", "test"}, call.trailing))
	threads := append(harness.listed("--test-threads"), variable(call.step, "RUST_TEST_THREADS"))
	if threads[0] == "1" {
		options = append(options, "--test-threads=1")
	}
	// Pawl's own filters are not exact. Without that flag, a skip would take more tests with it.
	if harness.hasOption("--exact") {
		return options
	}
	return append(options, flagged("--skip", harness.listed("--skip"))...)
}

func (l *layout) obstacleTo(call automatedCall, suite invocation) string {
	resolved := l.resolve(suite)
	switch {
	case call.obstacle() != "":
		return call.obstacle()
	case buildingFlag.MatchString(call.rustFlags):
		return "it needs RUSTFLAGS=" + call.rustFlags
	case suite.hasDefaultFeatures():
		return ""
	case !l.pinsNightly() && resolved.needsNightly():
		return "it needs a nightly toolchain"
	case resolved.isRefused(host()) || (call.hasOption("--mutually-exclusive-features") && len(suite.features) > len(call.features)):
		return "its features cannot all be on at once"
	default:
		return ""
	}
}

// withSuite adds a command to a list. Commands for the same members and features become one, with the targets of both.
func (l *layout) withSuite(suites []invocation, suite invocation) []invocation {
	coverage := l.resolve(suite).coverage()
	i := slices.IndexFunc(suites, func(other invocation) bool { return slices.Equal(l.resolve(other).coverage(), coverage) })
	if i < 0 {
		return append(suites, suite)
	}
	known := &suites[i]
	both := lists.SortedSet(known.targets, suite.targets)
	if len(known.targets) == 0 || len(suite.targets) == 0 || (slices.Contains(both, "--doc") && len(both) > 1) {
		both = nil
	}
	if suite.hasDefaultFeatures() && !known.hasDefaultFeatures() {
		*known = suite
	}
	known.targets = both
	if len(suite.options) == 0 {
		known.options = nil
	}
	return suites
}

// joinedByMember makes one command of those that test different members in the same way.
func (l *layout) joinedByMember(suites []invocation) (joined []invocation) {
	// That the doctests run with the default features does not show that the other tests can.
	isPlain := func(suite invocation) bool {
		return suite.hasDefaultFeatures() && !slices.Equal(suite.targets, []string{"--doc"})
	}
	for _, suite := range suites {
		if isPlain(suite) {
			suite.targets = nil
		}
		i := slices.IndexFunc(joined, func(other invocation) bool {
			if isPlain(suite) || isPlain(other) {
				return isPlain(suite) == isPlain(other)
			}
			shared := slices.ContainsFunc(l.selected(suite), func(m *member) bool { return slices.Contains(l.selected(other), m) })
			return alike(suite, other) && !shared
		})
		if i < 0 {
			joined = append(joined, suite)
		} else {
			joined[i] = l.joined(joined[i], suite)
		}
	}
	return joined
}

// mainSuite has the default features, unless the CI tests the default members with others only. It runs all of their targets.
func (l *layout) mainSuite(usable []invocation) invocation {
	defaults := l.selected(invocation{})
	whole := lists.Only(usable, func(suite invocation) bool {
		tested := l.selected(suite)
		missing := slices.ContainsFunc(defaults, func(m *member) bool { return !slices.Contains(tested, m) })
		return !missing && (len(suite.targets) == 0 || slices.Contains(suite.targets, "--tests"))
	})
	if i := slices.IndexFunc(whole, invocation.hasDefaultFeatures); i >= 0 {
		return whole[i]
	}
	if len(whole) == 0 {
		return l.defaultSuite()
	}
	widest := slices.MaxFunc(whole, func(a, b invocation) int { return l.gain(a, nil) - l.gain(b, nil) })
	widest.targets = nil
	return widest
}

// nextSuite returns the command that adds most. Once all is covered,
// that is the one with the fewest features, for the code that they turn off.
func (l *layout) nextSuite(usable, chosen []invocation) (invocation, bool) {
	if len(usable) == 0 {
		return invocation{}, false
	}
	best := slices.MaxFunc(usable, func(a, b invocation) int { return l.gain(a, chosen) - l.gain(b, chosen) })
	if l.gain(best, chosen) > 0 {
		return best, true
	}
	lean := lists.Only(usable, func(suite invocation) bool { return suite.noDefaults })
	if len(lean) == 0 || slices.ContainsFunc(chosen, func(suite invocation) bool { return suite.noDefaults }) {
		return invocation{}, false
	}
	return slices.MinFunc(lean, func(a, b invocation) int { return len(a.features) - len(b.features) }), true
}

// widened gives a command the features of the others, for when there is no room for them all.
// Features are meant to add up, so it takes all that the library does not refuse.
func (l *layout) widened(wide invocation, usable, chosen []invocation) invocation {
	for _, suite := range usable {
		if !alike(wide, suite) || l.gain(suite, append(slices.Clone(chosen), wide)) == 0 {
			continue
		}
		both := l.joined(wide, suite)
		if !l.resolve(both).isRefused(host()) {
			wide = both
		}
	}
	return wide
}

// gain counts the members and features that a command tests and some others do not.
func (l *layout) gain(suite invocation, others []invocation) int {
	covered := map[string]bool{}
	for _, other := range others {
		for _, entry := range l.resolve(other).coverage() {
			covered[entry] = true
		}
	}
	return len(lists.Only(l.resolve(suite).coverage(), func(entry string) bool { return !covered[entry] }))
}
