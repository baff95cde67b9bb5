package typescript

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// A job is what one job of a project's CI, or one git hook, insists on.
type job []jobCommand

// jobCommand is one command of a job, with the steps that it comes to.
type jobCommand struct {
	dir   string
	words []string
	steps []step
}

var literalValue = regexp.MustCompile(`^[\w./:=, -]+$`)

// readJobs returns the jobs that run on Linux, without the commands that may fail.
func readJobs(files domain.Files) (jobs []job) {
	places := map[string]int{}
	// A matrix repeats the same commands many times.
	expanded := map[string][]step{}
	for _, s := range append(language.Automation(files), huskySteps(files)...) {
		if !s.Enforces() || strings.Contains(s.Platform, "windows") || strings.Contains(s.Platform, "macos") {
			continue
		}
		key := s.File + "\x00" + s.Job
		if _, known := places[key]; !known {
			places[key] = len(jobs)
			jobs = append(jobs, nil)
		}
		dir := path.Clean(s.Dir)
		text := commandText(s)
		if _, known := expanded[dir+"\x00"+text]; !known {
			expanded[dir+"\x00"+text] = readProject(files, dir).expand(text)
		}
		jobs[places[key]] = append(jobs[places[key]], jobCommand{dir: dir, words: s.Program(), steps: expanded[dir+"\x00"+text]})
	}
	return jobs
}

// commandText returns a step of the automation as shell text, with those of its variables that are constants.
func commandText(s language.Step) string {
	if s.Uses == "eslint" {
		return "eslint"
	}
	if len(s.Source) == 0 {
		return ""
	}
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.Variables)) {
		if variableName.MatchString(name) && literalValue.MatchString(s.Variables[name]) {
			words = append(words, name+"="+quoted(s.Variables[name]))
		}
	}
	return strings.Join(slices.Concat(words, s.Env, s.Source), " ")
}

var stagedEslint = regexp.MustCompile(`["' ]eslint["' \n]`)

// huskySteps returns the commands of the git hooks that husky installs. Where they call lint-staged, eslint may be among them.
func huskySteps(files domain.Files) (steps []language.Step) {
	for _, name := range []string{".husky/pre-commit", ".husky/pre-push"} {
		for _, call := range shell.Calls(files.Text(name)) {
			steps = append(steps, language.Step{File: name, Dir: ".", Call: call})
			if slices.Contains(call.Words, "lint-staged") && stagedEslint.MatchString(lintStagedSettings(files)) {
				steps = append(steps, language.Step{File: name, Dir: ".", Uses: "eslint"})
			}
		}
	}
	return steps
}

func lintStagedSettings(files domain.Files) string {
	var all language.Table
	// A manifest that does not parse counts as empty.
	_ = language.JSON.Decode(files.Text("package.json"), &all)
	texts := stringsIn(all["lint-staged"])
	for _, name := range readProject(files, ".").named(".lintstagedrc*", "lint-staged.config.*") {
		texts = append(texts, files.Text(name))
	}
	return " " + strings.Join(texts, " ") + " "
}

var (
	testScriptName = regexp.MustCompile(`^(tests?|spec|unit)($|[:_-])|[:_-](tests?|spec|unit)$`)
	// Scripts with these in their names wait for a person, change the tests, or need more than Node.js.
	unattendable = regexp.MustCompile(`\b(watch|dev|debug|ui|update|fix|e2e|browsers?|bun|deno|docker|bench|perf)\b`)
)

// tests reports whether a command runs a package's tests.
func (c jobCommand) tests() bool {
	if len(c.words) == 0 || slices.ContainsFunc(c.words, unattendable.MatchString) {
		return false
	}
	runsScript := slices.Contains(managers, c.words[0]) && slices.ContainsFunc(c.words, testScriptName.MatchString)
	return runsScript || firstRunner(c.steps) != ""
}

// testsInCI returns the steps with which the package's CI tests it. Jobs mostly repeat each other, so the fullest one speaks for all.
func (p project) testsInCI(jobs []job) (fullest []step) {
	for _, j := range jobs {
		var steps []step
		for _, command := range j {
			if command.dir == p.dir && command.tests() {
				steps = append(steps, command.steps...)
			}
		}
		gainsRunner := firstRunner(steps) != "" && firstRunner(fullest) == ""
		losesRunner := firstRunner(steps) == "" && firstRunner(fullest) != ""
		if gainsRunner || (len(steps) > len(fullest) && !losesRunner) {
			fullest = steps
		}
	}
	return fullest
}

// buildsBeforeTests reports whether the package's CI tests it, and never does so without running its build script first.
func (p project) buildsBeforeTests(jobs []job) bool {
	tested := false
	for _, j := range jobs {
		first := slices.IndexFunc(j, func(c jobCommand) bool { return c.dir == p.dir && c.tests() })
		if first < 0 {
			continue
		}
		builds := func(c jobCommand) bool {
			return c.dir == p.dir && len(c.words) > 1 && slices.Contains(managers, c.words[0]) && c.words[len(c.words)-1] == "build"
		}
		if !slices.ContainsFunc(j[:first], builds) {
			return false
		}
		tested = true
	}
	return tested
}
