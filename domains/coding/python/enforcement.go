package python

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	// These options only say how to report or whether to mend, which Pawl decides.
	lintFlags = regexp.MustCompile(`^(--(no-)?(fix|cache|pretty|color-output|error-summary|respect-gitignore)|` +
		`--(unsafe|show)-fixes|--exit-non-zero-on-\w+|` +
		`--check|--diff|--statistics|--show-source|-q|--quiet|-v|--verbose|--outputjson|--install-types|--non-interactive|--force-exclude)$`)
	lintValued = regexp.MustCompile(`^--(output-format|format|output-file|cache-dir|junit-xml|\w+-report)$`)
)

// linterRun returns the id of the check that a command amounts to, and its arguments for that check.
// It returns no id for a command that cannot fail on a finding, or whose arguments cannot be known.
func (c invocation) linterRun(isHook bool) (id string, arguments []string) {
	id, _, _ = strings.Cut(strings.ReplaceAll(c.program, "==", "@"), "@")
	arguments = c.arguments
	has := func(flags ...string) bool {
		return slices.ContainsFunc(c.arguments, func(argument string) bool { return slices.Contains(flags, argument) })
	}
	if id == "ruff" && len(arguments) > 0 && (arguments[0] == "check" || arguments[0] == "format") {
		id = map[string]string{"check": "ruff", "format": "ruff-format"}[arguments[0]]
		arguments = arguments[1:]
	}
	arguments = without(arguments, lintFlags, lintValued)
	// A hook fails when it changes a file. In CI a command that mends what it finds succeeds.
	mends := (id == "ruff-format" && !has("--check", "--diff")) || (has("--fix") && !has("--exit-non-zero-on-fix"))
	checksNothing := has("--version", "--help", "--exit-zero", "--fix-only", "--verifytypes")
	if checksNothing || (mends && !isHook) || slices.ContainsFunc(arguments, isUnknown) {
		return "", nil
	}
	for i, argument := range arguments {
		arguments[i] = strings.ReplaceAll(argument, projectFolder, ".")
	}
	return id, arguments
}

// enforcements maps the ids of the linters that a project's automation runs to the first way in which it does.
func enforcements(m manifest, steps []language.Step) map[string]*enforcement {
	found := map[string]*enforcement{}
	note := func(c invocation, how enforcement, isHook bool) {
		id, arguments := c.linterRun(isHook)
		if found[id] != nil {
			return
		}
		how.arguments = append(how.arguments, arguments...)
		if _, version, named := strings.Cut(strings.ReplaceAll(c.program, "==", "@"), "@"); named {
			how.version = version
		}
		found[id] = &how
	}
	for _, step := range steps {
		if isHookFile(step.File) && step.Uses != "" && step.Enforces() {
			command, how := readHook(m, step)
			note(command, how, true)
		}
	}
	for _, j := range jobs(m, steps) {
		for _, command := range j.enforced {
			note(command, enforcement{installs: j.installs}, false)
		}
	}
	for _, step := range those(steps, func(step language.Step) bool { return step.Enforces() && !isHookFile(step.File) }) {
		if command, applies := commandFromAbove(m, step); applies {
			note(command, enforcement{version: step.With["version"]}, false)
		}
	}
	t := readTox(m)
	for _, name := range append(t.names(), toxEnvironmentsIn(steps)...) {
		environment := t.environment(name, strings.Split(name, "-"))
		for _, command := range environment.commands {
			note(command, enforcement{installs: environment.installs}, false)
		}
	}
	return found
}

// commandFromAbove returns what a linter's action runs, or a run of ruff over a whole folder that holds the project.
func commandFromAbove(m manifest, step language.Step) (invocation, bool) {
	var c invocation
	switch path.Base(step.Uses) {
	case "ruff-action":
		c = invocation{program: "ruff", arguments: strings.Fields(cmp.Or(step.With["args"], "check") + " " + step.With["src"])}
	case "pyright-action":
		c = invocation{program: "pyright", arguments: strings.Fields(step.With["extra-args"])}
		return c, m.dir == path.Clean(step.With["working-directory"]) && step.With["verify-types"] == ""
	default:
		c = invocationOf(step.Call)
		if step.Dir == m.dir || !strings.HasPrefix(c.program, "ruff") {
			return c, false
		}
	}
	_, arguments := c.linterRun(false)
	namesParts := slices.ContainsFunc(arguments, func(argument string) bool { return argument != "." && !strings.HasPrefix(argument, "-") })
	return c, step.Dir == m.dir || (language.Within(m.dir, step.Dir) && !namesParts)
}

// toxEnvironmentsIn returns the environments that CI asks tox for by name.
func toxEnvironmentsIn(steps []language.Step) (names []string) {
	for _, step := range those(steps, func(step language.Step) bool { return step.Enforces() }) {
		c := invocationOf(step.Call)
		if c.program != "tox" {
			continue
		}
		names = append(names, splitNames(step.Variables["TOXENV"])...)
		for i, argument := range c.arguments {
			if argument == "-e" && i+1 < len(c.arguments) {
				argument += c.arguments[i+1]
			}
			if list, asks := strings.CutPrefix(argument, "-e"); asks {
				names = append(names, splitNames(list)...)
			}
		}
	}
	return lists.SortedSet(names)
}

func isHookFile(name string) bool { return strings.HasPrefix(name, ".pre-commit-config.") }

var (
	// hookCommands are what the hooks of the tools' own repositories run.
	hookCommands = map[string]string{
		"ruff": "ruff check", "ruff-check": "ruff check", "ruff-format": "ruff format", "mypy": "mypy", "pyright": "pyright",
	}
	looseOperator = regexp.MustCompile(` *([<>=!~]=|[<>,]) *`)
)

// readHook returns the command of a pre-commit hook, and how pre-commit runs it.
func readHook(m manifest, step language.Step) (c invocation, how enforcement) {
	arguments, hasArguments := step.With["args"]
	if step.Uses == "mypy" && step.Version != "" && !hasArguments {
		arguments = "--ignore-missing-imports --scripts-are-modules"
	}
	c.read(strings.Fields(cmp.Or(step.With["entry"], hookCommands[step.Uses]) + " " + arguments))

	text := m.files.Text(step.File)
	frozen := regexp.MustCompile(regexp.QuoteMeta(step.Version) + `["']? *# *(?:frozen: *)?(v?\d[\w.]*)`)
	how.version = cmp.Or(firstGroup(frozen, text), step.Version)
	if step.Version == "" {
		how.version = ""
	}
	how.isolated = step.With["language"] == "python" || (step.Version != "" && step.With["language"] == "")
	how.installs.lines = strings.Fields(looseOperator.ReplaceAllString(step.With["additional_dependencies"], "$1"))
	if step.With["pass_filenames"] == "false" {
		return c, how
	}
	var everyHook struct{ Files, Exclude string }
	// The step was read from this text, so it parses.
	_ = yaml.Unmarshal([]byte(text), &everyHook)
	how.hook = []string{"pawl-python", "hook", m.dir}
	rules := []string{
		"files=" + everyHook.Files, "files=" + step.With["files"],
		"exclude=" + everyHook.Exclude, "exclude=" + step.With["exclude"],
	}
	for _, rule := range rules {
		if rule != "files=" && rule != "exclude=" {
			how.hook = append(how.hook, rule)
		}
	}
	how.hook = append(how.hook, "--")
	if c.program == "ruff" {
		// Ruff otherwise checks a file that its settings exclude, if it is given its name.
		how.arguments = []string{"--force-exclude"}
	}
	return c, how
}
