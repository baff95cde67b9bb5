package typescript

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

//go:embed guard.cjs
var guard string

const (
	installRemedy = "install them in the workspace's node_modules"
	byHand        = "Depend on a release from the registry, or review the change and commit it to the base"
)

// A fetch has the project's package manager install a copy of its manifests, away from the tree and with no script.
type fetch struct {
	inputs
	project domain.Project
	// runsCode says that the manager must run a plug-in or build a dependency, and so gets no credentials.
	runsCode bool
	// folder is where the result goes. It has the layout of the tree.
	folder string
}

func newFetch(p domain.Project, in inputs, nodeVersion string) fetch {
	f := fetch{inputs: in, project: p, runsCode: in.plugins || len(in.builtDependencies()) > 0}
	f.folder = filepath.Join(f.store(), "modules-"+language.Key(nodeVersion, in.key()))
	return f
}

func (f fetch) store() string {
	if f.runsCode {
		return f.project.Private
	}
	return f.project.Store
}

// cache is where the manager keeps its downloads.
func (f fetch) cache() string { return filepath.Join(f.store(), f.manager.name+"-cache") }

func (f fetch) run(ctx context.Context, site domain.Site) error {
	if err := f.refuseNewCode(); err != nil {
		return err
	}
	if err := f.manager.fetch(ctx, site, f.project.Store); err != nil {
		return err
	}
	registry, err := npmRegistry(ctx, site, f.project.Store)
	if err != nil {
		return err
	}
	return fillOnce(f.folder, func(dir string) error {
		if err := f.stage(dir, registry); err != nil {
			return err
		}
		return f.install(ctx, site, dir, registry)
	})
}

// refuseNewCode keeps a candidate from having code of its own choosing run with the network.
func (f fetch) refuseNewCode() error {
	base := readInputs(f.project.Base, f.project.Base, f.top)
	for _, name := range slices.Sorted(maps.Keys(f.texts)) {
		if f.plugins && slices.Contains(extensions, path.Ext(name)) && f.texts[name] != base.texts[name] {
			return domain.Unresolved(fmt.Sprintf("%s differs from the base's, and a plug-in of %s could run it. %s", name, f.manager.name, byHand))
		}
	}
	trusted := base.builtDependencies()
	for _, dependency := range f.builtDependencies() {
		if !slices.Contains(trusted, dependency) {
			return domain.Unresolved(fmt.Sprintf("fetching %s would run its code, and the base does not name it. %s", dependency, byHand))
		}
	}
	return nil
}

// npmRegistry returns the address of the registry that the operator's npm uses, without any credentials in it.
func npmRegistry(ctx context.Context, site domain.Site, store string) (string, error) {
	out, err := site.Run(ctx, domain.Command{Argv: inFolder(store, "npm", "config", "get", "registry", "--logs-max=0"), Setup: true})
	if err != nil {
		return "", err
	}
	address, err := url.Parse(strings.TrimSpace(out.Stdout))
	if err != nil || address.Host == "" {
		// Npm does not print an address that holds a password.
		address, err = url.Parse(cmp.Or(os.Getenv("npm_config_registry"), os.Getenv("NPM_CONFIG_REGISTRY"), "https://registry.npmjs.org"))
	}
	if err != nil {
		return "", errors.New("the npm registry's address is not a URL. Correct npm_config_registry")
	}
	address.User = nil
	return strings.TrimSuffix(address.String(), "/"), nil
}

const guardName = ".pawl-guard.cjs"

func (f fetch) stage(dir, registry string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for name, text := range f.texts {
		if path.Base(name) == "yarn.lock" {
			// Npm does the same with the addresses of the public registry in its own lock file.
			text = strings.NewReplacer("https://registry.yarnpkg.com/", registry+"/", "https://registry.npmjs.org/", registry+"/").Replace(text)
		}
		if err := writeWithFolders(root, name, text); err != nil {
			return domain.Unresolved(fmt.Sprintf("%s cannot be given to %s: %v", name, f.manager.name, err))
		}
	}
	return root.WriteFile(guardName, []byte(guard), 0o644)
}

