package golang

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

const maxTestOutput = 4 << 10

// testRun is what go test has said about one package, or one test of it.
type testRun struct {
	// action is the latest of start, run, pause, cont, pass, fail and skip.
	action      string
	output      *clip.Buffer
	failedBuild bool
	tests       map[string]*testRun
}

func newTestRun() *testRun { return &testRun{output: clip.NewBuffer(maxTestOutput)} }

func (r *testRun) child(name string) *testRun {
	if r.tests == nil {
		r.tests = map[string]*testRun{}
	}
	if r.tests[name] == nil {
		r.tests[name] = newTestRun()
	}
	return r.tests[name]
}

func (r *testRun) take(e event) {
	run := r.child(e.Package)
	if e.Test != "" {
		run = run.child(e.Test)
	}
	switch line := strings.TrimSpace(e.Output); e.Action {
	case "output":
		if !strings.HasPrefix(line, "=== ") && !strings.HasPrefix(line, "--- ") {
			_, _ = run.output.Write([]byte(strings.TrimPrefix(e.Output, "    ")))
		}
	case "start", "run", "pause", "cont", "pass", "fail", "skip":
		// A name can run twice, in a package and in its external tests. A failure stands.
		if run.action != "fail" {
			run.action, run.failedBuild = e.Action, e.FailedBuild != ""
		}
	}
}

func (p *project) test(ctx context.Context, command []string) (err error) {
	runs := newTestRun()
	var failed builds
	var out domain.Output
	if ids := loadable(p.selected); len(ids) > 0 {
		failed, out, err = p.stream(ctx, slices.Concat(command, ids), runs.take)
	}
	if err != nil && !errors.As(err, new(domain.Interruption)) {
		return err
	}
	for _, pkg := range p.selected {
		run := runs.child(pkg.ImportPath)
		stage := cmp.Or(p.loadStage(pkg), p.compileStage(pkg, run, failed))
		if cutShort := p.addTests(pkg, run, stage); cutShort && stage == 0 {
			stage = atRun
		}
		p.addUnit(pkg, pkg.codeAndTests(), stage)
	}
	if err == nil {
		p.explain(out, language.Runtime)
	}
	return err
}

// compileStage returns the stage at which a package's tests failed to compile, or 0.
func (p *project) compileStage(pkg *goPackage, run *testRun, failed builds) int {
	id := pkg.ImportPath
	own := cmp.Or(failed.stage[id+" ["+id+".test]"], failed.stage[id])
	switch {
	case !run.failedBuild:
		return 0
	case strings.Contains(run.output.String(), "[setup failed]"):
		return atLoad
	case failed.anyFailed(p.closure(pkg.Deps, pkg.TestImports)):
		return atDependency
	case own > 0:
		return min(own, atTypes)
	case failed.stage[id+"_test ["+id+".test]"] > 0:
		return atExternalTest
	case failed.stage[id+".test"] > 0:
		return atLink
	default:
		return atExternalTestDependency
	}
}

// addTests reports every test that the package declares or ran, and whether
// the run ended before it had reached them all.
func (p *project) addTests(pkg *goPackage, run *testRun, stage int) (cutShort bool) {
	declared := map[string]contracts.Test{}
	for _, name := range pkg.paths(pkg.TestGoFiles, pkg.XTestGoFiles, pkg.InvalidGoFiles) {
		for _, test := range p.source(name).tests() {
			if test.Path = name; isTest(name) {
				declared[test.Symbol] = test
				run.child(test.Symbol)
			}
		}
	}
	passed := run.action == "pass" || run.action == "skip"
	blamed := slices.ContainsFunc(slices.Collect(maps.Values(run.tests)), func(r *testRun) bool { return r.action == "fail" })
	explained := blamed
	for _, name := range slices.Sorted(maps.Keys(run.tests)) {
		top, _, _ := strings.Cut(name, "/")
		test, result := declared[top], run.tests[name]
		test.ID, test.Unit = pkg.ImportPath+"."+name, pkg.ImportPath
		if parent := run.parentOf(name); parent != "" {
			test.Parent = pkg.ImportPath + "." + parent
		}
		switch action := result.action; {
		case action == "pass":
			test.Status = contracts.Passed
		case action == "skip":
			test.Status = contracts.Skipped
		case action == "fail":
			test.Status, test.Output = contracts.Failed, result.output.String()
		case passed:
			test.Status, test.Unreported = contracts.Skipped, true
		case (action == "run" || action == "cont") && (!blamed || run.action != "fail"):
			test.Status, test.Output = contracts.Failed, "the test never ended\n"+result.output.String()
			explained, cutShort = true, true
		default:
			test.Status, cutShort = contracts.Blocked, true
		}
		test.Output = strings.TrimSpace(strings.ReplaceAll(test.Output, p.site.Root+"/", ""))
		p.report.Tests = append(p.report.Tests, test)
	}
	if run.action == "fail" && stage == 0 && !explained {
		p.add(contracts.Diagnostic{Class: language.Runtime, Unit: pkg.ImportPath, Message: "the test program failed outside any test", Detail: run.output.String()}, "")
	}
	return cutShort || (!passed && run.action != "fail")
}

// parentOf looks for the longest name that ran, because a case's own name may hold slashes.
func (r *testRun) parentOf(name string) string {
	for {
		i := strings.LastIndexByte(name, '/')
		if i < 0 {
			return ""
		}
		if name = name[:i]; r.tests[name] != nil {
			return name
		}
	}
}
