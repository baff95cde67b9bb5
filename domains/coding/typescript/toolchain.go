package typescript

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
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

//go:embed reporter.mjs
var reporter string

// modules is where a workspace's dependencies are.
type modules struct {
	// inputs holds, by their paths in the tree, all that npm needs to install them.
	inputs map[string]string
	top    string
	// folders maps each node_modules of the tree to the one that fills it.
	folders map[string]domain.Loan
	// home is where the tree's top is, for those folders' own links.
	home string
}

func findNode(ctx context.Context) (node, version string, err error) {
	cmd := exec.CommandContext(ctx, "node", "-p", `process.execPath + "\n" + process.version`)
	cmd.Dir = "/"
	out, err := cmd.Output()
	if err != nil {
		return "", "", fmt.Errorf("there is no working node on the PATH (%w). Install Node.js 20 or later, then run pawl doctor", err)
	}
	node, version, _ = strings.Cut(strings.TrimSpace(string(out)), "\n")
	return node, version, nil
}

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	node, version, err := findNode(ctx)
	if err != nil {
		return domain.Installation{}, err
	}
	bin, own := filepath.Dir(node), readProject(p.Files, cmp.Or(p.Dir, "."))
	m := modules{inputs: inputs(p.Files, own.top), top: own.top, folders: map[string]domain.Loan{}}
	installation := domain.Installation{
		Version:    "Node.js " + version,
		Path:       []string{path.Join(p.Root, own.dir, "node_modules/.bin"), path.Join(p.Root, own.top, "node_modules/.bin"), bin},
		Grant:      domain.Grant{ReadOnly: []string{bin, filepath.Join(bin, "..", "lib", "node_modules")}, Env: []string{"CI=true", "npm_config_update_notifier=false"}},
		SetupGrant: domain.Grant{Env: language.Passed("npm_config_registry", "NPM_CONFIG_REGISTRY")},
	}
	if m.borrow(p) {
		m.home, installation.Grant.Loans = p.Origin, slices.Collect(maps.Values(m.folders))
	} else {
		installation.Needs = language.Key(fmt.Sprint(m.inputs))
		m.home = filepath.Join(p.Store, installation.Needs)
		installation.Setup = m.install
		for _, dir := range m.dirs() {
			m.folders[dir] = domain.Loan{Path: filepath.Join(m.home, dir), View: filepath.Join(m.home, dir)}
		}
	}
	installation.Attach = m.attach
	return installation, nil
}

// Nothing in these can make npm run a program, or send a variable's value anywhere.
var harmless = regexp.MustCompile(`(?m)^((@[\w.-]+:)?registry|legacy-peer-deps|install-links) *=[^$\n]*$`)

func inputs(files domain.Files, top string) map[string]string {
	found := map[string]string{}
	isWorkspace := parseManifest(files.Text(path.Join(top, "package.json"))).Workspaces != nil || files.Has(path.Join(top, "pnpm-workspace.yaml"))
	for _, name := range files.Paths {
		atTop := path.Dir(name) == top
		switch {
		case path.Base(name) == "package.json" && (atTop || (isWorkspace && language.Within(name, top) && !language.Foreign(name))):
			found[name] = essentials(files.Text(name))
		case atTop && language.Named(name, "package-lock.json", "npm-shrinkwrap.json"):
			found[name] = files.Text(name)
		case atTop && language.Named(name, ".npmrc"):
			found[name] = strings.Join(harmless.FindAllString(files.Text(name), -1), "\n")
		}
	}
	return found
}

// essentials returns a package.json with only what decides its dependencies.
func essentials(text string) string {
	var all language.Table
	_ = language.JSON.Decode(text, &all) // a broken one has none
	kept := language.Table{}
	for key, value := range all {
		if strings.Contains(strings.ToLower(key), "dependencies") || slices.Contains([]string{"name", "workspaces", "overrides", "bin"}, key) || (key == "version" && all["workspaces"] == nil) {
			kept[key] = value
		}
	}
	data, _ := json.Marshal(kept) // it came from JSON
	return string(data)
}

func (m modules) dirs() (dirs []string) {
	for name := range m.inputs {
		if path.Base(name) == "package.json" {
			dirs = append(dirs, path.Join(path.Dir(name), "node_modules"))
		}
	}
	return dirs
}

