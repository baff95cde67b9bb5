package rust

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// cover answers Scope.Cover by running the tests with probes in the wanted files. Instrumenting with the compiler would
// need llvm-tools, and flags that build every dependency again. With probes, cargo builds what it would for any edit of those files.
//
// A probe does not say which test ran it, so if some tests fail, the others run once more without them.
func cover(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	w, err := load(ctx, site, check, scope)
	if err != nil || w.Dark {
		return w.Done(err)
	}
	err = w.testWithProbes(ctx)
	skips := w.skipsOfFailingTests()
	hasRun := slices.ContainsFunc(w.Covered, func(file contracts.CoveredFile) bool { return len(file.Run) > 0 })
	if err != nil || len(skips) == 0 || !hasRun {
		return w.Done(err)
	}

	w, err = load(ctx, site, check, scope)
	if err != nil || w.Dark {
		return w.Done(err)
	}
	w.call.trailing = append(w.call.trailing, skips...)
	return w.Done(w.testWithProbes(ctx))
}

// skipsOfFailingTests returns the arguments that leave out the tests which failed, as far as that takes no other test with them.
func (w *workspace) skipsOfFailingTests() (skips []string) {
	hasOwnHarness := func(t *target) bool { return t.Test && (&testRun{workspace: w}).hasOwnHarness(suite{target: t}) }
	if w.runsScript() || slices.ContainsFunc(w.targets, hasOwnHarness) {
		return nil
	}
	for _, failed := range w.Tests {
		if failed.Status != contracts.Failed || failed.Symbol == "" {
			continue
		}
		name := strings.TrimPrefix(failed.ID, failed.Unit+"::")
		wouldGoToo := func(t contracts.Test) bool { return t.Status == contracts.Passed && strings.Contains(t.ID, name) }
		if !slices.ContainsFunc(w.Tests, wouldGoToo) {
			skips = append(skips, "--skip="+name)
		}
	}
	return lists.SortedSet(skips)
}

// testWithProbes runs the tests once, and reports what they ran of the scope's lines.
func (w *workspace) testWithProbes(ctx context.Context) error {
	// The name is new each time, because the build folder still has the dep-info of earlier runs.
	prefix := "PAWL_PROBE_" + rand.Text()[:8]
	var files []probedFile
	for i, wanted := range w.Scope.Cover {
		if path.Ext(wanted.Path) == ".rs" && slices.Contains(w.Site.Paths, wanted.Path) && !w.leavesOut(wanted.Path) {
			files = append(files, newProbedFile(wanted, language.Read(w.Site, wanted.Path), fmt.Sprint(prefix, "_", i, "_")))
		}
	}
	var compiled, run map[string]bool
	var err error
	probed := lists.Only(files, func(file probedFile) bool { return len(file.sites) > 0 })
	if len(probed) > 0 {
		run, err = w.runProbes(ctx, probed, path.Join(w.Check.Dir, "target", prefix))
	}
	if len(probed) > 0 && err == nil {
		compiled, err = w.compiledProbes(ctx, prefix)
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		if covered, isSeen := w.coverageOf(file, compiled, run); isSeen {
			w.Covered = append(w.Covered, covered)
		}
	}
	return nil
}

// runProbes runs the tests on files with probes, and returns the names of those that ran.
// It returns none, and runs nothing, if the tree has no room for the probes' marks.
func (w *workspace) runProbes(ctx context.Context, files []probedFile, folder string) (run map[string]bool, err error) {
	if w.Site.Files.MkdirAll(folder, 0o755) != nil {
		// A tree may have a file or a link there, and then nothing is seen.
		return nil, nil
	}
	for _, file := range files {
		original := language.Read(w.Site, file.path)
		// To write the file back makes it newer than all that was built from the probes, so cargo will use none of that again.
		defer func() { err = errors.Join(err, w.Site.Files.WriteFile(file.path, []byte(original), 0o644)) }()
		err = w.Site.Files.WriteFile(file.path, []byte(file.withProbes(path.Join(w.Site.Root, folder))), 0o644)
		if err != nil {
			return nil, err
		}
	}
	if err := w.test(ctx); err != nil {
		return nil, err
	}
	marks, err := fs.ReadDir(w.Site.Files.FS(), folder)
	if err != nil {
		// A test has cleaned the folder away, and so nothing is seen.
		return nil, nil
	}
	run = map[string]bool{}
	for _, mark := range marks {
		run[mark.Name()] = true
	}
	return run, nil
}

const listProbes = `find "${CARGO_TARGET_DIR:?}" -name incremental -prune -o -name '*.d' -type f -exec grep -h "^# env-dep:$1" {} +`

// compiledProbes returns the names of the probes that the compiler took in.
func (w *workspace) compiledProbes(ctx context.Context, prefix string) (map[string]bool, error) {
	compiled := map[string]bool{}
	lines := &sense.Lines{Take: func(line []byte) {
		compiled[strings.TrimSpace(strings.TrimPrefix(string(line), "# env-dep:"))] = true
	}}
	_, err := w.run(ctx, []string{"sh", "-c", listProbes, "sh", prefix}, lines)
	lines.Flush()
	return compiled, err
}

// coverageOf says what the probes showed of a file, and whether that can be relied on.
func (w *workspace) coverageOf(file probedFile, compiled, run map[string]bool) (covered contracts.CoveredFile, isSeen bool) {
	covered = contracts.CoveredFile{Path: file.path, Run: file.linesWhose(run)}
	covered.Executable = lists.SortedSet(file.linesWhose(compiled), covered.Run)
	switch {
	case len(covered.Run) == len(file.sites):
		return covered, true
	case run == nil || !w.reachedEveryTest():
		return covered, false
	case len(covered.Executable) == 0 && len(w.Selected()) > 0 && w.wouldCompile(file.path):
		// The chosen tests are built without the file, so they ran none of it.
		covered.Executable = slices.Sorted(maps.Keys(file.sites))
		return covered, true
	default:
		return covered, len(covered.Executable) > 0
	}
}

// reachedEveryTest is false if something did not build, perhaps because of a probe, or if a program or a script may have ended early.
func (w *workspace) reachedEveryTest() bool {
	isBlocked := func(u contracts.Unit) bool { return u.BlockedAt > 0 }
	return !w.Dark && len(w.Diagnostics) == 0 && !slices.ContainsFunc(w.Units, isBlocked) && (!w.runsScript() || !w.commandFailed)
}

// takesIn tells from the source's text whether the whole check compiles a file, and whether the text tells at all.
func (w *workspace) takesIn(name string) (isCompiled, isKnown bool) {
	m := w.layout.owner(name)
	if m == nil || w.runsScript() || !slices.Contains(w.layout.selected(w.call), m) {
		return false, false
	}
	return need{layout: w.layout, member: m, routes: w.layout.outline(m).routes[name]}.isMetBy(w.call), true
}

// leavesOut reports whether a file is behind a feature or a platform that the check lacks, so that a run would show nothing of it.
func (w *workspace) leavesOut(name string) bool {
	isCompiled, isKnown := w.takesIn(name)
	return isKnown && !isCompiled
}

// wouldCompile reports whether the whole check takes a file in, with all of its code.
func (w *workspace) wouldCompile(name string) bool {
	isCompiled, _ := w.takesIn(name)
	code := graftTests([]byte(language.Read(w.Site, name)), nil)
	return isCompiled && !strings.Contains(string(code), "#[cfg(")
}
