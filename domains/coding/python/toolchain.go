package python

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var (
	//go:embed runner.py
	runner string
	//go:embed pawl_site.py
	siteHook string
)

// environment is a virtual environment of Pawl's own, over the user's packages.
type environment struct {
	interpreter
	dir, tools, uv string
	// files go into dir once it exists.
	files map[string]string
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	python, found := inVenv(p)
	if !found {
		var err error
		if python, err = onPath(ctx); err != nil {
			return domain.Installation{}, err
		}
	}
	m := readManifest(p.Files, cmp.Or(p.Dir, "."))
	e := environment{interpreter: python, tools: filepath.Join(p.Store, "tools")}
	e.uv, _ = exec.LookPath("uv") // it is needed only where there is no pip
	e.describe(m, python.venv == nil || !asInstalled(p, m) || python.stale(m.requirements()))
	needs := language.Key(python.Executable, python.Programs, fmt.Sprint(e.files))
	e.dir = filepath.Join(p.Store, needs)

	roots := slices.Concat(m.roots(), python.editable(p.Origin))
	for _, dir := range projects(p.Files) {
		roots = append(roots, readManifest(p.Files, dir).roots()...)
	}
	for i, root := range roots {
		roots[i] = path.Join(p.Root, root)
	}
	grant := python.grant()
	grant.Env = []string{"VIRTUAL_ENV=" + e.dir, "PAWL_PYTHON_ROOTS=" + strings.Join(roots, ":"), "PYTHONDONTWRITEBYTECODE=1"}
	installation := domain.Installation{
		Version: "Python " + python.Version, Path: []string{e.dir + "/bin", e.tools + "/bin"}, Grant: grant, Needs: needs, Setup: e.setUp,
		SetupGrant: domain.Grant{
			Env:      language.Passed("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_NO_INDEX", "PIP_FIND_LINKS", "PIP_TRUSTED_HOST", "UV_DEFAULT_INDEX", "UV_INDEX"),
			ReadOnly: slices.DeleteFunc(append(strings.Fields(os.Getenv("PIP_FIND_LINKS")), e.uv), func(name string) bool { return !filepath.IsAbs(name) }),
		},
		// Acceptance commands often name it.
		Attach: func(site domain.Site) error {
			_ = site.Files.Symlink(e.dir, path.Join(p.Dir, ".venv")) // the tree may have its own
			return nil
		},
	}
	if m.configures("pyright") {
		// It is a Node.js program.
		if node, err := exec.LookPath("node"); err == nil {
			node, _ = filepath.EvalSymlinks(node)
			installation.Path, installation.Grant.ReadOnly = append(installation.Path, filepath.Dir(node)), append(installation.Grant.ReadOnly, node)
		}
	}
	return installation, nil
}

// asInstalled reports whether a tree asks for what the user's own workspace does.
func asInstalled(p domain.Project, m manifest) bool {
	own := domain.Files{Paths: p.Files.Paths, Read: func(name string) ([]byte, error) {
		root, err := os.OpenRoot(p.Origin)
		if err != nil {
			return nil, err
		}
		defer root.Close()
		return root.ReadFile(name)
	}}
	installed := readManifest(own, m.dir)
	return slices.Equal(m.requirements(), installed.requirements()) && slices.Equal(m.constraints(), installed.constraints())
}

func (e *environment) describe(m manifest, install bool) {
	tools := []string{"pytest"}
	for _, tool := range []string{"mypy", "pyright", "ruff"} {
		if m.configures(tool) {
			tools = append(tools, tool)
		}
	}
	if m.configures("mypy") {
		tools = slices.DeleteFunc(tools, func(tool string) bool { return tool == "pyright" })
	}
	lib := "lib/python" + e.Version + "/site-packages/"
	e.files = map[string]string{
		"sites": strings.Join(e.Sites, "\n"), "tools": strings.Join(tools, "\n"), "requirements": "", "constraints": strings.Join(m.constraints(), "\n"),
		"runner.py": runner, lib + "pawl_site.py": siteHook, lib + "pawl.pth": "import pawl_site\n",
		"bin/pawl-python": "#!/bin/sh\nexec \"$VIRTUAL_ENV/bin/python\" \"$VIRTUAL_ENV/runner.py\" \"$@\"\n",
	}
	if install {
		e.files["requirements"] = strings.Join(m.requirements(), "\n")
	}
	// The project is imported from the draft, and this is the rest of an editable install.
	if name := m.Project.Name; plainRequirement.MatchString(name) {
		info := lib + strings.ReplaceAll(canonical(plainRequirement.FindStringSubmatch(name)[1]), "-", "_") + "-0.dist-info/"
		e.files[info+"METADATA"] = fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, cmp.Or(m.Project.Version, "0"))
		e.files[info+"entry_points.txt"] = "[console_scripts]\n"
		for _, script := range slices.Sorted(maps.Keys(m.Project.Scripts)) {
			e.files[info+"entry_points.txt"] += strings.ReplaceAll(script+" = "+m.Project.Scripts[script], "\n", " ") + "\n"
		}
	}
}

// Only wheels are installed, because building a package would run its code with set-up's network and credentials.
const install = `cd "$VIRTUAL_ENV" || exit
uv=$1 tools=$2 programs=$3
fetch() {
	if bin/python -I -m pip --version || bin/python -I -m ensurepip; then
		bin/python -I -m pip install --quiet --no-input --disable-pip-version-check --retries 1 --only-binary :all: "$@" 2>&3
	elif [ -n "$uv" ]; then
		"$uv" pip install --quiet --python bin/python --only-binary :all: "$@" 2>&3
	else
		echo "this Python has neither pip nor ensurepip, and uv is not on the PATH" >&3; false
	fi 3>&2 >/dev/null 2>&1
}
for tool in $(cat tools); do
	bin/python -I -c "import importlib.metadata as m; m.version('$tool')" 2>/dev/null || printf '\n%s' "$tool" >> requirements
done
if [ -s requirements ]; then fetch -r requirements -c constraints || exit; fi
bin/python -I -c 'import sys, pawl_site; pawl_site.write_launchers(sys.argv[1])' "$programs" || exit
# Where ruff is only advisory, the checks can do without it.
command -v ruff >/dev/null || { fetch --target "$HOME/tools" ruff && cp -R "$HOME/tools" "$tools.$$" && mv -T "$tools.$$" "$tools"; } || true`

func (e *environment) setUp(ctx context.Context, site domain.Site) error {
	run := func(argv ...string) (domain.Output, error) {
		return site.Run(ctx, domain.Command{Argv: argv, Setup: true, Env: []string{"PAWL_PYTHON_ROOTS=", "PAWL_PYTHON_SETUP=1"}})
	}
	if out, err := run(e.Executable, "-I", "-m", "venv", "--clear", "--without-pip", e.dir); err != nil || out.ExitCode != 0 {
		return errors.Join(err, fmt.Errorf("%s cannot make a virtual environment: %s", e.Executable, out.Stderr))
	}
	for name, content := range e.files {
		name = filepath.Join(e.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o755)); err != nil {
			return err
		}
	}
	programs := e.Programs
	if strings.HasPrefix(programs, "/usr/") {
		programs = "" // it is on the PATH already
	}
	out, err := run("sh", "-c", install, "sh", e.uv, e.tools, programs)
	return language.Fetched(out, err, "install them in a .venv in the workspace")
}
