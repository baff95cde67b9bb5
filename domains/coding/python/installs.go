package python

import (
	"regexp"
	"slices"
	"strings"
)

// installs is what a project's automation installs before it runs a command.
type installs struct {
	// lines are in the form of a requirements file.
	lines, extras, groups []string
	allExtras, allGroups  bool
	// development says that a tool installs the groups that it does by default.
	development bool
}

// pipValued matches the options of an installer that take the next word as their value.
var pipValued = regexp.MustCompile(`^(-[rcefipEGt]|--(requirement|constraint|editable|find-links|(extra-)?index-url|python|extras?|` +
	`(only-|no-)?group|with|with-requirements|without|only|no-binary|only-binary|upgrade-strategy|resolution|target|prefix|from))$`)

// add takes in what a command installs, if it installs anything.
func (asked *installs) add(c invocation) {
	words := slices.Concat([]string{c.program}, c.arguments)
	if len(words) > 1 && words[0] == "uv" && words[1] == "pip" {
		words = words[1:]
	}
	isManager := slices.Contains([]string{"uv", "poetry", "pdm", "pipenv"}, words[0])
	switch {
	case len(words) > 1 && (words[0] == "pip" || words[0] == "pip3") && (words[1] == "install" || words[1] == "sync"):
		asked.addArguments("pip", words[2:])
	case len(words) > 1 && isManager && (words[1] == "install" || words[1] == "sync"):
		asked.addArguments(words[0], words[2:])
	case len(c.wrapper) > 1 && c.wrapper[0] == "uv" && !slices.Contains(c.wrapper, "--no-sync"):
		asked.addArguments("uv", c.wrapper[2:])
	}
}

func (asked *installs) addArguments(tool string, arguments []string) {
	narrowing := []string{"--no-dev", "--no-default-groups", "--only-group", "--only"}
	if tool != "pip" && !slices.ContainsFunc(arguments, func(word string) bool { return slices.Contains(narrowing, word) }) {
		asked.development = true
	}
	for i := 0; i < len(arguments); i++ {
		option := ""
		value := arguments[i]
		if strings.HasPrefix(value, "-") {
			option, value, _ = strings.Cut(value, "=")
		}
		if pipValued.MatchString(arguments[i]) && i+1 < len(arguments) {
			i++
			value = arguments[i]
		}
		if !isUnknown(value) {
			asked.addArgument(tool, option, strings.ReplaceAll(value, projectFolder, "."))
		}
	}
}

// automationTools are installed by CI for its own use. Pawl does their work itself.
var automationTools = regexp.MustCompile(
	`^(pip|uv|wheel|build|twine|virtualenv|poetry|pdm|pipenv|hatch|nox|tox(-.*)?|coveralls|codecov|pre-commit)$`,
)

func (asked *installs) addArgument(tool, option, value string) {
	switch option {
	case "", "-e", "--editable":
		// An address in CI is usually that of a dependency's development version, which one job tries.
		if tool == "pip" && !automationTools.MatchString(nameOf(value)) && !address.MatchString(value) {
			asked.lines = append(asked.lines, value)
		}
	case "-r", "--requirement", "--with-requirements":
		asked.lines = append(asked.lines, "-r "+value)
	case "-c", "--constraint":
		asked.lines = append(asked.lines, "-c "+value)
	case "--extra", "--extras", "-E":
		asked.extras = append(asked.extras, splitNames(value)...)
	case "--group", "--only-group", "--only", "-G":
		asked.groups = append(asked.groups, splitNames(value)...)
	case "--with":
		if tool == "uv" {
			asked.addArgument("pip", "", value)
		} else {
			asked.groups = append(asked.groups, splitNames(value)...)
		}
	case "--all-extras":
		asked.allExtras = true
	case "--all-groups":
		asked.allGroups = true
	default:
		if strings.HasPrefix(option, "-r") {
			asked.lines = append(asked.lines, option)
		}
	}
}

var (
	noxSession = regexp.MustCompile(`(?m)^def (?:tests?|unit(?:_?tests?)?|pytest)\(.*\n((?:[ \t)].*\n?|\n)*)`)
	// This matches the extras at the end of a quoted requirement on the project itself, as in f"{ROOT}[format]" or ".[cli,yaml]".
	noxExtras  = regexp.MustCompile(`[.}]\[([\w, -]+)\]["']`)
	noxInstall = regexp.MustCompile(`\.install\(((?:"[^"\n]*"|'[^'\n]*'|[^()"'])*)\)`)
)

// noxInstalls returns what the session for tests in noxfile.py names outright. What it computes cannot be known,
// but is mostly the project itself with one set of extras after another, so then it gets each that the file names.
func (m manifest) noxInstalls() (asked installs) {
	for _, call := range noxInstall.FindAllStringSubmatch(firstGroup(noxSession, m.text("noxfile.py")), -1) {
		var arguments []string
		for argument := range strings.SplitSeq(quoted.ReplaceAllStringFunc(call[1], hideCommas), ",") {
			argument = strings.TrimSpace(argument)
			if argument != "" && quoted.FindString(argument) == argument {
				arguments = append(arguments, strings.ReplaceAll(argument[1:len(argument)-1], "\x00", ","))
			} else {
				arguments = append(arguments, unknownText)
			}
		}
		asked.addArguments("pip", arguments)
		if slices.Contains(arguments, unknownText) {
			for _, named := range noxExtras.FindAllStringSubmatch(m.text("noxfile.py"), -1) {
				asked.extras = append(asked.extras, splitNames(named[1])...)
			}
		}
	}
	return asked
}

func hideCommas(text string) string { return strings.ReplaceAll(text, ",", "\x00") }
