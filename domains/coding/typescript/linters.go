package typescript

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// owns reports whether a step does no more than run a tool in the package's folder.
func (p project) owns(s step, tool string) bool {
	name, words := s.program()
	idle := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"--version", "-v", "--watch", "--clean", "--init"}, word)
	})
	return name == tool && s.simple && s.dir == p.dir && !idle
}

var noEmit = regexp.MustCompile(`(?m)^[^/\n]*"noEmit"\s*:\s*true`)

// emitsNothing reports whether a step that runs tsc leaves no file for later steps.
func (p project) emitsNothing(s step) bool {
	return s.onlyChecksTypes() || (len(s.arguments()) == 0 && noEmit.MatchString(p.files.Text(path.Join(p.dir, "tsconfig.json"))))
}

// commandsOf returns the distinct commands with which some steps run a tool in the package, with their arguments edited.
func (p project) commandsOf(tool string, steps []step, edit func(args []string) []string) (commands []string) {
	for _, s := range steps {
		if !p.owns(s, tool) {
			continue
		}
		variables, _ := assignments(s.call.Source[:len(s.call.Source)-len(s.arguments())-1])
		s.text = strings.Join(slices.Concat(s.call.Env, variables, []string{tool}, edit(s.arguments())), " ")
		// The check starts in the package's folder.
		s.setup = lists.Without(s.setup, func(command string) bool { return !toolVariable.MatchString(command) })
		if !slices.Contains(commands, s.String()) {
			commands = append(commands, s.String())
		}
	}
	return commands
}

// Of a job's variables, only these change what the tools do.
var toolVariable = regexp.MustCompile(`^export .*\b(ESLINT_\w+|NODE_OPTIONS|npm_\w+)=`)

// typeChecks returns a check for each way in which the project runs tsc. A project with
// no CI and no hooks has only its tsconfig.json to say what it wants, so that is enforced.
func (p project) typeChecks(enforced []step, automated bool) (checks []contracts.Check) {
	if !p.uses("typescript") {
		return nil
	}
	commands := p.commandsOf("tsc", enforced, tscArguments)
	unenforced := len(commands) == 0 && automated
	if len(commands) == 0 && p.has("tsconfig.json") {
		args := []string{"--noEmit"}
		if strings.Contains(p.files.Text(path.Join(p.dir, "tsconfig.json")), `"references"`) {
			args = []string{"--build"}
		}
		commands = []string{"tsc " + strings.Join(tscArguments(args), " ")}
	}
	for i, command := range commands {
		checks = append(checks, contracts.Check{
			ID: numbered("tsc", i), Sensor: "build", Quick: true, Linter: true, Unenforced: unenforced,
			FailureClass: language.Build, Command: []string{"sh", "-c", command},
		})
	}
	return checks
}

// tscArguments asks for output that can be read. The last of a repeated flag counts. An incremental build would list no files.
func tscArguments(args []string) []string {
	if slices.Contains(args, "-b") || slices.Contains(args, "--build") {
		args = lists.Plus(args, "--force")
	}
	return lists.Plus(args, "--pretty", "false", "--listFiles")
}

// eslintChecks returns a check for each way in which the project runs eslint. A project
// with no CI and no hooks enforces it by configuring it.
func (p project) eslintChecks(enforced []step, automated bool) (checks []contracts.Check) {
	if !p.uses("eslint") {
		return nil
	}
	scripted := p.commandsOf("eslint", p.script("lint"), eslintArguments)
	commands := p.commandsOf("eslint", enforced, eslintArguments)
	unenforced := len(commands) == 0 && automated
	// A git hook names no paths, since it is given the staged files.
	bare := "eslint " + strings.Join(eslintArguments(nil), " ")
	if len(scripted) > 0 && (len(commands) == 0 || slices.Equal(commands, []string{bare})) {
		commands = scripted
	}
	if len(commands) == 0 && (p.EslintConfig != nil || p.has("eslint.config.*", ".eslintrc*")) {
		commands = []string{bare}
	}
	for i, command := range commands {
		checks = append(checks, contracts.Check{
			ID: numbered("eslint", i), Sensor: "eslint", Quick: true, Linter: true, Unenforced: unenforced,
			FailureClass: language.ToolFailure, Command: []string{"sh", "-c", command},
		})
	}
	return checks
}

var eslintOutputFlag = regexp.MustCompile(`^(-f|--format|-o|--output-file)(=|$)`)

// eslintArguments asks for a report in JSON, and leaves the files as they are.
func eslintArguments(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "--fix":
		case !eslintOutputFlag.MatchString(args[i]):
			kept = append(kept, args[i])
		case !strings.Contains(args[i], "="):
			i++
		}
	}
	if len(kept) == 0 {
		kept = []string{"."}
	}
	return append(kept, "--format=json")
}
