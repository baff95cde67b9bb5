package rust

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// automatedCall is a cargo command that the project's CI or one of its pre-commit hooks runs.
type automatedCall struct {
	invocation
	step language.Step
	// dir is the folder of the manifest that cargo is given, or the one that it runs in.
	dir string
	// jobToolchain is the default that the job has set, and rustFlags is its RUSTFLAGS.
	jobToolchain, rustFlags string
	// emulated says that the command runs under Miri or cross.
	emulated bool
	// compared says that a change which the command makes to the files would fail the job.
	compared bool
}

// automatedCalls lists the cargo commands of a tree's automation.
func automatedCalls(files domain.Files) (calls []automatedCall) {
	steps := language.Automation(files)
	toolchains := map[string]string{}
	flags := map[string]string{}
	compares := map[string]bool{}
	for _, step := range steps {
		if step.Runs("git", "diff") || strings.HasPrefix(step.File, ".pre-commit") {
			compares[step.File+step.Job] = true
		}
	}
	for _, step := range steps {
		job := step.File + step.Job
		toolchains[job] = cmp.Or(toolchainSetBy(step), toolchains[job])
		if step.Uses == "actions-rust-lang/setup-rust-toolchain" {
			given, set := step.With["rustflags"]
			flags[job] = given
			if !set {
				flags[job] = "-D warnings"
			}
		}
		words := cargoWords(step)
		if len(words) == 0 {
			continue
		}
		call := automatedCall{invocation: parseInvocation(words), step: step, compared: compares[job]}
		call.dir = path.Join(step.Dir, path.Dir(call.manifest))
		call.manifest = ""
		call.toolchain = cmp.Or(call.toolchain, variable(step, "RUSTUP_TOOLCHAIN"))
		call.jobToolchain = toolchains[job]
		call.rustFlags = cmp.Or(variable(step, "RUSTFLAGS"), flags[job])
		call.emulated = path.Base(words[0]) == "cross" || call.verb == "miri"
		call.unwrap()
		calls = append(calls, call)
	}
	return calls
}

// unwrap gives a command that wraps another, such as "cargo hack test", the verb that it comes to.
func (call *automatedCall) unwrap() {
	wraps := []string{"hack", "miri", "careful", "minimal-versions", "insta", "llvm-cov"}
	if call.verb == "tarpaulin" || (call.verb == "llvm-cov" && len(call.operands) == 0) {
		call.verb = "test"
	}
	for slices.Contains(wraps, call.verb) && len(call.operands) > 0 {
		call.verb = call.operands[0]
		call.operands = call.operands[1:]
	}
	if call.verb == "nextest" && (len(call.operands) == 0 || call.operands[0] == "run") {
		call.verb = "test"
		call.operands = call.operands[min(1, len(call.operands)):]
		// Its profiles are not cargo's.
		call.options = lists.Only(call.options, func(option string) bool { return !strings.HasPrefix(option, "--profile") })
		if len(call.targets) == 0 {
			call.targets = []string{"--tests"}
		}
	}
	if call.verb == "t" {
		call.verb = "test"
	}
}

// cargoWords returns the cargo command that a step comes to, if it is one.
func cargoWords(step language.Step) []string {
	arguments := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(step.With["args"]))
	isHook := strings.HasPrefix(step.File, ".pre-commit") && step.With["entry"] == ""
	switch {
	case step.Uses == "actions-rs/cargo":
		return slices.Concat([]string{"cargo", "+" + step.With["toolchain"], step.With["command"]}, arguments)
	case strings.Contains(step.Uses, "/clippy-check") || strings.HasSuffix(step.Uses, "/rs-clippy-check"):
		return slices.Concat([]string{"cargo", "+" + step.With["toolchain"], "clippy"}, arguments)
	case step.Uses == "actions-rust-lang/rustfmt":
		return []string{"cargo", "fmt", "--all", "--check"}
	case isHook && slices.Contains([]string{"fmt", "cargo-fmt", "rustfmt"}, step.Uses):
		return []string{"cargo", "fmt", "--all"}
	case isHook && slices.Contains([]string{"clippy", "cargo-clippy"}, step.Uses):
		if len(arguments) == 0 {
			arguments = []string{"--", "-D", "warnings"}
		}
		return slices.Concat([]string{"cargo", "clippy"}, arguments)
	}
	words := expandedProgram(step)
	if len(words) > 3 && words[0] == "rustup" && words[1] == "run" {
		words = slices.Concat(words[3:4], []string{"+" + words[2]}, words[4:])
	}
	switch {
	case len(words) == 0:
		return nil
	case path.Base(words[0]) == "cargo" || words[0] == "cross":
		return words
	case words[0] == "rustfmt" && slices.Contains(words, "--check"):
		toolchain := lists.Only(words, func(word string) bool { return strings.HasPrefix(word, "+") })
		return slices.Concat([]string{"cargo"}, toolchain, []string{"fmt", "--all", "--check"})
	default:
		return nil
	}
}

