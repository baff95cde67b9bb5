package golang

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

// module is one go.mod of a tree, with what the tree's CI and hooks do.
type module struct {
	files domain.Files
	dir   string
	// path is the module's import path.
	path  string
	steps []language.Step
}

func newModule(files domain.Files, dir string, steps []language.Step) module {
	manifest := files.Text(path.Join(dir, "go.mod"))
	return module{files: files, dir: dir, path: modfile.ModulePath([]byte(manifest)), steps: steps}
}

// moduleOf returns the folder of the nearest go.mod at or above a folder, or "".
func moduleOf(files domain.Files, dir string) string {
	for !files.Has(path.Join(dir, "go.mod")) {
		if dir == path.Dir(dir) {
			return ""
		}
		dir = path.Dir(dir)
	}
	return dir
}

// arguments is what follows a tool's name in a command.
type arguments struct {
	// flags holds each flag without its dashes. One that was given no value has "true".
	flags    map[string]string
	operands []string
}

// takesValue lists the flags of go test, go vet and the formatters that can have their value in the next word.
var takesValue = strings.Fields(`C asmflags bench benchtime blockprofile c config count covermode coverpkg coverprofile cpu cpuprofile
	disable D enable E exec fuzz fuzztime gcflags ldflags local memprofile mod modfile
	o outputdir p parallel r run shuffle skip tags timeout trace vet vettool`)

func parseArguments(words []string) arguments {
	a := arguments{flags: map[string]string{}}
	for i := 0; i < len(words) && words[i] != "-args"; i++ {
		if !strings.HasPrefix(words[i], "-") {
			a.operands = append(a.operands, words[i])
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimLeft(words[i], "-"), "=")
		switch {
		case hasValue:
		case slices.Contains(takesValue, name) && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			i++
			value = words[i]
		default:
			value = "true"
		}
		a.flags[name] = value
	}
	return a
}

// has reports whether any of the flags was given.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return a.flags[name] != "" && a.flags[name] != "false" })
}

var variableReference = regexp.MustCompile(`^[\w=,./"-]*(\$\{?\w+\}?[\w=,./"-]*)+$`)

// wordsOf returns a step's command, with the values of the variables that its workflow sets.
func wordsOf(step language.Step) (words []string) {
	program := step.Program()
	written := step.Source[len(step.Source)-len(program):]
	for i, word := range program {
		if !variableReference.MatchString(written[i]) {
			words = append(words, word)
			continue
		}
		value := os.Expand(strings.ReplaceAll(written[i], `"`, ""), func(name string) string { return step.Variables[name] })
		if strings.Contains(written[i], `"`) || value == "" {
			words = append(words, value)
		} else {
			words = append(words, strings.Fields(value)...)
		}
	}
	return words
}

// variableOf returns the value that a step's command or its workflow gives a variable.
func variableOf(step language.Step, name string) string {
	wrapping := step.Words[:len(step.Words)-len(step.Program())]
	for _, assignment := range slices.Concat(step.Env, wrapping) {
		if value, found := strings.CutPrefix(assignment, name+"="); found {
			return strings.Trim(value, `"'`)
		}
	}
	return step.Variables[name]
}

// goCommand returns the arguments of a step that runs the go command with the given verb.
func goCommand(step language.Step, verb string) (arguments, bool) {
	words := wordsOf(step)
	if len(words) < 2 || !slices.Contains([]string{"go", "richgo"}, path.Base(words[0])) {
		return arguments{}, false
	}
	if len(words) > 3 && words[1] == "-C" && words[3] == verb {
		return parseArguments(slices.Concat(words[1:3], words[4:])), true
	}
	return parseArguments(words[2:]), words[1] == verb
}

// toolWords returns what a step passes to one of the named tools, which it may start through go run, go tool, find or xargs.
func toolWords(step language.Step, names ...string) ([]string, bool) {
	words := wordsOf(step)
	starts := step.Runs("go", "run") || step.Runs("go", "tool") || step.Runs("find") || step.Runs("xargs")
	for i, word := range words {
		program, _, _ := strings.Cut(word, "@")
		if slices.Contains(names, path.Base(program)) && (i == 0 || starts) {
			return words[i+1:], true
		}
	}
	return nil, false
}

// packagePlaces returns the places in the tree that a go command's patterns name. A pattern
// that is worked out as the command runs, such as $(go list ./...), is taken for the whole folder.
func (m module) packagePlaces(step language.Step, a arguments) (found places) {
	dir := path.Join(step.Dir, a.flags["C"])
	if len(a.operands) == 0 {
		return places{dir}
	}
	for _, pattern := range a.operands {
		rest, inModule := strings.CutPrefix(pattern+"/", m.path+"/")
		switch {
		case strings.HasPrefix(pattern, "."):
			found = append(found, path.Join(dir, pattern))
		case inModule && m.path != "":
			found = append(found, path.Join(m.dir, rest))
		default:
			found = append(found, path.Join(dir, "..."))
		}
	}
	return found
}

