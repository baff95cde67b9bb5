package worksite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// thisBuild tells one build of Pawl from another, whose plug-ins may fetch and install in other ways.
var thisBuild = sync.OnceValue(func() string {
	// Without the path, what is kept is only shared between more builds.
	self, _ := os.Executable()
	return fmt.Sprint(stamps(0, self))
})

// fetch runs a toolchain's Setup, unless the workspace has had it for the same needs.
func (s *Site) fetch(ctx context.Context, tool installed) error {
	if tool.Setup == nil {
		return nil
	}
	toolchain := tool.source.toolchain
	marker := s.private(toolchain, "ready-"+key(thisBuild(), tool.generation, tool.Version, tool.Needs))
	return once(ctx, marker, func() error {
		// Nobody should wait for a long download only to learn that another tool is missing.
		if err := s.findEveryToolchain(ctx); err != nil {
			return err
		}
		// A base and its patch may have different needs, and not every package manager can share its folders with another run.
		release, err := disk.Lock(ctx, s.private(toolchain, "fetching.lock"))
		if err != nil {
			return err
		}
		defer release()
		checkout := s.tree
		if tool.SetupInBase {
			checkout = s.base
		}
		return s.aside(ctx, tool, checkout, s.private(toolchain, "cache"), func(site *Site) error {
			if err := site.addRepository(ctx, checkout); err != nil {
				return err
			}
			return site.tools[0].Setup(ctx, site.Site)
		})
	})
}

// seed starts a cache as a copy of the toolchain's warm one, which no workspace has touched.
func (s *Site) seed(ctx context.Context, tool installed) error {
	toolchain := tool.source.toolchain
	if toolchain.Warm == nil {
		return nil
	}
	return once(ctx, tool.project.Cache+".ready", func() error {
		if err := s.findEveryToolchain(ctx); err != nil {
			return err
		}
		warm := s.shared(toolchain, "warm-"+key(tool.Version))
		err := once(ctx, warm+".ready", func() error {
			empty := snapshot.Tree{ID: snapshot.EmptyTree}
			return s.aside(ctx, tool, empty, warm, func(site *Site) error { return toolchain.Warm(ctx, site.Site) })
		})
		if err != nil {
			return err
		}
		if err := disk.Remove(tool.project.Cache); err != nil {
			return err
		}
		return os.CopyFS(tool.project.Cache, os.DirFS(warm))
	})
}

// aside does a toolchain's own work in a checkout of its own, so that this one stays as it is.
func (s *Site) aside(ctx context.Context, tool installed, checkout snapshot.Tree, cache string, work func(*Site) error) error {
	site, err := s.worker.Open(ctx, s.goal, settingUp, checkout, nil)
	if err != nil {
		return err
	}
	defer site.Close()
	site.base = s.base
	if tool.SetupInBase {
		// The toolchain is still asked about the tree whose dependencies are wanted.
		site.tree = s.tree
	}
	tool, err = site.locate(ctx, tool.source, cache)
	if err != nil {
		return err
	}
	site.tools = []installed{tool}
	site.ready = true
	err = work(site)
	switch {
	case errors.As(err, new(domain.Interruption)):
		return fmt.Errorf("setting up %s %s", tool.source.toolchain.ID, err.Error())
	case err != nil && site.refusal != "":
		// A package manager takes a refusal for a fault of the network, but it is the tree that names the host.
		said := strings.TrimSpace(strings.ReplaceAll(err.Error(), site.refusal, ""))
		return domain.Unresolved(site.refusal + "\n" + said)
	default:
		return err
	}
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
