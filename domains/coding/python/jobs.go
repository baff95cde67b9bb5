package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// job is a job of the project's CI with one choice from its matrix, as far as it runs in the project's folder.
type job struct {
	// family is the same for all the choices from one matrix.
	family string
	python string
	// hasServices says that the job starts servers, which a check does not have.
	hasServices bool
	installs    installs
	// enforced has those of the commands whose failure holds up a change.
	commands, enforced []invocation
}

var (
	jobFamily     = regexp.MustCompile(`^[\w-]*`)
	otherPlatform = regexp.MustCompile(`(?i)windows|macos`)
)

// jobs returns the jobs that must pass on Linux.
func jobs(m manifest, steps []language.Step) (all []*job) {
	byName := map[string]*job{}
	for _, step := range steps {
		if step.Optional || otherPlatform.MatchString(step.Platform) || isHookFile(step.File) {
			continue
		}
		name := step.File + " " + step.Job
		if byName[name] == nil {
			byName[name] = &job{family: step.File + " " + jobFamily.FindString(step.Job), hasServices: step.HasServices}
			all = append(all, byName[name])
		}
		j := byName[name]
		j.python = cmp.Or(step.With["python-version"], j.python)
		if step.Dir != m.dir || len(step.Words) == 0 {
			continue
		}
		command := invocationOf(step.Call)
		for _, variable := range []string{"DJANGO_SETTINGS_MODULE", "PYTHONPATH"} {
			if value := step.Variables[variable]; value != "" && !strings.Contains(value, "$") {
				command.variables = append([]string{variable + "=" + value}, command.variables...)
			}
		}
		j.installs.add(command)
		j.commands = append(j.commands, command)
		if step.Enforces() {
			j.enforced = append(j.enforced, command)
		}
	}
	return all
}

// planFromCI takes the job that runs the most test files. Where a matrix divides the tests, its other parts are added.
func planFromCI(m manifest, steps []language.Step, python string) (testPlan, bool) {
	own, _ := sources(m.files, m.dir)
	testFiles := those(own, func(name string) bool { return language.Named(name, "test*.py", "*_test.py") })
	testing := those(jobs(m, steps), func(j *job) bool { return len(j.tests(m)) > 0 })
	if plain := those(testing, func(j *job) bool { return !j.hasServices }); len(plain) > 0 {
		testing = plain
	}
	if len(testing) == 0 {
		return testPlan{}, false
	}
	reach := map[*job]int{}
	for _, j := range testing {
		reach[j] = len(j.covered(m, testFiles))
	}
	best := testing[0]
	for _, j := range testing {
		if reach[j] > reach[best] {
			best = j
		}
	}
	commands := best.tests(m)
	asked := best.installs
	covered := best.covered(m, testFiles)
	for _, j := range those(testing, func(j *job) bool { return j.family == best.family }) {
		if more := lists.SortedSet(append(j.covered(m, testFiles), covered...)); len(more) > len(covered) {
			commands = append(commands, j.tests(m)...)
			covered = more
		}
		// A matrix of versions usually ends with the newest.
		if python != "" && j.python == python {
			asked = j.installs
		}
	}
	return planOf(m, commands, "", asked), true
}

// tests returns the job's commands that run tests, leaving out those that cannot be known.
func (j *job) tests(m manifest) (commands []invocation) {
	for _, command := range j.commands {
		command = command.forPawl(m)
		if command.runner(m) != "" && command.isKnown() && !slices.ContainsFunc(command.arguments, selectsFew.MatchString) {
			commands = append(commands, command)
		}
	}
	return commands
}

// selectsFew matches the options of a run that is not the project's suite, or that is an arbitrary slice of it.
var selectsFew = regexp.MustCompile(`^--(co|collect-only|version|help|codspeed|benchmark-only|splits|shard-id|test-group)(=|$)`)

// covered returns those of the test files that the job's commands would run in full.
func (j *job) covered(m manifest, testFiles []string) (covered []string) {
	for _, command := range j.tests(m) {
		var named []string
		selects := false
		for i, argument := range command.arguments {
			isValue := i > 0 && slices.Contains([]string{"--ignore", "--deselect", "-c", "--rootdir"}, command.arguments[i-1])
			if !strings.HasPrefix(argument, "-") && !isValue {
				named = append(named, m.filesUnder(argument)...)
			}
			if i > 0 && (command.arguments[i-1] == "-m" || command.arguments[i-1] == "-k") && !strings.HasPrefix(argument, "not ") {
				selects = true
			}
		}
		if !selects {
			covered = append(covered, those(testFiles, func(name string) bool { return named == nil || slices.Contains(named, name) })...)
		}
	}
	return lists.SortedSet(covered)
}