// borrow takes the user's own node_modules, if the tree asks for the dependencies that their workspace does.
func (m modules) borrow(p domain.Project) bool {
	origin, err := os.OpenRoot(p.Origin)
	if err != nil {
		return false
	}
	defer origin.Close()
	installed := inputs(domain.Files{Paths: p.Files.Paths, Read: origin.ReadFile}, m.top)
	for name, text := range m.inputs {
		if path.Base(name) == "package.json" && (!maps.Equal(dependencies(name, []byte(text)), dependencies(name, []byte(installed[name]))) || m.stale(origin, name)) {
			return false
		}
	}
	if _, lent := p.Borrow(path.Join(m.top, "node_modules")); !lent {
		return false
	}
	for _, dir := range m.dirs() {
		if loan, lent := p.Borrow(dir); lent {
			m.folders[dir] = loan
		}
	}
	return true
}

var exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// stale reports whether a manifest asks for a package that is not installed, as after a switch of branches.
func (m modules) stale(origin *os.Root, manifest string) bool {
	for name, wanted := range dependencies(manifest, []byte(m.inputs[manifest])) {
		var found struct{ Version string }
		present := false
		for _, dir := range []string{m.top, path.Dir(manifest)} {
			folder := path.Join(dir, "node_modules", name)
			if _, err := origin.Lstat(folder); err == nil {
				text, _ := origin.ReadFile(folder + "/package.json") // it may be a link that leads out
				_, present = json.Unmarshal(text, &found), true
			}
		}
		if !present || (exactVersion.MatchString(wanted) && cmp.Or(found.Version, wanted) != wanted) {
			return true
		}
	}
	return false
}

// No package's scripts run, and no git dependency is taken, because npm builds those whatever it is told.
const npmInstall = `cd "$1" || exit
set -- --ignore-scripts --git=false --no-audit --no-fund --fetch-retries=0 --loglevel=error
npm ci "$@" >/dev/null 2>&1 || npm install "$@" >/dev/null 2>&1 || npm install --legacy-peer-deps "$@"`

var asksForPackages = regexp.MustCompile(`(?i)dependencies":\{"|"workspaces"`)

func (m modules) install(ctx context.Context, site domain.Site) error {
	wanted := false
	for name, text := range m.inputs {
		wanted = wanted || asksForPackages.MatchString(text)
		name = filepath.Join(m.home, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	if !wanted {
		return nil
	}
	out, err := site.Run(ctx, domain.Command{Argv: []string{"sh", "-c", npmInstall, "sh", filepath.Join(m.home, m.top)}, Setup: true})
	return language.Fetched(out, err, "install them in the workspace's node_modules")
}

// attach fills the tree's node_modules with a link to each package. The folder
// itself stays writable for tools' caches, and a package of the workspace leads to the draft.
func (m modules) attach(site domain.Site) error {
	for dir, loan := range m.folders {
		if info, err := site.Files.Stat(path.Dir(dir)); err == nil && info.IsDir() {
			if err := m.link(site, dir, loan); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m modules) link(site domain.Site, dir string, from domain.Loan) error {
	if err := site.Files.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, _ := os.ReadDir(from.Path) // a package may have no dependencies of its own
	for _, entry := range entries {
		name, inner := path.Join(dir, entry.Name()), domain.Loan{Path: filepath.Join(from.Path, entry.Name()), View: filepath.Join(from.View, entry.Name())}
		target, _ := os.Readlink(inner.Path) // most are not links
		if !filepath.IsAbs(target) {
			target = filepath.Join(from.Path, target)
		}
		inTree, inside := strings.CutPrefix(target+"/", m.home+"/")
		var err error
		switch {
		case entry.IsDir() && (entry.Name() == ".bin" || entry.Name()[0] == '@'):
			err = m.link(site, name, inner)
		case entry.Name()[0] == '.':
		case inside && !strings.Contains("/"+inTree, "/node_modules/"):
			err = site.Files.Symlink(path.Join(site.Root, inTree), name)
		default:
			err = site.Files.Symlink(inner.View, name)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}