func writeWithFolders(root *os.Root, name, text string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(text), 0o644)
}

// install tries each of the manager's commands until one works.
func (f fetch) install(ctx context.Context, site domain.Site, dir, registry string) (err error) {
	env := slices.Concat(f.manager.variables(), f.registryVariables(registry))
	if !f.runsCode {
		env = append(env, fmt.Sprintf("NODE_OPTIONS=--require %q", filepath.Join(dir, guardName)))
	}
	program := "npm"
	if f.manager.version != "" {
		program = filepath.Join(f.manager.bin(f.project.Store), f.manager.name)
	}
	if err := os.MkdirAll(f.cache(), 0o700); err != nil {
		return err
	}
	// A manifest could name another install in the store as a member of its workspace.
	fills := []string{dir, f.cache()}
	for _, args := range f.attempts() {
		argv := inFolder(filepath.Join(dir, f.top), append([]string{program}, args...)...)
		out, failed := site.Run(ctx, domain.Command{Argv: argv, Env: env, Setup: true, RunsCode: f.runsCode, Fills: fills})
		err = language.Fetched(out, failed, installRemedy)
		if !errors.As(err, new(domain.Unresolved)) {
			return err
		}
	}
	return err
}

// registryVariables name the operator's registry to a manager that would not find it, unless the project names a registry.
func (f fetch) registryVariables(registry string) (env []string) {
	settings := f.texts[path.Join(f.top, ".npmrc")] + f.texts[path.Join(f.top, ".yarnrc.yml")]
	yarnSettings := yamlTable(f.texts[path.Join(f.top, ".yarnrc.yml")])
	ownRegistry := strings.Contains("\n"+settings, "\nregistry") || yarnSettings["npmRegistryServer"] != nil
	switch {
	case ownRegistry:
	case f.manager.berry():
		env = append(env, "YARN_NPM_REGISTRY_SERVER="+registry)
		if address, err := url.Parse(registry); err == nil && address.Scheme == "http" {
			env = append(env, "YARN_UNSAFE_HTTP_WHITELIST="+address.Hostname())
		}
	case f.manager.name == "yarn":
		env = append(env, "YARN_REGISTRY="+registry)
	case f.runsCode:
		env = append(env, "npm_config_registry="+registry)
	}
	if !f.manager.berry() {
		return env
	}
	return append(env, "YARN_ENABLE_IMMUTABLE_INSTALLS=false", "YARN_ENABLE_HARDENED_MODE=0", "YARN_CHECKSUM_BEHAVIOR=update")
}

// attempts returns the manager's arguments. A lock file that lags behind its manifests is brought up to date, as it would be by hand.
func (f fetch) attempts() [][]string {
	cache := f.cache()
	switch {
	case f.manager.berry() && f.manager.major() == "2":
		return [][]string{{"install", "--skip-builds"}, {"install", "--mode=skip-build"}}
	case f.manager.berry():
		return [][]string{{"install", "--mode=skip-build"}}
	case f.manager.name == "yarn":
		return [][]string{{"install", "--ignore-scripts", "--non-interactive", "--no-progress", "--silent"}}
	case f.manager.name == "pnpm":
		// Its usual scripts in .bin would name the folder of this install, and links do not.
		args := []string{
			"install", "--ignore-scripts", "--no-frozen-lockfile", "--store-dir", cache, "--config.prefer-symlinked-executables=true",
			"--config.strict-peer-dependencies=false", "--config.update-notifier=false", "--config.fetch-retries=1", "--loglevel=error",
		}
		if !f.plugins {
			args = append(args, "--ignore-pnpmfile")
		}
		return [][]string{args}
	}
	args := append([]string{"--cache", cache}, quietNpm...)
	attempts := [][]string{append([]string{"install"}, args...), append([]string{"install", "--legacy-peer-deps"}, args...)}
	if f.texts[path.Join(f.top, "package-lock.json")] != "" {
		return append([][]string{append([]string{"ci"}, args...)}, attempts...)
	}
	return attempts
}
