package rust

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// testRun is one measurement of a workspace's tests. Cargo runs every program, so that each gets what it
// would get by hand. But cargo test runs none once one fails to build, so the build comes first, on its own.
type testRun struct {
	*workspace
	wanted []suite
	plants []sense.Plant
	// sections holds what each suite printed.
	sections map[suite]*section
	// unexplained is the output of a command that failed while none of its suites did.
	unexplained domain.Output
	// lastWords is the output of the latest command.
	lastWords string
}

func (w *workspace) test(ctx context.Context) error {
	r := &testRun{workspace: w, sections: map[suite]*section{}}
	r.plants = w.plant()
	w.linkBuildFolder()
	var err error
	if w.runsScript() {
		err = r.runScript(ctx)
	} else {
		err = r.runCargo(ctx)
	}
	w.Mark(r.plants)
	return err
}

func (r *testRun) runCargo(ctx context.Context) error {
	r.wanted = r.wantedSuites()
	r.omitWhatIsLeftOut()
	if len(r.wanted) == 0 {
		r.Traced = true
		return nil
	}
	usable, err := r.buildSuites(ctx)
	if err != nil || !usable {
		return err
	}
	r.dropSuitesThatLackFeatures()
	// The suites that ran before an error are recorded too.
	err = r.runAndFindCrashes(ctx)
	for _, s := range r.wanted {
		r.record(s, err != nil)
	}
	r.Traced = !r.untraced
	if r.unexplained.ExitCode != 0 && err == nil {
		r.Place(contracts.Diagnostic{Class: language.Runtime, Message: "cargo test failed outside any test", Detail: r.unexplained.Stdout}, 0)
	}
	return err
}

func (r *testRun) runAndFindCrashes(ctx context.Context) error {
	if err := r.runSuites(ctx); err != nil {
		return err
	}
	return r.findCrashes(ctx)
}

// wantedSuites returns the suites that both the command and the scope ask for.
// An example is among them, though it is only built.
func (r *testRun) wantedSuites() (wanted []suite) {
	var all []suite
	plain := len(r.call.targets) == 0
	for _, t := range lists.Only(r.targets, func(t *target) bool { return t.crate.selected }) {
		if r.call.names(t.kind(), t.Name, t.Test) || (plain && (t.Test || t.kind() == "example")) {
			all = append(all, suite{target: t})
		}
		if t.Doctest && (plain || slices.Contains(r.call.targets, "--doc")) {
			all = append(all, suite{target: t, doc: true})
		}
	}
	selected := r.Selected()
	for i, s := range all {
		if r.Scope.Shard.Has(i) && (len(selected) == 0 || slices.Contains(selected, s.unitID())) {
			wanted = append(wanted, s)
		}
	}
	return wanted
}

func (s suite) isOnlyBuilt() bool { return s.kind() == "example" && !s.Test }

// isWhole reports whether all that a plain cargo test runs is wanted.
func (r *testRun) isWhole() bool {
	return len(r.call.targets)+len(r.Selected()) == 0 && r.Scope.Shard.Of <= 1
}

// omitWhatIsLeftOut lists the members, and the commands of the project's CI, that no stock check tests.
func (r *testRun) omitWhatIsLeftOut() {
	if isExtra(r.Check) || len(r.Selected()) > 0 {
		return
	}
	suites := []invocation{r.call}
	recipe := r.Check.Recipe
	if recipe == nil || (recipe.Test == "" && len(recipe.Features) == 0) {
		var omitted []contracts.Omission
		suites, omitted = r.layout.suites(automatedCalls(r.layout.files))
		for _, omission := range omitted {
			r.Omit(omission.Subject, omission.Detail)
		}
	}
	for _, c := range r.crates {
		testsMember := func(call invocation) bool { return slices.Contains(memberNames(r.layout.selected(call)), c.Name) }
		isTestedElsewhere := slices.ContainsFunc(suites, testsMember)
		hasTests := func(t *target) bool { return t.Test && r.mentions(t, "test]") }
		if !c.selected && !isTestedElsewhere && slices.ContainsFunc(c.Targets, hasTests) {
			r.Omit(c.Name, "the project's test command leaves this member out. It is tested when a change touches it")
		}
	}
}

