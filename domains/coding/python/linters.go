package python

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// linter is one of the linters, formatters and type checkers that Pawl can read, as a project uses it.
type linter struct {
	// id is the check's, and tool is the program and its package.
	id, sensor, tool string
	// configured says that the project has settings for it.
	configured bool
	// enforcement is nil unless the project insists on it.
	enforcement *enforcement
}

// enforcement is how a project's automation runs a linter.
type enforcement struct {
	arguments []string
	// hook is the start of a command that gives the linter the files that pre-commit would.
	hook []string
	// version is set if the hook, the action or the command names one.
	version  string
	installs installs
	// isolated says that the linter sees only its own installs, and none of the project's packages.
	isolated bool
}

// linters returns those that are checks of a project.
func linters(m manifest, steps []language.Step) []linter {
	enforced := enforcements(m, steps)
	formats := m.tool("ruff", "format") != nil || strings.Contains(m.text("ruff.toml")+m.text(".ruff.toml"), "[format]")
	all := []linter{
		{id: "ruff", sensor: "ruff", tool: "ruff", configured: m.configures("ruff")},
		{id: "ruff-format", sensor: "format", tool: "ruff", configured: formats},
		{id: "mypy", sensor: "mypy", tool: "mypy", configured: m.configures("mypy")},
		{id: "pyright", sensor: "pyright", tool: "pyright", configured: m.configures("pyright") && !m.configures("mypy")},
	}
	hasAutomation := slices.ContainsFunc(steps, language.Step.Enforces)
	for i, l := range all {
		all[i].enforcement = enforced[l.id]
		// Without CI or hooks, a tool's settings are all that a project has to insist with.
		if enforced[l.id] == nil && l.configured && !hasAutomation {
			all[i].enforcement = &enforcement{arguments: l.defaultArguments(m)}
		}
	}
	return those(all, func(l linter) bool { return l.id == "ruff" || l.configured || l.enforcement != nil })
}

func (l linter) check(m manifest) contracts.Check {
	how := cmp.Or(l.enforcement, &enforcement{arguments: l.defaultArguments(m)})
	var command []string
	switch l.id {
	case "ruff":
		command = []string{"ruff", "check", "--no-cache", "--no-fix", "--no-respect-gitignore", "--output-format=json-lines"}
	case "ruff-format":
		command = []string{"ruff", "format", "--no-cache", "--no-respect-gitignore", "--diff"}
	case "mypy":
		command = []string{"mypy", "--no-pretty", "--no-color-output", "--show-column-numbers", "--error-summary"}
	default:
		command = []string{"pyright", "--outputjson"}
	}
	return contracts.Check{
		ID: l.id, Dir: m.dir, Sensor: l.sensor, Command: slices.Concat(how.hook, command, how.arguments),
		FailureClass: language.ToolFailure, Linter: true, Quick: true, SourceOnly: l.tool == "ruff" || how.isolated,
		Required: l.configured || l.enforcement != nil, Unenforced: l.configured && l.enforcement == nil,
	}
}

var mypyNamesFiles = regexp.MustCompile(`(?m)^(files|packages|modules) *=`)

// defaultArguments returns what to give a linter in a project that has no command for it.
func (l linter) defaultArguments(m manifest) []string {
	settingsNameFiles := m.tool("mypy", "files") != nil || m.tool("mypy", "packages") != nil ||
		mypyNamesFiles.MatchString(m.text("mypy.ini")+m.text(".mypy.ini"))
	switch {
	case l.tool != "mypy" || settingsNameFiles:
		return nil
	case len(m.filesUnder("src")) > 0:
		return []string{"src"}
	default:
		return []string{"."}
	}
}

// toolWants is what to install for a linter.
type toolWants struct {
	wants
	// Pinned says that the project names one version, and Enforced that it insists on the linter.
	Pinned, Enforced bool
	Isolated         bool
}

var exactVersion = regexp.MustCompile(`^v?(\d+(?:\.\d+)+)$`)

// toolsWanted returns what to install for each program of a project's linters.
func toolsWanted(m manifest, steps []language.Step) map[string]toolWants {
	tools := map[string]toolWants{}
	for _, l := range linters(m, steps) {
		if !tools[l.tool].Enforced {
			tools[l.tool] = l.wants(m, steps)
		}
	}
	return tools
}

func (l linter) wants(m manifest, steps []language.Step) toolWants {
	how := cmp.Or(l.enforcement, &enforcement{})
	g := newGatherer(m.files, nil)
	if how.isolated {
		g.addLines(m, how.installs.lines)
	} else {
		g.addInstalls(m, how.installs)
		for _, name := range typingNames {
			g.addNamed(m, name)
		}
	}
	wanted := toolWants{wants: g.done(), Enforced: l.enforcement != nil, Isolated: how.isolated || l.tool == "ruff"}
	named := l.versionsNamed(m, steps, wanted.Lines)
	if version := firstGroup(exactVersion, how.version); version != "" {
		named = []string{l.tool + "==" + version}
	}
	wanted.Pinned = slices.ContainsFunc(named, isExact)
	if l.tool == "ruff" {
		wanted.wants = wants{Options: wanted.Options}
	}
	wanted.Lines = append(those(wanted.Lines, func(line string) bool { return nameOf(line) != l.tool }), named...)
	return wanted
}

func isExact(line string) bool { return strings.Contains(withoutMarker(line), "==") }

// versionsNamed returns the requirements that best say which version of a linter the project uses.
func (l linter) versionsNamed(m manifest, steps []language.Step, installed []string) []string {
	g := newGatherer(m.files, nil)
	g.addInstalls(m, installs{allGroups: true, allExtras: true})
	g.addFile(m, "requirements.txt")
	for _, name := range slices.Concat(lintNames, developmentNames, testNames) {
		g.addNamed(m, name)
	}
	var hooked []string
	for _, step := range steps {
		version := firstGroup(exactVersion, step.Version)
		if isHookFile(step.File) && version != "" && strings.HasPrefix(hookCommands[step.Uses], l.tool) {
			hooked = []string{l.tool + "==" + version}
		}
	}
	required := l.tool + standardSpecifier(asText(m.tool(l.tool, "required-version")))
	var loose []string
	for _, lines := range [][]string{installed, m.pins(), g.done().Lines, hooked, {required}} {
		lines = those(lines, func(line string) bool { return nameOf(line) == l.tool && isPlain(line) })
		if exact := those(lines, isExact); len(exact) > 0 {
			return exact
		}
		loose = append(loose, lines...)
	}
	return lists.SortedSet(loose)
}
