package rust

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// open returns a section for the suite that cargo announces: a program by its source and its executable, or a library's doctests.
func (r *testRun) open(t *transcript, source, executable, library string) *section {
	var matching []suite
	for _, candidate := range r.targets {
		s := suite{target: candidate, doc: library != ""}
		name := strings.ReplaceAll(s.Name, "-", "_")
		var matches bool
		switch {
		case s.doc:
			matches = s.kind() == "lib" && name == strings.ReplaceAll(library, "-", "_")
		case t.build != nil:
			matches = s.executable != "" && path.Base(s.executable) == path.Base(executable)
		default:
			matches = strings.HasPrefix(path.Base(executable), name+"-") && s.Source == path.Join(path.Dir(s.crate.Manifest), source)
		}
		if matches {
			matching = append(matching, s)
		}
	}
	if len(matching) == 0 {
		return nil
	}
	// Several members can have a tests/api.rs. A member's programs follow its library's, and else they come in order.
	chosen := matching[0]
	for _, s := range slices.Backward(matching) {
		if !slices.ContainsFunc(t.sections, func(earlier *section) bool { return earlier.suite == s }) {
			chosen = s
		}
	}
	for _, s := range matching {
		if len(t.sections) > 0 && t.sections[len(t.sections)-1].crate == s.crate && t.sections[len(t.sections)-1].suite != s {
			chosen = s
		}
	}
	return &section{suite: chosen, ownHarness: r.hasOwnHarness(chosen)}
}

// hasOwnHarness reports whether a suite's manifest says harness = false.
func (r *testRun) hasOwnHarness(s suite) bool {
	m := parseManifest(r.Source(r.InTree(s.crate.Manifest)).Text)
	return !s.doc && slices.ContainsFunc(m.tables(s.kind()), func(table targetTable) bool {
		return (table.Name == s.Name || s.kind() == "lib") && isOff(table.Harness)
	})
}

func (s *section) hasFailure() bool {
	return slices.ContainsFunc(s.results, func(r *result) bool { return r.status == contracts.Failed })
}

// hasLastingFailure reports whether a test failed, and did not pass when cargo-nextest tried it again.
func (s *section) hasLastingFailure() bool {
	hasFailed := map[string]bool{}
	for _, r := range s.results {
		hasFailed[r.name] = r.status == contracts.Failed
	}
	return slices.ContainsFunc(s.results, func(r *result) bool { return hasFailed[r.name] })
}

// unfinished returns the test that was running when the output ended, if the harness had named it.
func (s *section) unfinished() *result {
	if s.last != nil && s.last.status == contracts.Blocked {
		return s.last
	}
	return nil
}

// takeCrashFrom adds what a second run of a program that died has shown.
func (s *section) takeCrashFrom(again *section) {
	if s.ended {
		return
	}
	for _, r := range again.results {
		if s.byName[r.name] == nil {
			s.results = append(s.results, r)
		}
	}
}

var backtraceHint = regexp.MustCompile(`note: run with .RUST_BACKTRACE.*`)

func (r *result) text() string {
	if r.output == nil {
		return ""
	}
	return backtraceHint.ReplaceAllString(r.output.String(), "")
}

// record reports a suite's unit and its tests. A run that was interrupted needs no finding to explain it.
func (r *testRun) record(s suite, interrupted bool) {
	printed := r.sections[s]
	blockedAt := 0
	switch {
	case printed != nil:
		blockedAt = r.recordSection(printed, interrupted)
	case s.isOnlyBuilt():
		blockedAt = s.blockedAt()
	case s.doc:
		blockedAt = cmp.Or(s.stage, atDependency)
	default:
		blockedAt = cmp.Or(s.blockedAt(), atRun)
	}
	sign := "test]"
	if s.doc {
		sign = "```"
	}
	if s.doc && !r.mentions(s.target, sign) && !r.mentions(s.target, "include_str!") && (printed == nil || len(printed.results) == 0) {
		return
	}
	if printed == nil && blockedAt > 0 && !interrupted && len(r.Diagnostics) == 0 {
		r.Place(contracts.Diagnostic{Class: language.Build, Unit: s.unitID(), Message: "cargo did not run these tests", Detail: r.lastWords}, 0)
	}
	unit := r.unit(s.target, blockedAt)
	unit.ID = s.unitID()
	if blockedAt > 0 {
		// A module of tests in a file of its own is not among the target's files until it has been built.
		declaresTests := r.mentions(s.target, sign) || (!s.doc && r.mentions(s.target, "cfg(test)"))
		unit.Unlisted = !s.isOnlyBuilt() && (declaresTests || s.kind() == "test")
		unit.Inputs = r.inputs(s.target)
	}
	r.Units = append(r.Units, unit)
}

// recordSection reports the tests of a suite that ran, and returns the stage at which it was stopped, or zero.
func (r *testRun) recordSection(s *section, interrupted bool) (blockedAt int) {
	if s.ownHarness && len(s.results) == 0 {
		// It is a plain program, and so one test.
		test := contracts.Test{ID: s.id, Unit: s.id, Path: r.InTree(s.Source), Status: contracts.Passed, Output: s.said.String()}
		if s.failed || interrupted {
			test.Status = contracts.Failed
		}
		r.RecordCase(test)
		return 0
	}
	for _, result := range s.results {
		if result.status == contracts.Blocked {
			result.status = contracts.Failed
			result.output = s.said
			_, _ = s.said.Write([]byte("the test never ended\n"))
		}
	}
	if s.doc {
		r.recordDoctests(s)
	} else {
		r.recordTests(s)
	}
	stopped := !s.ended && !s.ownHarness
	if (stopped || s.failed) && !s.hasFailure() && !interrupted {
		message := "the test program failed outside any test"
		r.Place(contracts.Diagnostic{Class: language.Runtime, Unit: s.unitID(), Message: message, Detail: s.said.String()}, 0)
	}
	if stopped {
		return atRun
	}
	return 0
}

func (r *testRun) recordTests(s *section) {
	for _, result := range s.results {
		test := contracts.Test{ID: s.id + "::" + result.name, Unit: s.id, Path: r.InTree(s.Source), Parent: s.id}
		if !s.ownHarness {
			test = r.locate(s.target, result.name)
		}
		test.Status = result.status
		test.Output = result.text()
		r.RecordCase(test)
	}
}

// locate finds a test's function, in the file whose path is most like its module's.
func (w *workspace) locate(t *target, name string) contracts.Test {
	test := contracts.Test{ID: t.id + "::" + name, Unit: t.id, Path: w.InTree(t.Source)}
	modules := strings.Split(name, "::")
	function := modules[len(modules)-1]
	best := -1
	for _, file := range w.sources(t) {
		parts := strings.Split(strings.TrimSuffix(file, ".rs"), "/")
		score := len(lists.Only(parts, func(part string) bool { return slices.Contains(modules, part) }))
		if score <= best || path.Ext(file) != ".rs" {
			continue
		}
		source := w.Source(file)
		at := strings.LastIndex(source.Bare, "fn "+function+"(")
		if at < 0 {
			continue
		}
		best = score
		open := source.Closing(at)
		test.Path = file
		test.Line = source.Line(at)
		test.Symbol = function
		test.Body = source.Sketch(open, source.Closing(open+max(strings.IndexByte(source.Bare[open:], '{'), 0)))
	}
	return test
}
