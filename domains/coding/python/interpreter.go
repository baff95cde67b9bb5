package python

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// interpreter is a Python, and the packages that the user has for it.
type interpreter struct {
	// Executable belongs to no virtual environment, and Prefix is where it is installed.
	Executable, Prefix string
	// Version is like 3.11, and Release like 3.11.7.
	Version, Release string
	// Sites and Programs are the folders of the user's packages and of their commands, as commands see them.
	Sites    []string
	Programs string

	// venv is the workspace's own environment, if that is where they are.
	venv *domain.Loan
}

// oldest is the constraint that Pawl's own helpers put on Python.
const oldest = ">=3.8"

//go:embed helpers/describe.py
var describeSource string

// describe asks one of the user's interpreters about itself.
func describe(ctx context.Context, program string) (found interpreter, err error) {
	command := exec.CommandContext(ctx, program, "-c", describeSource)
	command.Dir = "/"
	out, err := language.Ask(command)
	if err != nil {
		return found, err
	}
	err = json.Unmarshal(out, &found)
	return found, err
}

// findInterpreter returns the project's virtual environment, or else the installed Python that suits the project.
// That is the one on the PATH, unless the project names or requires another. Pawl never downloads one.
func findInterpreter(ctx context.Context, p domain.Project, m manifest) (interpreter, error) {
	if borrowed, found := inVenv(p); found && p.Recipe.Setup == "" {
		return borrowed, nil
	}
	usual, err := describe(ctx, "python3")
	if err != nil {
		usual, err = describe(ctx, "python")
	}
	if err != nil {
		return usual, fmt.Errorf("there is no working python3 on the PATH (%w). Install Python 3.8 or later, then run pawl doctor", err)
	}
	required := m.requiresPython()
	named := releaseNumbers.FindString(cmp.Or(m.text(".python-version"), m.files.Text(".python-version")))
	numbers := release(named)
	for _, preferred := range []string{seriesOf(numbers), ""} {
		suits := func(i interpreter) bool {
			return admits(oldest, i.Release) && admits(required, i.Release) && admits(preferred, i.Release)
		}
		if suits(usual) {
			return usual, nil
		}
		for _, program := range otherInterpreters(usual, p.Origin) {
			if other, err := describe(ctx, program); err == nil && suits(other) {
				return other, nil
			}
		}
	}
	const remedy = "Install one that does and put it on the PATH, or make a .venv in the workspace with the Python that you use"
	wanted := cmp.Or(required, oldest)
	return usual, fmt.Errorf("the project needs Python %q, and no installed Python suits it: python3 is %s. %s", wanted, usual.Release, remedy)
}

// seriesOf returns the constraint that admits every release of a version's series, or "" if it names none.
func seriesOf(numbers []int) string {
	if len(numbers) < 2 {
		return ""
	}
	return fmt.Sprintf("==%d.%d.*", numbers[0], numbers[1])
}

var (
	versionedProgram = regexp.MustCompile(`/python3\.\d+$`)
	minorVersion     = regexp.MustCompile(`\d+$`)
)

// otherInterpreters lists the programs named like python3.12 on the PATH and where pyenv, uv and their like keep them, newest first.
func otherInterpreters(usual interpreter, origin string) (programs []string) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	home := os.Getenv("HOME")
	for _, versions := range []string{
		filepath.Join(cmp.Or(os.Getenv("PYENV_ROOT"), home+"/.pyenv"), "versions"),
		cmp.Or(os.Getenv("UV_PYTHON_INSTALL_DIR"), home+"/.local/share/uv/python"),
	} {
		folders = append(folders, filepath.Join(versions, "*", "bin"))
	}
	// A manager of versions keeps them side by side, each in a folder that is named for it.
	if strings.Contains(filepath.Base(usual.Prefix), usual.Version) {
		folders = append(folders, filepath.Join(filepath.Dir(usual.Prefix), "*", "bin"))
	}
	for _, folder := range folders {
		// A folder whose name makes the pattern invalid is passed over.
		found, _ := filepath.Glob(filepath.Join(folder, "python3.*"))
		for _, program := range found {
			if versionedProgram.MatchString(program) && isOperators(program, origin) && filepath.Base(folder) != "shims" {
				programs = append(programs, program)
			}
		}
	}
	slices.SortStableFunc(programs, func(a, b string) int {
		return slices.Compare(release(minorVersion.FindString(b)), release(minorVersion.FindString(a)))
	})
	return slices.Compact(programs)
}

// isOperators reports whether a program lies outside the workspace, whose files Pawl must not run unconfined or with credentials.
func isOperators(program, origin string) bool {
	return filepath.IsAbs(program) && (origin == "" || !strings.HasPrefix(program, origin+"/"))
}