// expandedProgram returns a step's command, with the workflow's own variables filled in.
func expandedProgram(step language.Step) (words []string) {
	program := step.Program()
	sources := step.Source[len(step.Source)-len(program):]
	for i, word := range program {
		source := sources[i]
		if !strings.Contains(source, "$") || strings.Contains(source, "$(") {
			words = append(words, word)
			continue
		}
		expanded := os.Expand(strings.ReplaceAll(source, `"`, ""), func(name string) string { return step.Variables[name] })
		if strings.Contains(source, `"`) {
			words = append(words, expanded)
		} else {
			words = append(words, strings.Fields(expanded)...)
		}
	}
	return words
}

// variable returns the value that a step gives to a variable, before its command or in the workflow.
func variable(step language.Step, name string) string {
	for _, assignment := range slices.Concat(step.Env, step.Words) {
		if value, found := strings.CutPrefix(assignment, name+"="); found {
			return strings.Trim(value, `"'`)
		}
	}
	return step.Variables[name]
}

var toolchainName = regexp.MustCompile(`^(stable|beta|nightly|\d+\.\d+)`)

// toolchainSetBy returns the toolchain that a step makes its job's default, or "".
func toolchainSetBy(step language.Step) string {
	program := expandedProgram(step)
	switch {
	case step.Runs("rustup", "default") || step.Runs("rustup", "override", "set"):
		return program[len(program)-1]
	case step.Uses == "dtolnay/rust-toolchain" && (step.Version == "clippy" || step.Version == "miri"):
		return "nightly"
	case step.Uses == "dtolnay/rust-toolchain" && toolchainName.MatchString(step.Version):
		return cmp.Or(step.With["toolchain"], step.Version)
	case strings.Contains(step.Uses, "toolchain") || strings.Contains(step.Uses, "setup-rust"):
		return cmp.Or(step.With["toolchain"], step.With["rust-version"], step.With["channel"])
	default:
		return ""
	}
}

// callsOf returns the commands with some verb that work on this workspace, as they would be given at its top.
func (l *layout) callsOf(calls []automatedCall, verb string) (own []automatedCall) {
	for _, call := range calls {
		m := l.memberAt(call.dir)
		if call.verb != verb || call.step.Optional || (m == nil && call.dir != l.dir) {
			continue
		}
		if call.dir != l.dir && !call.workspace && len(call.packages) == 0 {
			call.packages = []string{m.name}
		}
		call.platforms = lists.Only(call.platforms, func(triple string) bool { return triple != host().triple })
		if len(l.selected(call.invocation)) > 0 {
			own = append(own, call)
		}
	}
	return own
}

var (
	otherSystem = regexp.MustCompile(`(?i)windows|macos`)
	// These flags change what is compiled, and not only what is reported.
	buildingFlag = regexp.MustCompile(`--cfg|-Z|target-feature`)
)

// obstacle says why a command of the CI cannot be followed on this machine, or returns "".
func (call automatedCall) obstacle() string {
	system := strings.ToLower(otherSystem.FindString(call.step.Platform))
	switch {
	case call.emulated:
		return "it runs under an emulator"
	case len(call.platforms) > 0:
		return "it is for " + call.platforms[0]
	case system != "" && system != host().os:
		return "it runs on " + call.step.Platform
	case call.hasOption("-Z"):
		return "it needs a nightly toolchain"
	default:
		return ""
	}
}
