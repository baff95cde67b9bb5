package typescript

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// manifest is a package.json.
type manifest struct {
	Scripts, Dependencies, DevDependencies map[string]string
	Workspaces, EslintConfig               any
}

func parseManifest(text string) (m manifest) {
	_ = language.JSON.Decode(text, &m) // the checks say what is wrong with a broken one
	return m
}

// project is a package, and the one at the top of its workspace, where dependencies are installed.
type project struct {
	manifest
	files    domain.Files
	dir, top string
}

func readProject(files domain.Files, dir string) project {
	p := project{manifest: parseManifest(files.Text(path.Join(dir, "package.json"))), files: files, dir: dir, top: dir}
	for outer := dir; outer != "." && !files.Has(path.Join(dir, "package-lock.json")); {
		outer = path.Dir(outer)
		if parseManifest(files.Text(path.Join(outer, "package.json"))).Workspaces != nil || files.Has(path.Join(outer, "pnpm-workspace.yaml")) {
			p.top = outer
		}
	}
	return p
}

func (p project) uses(name string) bool {
	top := readProject(p.files, p.top)
	return cmp.Or(p.Dependencies[name], p.DevDependencies[name], top.Dependencies[name], top.DevDependencies[name]) != ""
}

func (p project) has(globs ...string) bool {
	return slices.ContainsFunc(p.files.Paths, func(name string) bool { return path.Dir(name) == p.dir && language.Named(name, globs...) })
}

// calls returns the commands that a script comes to, through the other scripts that it runs.
func (p project) calls(script string, depth int) (calls []shell.Call) {
	for _, call := range slices.Concat(shell.Calls(p.Scripts["pre"+script]), shell.Calls(p.Scripts[script])) {
		words := call.Program()
		for len(words) > 2 && slices.Contains([]string{"npm", "pnpm", "yarn"}, words[0]) && slices.Contains([]string{"run", "exec", "-s", "--silent"}, words[1]) {
			words = slices.Concat(words[:1], words[2:])
		}
		switch runs := len(words) > 1 && slices.Contains([]string{"npm", "pnpm", "yarn"}, words[0]); {
		case runs && len(words) == 2 && p.Scripts[words[1]] != "" && depth < 5:
			calls = append(calls, p.calls(words[1], depth+1)...)
		case runs && p.uses(words[1]):
			calls = append(calls, shell.Call{Env: call.Env, Source: call.Source[len(call.Source)-len(words)+1:], Words: words[1:]})
		case len(words) > 0:
			calls = append(calls, call)
		}
	}
	return calls
}

var (
	// These would stop a runner early, keep it waiting, or replace its report.
	unwanted = regexp.MustCompile(`^(run|watch|dev|-w|-b|--(watch|bail|ui|coverage|reporter|test-reporter|outputFile|json|experimental-test-coverage|test-coverage|fix|format|max-warnings|cache).*)$`)
	hasValue = regexp.MustCompile(`^(-f|-R|--(reporters?|test-reporter(-destination)?|outputFile|format|max-warnings|coverageDirectory|cache-location))$`)
)

// split returns a call as far as the word at an index of its program, and the arguments worth keeping after that.
func split(call shell.Call, index int) (head string, args []string) {
	start := len(call.Source) - len(call.Program())
	// Of the wrappers, only the variables that they set matter.
	env := slices.DeleteFunc(slices.Clone(call.Source[:start]), func(word string) bool { return strings.Index(word, "=") < 1 || word[0] == '-' })
	rest := call.Source[start+index+1:]
	for i := 0; i < len(rest); i++ {
		if hasValue.MatchString(rest[i]) {
			i++
		} else if !unwanted.MatchString(rest[i]) {
			args = append(args, rest[i])
		}
	}
	return strings.Join(slices.Concat(call.Env, env, call.Source[start:start+index+1]), " "), args
}

var runnerProgram = regexp.MustCompile(`(?:^|/)(vitest|jest|mocha)(?:\.m?js)?$|^--test$`)

