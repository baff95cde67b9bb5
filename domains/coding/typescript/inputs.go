package typescript

import (
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// inputs is all that a package manager is shown of a tree. It holds no script, and no
// setting that could make the manager run a program or send a variable's value anywhere.
type inputs struct {
	manager manager
	top     string
	// packages holds the folders of the workspace's packages.
	packages []string
	// texts holds each file by its path in the tree.
	texts map[string]string
	// copied says that a dependency is a folder or an archive of the tree, of which the manager may make a copy.
	copied bool
	// plugins says that texts holds the base's plug-ins for the manager.
	plugins bool
}

func readInputs(files, base domain.Files, top string) inputs {
	p := readProject(files, top)
	p.top = top
	in := inputs{manager: chooseManager(files, top), top: top, texts: map[string]string{}}
	for _, member := range append(p.members(), p) {
		in.packages = append(in.packages, member.dir)
		in.addManifest(files, member.dir)
	}
	for _, name := range p.named(in.manager.lockFiles()...) {
		in.texts[name] = files.Text(name)
	}
	in.texts[path.Join(top, ".npmrc")] = strings.Join(harmlessNpmrc.FindAllString(files.Text(path.Join(top, ".npmrc")), -1), "\n")
	if in.manager.name == "pnpm" {
		in.addPnpmSettings(files, base)
	}
	if in.manager.berry() {
		in.addBerrySettings(files, base)
	}
	for _, name := range files.Paths {
		if in.manager.name != "npm" && language.Within(name, top) && language.Named(name, "*.patch", "*.diff") && !inModules(name) {
			in.texts[name] = rawText(files, name)
		}
	}
	return in
}

func rawText(files domain.Files, name string) string {
	// If the file cannot be read, the package manager will miss it and say so.
	content, _ := files.Read(name)
	return string(content)
}

var harmlessNpmrc = regexp.MustCompile(`(?m)^((@[\w.-]+:)?registry|legacy-peer-deps|install-links|install-strategy|force|node-linker|` +
	`shamefully-hoist|(public-)?hoist(-pattern(\[\])?)?|hoist-workspace-packages|auto-install-peers|strict-peer-dependencies|` +
	`(link|prefer)-workspace-packages|dedupe-[\w-]+|resolution-mode|resolve-peers-from-workspace-root) *=[^$\r\n]*\r?$`)

var (
	manifestKeys = []string{
		"name", "version", "private", "workspaces", "bin", "overrides", "resolutions", "installConfig",
		"dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "peerDependenciesMeta",
	}
	pnpmKeys = []string{
		"packages", "catalog", "catalogs", "overrides", "packageExtensions", "patchedDependencies", "peerDependencyRules",
		"ignoredOptionalDependencies", "nodeLinker", "shamefullyHoist", "hoist", "hoistPattern", "publicHoistPattern", "autoInstallPeers",
		"linkWorkspacePackages", "preferWorkspacePackages", "dedupePeerDependents", "resolutionMode", "excludeLinksFromLockfile",
	}
	berryKeys = []string{"packageExtensions", "nmHoistingLimits", "compressionLevel", "catalog", "catalogs", "enableTransparentWorkspaces"}
)

// keeping returns those of some keys that a table has, but for any whose value could name a variable.
func keeping(table language.Table, keys []string) language.Table {
	kept := language.Table{}
	for _, key := range keys {
		if value, present := table[key]; present && !strings.Contains(asJSON(value), "${") {
			kept[key] = value
		}
	}
	return kept
}

// asJSON also serves for YAML, of which JSON is a part.
func asJSON(value any) string {
	// What JSON cannot hold is no setting, and reads as nothing.
	data, _ := json.Marshal(value)
	return string(data)
}

func yamlTable(text string) (table language.Table) {
	// A file that does not parse has no settings.
	_ = yaml.Unmarshal([]byte(text), &table)
	return table
}

var localSpecifier = regexp.MustCompile(`^(?:file:|link:|portal:|(?:\.\.?/))`)

// addManifest adds a package.json with only what decides its dependencies, and the files of those that lie in the tree.
func (in *inputs) addManifest(files domain.Files, dir string) {
	name := path.Join(dir, "package.json")
	var all language.Table
	// A manifest that does not parse has no dependencies.
	_ = language.JSON.Decode(files.Text(name), &all)
	kept := keeping(all, manifestKeys)
	if settings, present := all["pnpm"].(language.Table); present {
		kept["pnpm"] = keeping(settings, pnpmKeys)
	}
	// A release would otherwise cause a new install. Only in a workspace can a package's version decide anything.
	if len(in.packages) == 1 && dir == in.top {
		delete(kept, "version")
	}
	in.texts[name] = asJSON(kept)
	// A package manager links only those programs that are there.
	for _, program := range stringsIn(all["bin"]) {
		target := path.Join(dir, program)
		if _, known := in.texts[target]; !known && filepath.IsLocal(program) && path.Base(target)[0] != '.' && target != dir {
			in.texts[target] = ""
		}
	}
	delete(kept, "bin")
	delete(kept, "workspaces")
	for _, specifier := range stringsIn(kept) {
		if localSpecifier.MatchString(specifier) {
			in.addLocal(files, path.Join(dir, specifier[strings.Index(specifier, ":")+1:]))
		}
	}
}

// addLocal adds a dependency that is an archive or a folder of the tree.
func (in *inputs) addLocal(files domain.Files, target string) {
	// A package that depends on itself or on the top of its workspace is a link, and has all its settings there.
	if language.Within(in.top, target) {
		return
	}
	in.copied = true
	for _, name := range files.Paths {
		_, known := in.texts[name]
		switch {
		case !language.Within(name, target) || inModules(name):
		// These could be settings for the manager.
		case language.Named(name, ".*", "pnpm-workspace.yaml"):
		case path.Base(name) != "package.json":
			in.texts[name] = rawText(files, name)
		case !known:
			in.texts[name] = withoutScripts(files.Text(name))
		}
	}
}

func withoutScripts(manifest string) string {
	all := language.Table{}
	// A manifest that does not parse has nothing to keep.
	_ = language.JSON.Decode(manifest, &all)
	delete(all, "scripts")
	return asJSON(all)
}

func (in *inputs) addPnpmSettings(files, base domain.Files) {
	name := path.Join(in.top, "pnpm-workspace.yaml")
	settings := keeping(yamlTable(files.Text(name)), pnpmKeys)
	// Without this file, pnpm would look for a workspace in the folders above.
	if settings["packages"] == nil {
		settings["packages"] = []string{"."}
	}
	in.texts[name] = asJSON(settings)
	if hooks := path.Join(in.top, ".pnpmfile.cjs"); base.Has(hooks) {
		in.texts[hooks] = base.Text(hooks)
		in.plugins = true
	}
}

// addBerrySettings takes the registries and the plug-ins from the base. Yarn sends its token to whichever registry a scope names.
func (in *inputs) addBerrySettings(files, base domain.Files) {
	name := path.Join(in.top, ".yarnrc.yml")
	settings := keeping(yamlTable(files.Text(name)), berryKeys)
	trusted := yamlTable(base.Text(name))
	maps.Copy(settings, keeping(trusted, []string{"npmRegistryServer"}))
	scopes := language.Table{}
	listed, _ := trusted["npmScopes"].(language.Table)
	for scope, value := range listed {
		table, _ := value.(language.Table)
		scopes[scope] = keeping(table, []string{"npmRegistryServer", "npmAlwaysAuth"})
	}
	settings["npmScopes"] = scopes
	plugins := []string{}
	for _, plugin := range stringsIn(trusted["plugins"]) {
		// Yarn's own plug-ins add commands, and change no install.
		if file := path.Join(in.top, plugin); base.Has(file) && !strings.Contains(plugin, "@yarnpkg/") {
			plugins = append(plugins, plugin)
			in.texts[file] = base.Text(file)
			in.plugins = true
		}
	}
	settings["plugins"] = plugins
	in.texts[name] = asJSON(settings)
	// Yarn takes the nearest folder with a lock file for the project's.
	in.texts[path.Join(in.top, "yarn.lock")] += ""
}

var (
	// These match a dependency that the manager must build in order to fetch it, in a manifest and in a lock file.
	builtSpecifier = regexp.MustCompile(`^(?:(?:git\+\w+|git|github|gitlab|bitbucket|gist|exec):.*|git@.*|[\w][\w.-]*/[\w.-]+(?:#.*)?|` +
		`https://(?:github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]+|https://.*\.git(?:#.*)?)$`)
	builtInLock = regexp.MustCompile(`(?:git\+\w+://|git://|https://codeload\.github\.com/|@exec:)[^\s"',}]+|[^\s"']+#commit=\w+`)
)

// builtDependencies returns the git repositories and the generators among the dependencies.
func (in inputs) builtDependencies() (found []string) {
	for name, text := range in.texts {
		if slices.Contains(in.manager.lockFiles(), path.Base(name)) {
			found = append(found, builtInLock.FindAllString(text, -1)...)
		}
		if path.Base(name) != "package.json" && path.Base(name) != "pnpm-workspace.yaml" {
			continue
		}
		var all language.Table
		// This text was encoded above, so it parses.
		_ = language.JSON.Decode(text, &all)
		keys := []string{"dependencies", "devDependencies", "optionalDependencies", "overrides", "resolutions", "catalog", "catalogs"}
		settings, _ := all["pnpm"].(language.Table)
		for _, specifier := range stringsIn([]any{keeping(all, keys), keeping(settings, keys)}) {
			if builtSpecifier.MatchString(specifier) {
				found = append(found, specifier)
			}
		}
	}
	return lists.SortedSet(found)
}

var asksForPackages = regexp.MustCompile(`(?i)dependencies":\{"`)

// wanted reports whether there is anything to install.
func (in inputs) wanted() bool {
	return len(in.packages) > 1 || asksForPackages.MatchString(in.texts[path.Join(in.top, "package.json")])
}

// folders returns each node_modules that an install may make.
func (in inputs) folders() (dirs []string) {
	for _, dir := range in.packages {
		dirs = append(dirs, path.Join(dir, "node_modules"))
	}
	return dirs
}

func (in inputs) key() string {
	facts := []string{in.manager.name, in.manager.version, in.top}
	for _, name := range slices.Sorted(maps.Keys(in.texts)) {
		facts = append(facts, name, in.texts[name])
	}
	return language.Key(facts...)
}
