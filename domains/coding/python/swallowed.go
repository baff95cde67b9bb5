package python

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// notice is what becomes of a failing test in some commands. Of several commands, the greatest counts.
type notice int

const (
	runsNoTests notice = iota
	ignoresFailure
	failsToo
)

// cannotFail reports whether the project has a way to run its tests that would succeed whatever they did.
//
// The check's own command is the base's, so it cannot show what a change has done to tox.ini, the Makefile, a task or CI.
// These are read and not run, and whatever cannot be told from their text is taken to fail as it should.
func cannotFail(m manifest) bool {
	return slices.Contains([]notice{toxNotice(m), makeNotice(m), taskNotice(m), ciNotice(m)}, ignoresFailure)
}

// siteFiles lets a check read its checkout as a tree.
func siteFiles(site domain.Site) domain.Files {
	read := func(name string) ([]byte, error) { return []byte(language.Read(site, name)), nil }
	return domain.Files{Paths: site.Paths, Read: read}
}

// ignored returns what becomes of a failure in a command whose own status nobody heeds.
func (n notice) ignored() notice { return min(n, ignoresFailure) }

// toxNotice is that of a plain "tox", which fails if any of its environments does.
func toxNotice(m manifest) (all notice) {
	t := readTox(m)
	for _, names := range [][]string{t.names(), {"tests", "test", "py"}} {
		for _, name := range names {
			environment := t.environment(name, strings.Split(name, "-"))
			for _, command := range environment.commands {
				all = max(all, commandNotice(m, command, 0))
			}
			for _, command := range environment.ignored {
				all = max(all, commandNotice(m, command, 0).ignored())
			}
		}
		if all != runsNoTests {
			break
		}
	}
	return all
}

// ciNotice is that of all the jobs together, so a new job that may fail changes nothing while another must pass.
func ciNotice(m manifest) (all notice) {
	for _, step := range language.Automation(m.files) {
		if step.Dir != m.dir || len(step.Words) == 0 || isHookFile(step.File) {
			continue
		}
		command := invocationOf(step.Call)
		n := runsNoTests
		if command.runner(m) != "" || slices.Contains([]string{"tox", "nox"}, command.program) {
			n = failsToo
		}
		if step.Optional {
			n = n.ignored()
		}
		if !step.Optional && mayRunTests(command) {
			n = failsToo
		}
		all = max(all, n)
	}
	return all
}

// mayRunTests reports whether a command could be running the tests in a way that is not followed.
func mayRunTests(c invocation) bool {
	isTaskRunner := slices.Contains([]string{"hatch", "poe", "task", "just", "invoke", "inv", "docker", "cibuildwheel"}, c.program)
	isFollowed := c.program == "make" || path.Ext(c.program) == ".sh"
	return isTaskRunner || (!isFollowed && (strings.Contains(c.program, "test") || slices.Contains(c.arguments, "test")))
}

// taskNotice is that of the task called test in pyproject.toml, for Hatch, PDM, Poe or Taskipy.
func taskNotice(m manifest) (all notice) {
	for _, table := range []string{"hatch.envs.default.scripts", "hatch.envs.test.scripts", "pdm.scripts", "poe.tasks", "taskipy.tasks"} {
		task := lookUp(m.tool(strings.Split(table, ".")...), "test")
		lines := slices.Concat(texts(task), texts(lookUp(task, "shell")))
		if strings.HasPrefix(table, "taskipy") {
			lines = append(lines, texts(lookUp(task, "cmd"))...)
		}
		for _, line := range lines {
			// Hatch ignores the status of a command that starts with a minus sign.
			command, mayFail := strings.CutPrefix(line, "- ")
			n := scriptNotice(m, command, false, 0)
			if mayFail {
				n = n.ignored()
			}
			all = max(all, n)
		}
	}
	return all
}

var (
	makeRule = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^([\w. -]+):([^=\n].*)?\n((?:\t.*\n|#.*\n|\n)*)`)
	})
	makeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^(\w+) *[:?]?= *(.*)$`) })
)

// makeNotice is that of "make test".
func makeNotice(m manifest) notice {
	text := strings.ReplaceAll(m.text("Makefile")+"\n", "\\\n", " ")
	// Under this target a recipe's lines share one shell, whose flags are not followed here.
	if strings.Contains(text, ".ONESHELL") || strings.Contains(text, ".SHELLFLAGS") {
		return runsNoTests
	}
	for _, variable := range makeVariable().FindAllStringSubmatch(text, -1) {
		text = strings.NewReplacer("$("+variable[1]+")", variable[2], "${"+variable[1]+"}", variable[2]).Replace(text)
		// Variables that name each other can double the text each time.
		if len(text) > 1<<20 {
			return runsNoTests
		}
	}
	rules := map[string][]string{}
	for _, rule := range makeRule().FindAllStringSubmatch(strings.ReplaceAll(text, "$$", "$"), -1) {
		for _, target := range strings.Fields(rule[1]) {
			rules[target] = rule
		}
	}
	seen := map[string]bool{}
	return max(targetNotice(m, rules, "test", seen), targetNotice(m, rules, "tests", seen))
}

// targetNotice is given the matches of makeRule, by their targets.
func targetNotice(m manifest, rules map[string][]string, target string, seen map[string]bool) (all notice) {
	rule := rules[target]
	if rule == nil || seen[target] {
		return runsNoTests
	}
	seen[target] = true
	prerequisites, _, _ := strings.Cut(rule[2], "#")
	for _, prerequisite := range strings.Fields(prerequisites) {
		all = max(all, targetNotice(m, rules, prerequisite, seen))
	}
	ignoring := rules[".IGNORE"]
	ignoresAll := ignoring != nil && (strings.TrimSpace(ignoring[2]) == "" || slices.Contains(strings.Fields(ignoring[2]), target))
	for line := range strings.Lines(rule[3]) {
		command := strings.TrimLeft(line, "\t @+-")
		n := scriptNotice(m, command, false, 0)
		if ignoresAll || strings.Contains(strings.TrimSuffix(line, command), "-") {
			n = n.ignored()
		}
		all = max(all, n)
	}
	return all
}

// maxScriptDepth bounds the scripts that are followed through each other.
const maxScriptDepth = 4

// commandNotice is that of one command. It follows the text that is given to a shell, and the project's shell scripts.
func commandNotice(m manifest, c invocation, depth int) notice {
	if c.runner(m) != "" || c.program == "tox" || c.program == "nox" {
		return failsToo
	}
	if depth == maxScriptDepth {
		return runsNoTests
	}
	script := c.program
	stopsAtFailure := false
	if slices.Contains([]string{"sh", "bash"}, path.Base(c.program)) {
		count := slices.IndexFunc(c.arguments, func(word string) bool { return !strings.HasPrefix(word, "-") })
		if count < 0 {
			return runsNoTests
		}
		flags := strings.Join(c.arguments[:count], "")
		script = c.arguments[count]
		stopsAtFailure = strings.Contains(flags, "e")
		if strings.Contains(flags, "c") {
			return scriptNotice(m, script, stopsAtFailure, depth+1)
		}
	}
	script = strings.TrimPrefix(script, projectFolder+"/")
	if path.Ext(script) != ".sh" {
		return runsNoTests
	}
	first, _, _ := strings.Cut(m.text(script), "\n")
	return scriptNotice(m, m.text(script), stopsAtFailure || (strings.HasPrefix(first, "#!") && strings.Contains(first, " -")), depth+1)
}
