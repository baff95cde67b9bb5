package golang

import (
	"maps"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// reach returns checks for the other tags that CI tests with, and for the changed files that a module's own checks leave out.
func reach(base, candidate domain.Files, checks []contracts.Check, changed []string) (more []contracts.Check) {
	for _, check := range checks {
		o, err := optionsOf(check)
		if check.Sensor != "test" || err != nil {
			continue
		}
		r := reacher{base: base, candidate: candidate, check: check, main: o.Variant, pacing: o.Pacing, wanted: map[string]*wantedVariant{}}
		concerned := slices.ContainsFunc(changed, func(name string) bool { return language.Within(name, check.Dir) || path.Ext(name) == ".go" })
		if concerned {
			r.addOtherTags(o.OtherTags)
		}
		for _, name := range changed {
			r.addFile(base, name)
			r.addFile(candidate, name)
		}
		more = append(more, r.checks(changed)...)
	}
	return more
}

// reacher gathers the variants that one module must also be checked in.
type reacher struct {
	base, candidate domain.Files
	// check runs the module's tests, in the main variant.
	check  contracts.Check
	main   variant
	pacing []string
	wanted map[string]*wantedVariant
}

type wantedVariant struct {
	variant
	// files are those that the variant is wanted for.
	files []string
	// inCI says that the project itself tests with it.
	inCI bool
}

func (r reacher) want(v variant, name string) *wantedVariant {
	if r.wanted[v.name()] == nil {
		r.wanted[v.name()] = &wantedVariant{variant: v}
	}
	wanted := r.wanted[v.name()]
	wanted.files = append(wanted.files, name)
	return wanted
}

// owns reports whether a tree has a file, and the module's packages could take it in.
func (r reacher) owns(tree domain.Files, name string) bool {
	isSource := path.Ext(name) == ".go" || slices.Contains(nativeExtensions, path.Ext(name))
	return isSource && tree.Has(name) && !ignoredByGo(language.Relative(name, r.check.Dir)) && moduleOf(tree, path.Dir(name)) == r.check.Dir
}

// addOtherTags wants each set of tags for the files that it takes in or leaves out.
func (r reacher) addOtherTags(sets [][]string) {
	if len(sets) == 0 {
		return
	}
	for _, tree := range []domain.Files{r.base, r.candidate} {
		for _, name := range tree.Paths {
			if !r.owns(tree, name) {
				continue
			}
			h := readHeader(name, tree.Text(name))
			for _, tags := range sets {
				if other := (variant{Tags: tags}); other.builds(h) != r.main.builds(h) {
					r.want(other, name).inCI = true
				}
			}
		}
	}
}

// addFile wants a variant that builds one version of a changed file, if none does so far.
func (r reacher) addFile(tree domain.Files, name string) {
	if !r.owns(tree, name) {
		return
	}
	h := readHeader(name, tree.Text(name))
	if r.main.builds(h) || !r.joinsItsPackage(tree, h) {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(r.wanted)) {
		if wanted := r.wanted[key]; wanted.builds(h) {
			r.want(wanted.variant, name)
			return
		}
	}
	// A type check reads only Go, so it would show nothing of another platform's C or assembly.
	if v, found := r.main.nearestBuilding(h); found && (v.Platform == "" || h.pkg != "") {
		r.want(v, name)
	}
}

// joinsItsPackage is false for the files that a tag keeps out of every build: a program
// that lies in a library's folder, and a list of imports that only pins the versions of tools.
func (r reacher) joinsItsPackage(tree domain.Files, h header) bool {
	if h.pkg == "" {
		return true
	}
	if h.isListOfTools() {
		return false
	}
	for _, name := range tree.Paths {
		if path.Dir(name) != path.Dir(h.name) || path.Ext(name) != ".go" {
			continue
		}
		if neighbour := readHeader(name, tree.Text(name)); r.main.builds(neighbour) {
			return neighbour.pkg == h.pkg
		}
	}
	return true
}

func (r reacher) checks(changed []string) (checks []contracts.Check) {
	for _, name := range slices.Sorted(maps.Keys(r.wanted)) {
		wanted := r.wanted[name]
		o := options{Variant: wanted.variant, Pacing: r.pacing}
		for _, file := range wanted.files {
			o.Folders = append(o.Folders, path.Dir(file))
		}
		o.Folders = lists.SortedSet(o.Folders)
		whyNot := r.whyNotRun(wanted, changed)
		if whyNot == "" {
			checks = append(checks, testCheck("go-test-"+name, r.check.Dir, o))
			continue
		}
		for _, file := range lists.SortedSet(wanted.files) {
			if isTest(file) {
				o.Omitted = append(o.Omitted, contracts.Omission{Subject: file, Detail: "its tests were not run, because " + whyNot})
			}
		}
		checks = append(checks, typesCheck("go-types-"+name, r.check.Dir, o))
	}
	return checks
}

// whyNotRun returns the reason for which a variant is only type-checked, or "".
func (r reacher) whyNotRun(wanted *wantedVariant, changed []string) string {
	switch {
	case wanted.Platform != "":
		return "they are for " + wanted.Platform
	case r.check.Recipe != nil && r.check.Recipe.Test != "":
		return "pawl.toml has a test command of its own"
	case !wanted.inCI && r.hidesTests(wanted.variant, changed):
		// If they were run, they would not count as lost, though the project would never run them again.
		return "the change moves tests behind a constraint that the project does not test with"
	default:
		return ""
	}
}

// hidesTests reports whether the main variant has lost a test while another has gained one, which could be the same under any name.
func (r reacher) hidesTests(other variant, changed []string) bool {
	mainBefore := r.testsIn(r.base, r.main, changed)
	mainNow := r.testsIn(r.candidate, r.main, changed)
	otherBefore := r.testsIn(r.base, other, changed)
	otherNow := r.testsIn(r.candidate, other, changed)
	lost := slices.ContainsFunc(mainBefore, func(test string) bool { return !slices.Contains(mainNow, test) })
	gained := slices.ContainsFunc(otherNow, func(test string) bool {
		wasGuarded := slices.Contains(otherBefore, test) && !slices.Contains(mainBefore, test)
		return !wasGuarded && !slices.Contains(mainNow, test)
	})
	return lost && gained
}

// testsIn returns the tests that some files have in a variant, each with its folder.
func (r reacher) testsIn(tree domain.Files, v variant, names []string) (tests []string) {
	for _, name := range names {
		if !isTest(name) || !r.owns(tree, name) {
			continue
		}
		h := readHeader(name, tree.Text(name))
		if !v.builds(h) {
			continue
		}
		for _, test := range parse(h.text).tests() {
			tests = append(tests, path.Join(path.Dir(name), test.Symbol))
		}
	}
	return tests
}
