package python

import (
	"context"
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
)

// interpreter is a Python, and the packages that the user has for it.
type interpreter struct {
	// Executable belongs to no virtual environment, and Prefix is where it is installed.
	Executable, Prefix, Version string
	// Sites and Programs are the folders of the user's packages and of their commands, as commands see them.
	Sites    []string
	Programs string

	// venv is the workspace's own environment, if that is where they are.
	venv *domain.Loan
}

const describe = `import json, os, site, sys, sysconfig
print(json.dumps({
    "Executable": os.path.realpath(sys.executable), "Prefix": sys.base_prefix, "Version": "%d.%d" % sys.version_info[:2],
    "Sites": [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE) + site.getsitepackages(), "Programs": sysconfig.get_path("scripts"),
}))`

func onPath(ctx context.Context) (found interpreter, err error) {
	for _, name := range []string{"python3", "python"} {
		cmd := exec.CommandContext(ctx, name, "-c", describe)
		cmd.Dir = "/"
		var out []byte
		if out, err = cmd.Output(); err == nil {
			return found, json.Unmarshal(out, &found)
		}
	}
	return found, fmt.Errorf("there is no working python3 on the PATH (%w). Install Python 3.9 or later, then run pawl doctor", err)
}

var venvHome = regexp.MustCompile(`(?m)^home *= *(/.*?)\r?$`)

// inVenv reads the project's virtual environment, or that of a folder above it, and runs nothing of it.
func inVenv(p domain.Project) (interpreter, bool) {
	for dir := p.Dir; p.Borrow != nil; dir = path.Dir(dir) {
		for _, name := range []string{".venv", "venv"} {
			loan, lent := p.Borrow(path.Join(dir, name))
			if !lent {
				continue
			}
			config, _ := os.ReadFile(filepath.Join(loan.Path, "pyvenv.cfg")) // without one it is no environment
			libs, _ := filepath.Glob(filepath.Join(loan.Path, "lib", "python3.*"))
			home := venvHome.FindSubmatch(config)
			if home == nil || len(libs) == 0 {
				continue
			}
			python := filepath.Base(libs[0])
			executable, err := filepath.EvalSymlinks(filepath.Join(string(home[1]), python))
			prefix := filepath.Dir(filepath.Dir(executable))
			if standard, _ := filepath.Glob(filepath.Join(prefix, "lib*", python, "os.py")); err != nil || len(standard) == 0 {
				continue
			}
			found := interpreter{
				Executable: executable, Prefix: prefix, Version: strings.TrimPrefix(python, "python"), venv: &loan,
				Sites: []string{filepath.Join(loan.View, "lib", python, "site-packages")}, Programs: filepath.Join(loan.View, "bin"),
			}
			if strings.Contains(string(config), "include-system-site-packages = true") {
				found.Sites = append(found.Sites, filepath.Join(prefix, "lib", python, "site-packages"), filepath.Join(prefix, "lib", "python3", "dist-packages"))
			}
			return found, true
		}
		if dir == "." {
			break
		}
	}
	return interpreter{}, false
}

// editable returns the folders of the workspace that the environment's .pth files name.
func (i interpreter) editable(origin string) (dirs []string) {
	if i.venv == nil {
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(i.venv.Path, "lib", "python3.*", "site-packages", "*.pth"))
	for _, file := range files {
		text, _ := os.ReadFile(file) // Python passes over one that cannot be read, too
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
	g := domain.Grant{ReadOnly: []string{i.Executable, i.Prefix + "/lib", i.Prefix + "/lib64", i.Prefix + "/include", "/etc/python" + i.Version}}
	if i.venv != nil {
		g.Loans = []domain.Loan{*i.venv}
	} else {
		g.ReadOnly = append(append(g.ReadOnly, i.Programs), i.Sites...)
	}
	return g
}

var pinned = regexp.MustCompile(`^([\w.-]+)\s*==\s*([\w.]+)$`)

// stale reports whether the environment has another version of a pinned package, as after a switch of branches.
func (i interpreter) stale(requirements []string) bool {
	installed := map[string]string{}
	found, _ := filepath.Glob(filepath.Join(i.venv.Path, "lib", "python3.*", "site-packages", "*.dist-info"))
	for _, info := range found {
		name, version, _ := strings.Cut(strings.TrimSuffix(filepath.Base(info), ".dist-info"), "-")
		installed[canonical(name)] = version
	}
	return slices.ContainsFunc(requirements, func(line string) bool {
		pin := pinned.FindStringSubmatch(line)
		return pin != nil && installed[canonical(pin[1])] != "" && !strings.HasPrefix(installed[canonical(pin[1])]+".", pin[2]+".")
	})
}
