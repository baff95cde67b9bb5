package worksite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// installed is a toolchain as one project has it.
type installed struct {
	domain.Installation
	toolchain domain.Toolchain
	project   domain.Project
}

// Toolchain returns the versions of the tools that a prepared site runs.
func (s *Site) Toolchain() string {
	var versions []string
	for _, tool := range s.tools {
		versions = append(versions, tool.Version)
	}
	return strings.Join(slices.Compact(versions), ", ")
}

// Prepare finds the toolchains, seeds their caches and fetches the tree's
// dependencies. Any error but a domain.Unresolved is the environment's.
func (s *Site) Prepare(ctx context.Context) error {
	if s.ready {
		return nil
	}
	s.ready = true
	var unresolved error
	for toolchain, dir := range s.projects(s.checks) {
		if err := s.install(ctx, toolchain, dir); errors.As(err, new(domain.Unresolved)) {
			unresolved = err
		} else if err != nil {
			return contracts.Fail(contracts.ReasonEnvironment, err)
		}
	}
	return cmp.Or(s.attach(), unresolved)
}

// projects yields each folder in which some checks use a toolchain.
func (s *Site) projects(checks []contracts.Check) iter.Seq2[domain.Toolchain, string] {
	return func(yield func(domain.Toolchain, string) bool) {
		for _, toolchain := range s.goal.Domain.Toolchains {
			var dirs []string
			for _, check := range checks {
				if check.Toolchain != toolchain.ID || slices.Contains(dirs, check.Dir) {
					continue
				}
				if dirs = append(dirs, check.Dir); !yield(toolchain, check.Dir) {
					return
				}
			}
		}
	}
}

func (s *Site) attach() error {
	for _, tool := range s.tools {
		if tool.Attach == nil {
			continue
		}
		// The tree is in the way, as it is when it has a file where a project was.
		if err := tool.Attach(s.Site); err != nil {
			return domain.Unresolved(err.Error())
		}
	}
	return nil
}

func (s *Site) install(ctx context.Context, toolchain domain.Toolchain, dir string) error {
	tool, err := s.locate(ctx, toolchain, dir, filepath.Join(s.home(), toolchain.ID))
	if err != nil {
		return err
	}
	err = once(ctx, tool.project.Cache+".ready", func() error { return s.seed(ctx, tool) })
	if err == nil && tool.Setup != nil {
		err = once(ctx, s.shared(toolchain, "ready", key(tool.Version, tool.Needs)), func() error {
			return s.aside(ctx, tool, s.tree, s.shared(toolchain, "setup-cache"), func(site *Site) error { return site.tools[0].Setup(ctx, site.Site) })
		})
	}
	if err != nil {
		tool.Attach = nil
	}
	s.tools = append(s.tools, tool)
	return err
}

func (s *Site) project(toolchain domain.Toolchain, dir, cache, scratch string, files domain.Files) domain.Project {
	p := domain.Project{Dir: dir, Files: files, Root: s.Root, Borrow: s.borrow, Cache: cache, Scratch: scratch, Store: s.shared(toolchain, "store")}
	if s.worker.Local {
		p.Origin = s.goal.Spec.Workspace.Path
	}
	return p
}

func (s *Site) locate(ctx context.Context, toolchain domain.Toolchain, dir, cache string) (installed, error) {
	p := s.project(toolchain, dir, cache, filepath.Join(filepath.Dir(s.Slot.Dir), toolchain.ID), s.tree.Files(ctx))
	installation, err := toolchain.Locate(ctx, p)
	for _, folder := range []string{p.Cache, p.Scratch, p.Store} {
		err = cmp.Or(err, os.MkdirAll(folder, 0o700))
	}
	return installed{installation, toolchain, p}, err
}

// borrow lends no folder that came with the workspace's files, and none behind a
// link, because either could lead a toolchain to anything on this machine.
func (s *Site) borrow(dir string) (domain.Loan, bool) {
	origin := s.goal.Spec.Workspace.Path
	full := filepath.Join(origin, dir)
	resolved, _ := filepath.EvalSymlinks(full)
	if !s.worker.Local || origin == "" || !filepath.IsLocal(dir) || resolved != full || slices.ContainsFunc(s.Paths, func(name string) bool { return strings.HasPrefix(name, dir+"/") }) {
		return domain.Loan{}, false
	}
	// The draft covers the workspace's own path.
	return domain.Loan{Path: full, View: s.Sandbox.View(full, filepath.Join("/pawl-borrowed", key(origin), dir))}, true
}

func (s *Site) shared(toolchain domain.Toolchain, names ...string) string {
	return filepath.Join(append([]string{s.worker.Cache, "toolchains", toolchain.ID}, names...)...)
}

// seed starts a cache as a copy of the toolchain's warm one, which no workspace has touched.
func (s *Site) seed(ctx context.Context, tool installed) error {
	if tool.toolchain.Warm == nil {
		return nil
	}
	warm := s.shared(tool.toolchain, "warm-"+key(tool.Version))
	err := once(ctx, warm+".ready", func() error {
		return s.aside(ctx, tool, snapshot.Tree{ID: snapshot.EmptyTree}, warm, func(site *Site) error { return tool.toolchain.Warm(ctx, site.Site) })
	})
	if err != nil {
		return err
	}
	if err := disk.Remove(tool.project.Cache); err != nil {
		return err
	}
	return os.CopyFS(tool.project.Cache, os.DirFS(warm))
}

// aside does a toolchain's own work in a checkout of its own, so that this one stays as it is.
func (s *Site) aside(ctx context.Context, tool installed, tree snapshot.Tree, cache string, work func(*Site) error) error {
	site, err := s.worker.Open(ctx, s.goal, settingUp, tree, nil)
	if err != nil {
		return err
	}
	defer site.Close()
	if tool, err = site.locate(ctx, tool.toolchain, tool.project.Dir, cache); err != nil {
		return err
	}
	site.tools, site.ready = []installed{tool}, true
	if err = work(site); errors.As(err, new(domain.Interruption)) {
		return fmt.Errorf("setting up %s %s", tool.toolchain.ID, err.Error())
	}
	return err
}

// once runs do unless it has succeeded before, in this process or in another.
func once(ctx context.Context, marker string, do func() error) error {
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	release, err := disk.Lock(ctx, marker+".lock")
	if err != nil {
		return err
	}
	defer release()
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	if err := do(); err != nil {
		return err
	}
	return disk.WriteBytes(marker, nil)
}
