package python

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// install implements domain.Installation.Install.
func (e *environment) install(ctx context.Context, site domain.Site) error {
	f, err := e.read()
	if err != nil {
		return err
	}
	if err := e.makeEnvironment(ctx, site, f); err != nil {
		return err
	}
	if e.project.Recipe.Build == "" {
		return nil
	}
	// The project's own build command takes the place of Build, and may do no more than generate files.
	return e.addRoots(ctx, site, e.roots(nil))
}

func (e *environment) makeEnvironment(ctx context.Context, site domain.Site, f fetched) error {
	if info, _ := site.Files.Stat(e.project.Dir); info == nil || !info.IsDir() {
		return domain.Unresolved("the project's folder " + e.project.Dir + " is gone")
	}
	if err := site.Files.RemoveAll(e.folder); err != nil {
		return err
	}
	// An editable install of the user's must lead to this tree.
	moved := map[string]string{}
	if e.project.Origin != "" {
		moved[e.project.Origin] = site.Root
	}
	order := map[string]any{
		"folder": path.Join(site.Root, e.folder), "layers": f.Layers, "own": f.Own, "moved": moved,
		"tools": f.Tools, "uv": f.UV, "pip": e.project.Recipe.Setup != "",
	}
	if err := e.ask(ctx, site, ".", []string{"environment.py"}, order, nil); err != nil {
		return fmt.Errorf("%s cannot make a virtual environment: %w", e.Executable, err)
	}
	return nil
}

// built is what Build leaves in the environment for the check of the tests.
type built struct {
	// Compiled lists the tree's files that the builds compiled or ran.
	Compiled []string
	// Copies maps the modules that were installed as copies, by their paths among the packages, to the tree's files.
	Copies map[string]string
	// Unbuilt says, by folder, why a package is only imported from its sources.
	Unbuilt map[string]string
	// LeftOut lists the requirements that the tests do without.
	LeftOut []string
}

const builtFile = "pawl-built.json"

// readBuilt returns what Build did for a project, which is nothing if the project has its own build command.
func readBuilt(site domain.Site, dir string) (done built) {
	for _, folder := range []string{".venv", ".pawl-venv"} {
		name := path.Join(dir, folder, builtFile)
		if !slices.Contains(site.Paths, name) {
			// Only one of the two files is there.
			_ = json.Unmarshal([]byte(language.Read(site, name)), &done)
		}
	}
	return done
}

// build implements domain.Installation.Build.
func (e *environment) build(ctx context.Context, site domain.Site) error {
	f, err := e.read()
	if err != nil {
		return err
	}
	done, err := e.buildWith(ctx, site, f)
	if err != nil {
		return err
	}
	return site.Files.WriteFile(path.Join(e.folder, builtFile), []byte(contracts.JSONOf(done)), 0o644)
}

// buildWith installs the tree's own projects. Those with a back end are built, and the others are imported from their folders.
func (e *environment) buildWith(ctx context.Context, site domain.Site, f fetched) (built, error) {
	done := built{Copies: map[string]string{}, Unbuilt: map[string]string{}, LeftOut: f.LeftOut}
	var installed []string
	for _, dir := range f.Locals {
		local := readManifest(e.project.Files, dir)
		b, isBuildable := f.Backends[dir]
		if isBuildable {
			err := e.buildOne(ctx, site, local, b, &done)
			if err == nil {
				installed = append(installed, dir)
				continue
			}
			if !isHelperFailure(err) {
				return done, err
			}
			if !b.Optional {
				return done, domain.Unbuilt(err.Error())
			}
			done.Unbuilt[dir] = err.Error()
		}
		if local.name() != "" && e.project.Recipe.Setup == "" {
			if err := e.ask(ctx, site, dir, []string{"project.py", "register"}, e.buildOrder(site, local, backend{}, f.Layers), nil); err != nil {
				return done, domain.Unbuilt(err.Error())
			}
		}
	}
	if e.project.Recipe.Setup != "" {
		// The set-up command may have installed a copy of the base, which the tree must come before.
		installed = nil
	}
	return done, e.addRoots(ctx, site, e.roots(installed, f.Locals...))
}

// buildOne builds one project, installs it, and adds to what has been done.
func (e *environment) buildOne(ctx context.Context, site domain.Site, local manifest, b backend, done *built) error {
	var answer struct{ Copies, Compiled []string }
	if err := e.ask(ctx, site, local.dir, []string{"project.py", "build"}, e.buildOrder(site, local, b, nil), &answer); err != nil {
		return err
	}
	own := local.filesUnder(".")
	for _, module := range answer.Copies {
		for _, name := range own {
			known := done.Copies[module]
			if strings.HasSuffix("/"+name, "/"+module) && (known == "" || len(name) < len(known)) {
				done.Copies[module] = name
			}
		}
	}
	done.Compiled = append(done.Compiled, answer.Compiled...)
	return nil
}

// buildOrder describes a project to the helper that builds or registers it.
func (e *environment) buildOrder(site domain.Site, local manifest, b backend, layers []layer) map[string]any {
	system := local.backend()
	return map[string]any{
		"folder": path.Join(site.Root, e.folder), "layers": slices.Concat(b.Layers, layers),
		"backend": system.Backend, "backend_path": system.BackendPath, "editable": !local.isInstalledAsCopy(),
		"name": local.name(), "version": local.Project.Version, "entry_points": local.entryPoints(),
	}
}

// roots returns the folders from which the tree's projects are imported, but for the projects that are installed.
func (e *environment) roots(installed []string, more ...string) (roots []string) {
	if !slices.Contains(installed, e.project.Dir) {
		roots = slices.Concat(e.tree.roots(), e.editable(e.project.Origin))
	}
	for _, dir := range append(projects(e.project.Files), more...) {
		if !slices.Contains(installed, dir) {
			roots = append(roots, readManifest(e.project.Files, dir).roots()...)
		}
	}
	return roots
}

func (e *environment) addRoots(ctx context.Context, site domain.Site, roots []string) error {
	var folders []string
	for _, root := range roots {
		if folder := path.Join(site.Root, root); !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return nil
	}
	order := map[string]any{"folder": path.Join(site.Root, e.folder), "roots": folders}
	return e.ask(ctx, site, ".", []string{"project.py", "roots"}, order, nil)
}
