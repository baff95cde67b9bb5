package rust

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	lintLevel     = regexp.MustCompile(`(?:^|\s)(-[ADWF]|--allow|--deny|--warn|--forbid)[ =]?([\w:-]+)`)
	deniedWarning = regexp.MustCompile(`(?:^|\s)(-[DF]|--deny|--forbid)[ =]?warnings\b`)
)

func deniesWarnings(call invocation) bool {
	return deniedWarning.MatchString(strings.Join(call.trailing, " "))
}

// hasSettings reports whether the workspace or one of its members has a tool's file, with or without a dot before its name.
func (l *layout) hasSettings(name string) bool {
	has := func(dir string) bool {
		return l.files.Has(path.Join(dir, name)) || l.files.Has(path.Join(dir, "."+name))
	}
	return has(l.dir) || slices.ContainsFunc(l.members, func(m *member) bool { return has(m.dir) })
}

// configuresClippy reports whether the project has clippy's own file, or gives levels to its lints in a manifest.
func (l *layout) configuresClippy() bool {
	inWorkspace := l.top.Workspace != nil && l.top.Workspace.Lints.Clippy != nil
	inMember := slices.ContainsFunc(l.members, func(m *member) bool { return m.Lints.Clippy != nil })
	return inWorkspace || inMember || l.hasSettings("clippy.toml")
}

// isAutomated reports whether the project has CI or hooks. If it has none, a tool's settings are its only way to insist on that tool.
func (l *layout) isAutomated() bool {
	return slices.ContainsFunc(language.Automation(l.files), func(step language.Step) bool { return step.File != ".travis.yml" })
}

// linterToolchain returns the toolchain that a command runs with in the project's CI, or "" for the current stable one.
func (l *layout) linterToolchain(call automatedCall) string {
	name := cmp.Or(call.toolchain, pinnedChannel(l.files, l.dir), call.jobToolchain)
	if name == "stable" {
		return ""
	}
	return name
}

// clippyCheck builds like the given command, unless the project's automation runs clippy in a way of its own.
func (l *layout) clippyCheck(calls []automatedCall, build invocation) contracts.Check {
	check := contracts.Check{ID: "cargo-clippy", Sensor: "clippy", Linter: true, FailureClass: language.ToolFailure}
	var enforced []invocation
	for _, call := range l.callsOf(calls, "clippy") {
		if call.step.Enforces() && call.obstacle() == "" && !call.hasOption("--fix") {
			enforced = append(enforced, l.clippyCall(call))
		}
	}
	if len(enforced) > 0 {
		lint := l.strictest(enforced)
		check.Required = true
		// These channels change their lints from day to day, so the one that is installed is not the CI's.
		check.Unenforced = lint.toolchain == "nightly" || lint.toolchain == "beta"
		check.Floating = lint.toolchain == ""
		check.Command = l.tidied(lint).words()
		return check
	}
	check.Required = l.configuresClippy()
	check.Unenforced = check.Required && l.isAutomated()
	lint := build
	lint.verb = "clippy"
	if check.Required {
		lint.targets = []string{"--tests"}
	}
	if check.Required && !check.Unenforced {
		lint.toolchain = l.linterToolchain(automatedCall{})
		lint.trailing = []string{"-D", "warnings"}
	}
	check.Command = lint.words()
	return check
}

func (l *layout) clippyCall(call automatedCall) invocation {
	lint := call.invocation
	lint.toolchain = l.linterToolchain(call)
	lint.options = lists.Only(call.options, func(option string) bool { return option == "--no-deps" })
	lint.operands = nil
	lint.trailing = nil
	for _, level := range lintLevel.FindAllStringSubmatch(strings.Join(call.trailing, " ")+" "+call.rustFlags, -1) {
		lint.trailing = append(lint.trailing, level[1], level[2])
	}
	return lint
}

// strictest picks one of a linter's commands, and gives it the members of those that differ in nothing else.
func (l *layout) strictest(calls []invocation) invocation {
	rank := func(call invocation) []int {
		return []int{int(truthOf(call.toolchain == "")), int(truthOf(deniesWarnings(call))), l.gain(call, nil), len(call.targets)}
	}
	best := slices.MaxFunc(calls, func(a, b invocation) int { return slices.Compare(rank(a), rank(b)) })
	for _, call := range calls {
		more := slices.ContainsFunc(l.selected(call), func(m *member) bool { return !slices.Contains(l.selected(best), m) })
		if more && alike(best, call) && slices.Equal(best.trailing, call.trailing) {
			best = l.joined(best, call)
		}
	}
	return best
}

func (l *layout) formatCheck(calls []automatedCall) contracts.Check {
	check := contracts.Check{ID: "cargo-fmt", Sensor: "format", Linter: true, SourceOnly: true, FailureClass: language.ToolFailure}
	var enforced []invocation
	for _, call := range l.callsOf(calls, "fmt") {
		checks := call.hasOption("--check") || slices.Contains(call.trailing, "--check") || call.compared
		if !checks || !call.step.Enforces() {
			continue
		}
		format := invocation{toolchain: l.linterToolchain(call), verb: "fmt", workspace: call.workspace, packages: call.packages}
		given := parseInvocation(slices.Concat([]string{"cargo", "fmt"}, call.trailing))
		format.trailing = flagged("--config", given.listed("--config"))
		enforced = append(enforced, format)
	}
	format := invocation{verb: "fmt", workspace: true}
	check.Required = len(enforced) > 0 || l.hasSettings("rustfmt.toml")
	switch {
	case len(enforced) > 0:
		format = l.tidied(l.strictest(enforced))
	case check.Required && l.isAutomated():
		check.Unenforced = true
	case check.Required:
		format.toolchain = l.linterToolchain(automatedCall{})
	}
	format.trailing = append(format.trailing, "--check", "-l")
	if format.workspace {
		// This is the only name that cargo fmt has for the workspace.
		format.workspace = false
		format.options = []string{"--all"}
	}
	check.Command = format.words()
	return check
}