var venvHome = regexp.MustCompile(`(?m)^home *= *(/.*?)\r?$`)

// inVenv reads the project's virtual environment, or that of a folder above it, and runs nothing of it.
func inVenv(p domain.Project) (interpreter, bool) {
	for dir := p.Dir; p.Borrow != nil; dir = path.Dir(dir) {
		for _, name := range []string{".venv", "venv"} {
			if loan, lent := p.Borrow(path.Join(dir, name)); lent {
				if borrowed, usable := readVenv(loan); usable {
					return borrowed, true
				}
			}
		}
		if dir == "." {
			break
		}
	}
	return interpreter{}, false
}

func readVenv(loan domain.Loan) (interpreter, bool) {
	// A folder without this file is no environment.
	config, _ := os.ReadFile(filepath.Join(loan.Path, "pyvenv.cfg"))
	libs, _ := filepath.Glob(filepath.Join(loan.Path, "lib", "python3.*"))
	home := venvHome.FindSubmatch(config)
	if home == nil || len(libs) == 0 {
		return interpreter{}, false
	}
	python := filepath.Base(libs[0])
	executable, err := filepath.EvalSymlinks(filepath.Join(string(home[1]), python))
	prefix := filepath.Dir(filepath.Dir(executable))
	standard, _ := filepath.Glob(filepath.Join(prefix, "lib*", python, "os.py"))
	if err != nil || len(standard) == 0 {
		return interpreter{}, false
	}
	found := interpreter{
		Executable: executable,
		Prefix:     prefix,
		Version:    strings.TrimPrefix(python, "python"),
		Sites:      []string{filepath.Join(loan.View, "lib", python, "site-packages")},
		Programs:   filepath.Join(loan.View, "bin"),
		venv:       &loan,
	}
	if strings.Contains(string(config), "include-system-site-packages = true") {
		found.Sites = append(found.Sites, filepath.Join(prefix, "lib", python, "site-packages"))
		found.Sites = append(found.Sites, filepath.Join(prefix, "lib", "python3", "dist-packages"))
	}
	return found, true
}

// onHost returns where Pawl itself finds a folder that commands see.
func (i interpreter) onHost(folder string) string {
	if i.venv != nil && strings.HasPrefix(folder, i.venv.View+"/") {
		return i.venv.Path + strings.TrimPrefix(folder, i.venv.View)
	}
	return folder
}

// contents lists what the user's sites hold, which changes whenever a package is installed or removed.
func (i interpreter) contents() (names []string) {
	for _, site := range i.Sites {
		// A site need not exist.
		entries, _ := os.ReadDir(i.onHost(site))
		for _, entry := range entries {
			if entry.Name() != "__pycache__" {
				names = append(names, entry.Name())
			}
		}
	}
	return names
}

// hasModule reports whether the user's sites have a top-level module or package.
func (i interpreter) hasModule(module string) bool {
	return slices.ContainsFunc(i.contents(), func(name string) bool { return name == module || strings.HasPrefix(name, module+".") })
}

// layers returns the user's packages as folders that an environment can be made of.
func (i interpreter) layers() (layers []layer) {
	for _, site := range i.Sites {
		layers = append(layers, layer{Site: site})
	}
	// The system's own programs are on the PATH already.
	if len(layers) > 0 && !strings.HasPrefix(i.Programs, "/usr/") {
		layers[0].Programs = i.Programs
	}
	return layers
}

// editable returns the folders of the workspace that the environment's .pth files name.
func (i interpreter) editable(origin string) (dirs []string) {
	if i.venv == nil {
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(i.venv.Path, "lib", "python3.*", "site-packages", "*.pth"))
	for _, file := range files {
		// Python also passes over a file that cannot be read.
		text, _ := os.ReadFile(file)
		for line := range strings.Lines(string(text)) {
			resolved, _ := filepath.EvalSymlinks(strings.TrimSpace(line))
			if rest, inside := strings.CutPrefix(resolved+"/", origin+"/"); inside {
				dirs = append(dirs, rest)
			}
		}
	}
	return dirs
}

func (i interpreter) grant() domain.Grant {
	installation := []string{i.Executable, i.Prefix + "/lib", i.Prefix + "/lib64", i.Prefix + "/include", "/etc/python" + i.Version}
	g := domain.Grant{ReadOnly: installation}
	if i.venv != nil {
		g.Loans = []domain.Loan{*i.venv}
	} else {
		g.ReadOnly = slices.Concat(g.ReadOnly, []string{i.Programs}, i.Sites)
	}
	return g
}
