package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// request asks for a folder of packages.
type request struct {
	wants
	// Pins are the versions to install, if all of them can be had together.
	Pins []string
	// Overrides replace whatever any package asks for under the same name.
	Overrides []string
}

// fetcher downloads packages, with uv wherever that can be had.
type fetcher struct {
	*environment
	site domain.Site
	// python is an interpreter with no packages, so that starting it runs nobody's code.
	python string
	// uv is empty if pip does the work. Both are found when they are first needed.
	uv string
	// unreachable is the first failure of the network, after which nothing more is tried.
	unreachable error
}

// uvRequirement is for the wheel that uv's makers publish.
const uvRequirement = "uv>=0.8"

var (
	needsBuilding = regexp.MustCompile(`(?i)no (usable )?wheels|no binary distribution` +
		`|(building|source distributions?)[^.\n]* disabled|no-build`)
	cannotConnect = regexp.MustCompile(`(?i)Failed to fetch|error sending request|Git operation failed|network [\w ]*disabled`)
)

// fetch returns a folder with the packages of a request.
func (f *fetcher) fetch(ctx context.Context, r request) (layer, error) {
	if err := f.refuseNewAddresses(r); err != nil {
		return layer{}, err
	}
	files := identify(f.project.Files, f.tree.packageFiles(r.wants))
	name := "packages-" + language.Key(factsOf([]any{f.Executable, f.Version, operatorsIndexes().identity(), r, files}))
	for _, store := range []string{f.project.Store, f.project.Private} {
		if exists(filepath.Join(store, name)) {
			return layerIn(store, name), nil
		}
	}
	if f.unreachable != nil {
		return layer{}, f.unreachable
	}
	if err := f.findInstaller(ctx); err != nil {
		return layer{}, err
	}
	found, err := f.wheelsOrSources(ctx, name, r)
	if isUnresolved(err) && len(r.Pins) > 0 {
		// A lock that is older than the manifest gives way, as it does for uv itself.
		r.Pins = nil
		found, err = f.wheelsOrSources(ctx, name, r)
	}
	return found, err
}

func isUnresolved(err error) bool { return errors.As(err, new(domain.Unresolved)) }

func layerIn(store, name string) layer {
	return layer{Site: filepath.Join(store, name), Programs: filepath.Join(store, name, "bin")}
}

// baseAddresses returns the URLs in the base's manifests.
func (e *environment) baseAddresses() []string {
	known := slices.Concat(e.base.wants.Lines, e.base.wants.Options, testWants(e.base.manifest, e.base.plan, nil, withExtras).Lines)
	for _, name := range e.base.files.Paths {
		if language.Named(name, keyFiles...) || language.Named(name, "tox.ini", "*.in") || strings.Contains(name, "requirements") {
			known = append(known, e.base.files.Text(name))
		}
	}
	return address.FindAllString(strings.Join(known, "\n"), -1)
}

// refuseNewAddresses keeps a candidate from having code of its own choosing built with the network. An allowed host may have anyone's.
func (f *fetcher) refuseNewAddresses(r request) error {
	addresses := f.baseAddresses()
	for _, wanted := range address.FindAllString(strings.Join(slices.Concat(r.Lines, r.Options), "\n"), -1) {
		if !slices.Contains(addresses, wanted) {
			const remedy = "Use a package of the registry, or commit the new address first"
			return domain.Unresolved(fmt.Sprintf("%s is an address that the base does not name, so Pawl does not call it. %s", wanted, remedy))
		}
	}
	return nil
}

// wheelsOrSources first tries wheels alone, which takes nobody's code and so may use the operator's credentials.
// If a package has only its source, all is fetched again without credentials, for this workspace alone.
func (f *fetcher) wheelsOrSources(ctx context.Context, name string, r request) (layer, error) {
	err := makeOnce(f.project.Store, name, func(folder string) error { return f.installInto(ctx, folder, r, false) })
	if !isUnresolved(err) || !f.mayHaveSources(err) {
		return layerIn(f.project.Store, name), err
	}
	if len(r.Archives)+len(r.Links) > 0 && !f.setsUpInBase() {
		// Those files may be the candidate's.
		return layer{}, err
	}
	// The environment's folder is on the PATH, and a candidate's build back end may have written to it.
	if err := f.site.Files.RemoveAll(f.folder); err != nil {
		return layer{}, err
	}
	err = makeOnce(f.project.Private, name, func(folder string) error { return f.installInto(ctx, folder, r, true) })
	return layerIn(f.project.Private, name), err
}

// mayHaveSources reports whether a failure to find wheels could be mended by building. Uv says so, and pip does not.
func (f *fetcher) mayHaveSources(failure error) bool {
	return f.uv == "" || needsBuilding.MatchString(strings.Join(strings.Fields(failure.Error()), " "))
}