// runner returns the test runner that the project uses, and shell text that runs it with "$@".
func (p project) runner() (name, script string) {
	var build string
	for _, call := range p.calls("test", 0) {
		words := call.Program()
		i := slices.IndexFunc(words, runnerProgram.MatchString)
		if i < 0 || (i > 0 && words[0] != "node" && words[0] != "tsx") {
			if slices.Contains([]string{"tsc", "tsup", "esbuild", "rollup", "babel"}, words[0]) {
				build += strings.Join(call.Source, " ") + " >&2; "
			}
			continue
		}
		name = cmp.Or(runnerProgram.FindStringSubmatch(words[i])[1], "node-test")
		head, args := split(call, i)
		if name == "vitest" {
			head += " run"
		}
		// Where the script names files itself, more of them would not narrow it.
		if slices.ContainsFunc(args, func(arg string) bool { return arg[0] != '-' }) {
			return name, build + head + ` "$@" ` + strings.Join(args, " ")
		}
		return name, build + strings.Join(append([]string{head}, args...), " ") + ` "$@"`
	}
	return "", ""
}

var delegates = regexp.MustCompile(`no test specified|--workspaces|\s-ws?\b|\s-r\b|--recursive|^(turbo|lerna|nx) `)

// tests falls back from the test script to a runner that the project has, and then to the script's exit code.
func (p project) tests() (check contracts.Check, found bool) {
	name, script := p.runner()
	own := p.Scripts["test"]
	switch {
	case name != "":
	case own != "" && !delegates.MatchString(own):
		check.Reader, name, script = &contracts.Reader{Format: "exit"}, "npm-test", own
	case own != "" && p.Workspaces != nil, !slices.ContainsFunc(p.files.Paths, p.ownsTest):
		return check, false
	case p.uses("vitest"):
		name, script = "vitest", `vitest run "$@"`
	case p.uses("jest"):
		name, script = "jest", `jest "$@"`
	default:
		name, script = "node-test", `node --test "$@"`
	}
	check.ID, check.Command = name, []string{"sh", "-c", script, "sh"}
	if name == "mocha" {
		check.Reader = &contracts.Reader{Format: "junit", Report: "node_modules/.mocha.xml"}
		script = strings.Replace(script, `"$@"`, "--no-bail --reporter=xunit --reporter-option=output=node_modules/.mocha.xml", 1)
	}
	if check.Reader != nil {
		check.Command = []string{"sh", "-c", script}
	}
	check.Sensor, check.Tests, check.FailureClass, check.TestClass = "test", true, language.Runtime, language.TestFailure
	return check, true
}

func (p project) ownsTest(name string) bool {
	return language.Within(name, p.dir) && !language.Foreign(name) && testFile.MatchString(language.Relative(name, p.dir)) && language.Named(name, "*.[jt]s", "*.[cm][jt]s", "*.[jt]sx")
}

func (p project) lints() (check contracts.Check, found bool) {
	script := "eslint ."
	for _, call := range p.calls("lint", 0) {
		if call.Program()[0] == "eslint" {
			head, args := split(call, 0)
			script = strings.Join(append([]string{head}, args...), " ")
		}
	}
	return contracts.Check{ID: "eslint", Sensor: "eslint", Quick: true, FailureClass: language.ToolFailure, Command: []string{"sh", "-c", script + " --format=json"}},
		p.uses("eslint") && (p.EslintConfig != nil || p.has("eslint.config.*", ".eslintrc*"))
}

func (p project) types() (check contracts.Check, found bool) {
	command := []string{"tsc", "--noEmit", "--pretty", "false", "--listFiles"}
	if strings.Contains(p.files.Text(path.Join(p.dir, "tsconfig.json")), `"references"`) {
		command = []string{"tsc", "--build", "--force", "--pretty", "false", "--listFiles"}
	}
	return contracts.Check{ID: "tsc", Sensor: "build", Quick: true, FailureClass: language.Build, Command: command}, p.has("tsconfig.json") && p.uses("typescript")
}

func checks(files domain.Files) (all []contracts.Check) {
	for _, dir := range language.Projects(files, "package.json") {
		p := readProject(files, dir)
		// A runner at the top of a workspace runs its members' tests too.
		covered := slices.ContainsFunc(all, func(c contracts.Check) bool { return c.Tests && c.Dir == p.top && c.Reader == nil })
		for _, stock := range []func() (contracts.Check, bool){p.types, p.lints, p.tests} {
			if check, found := stock(); found && (!check.Tests || !covered) {
				check.Dir, check.Required = dir, true
				all = append(all, check)
			}
		}
	}
	return all
}
