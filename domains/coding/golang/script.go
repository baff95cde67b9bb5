package golang

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

var (
	//go:embed script.sh
	scriptRunner string
	//go:embed shim.sh
	goShim string
)

// hasScript reports whether a check runs the test command of pawl.toml.
func hasScript(check contracts.Check) bool { return check.Sensor == "test" && check.Command[0] == "sh" }

// runScript runs the test command of pawl.toml as it is written, and reads each go test that it leads to.
// It leaves only the packages that were tested selected.
func (p *project) runScript(ctx context.Context, narrowing []string, runs *testRun) (builds, domain.Output, error) {
	command := p.command([]string{"sh", "-c", scriptRunner, "sh"}, p.check.Command)
	command.Sidecars = true
	command.Stdin = strings.NewReader(goShim)
	command.Env = slices.Concat(command.Env, []string{"PAWL_GO_RUN=" + strings.Join(narrowing, "")})
	if len(p.tags) > 0 {
		command.Env = append(command.Env, "PAWL_GO_TAGS="+tagsFlag(p.tags))
	}
	if p.profile != nil {
		command.Env = append(command.Env, "PAWL_GO_COVER="+p.profile.flag())
	}
	var used []string
	previous := ""
	failed, out, err := p.streamLines(ctx, command, runs.take, func(line []byte) {
		if p.profile != nil {
			p.profile.take(line)
		}
		argument, isArgument := bytes.CutPrefix(line, []byte("pawl-argument "))
		if isArgument && len(used) < sense.MaxTests {
			used = append(used, splitTags(parseArguments([]string{previous, string(argument)}).flags["tags"])...)
			previous = string(argument)
		}
	})
	if err != nil {
		return failed, out, err
	}
	// Only now is it known which files the command built.
	if tags := lists.SortedSet(p.tags, used); !slices.Equal(tags, p.tags) {
		p.tags = tags
		err = p.list(ctx)
	}
	p.keepTested(runs)
	return failed, out, err
}

// keepTested selects the packages that a command tested, and reports those with tests that it left out.
func (p *project) keepTested(runs *testRun) {
	var tested []*goPackage
	for _, pkg := range p.selected {
		if runs.tests[pkg.ImportPath] != nil {
			tested = append(tested, pkg)
		} else if pkg.hasTests() && len(runs.tests) > 0 {
			p.report.Omit(pkg.ImportPath, "the test command in pawl.toml does not run this package's tests")
		}
	}
	for _, id := range slices.Sorted(maps.Keys(runs.tests)) {
		// A command can go into other modules.
		if units := p.scopedUnits(); p.all[id] == nil && (len(units) == 0 || slices.Contains(units, id)) {
			p.all[id] = &goPackage{ImportPath: id}
			tested = append(tested, p.all[id])
		}
	}
	p.selected = tested
}

// addScriptResult reports a command that led to no go test as one test, which passes if it exits with 0.
func (p *project) addScriptResult(out domain.Output) {
	test := contracts.Test{ID: p.check.ID, Unit: p.check.ID, Status: contracts.Passed}
	if out.ExitCode != 0 {
		test.Status = contracts.Failed
		test.Output = fmt.Sprintf("%s\n[exit status %d]", out.Stderr, out.ExitCode)
	}
	p.report.Units = append(p.report.Units, contracts.Unit{ID: p.check.ID})
	p.report.Record(test)
}