// buildSuites builds the wanted programs, and as many as it can if some do not build.
func (r *testRun) buildSuites(ctx context.Context) (usable bool, err error) {
	programs := lists.Only(r.wanted, func(s suite) bool { return !s.doc })
	if len(programs) == 0 {
		return true, nil
	}
	call := r.call
	call.trailing = nil
	// A test may run an example, which must then be this tree's.
	usesExamples := func(s suite) bool { return s.isOnlyBuilt() || r.mentions(s.target, "examples") }
	needsExamples := r.isWhole() || slices.ContainsFunc(programs, usesExamples)
	call.targets = flagsOf(programs)
	// Cargo refuses a name whose features are off. And cargo build has no flag for the tests of one library or program.
	nameable := !slices.ContainsFunc(r.targets, func(t *target) bool {
		return t.crate.selected && slices.Contains(call.targets, t.flag()) && (t.kind() != "test" || len(t.Required) > 0)
	})
	switch {
	case needsExamples:
		call.targets = []string{"--tests", "--examples"}
	case !nameable:
		b, err := r.compile(ctx, r.argv(call, "--no-run", jsonMessages), func(*target, diagnostic) {})
		if err != nil || b.succeeded {
			return b.succeeded, err
		}
		call.targets = []string{"--tests"}
	}
	call.verb = "build"
	flags := []string{"--keep-going", jsonMessages}
	if !call.hasOption("--release", "--profile") {
		flags = append(flags, "--profile=test")
	}
	stoppedOthers := false
	b, err := r.compile(ctx, r.argv(call, flags...), func(t *target, d diagnostic) {
		isLeaf := t.kind() == "test" || t.kind() == "example" || t.kind() == "bench"
		if !isLeaf || slices.Contains(programs, suite{target: t}) {
			r.noteError(t, d)
		} else if d.isError() {
			stoppedOthers = true
		}
	})
	if err != nil || (stoppedOthers && b.finished) {
		return err == nil, err
	}
	return r.explain(b)
}

func flagsOf(suites []suite) (flags []string) {
	for _, s := range suites {
		if s.doc {
			return []string{"--doc"}
		}
		flags = append(flags, s.flag())
	}
	return lists.SortedSet(flags)
}

func (r *testRun) dropSuitesThatLackFeatures() {
	lacks := func(s suite) bool { return r.lacksFeatures(s.target) }
	for _, s := range lists.Only(r.wanted, lacks) {
		if s.Test && !isExtra(r.Check) && (s.kind() == "test" || r.mentions(s.target, "test]")) {
			r.Omit(s.id, "it needs the features "+strings.Join(s.Required, ", ")+". Name them with features in pawl.toml")
		}
	}
	r.wanted = slices.DeleteFunc(r.wanted, lacks)
}

// blockedAt returns the stage that stopped a suite's program from being built, or zero.
func (s suite) blockedAt() int {
	return s.target.blockedAt(s.compiledTests || (s.isOnlyBuilt() && s.compiled))
}

// plant adds tests that must fail to one file of each unit that the scope's tests are in, if the scope asks for that.
func (w *workspace) plant() (plants []sense.Plant) {
	if !w.Scope.Plant {
		return nil
	}
	for _, t := range w.Scope.Tests {
		if t.Symbol == "" || slices.ContainsFunc(plants, func(p sense.Plant) bool { return p.Unit == t.Unit }) {
			continue
		}
		plant := sense.NewPlant(t.Unit)
		text := fmt.Sprintf("#[test]\nfn %[1]s_equal() { assert_eq!(1, 2); }\n#[test]\nfn %[1]s_true() { assert!(1 == 2); }\n", plant.Name)
		appended := language.Append(w.Site, t.Path, text)
		if appended {
			plants = append(plants, plant)
		}
	}
	return plants
}

// linkBuildFolder lets tests find what cargo built where it would be by hand, since Pawl has it build outside the tree.
func (w *workspace) linkBuildFolder() {
	folder := path.Join(w.Check.Dir, "target")
	if w.built == "" || w.InTree(w.built) != "" {
		return
	}
	// A tree that has something of its own there keeps it.
	_ = w.Site.Files.Mkdir(folder, 0o755)
	for _, name := range []string{"debug", "release", "tmp"} {
		_ = w.Site.Files.Symlink(path.Join(w.built, name), path.Join(folder, name))
	}
}
