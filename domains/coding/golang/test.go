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

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// test is the sensor that runs the tests, with go test or with the project's own script.
func (p *project) test(ctx context.Context) error {
	if len(p.scope.Cover) > 0 {
		return p.cover(ctx)
	}
	isWhole, err := p.runTests(ctx)
	if err != nil || !isWhole {
		return err
	}
	return p.traceTests(ctx)
}

// runTests runs the selected packages' tests and records them. It reports whether go test was asked for every test of
// those packages. A run of chosen tests is asked only for their results.
func (p *project) runTests(ctx context.Context) (isWhole bool, err error) {
	runs := newTestRun()
	var failed builds
	var out domain.Output
	plants, narrowing := p.narrow()
	ids := loadable(p.selected)
	switch {
	case hasScript(p.check):
		failed, out, err = p.runScript(ctx, narrowing, runs)
		if err == nil && len(runs.tests) == 0 {
			p.addScriptResult(out)
			return false, nil
		}
	case len(ids) > 0 && p.profile != nil:
		failed, out, err = p.streamLines(ctx, p.coveringCommand(narrowing, ids), runs.take, p.profile.take)
	case len(ids) > 0:
		failed, out, err = p.stream(ctx, p.command(p.check.Command, p.flags, narrowing, ids), runs.take)
	}
	if err == nil && runs.held > sense.MaxDocument {
		err = sense.ErrTooMuch
	}
	// What was read before an interruption still counts.
	if err != nil && !errors.As(err, new(domain.Interruption)) {
		return false, err
	}
	for _, pkg := range p.selected {
		run := runs.child(pkg.ImportPath)
		stage := p.loadStage(pkg)
		if stage == 0 {
			stage = p.compileStage(pkg, run, failed)
		}
		cutShort := p.addTests(pkg, run, stage, plants)
		if cutShort && stage == 0 {
			stage = atRun
		}
		p.addUnit(pkg, pkg.codeAndTests(), stage)
	}
	p.report.Mark(plants)
	if err != nil {
		return false, err
	}
	p.report.Explain(out, language.Runtime)
	p.report.Swallowed = swallowsFailure(p.report.Tests, runs, out)
	p.exitCode = out.ExitCode
	return len(narrowing) == 0, nil
}

// swallowsFailure reports whether a test failed, and its package or the whole command passed all the same. A package
// counts by itself, so that the answer does not depend on whether another package has a failure that does end the command.
func swallowsFailure(tests []contracts.Test, runs *testRun, out domain.Output) bool {
	return slices.ContainsFunc(tests, func(t contracts.Test) bool {
		pkg := runs.tests[t.Unit]
		return t.Status == contracts.Failed && (out.ExitCode == 0 || (pkg != nil && pkg.passed()))
	})
}

// narrow plants the tests that the scope asks for. It returns them, and the flag that selects them and the scope's own tests.
func (p *project) narrow() (plants []sense.Plant, flags []string) {
	var names []string
	for _, t := range p.scope.Tests {
		top, _, _ := strings.Cut(strings.TrimPrefix(t.ID, t.Unit+"."), "/")
		names = append(names, regexp.QuoteMeta(top))
	}
	if p.scope.Plant {
		plants = p.plant()
	}
	for _, plant := range plants {
		names = append(names, "Test_"+plant.Name)
	}
	if len(names) == 0 {
		return nil, nil
	}
	return plants, []string{"-run=^(" + strings.Join(slices.Compact(names), "|") + ")$"}
}

// plant adds a test that must fail to each selected package that can be written to.
func (p *project) plant() (plants []sense.Plant) {
	for _, pkg := range p.selected {
		plant := sense.NewPlant(pkg.ImportPath)
		// The package that gains the file must be compiled again, and the external tests are usually the smaller one.
		name := pkg.Name + "_test"
		if len(pkg.XTestGoFiles) > len(pkg.GoFiles)+len(pkg.TestGoFiles) {
			name = pkg.Name
		}
		text := fmt.Sprintf("package %s\n\nimport \"testing\"\n\nfunc Test_%s(t *testing.T) { t.Error(1) }\n", name, plant.Name)
		err := p.write(path.Join(pkg.Dir, plant.Name+"_test.go"), []byte(text))
		if err == nil {
			plants = append(plants, plant)
		}
	}
	return plants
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

// declaredTests returns the tests in a package's files, by their names.
func (p *project) declaredTests(pkg *goPackage) map[string]contracts.Test {
	declared := map[string]contracts.Test{}
	for _, name := range pkg.paths(pkg.TestGoFiles, pkg.XTestGoFiles, pkg.InvalidGoFiles) {
		if !isTest(name) {
			continue
		}
		for _, test := range p.source(name).tests() {
			test.Path = name
			declared[test.Symbol] = test
		}
	}
	return declared
}

// addTests reports every test that the package declares or ran, and whether
// the run ended before it had reached them all.
func (p *project) addTests(pkg *goPackage, run *testRun, stage int, plants []sense.Plant) (cutShort bool) {
	declared := p.declaredTests(pkg)
	for name := range declared {
		run.child(name)
	}
	run.skipExpectedFailures(func(name string) bool {
		_, isDeclared := declared[name]
		isPlanted := slices.ContainsFunc(plants, func(plant sense.Plant) bool { return name == "Test_"+plant.Name })
		// Nothing is known of the files of another module's package.
		return isDeclared || isPlanted || !pkg.inTree
	})
	anyTestFailed := slices.ContainsFunc(slices.Collect(maps.Values(run.tests)), (*testRun).failed)
	// If one test's failure ended the program, those that were still running are not to blame.
	endedByFailure := anyTestFailed && run.failed()
	explained := anyTestFailed
	for _, name := range slices.Sorted(maps.Keys(run.tests)) {
		top, _, _ := strings.Cut(name, "/")
		result := run.tests[name]
		test := declared[top]
		test.ID = pkg.ImportPath + "." + name
		test.Unit = pkg.ImportPath
		if parent := run.parentOf(name); parent != "" {
			test.Parent = pkg.ImportPath + "." + parent
		}
		switch {
		case result.action == "pass":
			test.Status = contracts.Passed
		case result.action == "skip":
			test.Status = contracts.Skipped
		case result.failed():
			test.Status = contracts.Failed
			test.Output = result.output.String()
		case run.passed():
			test.Status = contracts.Skipped
			test.Unreported = true
		case result.isRunning() && !endedByFailure:
			test.Status = contracts.Failed
			test.Output = "the test never ended\n" + result.output.String()
			explained = true
			cutShort = true
		default:
			test.Status = contracts.Blocked
			cutShort = true
		}
		test.Output = strings.TrimSpace(strings.ReplaceAll(test.Output, p.site.Root+"/", ""))
		p.report.Record(test)
	}
	if run.failed() && stage == 0 && !explained {
		const message = "the test program failed outside any test"
		p.add(contracts.Diagnostic{Class: language.Runtime, Unit: pkg.ImportPath, Message: message, Detail: run.output.String()}, "")
	}
	return cutShort || (!run.passed() && !run.failed())
}
