package rust

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// runSuites runs the wanted suites that were built. If that is all of them, it is one plain cargo test.
func (r *testRun) runSuites(ctx context.Context) error {
	programs := lists.Only(r.wanted, func(s suite) bool { return !s.doc })
	healthy := lists.Only(programs, func(s suite) bool { return s.blockedAt() == 0 })
	if r.isWhole() && len(healthy) == len(programs) {
		built, err := r.runTests(ctx, r.call, nil)
		if built || err != nil {
			return err
		}
	}
	err := r.runTogether(ctx, lists.Only(healthy, func(s suite) bool { return !s.isOnlyBuilt() }))
	if err != nil {
		return err
	}
	return r.runTogether(ctx, lists.Only(r.wanted, func(s suite) bool { return s.doc }))
}

// runTogether runs some programs, or some doctests. It keeps the command's members if it can, because
// they decide each other's features. If a target that their flags also name does not build, it goes member by member.
func (r *testRun) runTogether(ctx context.Context, suites []suite, harnessFlags ...string) error {
	if len(suites) == 0 {
		return nil
	}
	call := r.call
	call.targets = flagsOf(suites)
	built, err := r.runTests(ctx, call, slices.Concat(harnessFlags, r.filters(suites)))
	if built || err != nil || len(r.selectedCrates()) == 1 {
		return err
	}
	resolved := r.layout.resolve(r.call)
	for _, c := range r.crates {
		own := lists.Only(suites, func(s suite) bool { return s.crate == c })
		if len(own) == 0 {
			continue
		}
		alone := invocation{verb: "test", packages: []string{c.Name}, noDefaults: true, options: call.options, trailing: call.trailing}
		alone.targets = flagsOf(own)
		alone.features = lists.SortedSet(c.features, resolved.featuresOf(r.layout.memberNamed(c.Name)))
		_, err = r.runTests(ctx, alone, slices.Concat(harnessFlags, r.filters(own)))
		if err != nil {
			return err
		}
	}
	return nil
}

// filters returns the arguments that keep some suites to the scope's tests.
func (r *testRun) filters(suites []suite) (filters []string) {
	// A program with a harness of its own may take an argument for anything.
	if len(r.Scope.Units) > 0 || slices.ContainsFunc(suites, r.hasOwnHarness) {
		return nil
	}
	for _, s := range suites {
		for _, test := range lists.Only(r.Scope.Tests, func(test contracts.Test) bool { return test.Unit == s.unitID() }) {
			name := strings.TrimPrefix(test.ID, test.Unit+"::")
			if s.doc {
				name = doctestFilter(name)
			}
			filters = append(filters, name)
		}
		for _, plant := range lists.Only(r.plants, func(plant sense.Plant) bool { return plant.Unit == s.unitID() }) {
			filters = append(filters, plant.Name)
		}
	}
	return lists.SortedSet(filters)
}

// runTests runs one cargo test, and reports whether it got past its build.
func (r *testRun) runTests(ctx context.Context, call invocation, arguments []string) (built bool, err error) {
	call.trailing = slices.Concat(call.trailing, arguments)
	b := &build{workspace: r.workspace, take: func(t *target, d diagnostic) {
		// Doctests need the library as others use it, which nothing may have built so far.
		if slices.Contains(call.targets, "--doc") {
			r.noteError(t, d)
		}
	}}
	t, out, err := r.transcribe(ctx, r.argv(call, "--no-fail-fast", jsonMessages), b)
	for _, s := range t.sections {
		if first := r.sections[s.suite]; first == nil {
			r.sections[s.suite] = s
		} else {
			first.takeCrashFrom(s)
		}
	}
	explained := slices.ContainsFunc(t.sections, func(s *section) bool { return s.failed || s.hasFailure() })
	if b.succeeded && !explained && out.ExitCode != 0 {
		r.unexplained = out
	}
	r.lastWords = out.Stdout
	return b.succeeded, err
}

// testWrapper empties CARGO_TARGET_TMPDIR and then runs a command. The build folder serves
// one tree after another, and what a test left there on one must not decide its result on the next.
const testWrapper = `exec 2>&1; left=${CARGO_TARGET_DIR:?}/tmp; rm -rf "$left"; mkdir -p "$left"; exec "$@"`

// transcribe runs a command that runs tests. The output's Stdout is the head and the tail of all that it printed.
func (r *testRun) transcribe(ctx context.Context, argv []string, b *build) (*transcript, domain.Output, error) {
	t := &transcript{program: r.nextestProgram, build: b, said: clip.NewBuffer(sense.MaxText)}
	t.open = func(source, executable, library string) *section { return r.open(t, source, executable, library) }
	lines := &sense.Lines{Take: t.read}
	out, err := r.Site.Run(ctx, domain.Command{
		Argv: r.afterSweep(testWrapper, argv), Dir: r.Check.Dir, Stdout: lines, Sidecars: true,
		// Either setting in the project's configuration would change the lines that say which suite is running.
		Env: []string{"CARGO_TERM_QUIET=false", "CARGO_TERM_VERBOSE=false"},
	})
	lines.Flush()
	out.Stdout = t.said.String()
	if t.count > sense.MaxTests && err == nil {
		err = sense.ErrTooMuch
	}
	r.commandFailed = r.commandFailed || out.ExitCode != 0
	if err == nil && out.ExitCode == 0 && slices.ContainsFunc(t.sections, (*section).hasLastingFailure) {
		r.Swallowed = true
	}
	for _, c := range r.crates {
		for _, name := range t.named {
			if file := r.InTree(path.Join(path.Dir(c.Manifest), name)); r.layout.files.Has(file) {
				r.Reached = append(r.Reached, file)
			}
		}
	}
	return t, out, err
}

// findCrashes runs a program that died again, one test at a time. Only then does the harness name a test before it ends.
func (r *testRun) findCrashes(ctx context.Context) error {
	crashed := lists.Only(r.wanted, func(s suite) bool {
		printed := r.sections[s]
		return printed != nil && !printed.ended && !s.doc && !printed.ownHarness && printed.unfinished() == nil
	})
	if slices.ContainsFunc(r.call.trailing, func(word string) bool { return strings.HasPrefix(word, "--test-threads") }) {
		return nil
	}
	return r.runTogether(ctx, crashed, "--test-threads=1")
}