// installInto runs the installer once.
func (f *fetcher) installInto(ctx context.Context, folder string, r request, fromSource bool) error {
	lines := slices.Concat(r.Options, r.Lines)
	var arguments []string
	for _, archive := range r.Archives {
		arguments = append(arguments, path.Join(f.site.Root, archive))
	}
	for _, links := range r.Links {
		arguments = append(arguments, "--find-links", path.Join(f.site.Root, links))
	}
	lists := map[string][]string{"--requirement": lines, "--constraint": slices.Concat(r.Constraints, r.Pins)}
	if f.uv != "" {
		lists["--override"] = r.Overrides
	}
	for _, option := range sortedKeys(lists) {
		if len(lists[option]) == 0 {
			continue
		}
		file, err := f.writeList(lists[option])
		if err != nil {
			return err
		}
		arguments = append(arguments, option, file)
	}
	if !fromSource {
		arguments = append(arguments, "--only-binary", ":all:")
	}
	argv := slices.Concat(f.installer(fromSource), []string{"--target", folder}, arguments)
	err := f.download(ctx, domain.Command{Argv: argv, Setup: true, RunsCode: fromSource})
	// The failure of a package's own code, or of a server that only the project names, says nothing of the registry.
	if err != nil && !isUnresolved(err) && !fromSource && !slices.ContainsFunc(lines, address.MatchString) {
		f.unreachable = err
	}
	return err
}

// writeList returns a file with some lines, in the store that no package's code can write to.
func (f *fetcher) writeList(lines []string) (string, error) {
	name := "list-" + language.Key(lines...)
	err := makeOnce(f.project.Store, name, func(folder string) error {
		return os.WriteFile(filepath.Join(folder, "list.txt"), []byte(strings.Join(lines, "\n")+"\n"), 0o644)
	})
	return filepath.Join(f.project.Store, name, "list.txt"), err
}

// installer returns the start of a command that installs packages.
func (f *fetcher) installer(fromSource bool) []string {
	if f.uv == "" {
		script := filepath.Join(f.project.Store, helpersFolder(), "run_pip.py")
		install := []string{f.python, "-I", script, "install"}
		return lists.Plus(install, "--quiet", "--no-input", "--disable-pip-version-check", "--no-cache-dir", "--retries=1")
	}
	// The tree's own settings for uv could name an interpreter, a cache or a program for credentials.
	argv := []string{f.uv, "pip", "install", "--quiet", "--no-config", "--color=never", "--python", f.python}
	argv = append(argv, "--link-mode=copy", "--compile-bytecode")
	if operatorsIndexes().none {
		argv = append(argv, "--no-index")
	}
	if fromSource {
		return append(argv, "--no-cache")
	}
	return append(argv, "--cache-dir", filepath.Join(f.project.Store, "uv-cache"))
}

func (f *fetcher) download(ctx context.Context, command domain.Command) error {
	const remedy = "install them in a .venv in the workspace"
	out, err := f.site.Run(ctx, command)
	err = language.Fetched(out, err, remedy)
	if isUnresolved(err) && cannotConnect.MatchString(out.Stderr) {
		return fmt.Errorf("cannot download the dependencies: %s\nCheck the network, or %s", err.Error(), remedy)
	}
	return err
}

// findInstaller finds the user's uv or fetches one. Pip does the work where the operator's indexes have no uv.
func (f *fetcher) findInstaller(ctx context.Context) error {
	if f.python != "" {
		return nil
	}
	store := f.project.Store
	bare := "python-" + language.Key(f.Executable, f.Version)
	err := makeOnce(store, bare, func(folder string) error {
		argv := []string{f.Executable, "-I", "-S", "-m", "venv", "--without-pip", folder}
		if err := language.Succeeded(f.site.Run(ctx, domain.Command{Argv: argv, Setup: true})); err != nil {
			return fmt.Errorf("%s cannot make a virtual environment: %w", f.Executable, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	f.python = filepath.Join(store, bare, "bin", "python")
	f.uv = usersUV(f.project.Origin)
	if f.uv != "" {
		return nil
	}
	name := "uv-" + language.Key(uvRequirement, operatorsIndexes().identity())
	err = makeOnce(store, name, func(folder string) error {
		return f.installInto(ctx, folder, request{wants: wants{Lines: []string{uvRequirement}}}, false)
	})
	if isUnresolved(err) {
		// Pip does the work where uv cannot be had.
		return nil
	}
	if err != nil {
		return err
	}
	f.uv = filepath.Join(store, name, "bin", "uv")
	return nil
}
