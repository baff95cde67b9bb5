// Package frozen finds the files of a tree that a shell command takes its verdict from.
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
	// A script's own commands often run the program under test, which must stay free to change.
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

type finder struct {
	files domain.Files
	found []string
	// tasks holds the package scripts that were followed, which may call each other.
	tasks []string
}

// scan reads shell text that runs in dir, and that lies in the folder home.
func (f *finder) scan(dir, home, text string, direct bool) {
	for _, call := range shell.Calls(text) {
		words := call.Program()
		if len(words) == 0 {
			continue
		}
		program := path.Base(words[0])
		operands := lists.Without(words[1:], func(w string) bool { return strings.HasPrefix(w, "-") })
		switch {
		case program == "cd" && len(operands) > 0:
			dir = path.Join(dir, operands[0])
		case program == "make" || program == "gmake":
			f.makefile(dir, words)
		case program == "npm" || program == "yarn" || program == "pnpm":
			f.task(dir, operands)
		case interpreter.MatchString(program) && len(operands) > 0 && slices.Contains(words, "-c"):
			f.scan(dir, home, operands[0], direct)
		case interpreter.MatchString(program) && len(operands) > 0:
			f.freeze(dir, home, operands[0], direct || program == "." || program == "source")
		case strings.Contains(words[0], "/"):
			f.freeze(dir, home, words[0], direct)
		}
		for _, operand := range slices.DeleteFunc(operands, func(w string) bool { return !namedLikeExpectation.MatchString(w) }) {
			f.freeze(dir, home, operand, true)
		}
	}
}

func (f *finder) freeze(dir, home, word string, always bool) {
	// What a variable stood for at the start of a path is most often the script's own folder.
	for _, name := range []string{path.Join(dir, word), path.Join(home, word)} {
		if !f.files.Has(name) || slices.Contains(f.found, name) || (!always && !namedLikeTest.MatchString(name)) {
			continue
		}
		f.found = append(f.found, name)
		text := f.files.Text(name)
		if first, _, _ := strings.Cut(text, "\n"); path.Ext(name) == ".sh" || (strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")) {
			f.scan(dir, path.Dir(name), text, false)
		}
	}
}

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
		// Those that are absent are frozen too, where make would prefer them.
		f.found = append(f.found, name)
		if !f.files.Has(name) {
			continue
		}
		for line := range strings.Lines(f.files.Text(name)) {
			if included, includes := strings.CutPrefix(strings.TrimPrefix(line, "-"), "include "); includes {
				f.makefile(dir, []string{"make", "-f", strings.TrimSpace(included)})
			} else if strings.HasPrefix(line, "\t") {
				f.scan(dir, dir, strings.NewReplacer("$(MAKE)", "make", "$$", "$").Replace(strings.TrimLeft(line, "\t@-+")), false)
			}
		}
		return
	}
}

// task follows a script of package.json. The manifest itself is not frozen,
// because dependencies travel with the code: its scripts are among a tree's rules.
func (f *finder) task(dir string, operands []string) {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(f.files.Text(path.Join(dir, "package.json"))), &manifest) // a broken one has no scripts
	for _, name := range operands {
		if text := manifest.Scripts[name]; text != "" && !slices.Contains(f.tasks, dir+" "+name) {
			f.tasks = append(f.tasks, dir+" "+name)
			f.scan(dir, dir, text, false)
		}
	}
}
