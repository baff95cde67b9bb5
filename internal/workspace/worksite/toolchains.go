package worksite

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// project is a folder in which some checks use a toolchain.
type project struct {
	toolchain domain.Toolchain
	dir       string
	recipe    contracts.Recipe
}

// installed is a toolchain as one project has it.
type installed struct {
	domain.Installation
	source  project
	project domain.Project
	// generation changes when the toolchain's downloads have been trimmed from the cache, and all that rests on them is stale.
	generation string
	// unresolved says that the project's dependencies could not be fetched, so there is nothing to install.
	unresolved bool
}

// noToolchain carries the set-up and build commands of a folder that has only declared checks.
var noToolchain = domain.Toolchain{
	ID: "declared",
	Locate: func(_ context.Context, p domain.Project) (domain.Installation, error) {
		return domain.Installation{Needs: p.Dir}, nil
	},
}

// Toolchain returns the versions of the tools that a prepared site runs.
func (s *Site) Toolchain() string {
	var versions []string
	for _, tool := range s.tools {
		if tool.Version != "" {
			versions = append(versions, tool.Version)
		}
	}
	return strings.Join(slices.Compact(versions), ", ")
}

// projects returns those of some checks, in the order of the domain's toolchains.
func (s *Site) projects(checks []contracts.Check) (found []project) {
	for _, toolchain := range lists.Plus(s.goal.Domain.Toolchains, noToolchain) {
		var dirs []string
		for _, check := range checks {
			if toolchainOf(check) != toolchain.ID || slices.Contains(dirs, check.Dir) {
				continue
			}
			dirs = append(dirs, check.Dir)
			p := project{toolchain: toolchain, dir: check.Dir}
			if check.Recipe != nil {
				p.recipe = *check.Recipe
			}
			found = append(found, p)
		}
	}
	return found
}

func toolchainOf(check contracts.Check) string {
	if check.Toolchain == "" && check.Recipe != nil {
		return noToolchain.ID
	}
	return check.Toolchain
}

// describe returns a project as its toolchain sees it.
func (s *Site) describe(ctx context.Context, p project, cache, scratch string) domain.Project {
	described := domain.Project{
		Dir:     p.dir,
		Files:   s.tree.Files(ctx),
		Base:    s.base.Files(ctx),
		Recipe:  p.recipe,
		Root:    s.Root,
		Cache:   cache,
		Scratch: scratch,
		Store:   s.shared(p.toolchain, "store"),
		Private: s.private(p.toolchain, "store"),
		Borrow:  func(dir string) (domain.Loan, bool) { return s.borrow(ctx, dir) },
	}
	if s.worker.Local {
		described.Origin = s.goal.Spec.Workspace.Path
	}
	return described
}

// locate finds a project's toolchain, and makes the folders that it is given.
func (s *Site) locate(ctx context.Context, p project, cache string) (installed, error) {
	scratch := filepath.Join(filepath.Dir(s.Slot.Dir), p.toolchain.ID)
	if s.role == settingUp {
		// Set-up may borrow a check's slot, and must not run what a check has left there.
		scratch += "-setup"
	}
	tool := installed{source: p, project: s.describe(ctx, p, cache, scratch)}
	var err error
	tool.generation, err = s.holdDownloads(ctx, p.toolchain)
	if err != nil {
		return tool, err
	}
	tool.Installation, err = p.toolchain.Locate(ctx, tool.project)
	if err != nil {
		return tool, err
	}
	for _, folder := range []string{cache, scratch, tool.project.Store, tool.project.Private} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return tool, err
		}
	}
	return tool, nil
}

// holdDownloads keeps what all workspaces share of a toolchain in the cache, and returns its generation.
func (s *Site) holdDownloads(ctx context.Context, toolchain domain.Toolchain) (string, error) {
	if err := s.hold(s.shared(toolchain, "")); err != nil {
		return "", err
	}
	file := s.shared(toolchain, "generation")
	err := once(ctx, file+".ready", func() error { return disk.WriteBytes(file, []byte(rand.Text())) })
	if err != nil {
		return "", err
	}
	generation, err := os.ReadFile(file)
	return string(generation), err
}

// located implements domain.Site.Project.
func (s *Site) located(toolchain, dir string) domain.Project {
	for _, tool := range s.tools {
		if tool.source.toolchain.ID == toolchain && tool.source.dir == dir {
			return tool.project
		}
	}
	return domain.Project{}
}

// findEveryToolchain returns an error if any of the goal's required checks lacks its toolchain.
func (s *Site) findEveryToolchain(ctx context.Context) error {
	var required []contracts.Check
	for _, check := range s.goal.Spec.ChecksFor(nil) {
		if check.Required {
			required = append(required, check)
		}
	}
	for _, p := range s.projects(required) {
		_, err := p.toolchain.Locate(ctx, s.describe(ctx, p, s.cache(p.toolchain), s.home()))
		if err != nil && !errors.As(err, new(domain.Unresolved)) {
			return err
		}
	}
	return nil
}

// borrow lends no folder that came with anyone's commit, and none behind a link.
// A toolchain runs what is in it, and a link could lead to anything on this machine.
func (s *Site) borrow(ctx context.Context, dir string) (domain.Loan, bool) {
	origin := s.goal.Spec.Workspace.Path
	if !s.worker.Local || origin == "" || !filepath.IsLocal(dir) {
		return domain.Loan{}, false
	}
	full := filepath.Join(origin, dir)
	resolved, _ := filepath.EvalSymlinks(full)
	if resolved != full || s.isTracked(ctx, dir) {
		return domain.Loan{}, false
	}
	// The draft covers the workspace's own path.
	view := s.Sandbox.View(full, filepath.Join("/pawl-borrowed", key(origin), dir))
	return domain.Loan{Path: full, View: view}, true
}

// isTracked reports whether the site's tree, the base or the user's index has a file in a folder.
func (s *Site) isTracked(ctx context.Context, dir string) bool {
	inside := func(name string) bool { return strings.HasPrefix(name, dir+"/") }
	if slices.ContainsFunc(s.Paths, inside) || slices.ContainsFunc(s.base.Paths(), inside) {
		return true
	}
	// A workspace that is in no repository has no index, and git then fails with no output.
	staged, _ := git.User(s.goal.Spec.Workspace.Path).Fields(ctx, "ls-files", "-z", "--", ":(icase,literal)"+dir)
	return len(staged) > 0
}

// cache is the build cache that the site's workspace and role have for a toolchain.
func (s *Site) cache(toolchain domain.Toolchain) string { return filepath.Join(s.home(), toolchain.ID) }

// shared names what all workspaces share of a toolchain.
func (s *Site) shared(toolchain domain.Toolchain, name string) string {
	return filepath.Join(s.worker.Cache, cache.Toolchains, toolchain.ID, name)
}

// private names what was fetched for this workspace alone.
func (s *Site) private(toolchain domain.Toolchain, name string) string {
	return filepath.Join(s.worker.Home(s.goal), "fetched", toolchain.ID, name)
}
