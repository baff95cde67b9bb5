package golang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// testRun is what go test has said about one package, or one test of it.
type testRun struct {
	// action is the latest of start, run, pause, cont, pass, fail and skip.
	action      string
	output      *clip.Buffer
	failedBuild bool
	tests       map[string]*testRun
	// held is roughly the memory that the whole run has taken.
	held int
}

func newTestRun() *testRun { return &testRun{output: clip.NewBuffer(sense.MaxText)} }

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
	if r.held > sense.MaxDocument {
		return
	}
	run := r
	for _, name := range slices.DeleteFunc([]string{e.Package, e.Test}, func(name string) bool { return name == "" }) {
		if run.tests[name] == nil {
			r.held += len(name) + sense.MaxDocument/sense.MaxTests/2
		}
		run = run.child(name)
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
		if run.action == "pass" {
			run.output = clip.NewBuffer(sense.MaxText)
		}
	}
}

func (p *project) test(ctx context.Context, command []string) (err error) {
	runs := newTestRun()
	var failed builds
	var out domain.Output
	plants, narrowing := p.narrow()
	if ids := loadable(p.selected); len(ids) > 0 {
		failed, out, err = p.stream(ctx, slices.Concat(command, narrowing, ids), runs.take)
	}
	if err == nil && runs.held > sense.MaxDocument {
		err = sense.ErrTooMuch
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
	if p.report.Mark(plants); err == nil {
		p.report.Explain(out, language.Runtime)
	}
	return err
}

// narrow plants the tests that the scope asks for, and returns the flag that selects them and its own.
func (p *project) narrow() (plants []sense.Plant, flags []string) {
	var names []string
	for _, t := range p.scope.Tests {
		top, _, _ := strings.Cut(strings.TrimPrefix(t.ID, t.Unit+"."), "/")
		names = append(names, regexp.QuoteMeta(top))
	}
	for _, pkg := range p.selected {
		plant := sense.NewPlant(pkg.ImportPath)
		text := fmt.Sprintf("package %s\n\nimport \"testing\"\n\nfunc Test_%s(t *testing.T) { t.Error(1) }\n", pkg.Name, plant.Name)
		if p.scope.Plant && p.write(path.Join(pkg.Dir, plant.Name+"_test.go"), []byte(text)) == nil {
			plants, names = append(plants, plant), append(names, "Test_"+plant.Name)
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	return plants, []string{"-run=^(" + strings.Join(slices.Compact(names), "|") + ")$"}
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
		p.report.Record(test)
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
