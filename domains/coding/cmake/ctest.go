package cmake

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// scriptsUnit holds the tests that run none of the project's programs directly.
const scriptsUnit = "ctest"

// listedTest is a test as CTest lists it.
type listedTest struct {
	Name string
	// Command is empty if CTest cannot find the test's program.
	Command    []string
	Properties []struct{ Name string }

	// number is the test's place in CTest's list, counted from 1.
	number int
	target *target
	test   contracts.Test
}

// listTests asks CTest for its tests. It leaves the check dark if CTest cannot say.
func (r *run) listTests(ctx context.Context) ([]*listedTest, error) {
	var document sense.Document
	out, err := r.Site.Run(ctx, domain.Command{Argv: []string{"ctest", "--test-dir", r.folder.path, "--show-only=json-v1"}, Stdout: &document})
	if err != nil {
		return nil, err
	}
	data, err := document.Bytes()
	if err != nil {
		return nil, err
	}
	var list struct{ Tests []*listedTest }
	start := max(strings.Index(string(data), "{"), 0)
	if err := json.Unmarshal(data[start:], &list); err != nil || out.ExitCode != 0 || slices.Contains(list.Tests, nil) {
		r.Unreadable(language.ToolFailure, "CTest cannot list the tests", r.tidy(r.Unrooted(out.Stderr)))
		return nil, nil //nolint:nilerr // This is the tree's fault, and so a finding.
	}
	seen := map[string]int{}
	for i, listed := range list.Tests {
		listed.number = i + 1
		listed.target = r.targetOf(listed)
		listed.test = r.describe(listed)
		listed.test.ID = distinct(listed.test.ID, seen)
	}
	return list.Tests, nil
}

// distinct numbers the second and later tests of one name, which CTest allows in different folders.
func distinct(id string, seen map[string]int) string {
	seen[id]++
	if seen[id] == 1 {
		return id
	}
	return fmt.Sprintf("%s#%d", id, seen[id])
}

func (r *run) targetOf(listed *listedTest) *target {
	for _, word := range listed.Command {
		// A script is often given the program as the value of a variable.
		word = path.Clean(word[strings.LastIndexByte(word, '=')+1:])
		for _, t := range r.targets {
			if t.isProgram && t.artifact == word {
				return t
			}
		}
	}
	return nil
}

// cannotRun reports whether a test needs a program that failed to build.
func (r *run) cannotRun(listed *listedTest) bool {
	return r.broken && (len(listed.Command) == 0 || listed.target != nil && !r.isBuilt(listed.target))
}

func (r *run) isSelected(listed *listedTest, plants []sense.Plant) bool {
	if len(r.Scope.Tests) == 0 {
		return len(r.Scope.Units) == 0 || slices.Contains(r.Scope.Units, listed.test.Unit)
	}
	isNamed := func(t contracts.Test) bool { return t.ID == listed.test.ID || t.ID == listed.test.Parent }
	isPlanted := func(plant sense.Plant) bool { return strings.Contains(listed.Name, plant.Name) }
	return slices.ContainsFunc(r.Scope.Tests, isNamed) || slices.ContainsFunc(plants, isPlanted)
}

func (r *run) test(ctx context.Context, plants []sense.Plant) error {
	all, err := r.listTests(ctx)
	if err != nil || r.Dark {
		return err
	}
	r.reportUnits(all)
	r.reportOmissions(len(all))
	var selected []*listedTest
	var numbers []string
	for _, listed := range all {
		if r.isSelected(listed, plants) && !r.cannotRun(listed) {
			selected = append(selected, listed)
			numbers = append(numbers, strconv.Itoa(listed.number))
		}
	}
	if len(selected) == 0 {
		return nil
	}
	const reportFile = "pawl-junit.xml"
	argv := []string{"ctest", "--test-dir", r.folder.path, "--output-junit", path.Join(r.folder.path, reportFile)}
	if len(selected) < len(all) {
		const numbersFile = "pawl-tests.txt"
		// The first three numbers are a range, which is left empty.
		if err := r.folder.put(path.Join(r.folder.build, numbersFile), []byte("0,0,0,"+strings.Join(numbers, ",")+"\n")); err != nil {
			return err
		}
		argv = append(argv, "--tests-information", path.Join(r.folder.path, numbersFile))
	}
	said := clip.NewBuffer(sense.MaxText)
	out, err := r.Site.Run(ctx, domain.Command{Argv: argv, Dir: r.Check.Dir, Sidecars: true, Stdout: said})
	if err != nil {
		return err
	}
	out.Stdout = r.tidy(said.String())
	cases, err := sense.ReadJUnit(r.folder.read(reportFile))
	if err != nil {
		r.Unreadable(language.Runtime, "CTest's report cannot be read", err.Error()+"\n"+out.Stdout+out.Stderr)
		return nil //nolint:nilerr // This is the tree's fault, and so a finding.
	}
	r.recordCases(cases, selected)
	r.markPlants(plants, selected)
	r.Explain(out, language.Runtime)
	return nil
}

