package typescript

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func checks(files domain.Files) (all []contracts.Check) {
	dirs := language.Projects(files, "package.json")
	if len(dirs) == 0 {
		return nil
	}
	jobs := readJobs(files)
	enforced := stepsOf(jobs)
	// covered holds the packages whose tests another package's check runs, or chooses not to.
	covered := map[string]bool{}
	for i := 0; i < len(dirs); i++ {
		p := readProject(files, dirs[i])
		if p.isPartOfAnother() {
			continue
		}
		var steps []step
		if !covered[p.dir] {
			steps = p.testSteps(jobs)
		}
		enforced = append(enforced, steps...)
		steps, delegates := handOver(steps)
		for _, dir := range p.coveredBy(steps, delegates) {
			covered[dir] = true
		}
		for _, dir := range delegates {
			if !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
		all = append(all, p.checks(steps, enforced, len(jobs) > 0)...)
	}
	return all
}

func configure(files domain.Files, recipe contracts.Recipe) ([]contracts.Check, error) {
	if len(recipe.Features)+len(recipe.Tags) > 0 {
		return nil, errors.New("features and tags mean nothing for TypeScript and JavaScript. Put the runner's flags in test")
	}
	if recipe.Test == "" {
		return slices.DeleteFunc(checks(files), func(c contracts.Check) bool { return c.Dir != recipe.Dir }), nil
	}
	p := readProject(files, recipe.Dir)
	jobs := readJobs(files)
	steps := p.expand(recipe.Test)
	return p.checks(steps, append(stepsOf(jobs), steps...), len(jobs) > 0), nil
}

func stepsOf(jobs []job) (steps []step) {
	for _, command := range slices.Concat(jobs...) {
		steps = append(steps, command.steps...)
	}
	return steps
}

var showcase = regexp.MustCompile(`(^|[/_-])(e2e|integrations?|smoke|perf|demos?|samples?|sandbox)([/_-]|$)`)

// isPartOfAnother reports whether the package.json lies within another package, and either only
// sets a folder's kind of module or is a showcase for that package that no workspace lists.
func (p project) isPartOfAnother() bool {
	empty := p.Name == "" && len(p.Scripts)+len(p.Dependencies)+len(p.DevDependencies) == 0
	for outer := p.dir; outer != "."; {
		outer = path.Dir(outer)
		if p.files.Has(path.Join(outer, "package.json")) {
			return empty || (p.top == p.dir && showcase.MatchString(language.Relative(p.dir, outer)))
		}
	}
	return false
}

// testSteps returns how the package is tested: by its test script, as its CI does, by its test:* scripts, or with the runner that it has.
func (p project) testSteps(jobs []job) []step {
	if p.hasTestScript() {
		return p.script("test")
	}
	if steps := p.testsInCI(jobs); len(steps) > 0 {
		return steps
	}
	if steps := p.partialTestScripts(); len(steps) > 0 {
		return steps
	}
	membersTest := p.dir == p.top && slices.ContainsFunc(p.members(), func(m project) bool { return m.Scripts["test"] != "" })
	if membersTest || len(p.testFiles()) == 0 {
		return nil
	}
	if p.uses("vitest") {
		return p.expand("vitest run")
	}
	for _, runner := range []string{"jest", "mocha", "ava", "tap"} {
		if p.uses(runner) {
			return p.expand(runner)
		}
	}
	return p.expand("node --test")
}

func (p project) hasTestScript() bool {
	return p.Scripts["test"] != "" && !strings.Contains(p.Scripts["test"], "no test specified")
}

// partialTestScripts returns the steps of the scripts with names such as test:unit, each step once.
func (p project) partialTestScripts() (steps []step) {
	var covering []step
	for _, name := range p.scriptNames() {
		if !strings.HasPrefix(name, "test:") || unattendable.MatchString(name) {
			continue
		}
		if strings.Contains(name, "cov") {
			covering = p.script(name)
			continue
		}
		for _, s := range p.script(name) {
			if !slices.ContainsFunc(steps, func(known step) bool { return known.String() == s.String() }) {
				steps = append(steps, s)
			}
		}
	}
	// A script that measures coverage runs the same tests as another, if there is another.
	if firstRunner(steps) == "" {
		return append(steps, covering...)
	}
	return steps
}

// handOver takes out the steps of a script that does no more than lint and call other packages' test
// scripts. It returns those packages' folders. Each gets a check of its own, so that they run in parallel.
func handOver(steps []step) (kept []step, delegates []string) {
	for _, s := range steps {
		switch {
		case s.delegate != "" && len(s.setup) > 0 && strings.HasPrefix(s.setup[0], "cd "):
			delegates = append(delegates, s.delegate)
		case s.lints() || s.onlyChecksTypes():
			kept = append(kept, s)
		default:
			return steps, nil
		}
	}
	return kept, delegates
}

// coveredBy returns the other packages that need no test check, given this one's steps and the packages that it handed over to.
func (p project) coveredBy(steps []step, delegates []string) (dirs []string) {
	ownRunner := false
	for _, s := range steps {
		dirs = append(dirs, s.dir)
		ownRunner = ownRunner || (s.dir == p.dir && s.runner() != "")
	}
	if p.dir != p.top || (!ownRunner && len(delegates) == 0) {
		return dirs
	}
	for _, member := range p.members() {
		if !slices.Contains(delegates, member.dir) {
			dirs = append(dirs, member.dir)
		}
	}
	return dirs
}

// checks returns the package's checks, given the steps that test it and all the steps that its project insists on.
func (p project) checks(steps, enforced []step, automated bool) []contracts.Check {
	types := p.typeChecks(enforced, automated)
	eslint := p.eslintChecks(enforced, automated)
	var linting, testing []step
	for _, s := range steps {
		switch {
		case p.owns(s, "tsc") && p.emitsNothing(s) && len(types) > 0:
		case p.owns(s, "eslint") && len(eslint) > 0:
		case s.lints():
			linting = append(linting, s)
		default:
			testing = append(testing, s)
		}
	}
	all := slices.Concat(types, eslint)
	if len(linting) > 0 {
		all = append(all, contracts.Check{ID: "lint", Sensor: "lint", Linter: true, FailureClass: language.Lint, Command: shellCommand(linting)})
	}
	if len(testing) > 0 {
		all = append(all, testCheck(testing))
	}
	for i := range all {
		all[i].Dir = p.dir
		all[i].Required = true
	}
	return all
}

func shellCommand(steps []step) []string { return []string{"sh", "-c", joined(steps)} }

// plainTestID names the check of a script that runs none of the runners with a check id of their own.
const plainTestID = "npm-test"

func testCheck(steps []step) contracts.Check {
	id := plainTestID
	for _, s := range slices.Backward(steps) {
		if slices.Contains([]string{"vitest", "jest", "node-test", "mocha"}, s.runner()) {
			id = s.runner()
		}
	}
	return contracts.Check{
		ID: id, Sensor: "test", Tests: true, Command: shellCommand(steps),
		FailureClass: language.Runtime, TestClass: language.TestFailure,
	}
}

// numbered returns the id of one of several checks that run the same tool.
func numbered(id string, index int) string {
	if index == 0 {
		return id
	}
	return fmt.Sprint(id, "-", index+1)
}
