package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// toxEnvironment is what tox would install and run for one of its environments.
type toxEnvironment struct {
	installs installs
	commands []invocation
	// ignored holds the commands whose failure does not fail the environment.
	ignored []invocation
	// variables are assignments, and dir is the folder that the commands run in, if that is one of the project's.
	variables []string
	dir       string
}

// tox is a project's configuration of tox, in the INI form or in TOML.
type tox struct {
	sections ini
	table    language.Table
}

func readTox(m manifest) tox {
	t := tox{sections: parseINI(cmp.Or(m.text("tox.ini"), asText(m.tool("tox", "legacy_tox_ini"))))}
	if m.setupCfg["tox:tox"] != nil && len(t.sections) == 0 {
		t.sections = m.setupCfg
	}
	if t.sections["testenv"] == nil && t.sections["tox"] == nil {
		t.table = asTable(m.tool("tox"))
		// A file that does not parse configures nothing.
		_ = language.TOML.Decode(m.text("tox.toml"), &t.table)
	}
	return t
}

// names returns the environments that tox runs by default.
func (t tox) names() (names []string) {
	core := t.sections["tox"]
	lists := []string{core["envlist"], core["env_list"], t.sections["tox:tox"]["envlist"]}
	for _, list := range slices.Concat(lists, texts(t.table["env_list"]), texts(t.table["envlist"])) {
		for _, line := range logicalLines(list) {
			names = append(names, expandBraces(line)...)
		}
	}
	return names
}

// maxExpansions bounds the environments that one line of a configuration can stand for.
const maxExpansions = 2000

var braces = regexp.MustCompile(`\{([^{}]*)\}`)

// expandBraces returns the names in a list such as "py3{11,12}-fast, lint".
func expandBraces(list string) (names []string) {
	depth := 0
	entries := strings.FieldsFunc(strings.Map(func(r rune) rune {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ' ':
			return -1
		case r == ',' && depth == 0:
			return '\n'
		}
		return r
	}, list), func(r rune) bool { return r == '\n' })
	for steps := 0; len(entries) > 0 && steps < maxExpansions; steps++ {
		entry := entries[0]
		entries = entries[1:]
		at := braces.FindStringSubmatchIndex(entry)
		if at == nil {
			names = append(names, entry)
			continue
		}
		var choices []string
		for choice := range strings.SplitSeq(entry[at[2]:at[3]], ",") {
			choices = append(choices, entry[:at[0]]+choice+entry[at[1]:])
		}
		entries = append(choices, entries...)
	}
	return names
}

var pythonFactor = regexp.MustCompile(`^(?:py3?$|(?:py)?3\.?\d+$)`)

// testEnvironment returns the environment that best stands for the project's tests on a version of Python
// such as 3.11, or on any for "". It must run a known runner, and install only from registries.
func (t tox) testEnvironment(m manifest, python string) (toxEnvironment, bool) {
	for _, name := range t.byPreference(python) {
		factors := strings.Split(name, "-")
		at := slices.IndexFunc(factors, pythonFactor.MatchString)
		if at >= 0 && python != "" && !isFor(factors[at], python) {
			factors[at] = "py" + strings.ReplaceAll(python, ".", "")
		}
		environment := t.environment(name, factors)
		runsTests := slices.ContainsFunc(environment.commands, func(c invocation) bool { return c.runner(m) != "" })
		if runsTests && !slices.ContainsFunc(environment.installs.lines, address.MatchString) {
			return environment, true
		}
	}
	return toxEnvironment{}, false
}

// isFor reports whether a factor such as py311 names a version of Python such as 3.11.
func isFor(factor, python string) bool {
	return strings.ReplaceAll(strings.TrimPrefix(factor, "py"), ".", "") == strings.ReplaceAll(python, ".", "")
}

// byPreference orders the environments that may run the tests. Those that name a Python come first, the given
// one before others. Then fewer factors are better, as more of them mean a special case, and then a later place in the list.
func (t tox) byPreference(python string) []string {
	rank := func(name string) int {
		factors := strings.Split(name, "-")
		switch {
		case slices.ContainsFunc(factors, func(factor string) bool { return python != "" && isFor(factor, python) }):
			return len(factors)
		case slices.ContainsFunc(factors, pythonFactor.MatchString):
			return 100 + len(factors)
		case slices.Contains(testNames, factors[0]):
			return 200 + len(factors)
		default:
			return 300 + len(factors)
		}
	}
	names := t.names()
	slices.Reverse(names)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return append(names, "tests", "test", "py")
}

// environment returns one environment's settings, as they are under some factors.
func (t tox) environment(name string, factors []string) (e toxEnvironment) {
	values := toxValues{tox: t, name: name, factors: factors}
	for _, line := range values.lines("setenv", "set_env") {
		variable, value, _ := strings.Cut(line, "=")
		assignment := strings.TrimSpace(variable) + "=" + strings.TrimSpace(value)
		if isAssignment(assignment) && !strings.Contains(value, unknownText) {
			e.variables = append(e.variables, assignment)
		}
	}
	values.variables = e.variables
	for _, line := range values.lines("deps") {
		e.installs.lines = append(e.installs.lines, strings.ReplaceAll(line, projectFolder, "."))
	}
	e.installs.extras = splitNames(strings.Join(values.lines("extras"), ","))
	e.installs.groups = splitNames(strings.Join(values.lines("dependency_groups"), ","))
	e.installs.development = slices.Contains(values.lines("runner"), "uv-venv-lock-runner") && len(e.installs.groups) == 0
	e.dir = strings.ReplaceAll(strings.Join(values.lines("changedir", "change_dir"), ""), projectFolder, ".")
	for _, line := range slices.Concat(values.lines("commands_pre"), values.lines("commands")) {
		// A command that starts with a minus sign may fail.
		if command, mayFail := strings.CutPrefix(line, "-"); mayFail {
			e.ignored = append(e.ignored, toxCommand(command)...)
		} else {
			e.commands = append(e.commands, toxCommand(line)...)
		}
	}
	for _, command := range e.commands {
		e.installs.add(command)
	}
	if slices.Contains([]string{"true", "True"}, strings.Join(values.lines("ignore_outcome"), "")) {
		e.ignored = append(e.ignored, e.commands...)
		e.commands = nil
	}
	return e
}

// toxCommand splits a command into words as tox does, which knows quotes and nothing else of a shell.
func toxCommand(line string) []invocation {
	escaped := strings.NewReplacer("(", `\(`, ")", `\)`, "<", `\<`, ">", `\>`, ";", `\;`).Replace
	var text strings.Builder
	end := 0
	for _, at := range quoted.FindAllStringIndex(line, -1) {
		text.WriteString(escaped(line[end:at[0]]) + line[at[0]:at[1]])
		end = at[1]
	}
	calls := shell.Calls(text.String() + escaped(line[end:]))
	if len(calls) != 1 {
		return nil
	}
	return []invocation{invocationOf(calls[0])}
}