// recordCases gives each case to the first test of its name that has none yet. A test that is left over was not reported.
func (r *run) recordCases(cases []sense.JUnitCase, expected []*listedTest) {
	waiting := map[string][]contracts.Test{}
	for _, listed := range expected {
		waiting[listed.Name] = append(waiting[listed.Name], listed.test)
	}
	for _, c := range cases {
		// CTest also runs the fixtures of the tests that it is asked for.
		if len(waiting[c.Name]) == 0 {
			continue
		}
		r.recordCase(waiting[c.Name][0], c)
		waiting[c.Name] = waiting[c.Name][1:]
	}
	for _, listed := range expected {
		if r.Test(listed.test.ID) == nil {
			unreported := listed.test
			unreported.Status = contracts.Skipped
			unreported.Unreported = true
			r.RecordCase(unreported)
		}
	}
}

func (r *run) recordCase(test contracts.Test, c sense.JUnitCase) {
	test.Status = c.Status
	// The report calls a test skipped if its program, a file or a fixture is missing. CTest itself counts that as a failure.
	if c.Status == contracts.Skipped && c.Message != "" && c.Message != "Disabled" && !strings.HasPrefix(c.Message, "SKIP_") {
		test.Status = contracts.Failed
	}
	test.Output = r.tidy(c.Message + "\n" + c.Printed)
	r.RecordCase(test)
}

// reportUnits lists the targets that have tests or failed to build.
func (r *run) reportUnits(all []*listedTest) {
	hasTests := map[*target]bool{}
	for _, listed := range all {
		hasTests[listed.target] = true
		if listed.target != nil && r.cannotRun(listed) {
			listed.target.failed = true
		}
	}
	selected := r.Selected()
	add := func(unit contracts.Unit) {
		if len(selected) == 0 || slices.Contains(selected, unit.ID) {
			r.Units = append(r.Units, unit)
		}
	}
	tested := r.testedPrograms()
	for _, t := range r.targets {
		isTested := hasTests[t] || slices.Contains(tested, t)
		unit := contracts.Unit{ID: r.unitID(t.name)}
		if isTested {
			unit.Files = r.ownSources(t)
		}
		if t.failed {
			unit.BlockedAt = atBuild
			unit.Unlisted = isTested
		}
		add(unit)
	}
	if hasTests[nil] {
		add(contracts.Unit{ID: r.unitID(scriptsUnit)})
	}
}

// ownSources leaves out the headers that a target lists, since any other target may include them too.
func (r *run) ownSources(t *target) []string {
	var compiled []string
	for _, name := range t.sources {
		if slices.Contains(compiledExtensions, path.Ext(name)) {
			compiled = append(compiled, name)
		}
	}
	return compiled
}

func (r *run) reportOmissions(tests int) {
	hasTestSources := slices.ContainsFunc(r.Site.Paths, func(name string) bool {
		return language.Within(name, r.Check.Dir) && isSource(name) && isTest(name) && !language.Borrowed(name)
	})
	if tests == 0 && hasTestSources && !r.broken {
		r.Omit(r.Check.ID, "the project has test files, but CTest lists no test. Set test or features in pawl.toml")
	}
}
