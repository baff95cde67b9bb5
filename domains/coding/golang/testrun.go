package golang

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// testRun is what go test has said about a whole run, about one of its packages, or about one test. Each holds those of the next kind.
type testRun struct {
	// action is the latest of start, run, pause, cont, pass, fail and skip.
	action      string
	output      *clip.Buffer
	failedBuild bool
	// tests holds a run's packages, or a package's tests and all their cases, by their names.
	tests map[string]*testRun
	// held is roughly the memory that the whole run has taken.
	held int
}

func newTestRun() *testRun { return &testRun{output: clip.NewBuffer(sense.MaxText)} }

// child returns the package or the test with a name, which it adds if that is new.
func (r *testRun) child(name string) *testRun {
	if r.tests == nil {
		r.tests = map[string]*testRun{}
	}
	if r.tests[name] == nil {
		r.tests[name] = newTestRun()
	}
	return r.tests[name]
}

// childSize is roughly the memory that a package or a test takes, apart from its name.
const childSize = sense.MaxDocument / sense.MaxTests / 2

// take adds an event to the package or the test that it is about.
func (r *testRun) take(e event) {
	if r.held > sense.MaxDocument {
		return
	}
	run := r
	for _, name := range []string{e.Package, e.Test} {
		if name == "" {
			continue
		}
		if run.tests[name] == nil {
			r.held += len(name) + childSize
		}
		run = run.child(name)
	}
	switch e.Action {
	case "output":
		line := strings.TrimSpace(e.Output)
		if !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, "--- ") {
			_, _ = run.output.Write([]byte(strings.TrimPrefix(e.Output, "    ")))
		}
	case "start", "run", "pause", "cont", "pass", "fail", "skip":
		// A name can run twice, in a package and in its external tests. A failure stands.
		if run.action != "fail" {
			run.action = e.Action
			run.failedBuild = e.FailedBuild != ""
		}
		if run.action == "pass" {
			run.output = clip.NewBuffer(sense.MaxText)
		}
	}
}

// skipExpectedFailures finds the failures that a test brought about on purpose, with a runner of its own
// such as testing.RunTests. They are printed like any other, but go test passes. So they count as skipped.
func (r *testRun) skipExpectedFailures(isOwn func(name string) bool) {
	ownFailed := false
	for name, result := range r.tests {
		ownFailed = ownFailed || (isOwn(name) && result.action == "fail")
	}
	for name, result := range r.tests {
		top, _, _ := strings.Cut(name, "/")
		// A real case's failure always fails the test that holds it.
		underPassingTest := r.tests[top] != nil && r.tests[top].action == "pass"
		ofInnerRunner := !isOwn(top) && (r.action == "pass" || ownFailed)
		if result.action == "fail" && (underPassingTest || ofInnerRunner) {
			result.action = "skip"
		}
	}
}

func (r *testRun) passed() bool { return r.action == "pass" || r.action == "skip" }

func (r *testRun) failed() bool { return r.action == "fail" }

func (r *testRun) isRunning() bool { return r.action == "run" || r.action == "cont" }

// parentOf returns the test that another is a case of, or "". It looks for
// the longest name that ran, because a case's own name may hold slashes.
func (r *testRun) parentOf(name string) string {
	for {
		i := strings.LastIndexByte(name, '/')
		if i < 0 {
			return ""
		}
		name = name[:i]
		if r.tests[name] != nil {
			return name
		}
	}
}
