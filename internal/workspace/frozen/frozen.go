// Package frozen finds the files of a tree that a shell command takes its verdict from. A candidate may not change those.
//
// Suppose that a check runs "make test", whose recipe runs ./check.sh, which compares the output of ./app.py with expected.txt.
// Then the Makefile, check.sh and expected.txt are frozen, and app.py, which is under test, is not.
//
// The commands are read and never run, so this is a guess from the programs that they call and from the files' names.
package frozen

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/shell"
)

var (
	interpreter = regexp.MustCompile(`^(\.|source|(ba|da|z)?sh|python[\d.]*|node|tsx|ruby|perl|php|lua|bats|Rscript)$`)
	// A script often runs the program under test, which must stay free to change. So of what it runs, only such names are frozen.
	namedLikeTest        = regexp.MustCompile(`(?i)test|check|verif|accept|assert|spec|expect|golden|(^|/)(lib|common|helpers?|ci)\.`)
	namedLikeExpectation = regexp.MustCompile(`(?i)expect|golden|want`)
)

// Files returns the scripts that a command runs, those that they run in turn if
// they are named like tests, and the files that they name as expected output.
func Files(files domain.Files, dir, command string) []string {
	f := finder{files: files}
	f.scan(dir, dir, command, true)
	return slices.Sorted(slices.Values(f.found))
}

// finder follows commands from file to file, and gathers what to freeze.
type finder struct {
	files domain.Files
	found []string
	// tasks holds the package scripts that were followed, which may call each other.
	tasks []string
}

// scan reads shell text that runs in dir, and whose file lies in the folder home.
// The text is direct if it is the check's own command. Every script that such a text runs is frozen, whatever its name.
func (f *finder) scan(dir, home, text string, direct bool) {
	for _, call := range shell.Calls(text) {
		words := call.Program()
		if len(words) == 0 {
			continue
		}
		program := path.Base(words[0])
		operands := lists.Without(words[1:], func(w string) bool { return strings.HasPrefix(w, "-") })
		interpretsOperand := interpreter.MatchString(program) && len(operands) > 0
		switch {
		case program == "cd" && len(operands) > 0:
			dir = path.Join(dir, operands[0])
		case program == "make" || program == "gmake":
			f.makefile(dir, words)
		case program == "npm" || program == "yarn" || program == "pnpm":
			f.task(dir, operands)
		case interpretsOperand && slices.Contains(words, "-c"):
			f.scan(dir, home, operands[0], direct)
		case interpretsOperand:
			isSourced := program == "." || program == "source"
			f.freeze(dir, home, operands[0], direct || isSourced)
		case strings.Contains(words[0], "/"):
			f.freeze(dir, home, words[0], direct)
		}
		for _, operand := range lists.Only(operands, namedLikeExpectation.MatchString) {
			f.freeze(dir, home, operand, true)
		}
	}
}

// freeze adds the file that a word names, if it is named like a test or always is set. It goes on into a shell script.
func (f *finder) freeze(dir, home, word string, always bool) {
	// What a variable stood for at the start of a path is most often the script's own folder.
	for _, name := range []string{path.Join(dir, word), path.Join(home, word)} {
		isNew := f.files.Has(name) && !slices.Contains(f.found, name)
		isWanted := always || namedLikeTest.MatchString(name)
		if !isNew || !isWanted {
			continue
		}
		f.found = append(f.found, name)
		if text := f.files.Text(name); isShellScript(name, text) {
			f.scan(dir, path.Dir(name), text, false)
		}
	}
}

func isShellScript(name, text string) bool {
	firstLine, _, _ := strings.Cut(text, "\n")
	return path.Ext(name) == ".sh" || (strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh"))
}

// makefile freezes the file that a call of make would read.
func (f *finder) makefile(dir string, words []string) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	for i, word := range words[:len(words)-1] {
		switch word {
		case "-C":
			dir = path.Join(dir, words[i+1])
		case "-f":
			names = []string{words[i+1]}
		}
	}
	for _, name := range names {
		name = path.Join(dir, name)
		if slices.Contains(f.found, name) {
			return
		}
		// A name that make would prefer is frozen even if it is absent, so that a candidate cannot add it.
		f.found = append(f.found, name)
		if f.files.Has(name) {
			f.scanMakefile(dir, f.files.Text(name))
			return
		}
	}
}

// recipeToShell turns a line of a recipe into what the shell gets.
var recipeToShell = strings.NewReplacer("$(MAKE)", "make", "$$", "$")

// scanMakefile follows a makefile's includes and the recipes of all its targets.
func (f *finder) scanMakefile(dir, text string) {
	for line := range strings.Lines(text) {
		included, isInclude := strings.CutPrefix(strings.TrimPrefix(line, "-"), "include ")
		switch {
		case isInclude:
			f.makefile(dir, []string{"make", "-f", strings.TrimSpace(included)})
		case strings.HasPrefix(line, "\t"):
			f.scan(dir, dir, recipeToShell.Replace(strings.TrimLeft(line, "\t@-+")), false)
		}
	}
}

// task follows a script of package.json. The manifest itself is not frozen,
// because dependencies travel with the code: its scripts are among a tree's rules.
func (f *finder) task(dir string, operands []string) {
	var manifest struct{ Scripts map[string]string }
	// A manifest that is absent or broken has no scripts.
	_ = json.Unmarshal([]byte(f.files.Text(path.Join(dir, "package.json"))), &manifest)
	for _, name := range operands {
		if text := manifest.Scripts[name]; text != "" && !slices.Contains(f.tasks, dir+" "+name) {
			f.tasks = append(f.tasks, dir+" "+name)
			f.scan(dir, dir, text, false)
		}
	}
}
