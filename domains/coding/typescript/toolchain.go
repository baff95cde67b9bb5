package typescript

import (
	"cmp"
	"context"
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

func findNode(ctx context.Context) (node, version string, err error) {
	cmd := exec.CommandContext(ctx, "node", "-p", `process.execPath + "\n" + process.version`)
	cmd.Dir = "/"
	out, err := language.Ask(cmd)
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
	own := readProject(p.Files, cmp.Or(p.Dir, "."))
	in := readInputs(p.Files, p.Base, own.top)
	installation := domain.Installation{
		Version:       "Node.js " + version,
		Path:          searchPath(p, own, in.manager, filepath.Dir(node)),
		Grant:         grant(p, in, filepath.Dir(node)),
		SetupGrant:    domain.Grant{Env: language.Passed("npm_config_registry", "NPM_CONFIG_REGISTRY")},
		BaseAddresses: func() []string { return readInputs(p.Base, p.Base, own.top).addresses() },
	}
	top := readProject(p.Files, own.top)
	top.top = top.dir
	if top.mayBuild() {
		installation.Build = top.build
	}
	fetchManager := func(ctx context.Context, site domain.Site) error { return in.manager.fetch(ctx, site, p.Store) }
	loans := borrow(p, in)
	switch {
	case p.Recipe.Setup != "" || !in.wanted():
		installation.Needs = language.Key("own", in.key())
		if in.manager.version != "" {
			installation.Setup = fetchManager
		}
	case loans != nil:
		lend(&installation, p, in, loans)
		// The user's folders let a project be checked with no registry, unless its scripts need the manager itself.
		if in.manager.version != "" && top.callsManager(in.manager) {
			installation.Setup = fetchManager
		}
	default:
		if _, err := exec.LookPath("npm"); err != nil {
			return domain.Installation{}, errors.New("there is no npm on the PATH to fetch the dependencies. Install it, or " + installRemedy)
		}
		f := newFetch(p, in, version)
		installation.Needs = language.Key(f.folder, fmt.Sprint(ignoresScripts(p.Files, in.top)))
		installation.Setup = f.run
		installation.Install = f.copyFetched
	}
	return installation, nil
}

func lend(installation *domain.Installation, p domain.Project, in inputs, loans map[string]domain.Loan) {
	facts := []string{"borrowed", in.key()}
	for _, folder := range slices.Sorted(maps.Keys(loans)) {
		facts = append(facts, folder, stamp(loans[folder].Path))
		installation.Grant.Loans = append(installation.Grant.Loans, loans[folder])
	}
	installation.Needs = language.Key(facts...)
	installation.Install = func(ctx context.Context, site domain.Site) error { return installBorrowed(ctx, site, p.Origin, loans) }
}

// callsManager reports whether the workspace's tests or lifecycle scripts run the manager for more than to call another script.
func (p project) callsManager(m manager) bool {
	for _, member := range append(p.members(), p) {
		for _, name := range append(m.lifecycle(), "build", "test") {
			if member.Scripts[name] != "" && strings.Contains(joined(member.script(name)), m.name+" ") {
				return true
			}
		}
	}
	return false
}

// searchPath puts a package's own programs first, as a package manager does for a script.
func searchPath(p domain.Project, own project, m manager, nodeBin string) (dirs []string) {
	for dir := own.dir; ; dir = path.Dir(dir) {
		dirs = append(dirs, path.Join(p.Root, dir, "node_modules/.bin"))
		if dir == path.Dir(dir) {
			break
		}
	}
	if m.version != "" {
		dirs = append(dirs, m.bin(p.Store))
	}
	// Npm gives scripts its own node-gyp.
	return append(dirs, nodeBin, filepath.Join(nodeBin, "../lib/node_modules/npm/node_modules/@npmcli/run-script/lib/node-gyp-bin"))
}

func grant(p domain.Project, in inputs, nodeBin string) domain.Grant {
	prefix := filepath.Dir(nodeBin)
	modules := filepath.Join(prefix, "lib", "node_modules")
	g := domain.Grant{ReadOnly: []string{nodeBin, modules}, Env: in.manager.variables()}
	g.Env = append(g.Env, "CI=true", "npm_config_update_notifier=false")
	g.Env = append(g.Env, "npm_config_node_gyp="+filepath.Join(modules, "npm/node_modules/node-gyp/bin/node-gyp.js"))
	// With Node.js's own headers, node-gyp need download none.
	headers := filepath.Join(prefix, "include", "node")
	if _, err := os.Stat(headers); err == nil {
		g.ReadOnly = append(g.ReadOnly, headers)
		g.Env = append(g.Env, "npm_package_config_node_gyp_nodedir="+prefix, "npm_config_nodedir="+prefix)
	}
	if in.manager.name == "pnpm" {
		// Pnpm does the same, so that a tool finds the plug-ins that other packages bring.
		g.Env = append(g.Env, "NODE_PATH="+path.Join(p.Root, in.top, "node_modules/.pnpm/node_modules"))
	}
	return g
}