// places lists parts of the tree as go names them: a file, a folder's own files, or with "/..." all that lies under a folder.
type places []string

func (ps places) hasFile(name string) bool {
	return slices.ContainsFunc(ps, func(place string) bool {
		if path.Base(place) == "..." {
			return language.Within(name, path.Dir(place))
		}
		return place == name || place == path.Dir(name)
	})
}

// hasAllOf reports whether the places take in all that lies under a folder.
func (ps places) hasAllOf(dir string) bool {
	return slices.ContainsFunc(ps, func(place string) bool { return path.Base(place) == "..." && language.Within(dir, path.Dir(place)) })
}

// touch reports whether the places take in anything under a folder.
func (ps places) touch(dir string) bool {
	return ps.hasAllOf(dir) || slices.ContainsFunc(ps, func(place string) bool { return language.Within(place, dir) })
}

// testInvocation is one way in which a project runs go test.
type testInvocation struct {
	tags   []string
	places places
	// vet and modfile are the values of the flags of those names.
	vet, modfile string
	// pacing holds its flags that limit how much runs at once.
	pacing []string
	// needsServices says that its job starts services, such as a database.
	needsServices bool
}

// testRuns returns the ways in which CI runs the module's tests on Linux.
func (m module) testRuns() (runs []testInvocation) {
	for _, step := range m.steps {
		a, isTest := goCommand(step, "test")
		if words, wrapped := toolWords(step, "gotestsum"); wrapped {
			a = gotestsumArguments(words)
			isTest = true
		}
		if !isTest || step.Optional || !onLinux(step) || a.has("c", "fuzz", "list") || a.flags["run"] == "^$" {
			continue
		}
		run := testInvocation{tags: tagsOfStep(step, a), places: m.packagePlaces(step, a), vet: a.flags["vet"], needsServices: step.HasServices}
		run.modfile = a.flags["modfile"]
		run.pacing = pacingOf(a)
		if run.places.touch(m.dir) {
			runs = append(runs, run)
		}
	}
	return runs
}

var positiveNumber = regexp.MustCompile(`^[1-9]\d*$`)

func pacingOf(a arguments) (flags []string) {
	for _, name := range []string{"p", "parallel"} {
		if positiveNumber.MatchString(a.flags[name]) {
			flags = append(flags, "-"+name+"="+a.flags[name])
		}
	}
	return flags
}

// pacing returns the limits under which CI tests the whole module, unless it also does so with none.
// A project sets -p=1 when its packages' tests share a port or a folder, and they fail at random without it.
func (m module) pacing(runs []testInvocation) []string {
	whole := lists.Only(runs, func(run testInvocation) bool { return run.places.hasAllOf(m.dir) })
	if len(whole) == 0 || !lists.All(whole, func(run testInvocation) bool { return len(run.pacing) > 0 }) {
		return nil
	}
	return whole[0].pacing
}

// testRunsOf returns the ways in which some shell text runs the module's tests.
func (m module) testRunsOf(script string) []testInvocation {
	m.steps = nil
	for _, call := range shell.Calls(script) {
		m.steps = append(m.steps, language.Step{Dir: m.dir, Call: call})
	}
	return m.testRuns()
}

// gotestsumArguments returns what gotestsum passes on to go test.
func gotestsumArguments(words []string) arguments {
	var a arguments
	if dashes := slices.Index(words, "--"); dashes >= 0 {
		a = parseArguments(words[dashes+1:])
	}
	if len(a.operands) == 0 {
		a.operands = []string{"./..."}
	}
	return a
}

func onLinux(step language.Step) bool {
	platform := strings.ToLower(step.Platform)
	system := variableOf(step, "GOOS")
	return !strings.Contains(platform, "windows") && !strings.Contains(platform, "macos") && (system == "" || system == "linux")
}

// tagsOfStep returns the tags in a command's flags, or else in its GOFLAGS.
func tagsOfStep(step language.Step, a arguments) []string {
	if value, given := a.flags["tags"]; given {
		return splitTags(value)
	}
	return tagsInFlags(variableOf(step, "GOFLAGS"))
}

func tagsInFlags(flags string) []string {
	return splitTags(parseArguments(strings.Fields(flags)).flags["tags"])
}

// splitTags reads the value of -tags, which older projects divide with spaces.
func splitTags(value string) (tags []string) {
	for _, tag := range strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' }) {
		if tagName.MatchString(tag) && tag != "true" {
			tags = append(tags, tag)
		}
	}
	return lists.SortedSet(tags)
}

func tagsFlag(tags []string) string { return "-tags=" + strings.Join(tags, ",") }

// mainTags returns the tags for the module's own checks. They take some only if the project never runs its tests without any.
func (m module) mainTags(runs []testInvocation) []string {
	plain := slices.ContainsFunc(runs, func(run testInvocation) bool { return len(run.tags) == 0 })
	whole := slices.IndexFunc(runs, func(run testInvocation) bool { return run.places.hasAllOf(m.dir) })
	if plain || whole < 0 {
		return nil
	}
	return runs[whole].tags
}
