package worksite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

type installed struct {
	domain.Toolchain
	domain.Installation
	dirs domain.Dirs
}

// Toolchain returns the versions of the tools that a prepared site runs.
func (s *Site) Toolchain() string {
	var versions []string
	for _, tool := range s.tools {
		versions = append(versions, tool.Version)
	}
	return strings.Join(versions, ", ")
}

// Prepare finds the toolchains, seeds their caches and fetches the tree's
// dependencies. Any error but a domain.Unresolved is the environment's.
func (s *Site) Prepare(ctx context.Context) error {
	if s.ready {
		return nil
	}
	s.ready = true
	var unresolved error
	for _, toolchain := range s.goal.Domain.Toolchains {
		var dirs []string
		for _, check := range s.checks {
			if check.Toolchain == toolchain.ID && !slices.Contains(dirs, check.Dir) {
				dirs = append(dirs, check.Dir)
			}
		}
		if len(dirs) == 0 {
			continue
		}
		if err := s.install(ctx, toolchain, dirs); errors.As(err, new(domain.Unresolved)) {
			unresolved = err
		} else if err != nil {
			return contracts.Fail(contracts.ReasonEnvironment, err)
		}
	}
	return unresolved
}

func (s *Site) install(ctx context.Context, toolchain domain.Toolchain, projects []string) error {
	tool, err := s.locate(ctx, toolchain, filepath.Join(s.home(), toolchain.ID))
	if err != nil {
		return err
	}
	s.tools = append(s.tools, tool)
	err = once(ctx, tool.dirs.Cache+".ready", func() error { return s.seed(ctx, tool) })
	for _, dir := range projects {
		if err == nil && tool.Setup != nil {
			err = once(ctx, s.shared(toolchain, "ready", s.setupKey(tool, dir)), func() error {
				return s.aside(ctx, toolchain, s.tree, s.shared(toolchain, "setup-cache"), func(site domain.Site) error {
					return tool.Setup(ctx, site, dir)
				})
			})
		}
	}
	return err
}

func (s *Site) locate(ctx context.Context, toolchain domain.Toolchain, cache string) (installed, error) {
	tool := installed{Toolchain: toolchain, dirs: domain.Dirs{Cache: cache, Store: s.shared(toolchain, "store")}}
	var err error
	if tool.Installation, err = toolchain.Locate(ctx, tool.dirs); err != nil {
		return tool, err
	}
	return tool, errors.Join(os.MkdirAll(tool.dirs.Cache, 0o700), os.MkdirAll(tool.dirs.Store, 0o700))
}

func (s *Site) shared(toolchain domain.Toolchain, names ...string) string {
	return filepath.Join(append([]string{s.worker.Cache, "toolchains", toolchain.ID}, names...)...)
}

func (s *Site) setupKey(tool installed, dir string) string {
	parts := []string{tool.Version, dir}
	for _, name := range s.tree.Paths() {
		if tool.IsManifest(name) {
			parts = append(parts, name, s.tree.Entries[name].Object)
		}
	}
	return key(parts...)
}

// seed starts a cache as a copy of the toolchain's warm one, which no workspace has touched.
func (s *Site) seed(ctx context.Context, tool installed) error {
	if tool.Warm == nil {
		return nil
	}
	warm := s.shared(tool.Toolchain, "warm-"+key(tool.Version))
	err := once(ctx, warm+".ready", func() error {
		return s.aside(ctx, tool.Toolchain, snapshot.Tree{ID: snapshot.EmptyTree}, warm, func(site domain.Site) error { return tool.Warm(ctx, site) })
	})
	if err != nil {
		return err
	}
	if err := disk.Remove(tool.dirs.Cache); err != nil {
		return err
	}
	return os.CopyFS(tool.dirs.Cache, os.DirFS(warm))
}

// aside does a toolchain's own work in a checkout of its own, so that this one stays as it is.
func (s *Site) aside(ctx context.Context, toolchain domain.Toolchain, tree snapshot.Tree, cache string, work func(domain.Site) error) error {
	site, err := s.worker.Open(ctx, s.goal, settingUp, tree, nil)
	if err != nil {
		return err
	}
	defer site.Close()
	tool, err := site.locate(ctx, toolchain, cache)
	if err != nil {
		return err
	}
	site.tools = []installed{tool}
	if err := work(site.Site); errors.As(err, new(domain.Interruption)) {
		return fmt.Errorf("setting up %s %w", toolchain.ID, err)
	} else if err != nil {
		return err
	}
	return nil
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
