package language

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// Step is one thing that a project's automation does: it runs a command, or uses an action or a hook.
type Step struct {
	// File is the workflow, or the pre-commit configuration, that leads to the step.
	File string
	// Job names the step's job in that file. Steps of one job with one choice from its matrix have the same Job.
	Job string
	// Dir is the folder of the tree that the step runs in.
	Dir string
	// Call is the command. It has no words in a step that Uses something.
	shell.Call
	// Uses is a GitHub action without its version, such as "golangci/golangci-lint-action",
	// or the id of a pre-commit hook. Version is the action's version, or the hook's revision.
	Uses    string
	Version string
	// With holds an action's inputs or a hook's keys. A list, such as a hook's args, is joined with spaces.
	With map[string]string
	// Variables are those that the workflow, the job and the step set.
	Variables map[string]string
	// Platform is the job's runs-on, such as "ubuntu-latest". Other systems leave it empty.
	Platform string
	// Optional says that the step may fail without failing its job.
	Optional bool
	// HasServices says that the step's job starts servers, such as a database, beside its steps.
	HasServices bool
}

// Enforces reports whether the project insists on what the step checks. A step that may fail does not,
// and neither does one of Travis CI: most such files are left from its closed service for open source.
func (s Step) Enforces() bool { return !s.Optional && s.File != ".travis.yml" }

// Runs reports whether the step's command starts with the given words, past
// wrappers such as env. The program may have a folder before its name.
func (s Step) Runs(words ...string) bool {
	program := s.Program()
	if len(program) < len(words) || len(words) == 0 {
		return false
	}
	return path.Base(program[0]) == words[0] && slices.Equal(program[1:len(words)], words[1:])
}

// Automation lists what a project's CI and its pre-commit hooks would do, with the shell scripts
// and make targets that they call. It only reads text, so it is a guess at what the project enforces
// and at how it is tested. Each job is listed once for each choice from its matrix, up to a limit.
func Automation(files domain.Files) []Step {
	a := &automation{files: files, followed: map[string]bool{}}
	for _, name := range files.Paths {
		switch {
		case path.Dir(name) == ".github/workflows" && Named(name, "*.yml", "*.yaml"):
			a.readWorkflow(name)
		case name == ".pre-commit-config.yaml" || name == ".pre-commit-config.yml":
			a.readHooks(name)
		case slices.Contains(otherSystems, name):
			a.readScripts(name)
		}
	}
	return a.steps
}

// otherSystems are the CI files from which only the shell text is taken.
var otherSystems = []string{".gitlab-ci.yml", ".travis.yml", ".circleci/config.yml", "azure-pipelines.yml", ".cirrus.yml"}

// maxSteps bounds the work that a hostile or generated workflow can cause.
const maxSteps = 20_000

// automation is the list of steps so far.
type automation struct {
	files domain.Files
	steps []Step
	// followed holds the scripts and make targets that each job has been through, since they may call each other.
	followed map[string]bool
}

// visit notes that a job has reached a script or a target, and reports whether that is new.
func (a *automation) visit(step Step, place string) bool {
	key := strings.Join([]string{step.File, step.Job, step.Dir, place}, "\x00")
	if a.followed[key] || len(a.steps) >= maxSteps {
		return false
	}
	a.followed[key] = true
	return true
}

// addScript adds a step for each command of some shell text, and follows those that lead to more of it.
func (a *automation) addScript(step Step, text string) {
	for _, call := range shell.Calls(text) {
		words := call.Program()
		if len(words) == 0 || len(a.steps) >= maxSteps {
			continue
		}
		if words[0] == "cd" && len(words) == 2 {
			step.Dir = path.Join(step.Dir, words[1])
			continue
		}
		own := step
		own.Call = call
		own.Optional = step.Optional || call.MayFail
		a.steps = append(a.steps, own)
		a.follow(own, words)
	}
}

func (a *automation) follow(step Step, words []string) {
	program := path.Base(words[0])
	switch {
	case program == "make" || program == "gmake":
		a.followMake(step, words[1:])
	case program == "sh" || program == "bash" || program == "source" || program == ".":
		operand := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
		if operand < 0 {
			return
		}
		if slices.Contains(words, "-c") {
			a.addScript(step, words[1+operand])
			return
		}
		a.followScript(step, words[1+operand])
	case strings.Contains(words[0], "/"):
		a.followScript(step, words[0])
	}
}

var shellShebang = regexp.MustCompile(`\A#!.*\b(ba|da|z)?sh\b`)

func (a *automation) followScript(step Step, name string) {
	name = path.Join(step.Dir, name)
	text := a.files.Text(name)
	isShell := path.Ext(name) == ".sh" || shellShebang.MatchString(text)
	if !isShell {
		return
	}
	isNew := a.visit(step, name)
	if isNew {
		a.addScript(step, text)
	}
}

func (a *automation) followMake(step Step, arguments []string) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	overrides := map[string]string{}
	var targets []string
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		name, value, assigns := strings.Cut(argument, "=")
		switch {
		case argument == "-C" && i+1 < len(arguments):
			i++
			step.Dir = path.Join(step.Dir, arguments[i])
		case argument == "-f" && i+1 < len(arguments):
			i++
			names = []string{arguments[i]}
		case strings.HasPrefix(argument, "-"):
		case assigns:
			overrides[name] = value
		default:
			targets = append(targets, argument)
		}
	}
	for _, name := range names {
		name = path.Join(step.Dir, name)
		if a.files.Has(name) {
			a.addTargets(step, parseMakefile(a.files.Text(name), overrides), targets)
			return
		}
	}
}

func (a *automation) addTargets(step Step, m makefile, targets []string) {
	if len(targets) == 0 {
		targets = []string{m.first}
	}
	for _, target := range targets {
		isNew := a.visit(step, "make "+target)
		if !isNew {
			continue
		}
		rule := m.rules[target]
		if prerequisites := strings.Fields(m.expand(rule.prerequisites)); len(prerequisites) > 0 {
			a.addTargets(step, m, prerequisites)
		}
		for _, line := range rule.recipe {
			own := step
			// Make ignores the failure of a line that starts with a minus sign.
			own.Optional = step.Optional || strings.HasPrefix(strings.TrimLeft(line, "@+"), "-")
			a.addScript(own, strings.TrimLeft(m.expand(line), "@-+ "))
		}
	}
}
