package typescript

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// copyModules copies node_modules folders into a checkout. Their links are relative,
// so one to a package of the workspace leads to that package as this checkout has it.
func copyModules(ctx context.Context, site domain.Site, sources map[string]domain.Loan) error {
	for _, folder := range slices.Sorted(maps.Keys(sources)) {
		// A package may have no dependencies of its own.
		if _, err := os.Stat(sources[folder].Path); err != nil {
			continue
		}
		if err := site.Files.MkdirAll(folder, 0o755); err != nil {
			return domain.Unresolved(err.Error())
		}
		out, err := site.Run(ctx, domain.Command{Argv: []string{"cp", "-PRpf", sources[folder].View + "/.", "./" + folder}})
		if err := language.Succeeded(out, err); err != nil {
			return fmt.Errorf("cannot copy %s into the checkout: %w", folder, err)
		}
	}
	return nil
}

// installBorrowed copies the user's folders, whose install scripts have run already.
func installBorrowed(ctx context.Context, site domain.Site, origin string, loans map[string]domain.Loan) error {
	if err := copyModules(ctx, site, loans); err != nil {
		return err
	}
	for folder := range loans {
		// A tool's cache may hold results for the user's files.
		for _, cache := range []string{".cache", ".vite", ".vite-temp", ".tmp"} {
			if err := site.Files.RemoveAll(path.Join(folder, cache)); err != nil {
				return err
			}
		}
		for _, entry := range append(packagesIn(site, folder), entriesOf(site, path.Join(folder, ".bin"))...) {
			if err := redirect(site, entry, origin); err != nil {
				return err
			}
		}
	}
	return nil
}

// redirect makes a link that names the user's workspace lead to the checkout.
func redirect(site domain.Site, link, origin string) error {
	// Most entries are not links.
	target, _ := site.Files.Readlink(link)
	rest, inside := strings.CutPrefix(target+"/", origin+"/")
	if !inside {
		return nil
	}
	way, err := filepath.Rel(path.Dir(link), path.Clean(rest))
	if err != nil {
		return err
	}
	if err := site.Files.Remove(link); err != nil {
		return err
	}
	return site.Files.Symlink(way, link)
}

func entriesOf(site domain.Site, dir string) (names []string) {
	// Most packages have no node_modules of their own.
	entries, _ := fs.ReadDir(site.Files.FS(), dir)
	for _, entry := range entries {
		names = append(names, path.Join(dir, entry.Name()))
	}
	return names
}

// packagesIn returns the packages that lie directly in a node_modules folder, and the links to such.
func packagesIn(site domain.Site, folder string) (dirs []string) {
	for _, entry := range entriesOf(site, folder) {
		switch path.Base(entry)[0] {
		case '.':
		case '@':
			dirs = append(dirs, entriesOf(site, entry)...)
		default:
			dirs = append(dirs, entry)
		}
	}
	return dirs
}

// installedPackages returns all the packages under a node_modules folder, the innermost first. It follows no link.
func installedPackages(site domain.Site, folder string) (dirs []string) {
	for _, entry := range entriesOf(site, path.Join(folder, ".pnpm")) {
		dirs = append(dirs, installedPackages(site, path.Join(entry, "node_modules"))...)
	}
	for _, dir := range packagesIn(site, folder) {
		if info, err := site.Files.Lstat(dir); err == nil && info.IsDir() {
			dirs = append(dirs, installedPackages(site, path.Join(dir, "node_modules"))...)
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// copyFetched copies what a fetch installed into a checkout.
func (f fetch) copyFetched(ctx context.Context, site domain.Site) error {
	sources := map[string]domain.Loan{}
	for _, folder := range f.folders() {
		sources[folder] = domain.Loan{Path: filepath.Join(f.folder, folder), View: filepath.Join(f.folder, folder)}
	}
	if err := copyModules(ctx, site, sources); err != nil {
		return err
	}
	if ignoresScripts(f.project.Files, f.top) {
		return nil
	}
	var steps []step
	for _, folder := range f.folders() {
		for _, dir := range installedPackages(site, folder) {
			steps = append(steps, installScripts(site, dir)...)
		}
	}
	if len(steps) == 0 {
		return nil
	}
	var run stepRun
	if _, err := run.run(ctx, site, buildCommand("."), steps); err != nil {
		return err
	}
	// Many install scripts only download what few suites use, so the tests decide whether a failure matters.
	var r record
	for _, o := range run.outcomes {
		if o.code != 0 {
			detail := "it failed, and install scripts have no network: " + o.said()
			r.Omitted = append(r.Omitted, contracts.Omission{Subject: "the install script of " + o.dir, Detail: detail})
		}
	}
	return r.write(site, f.top, installRecord)
}

// compileAddon is what a package manager does for a package that has a binding.gyp and no install script.
const compileAddon = "node-gyp rebuild"

// installScripts returns the steps that finish the install of a dependency.
func installScripts(site domain.Site, dir string) []step {
	text := language.Read(site, path.Join(dir, "package.json"))
	var scripts map[string]string
	if strings.Contains(text, `install"`) {
		scripts = parseManifest(text).Scripts
	}
	var commands []string
	if _, err := site.Files.Stat(path.Join(dir, "binding.gyp")); err == nil && scripts["preinstall"]+scripts["install"] == "" {
		commands = append(commands, compileAddon)
	}
	for _, name := range []string{"preinstall", "install", "postinstall"} {
		// The flag leaves out only the script's own pre and post scripts, which this loop runs.
		if scripts[name] != "" {
			commands = append(commands, "npm run --no-workspaces --ignore-scripts --force --loglevel=error "+name)
		}
	}
	if len(commands) == 0 {
		return nil
	}
	return []step{{dir: dir, setup: []string{"cd ./" + quoted(dir)}, text: strings.Join(commands, " && ")}}
}
