// Package worksite puts a tree, a sandbox, toolchains and caches together, for
// the two services that run a workspace's code.
//
// A site is prepared in phases. Fetch (fetch.go) downloads dependencies, and is alone in having a
// network (registries.go, network.go). Build (build.go) runs the project's own code on the tree, with no network.
// Then checks or a model's commands run, and what the build wrote is put aside for the next time.
package worksite

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/cache"
	"github.com/pawl-dev/pawl/internal/workspace/outputs"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Role separates slots and caches, so that checks never read what an actuator could write.
type Role string

// The roles.
const (
	Checking Role = "checks"
	Drafting Role = "drafts"
	// CheckingBase runs the checks of a goal's base. A candidate that could make them fail would not be blamed for its own failures.
	CheckingBase Role = "base"
	// Hiding runs held-out tests, which could otherwise leave a copy for a check that the model sees.
	Hiding Role = "hidden"

	settingUp Role = "setup"
)

// Worker opens sites. Several workers may share one cache folder.
type Worker struct {
	Store *snapshot.Store
	Cache string
	// Keeper trims that folder. It may be nil.
	Keeper *cache.Keeper
	// Local says that a goal's workspace is on this machine, and is the operator's own.
	Local  bool
	Grants config.Grants

	sandboxes sandbox.Prober
}

// Fit says why no work should be done here for now.
func (w *Worker) Fit() error { return disk.Room(w.Cache, os.TempDir()) }

// Begin marks the start of the work on one request. The trees that it loads stay in the cache until end is called.
func (w *Worker) Begin(ctx context.Context) (end func(), err error) {
	done := w.Keeper.Work()
	release, err := w.Store.Hold(ctx)
	if err != nil {
		done()
		return nil, err
	}
	return func() {
		release()
		done()
	}, nil
}

// Site is a checked-out tree. It serves one request, and is not for concurrent use.
type Site struct {
	domain.Site
	Slot    *snapshot.Slot
	Sandbox sandbox.Sandbox

	worker *Worker
	goal   catalog.Goal
	role   Role
	tree   snapshot.Tree
	checks []contracts.Check
	tools  []installed
	ready  bool
	// base and history are set once the site is prepared.
	base    snapshot.Tree
	history snapshot.History
	kept    outputs.Keeper
	// left is the time that the check's commands may still take together.
	left time.Duration
	// refusal tells of the hosts that the latest command with a network asked for in vain.
	refusal string
	// scratch is nil unless the site serves a model's call.
	scratch *scratchUse
	// isCommitted says that Commit has succeeded.
	isCommitted bool
	// log is nil unless KeepLog has been called.
	log *commandLog
	// held releases the units of the cache that the site uses.
	held []func()
}

// Open checks out a tree for work with the toolchains of the given checks.
func (w *Worker) Open(ctx context.Context, goal catalog.Goal, role Role, tree snapshot.Tree, checks []contracts.Check) (*Site, error) {
	box, err := w.sandboxes.Probe(ctx, sandbox.Kind(goal.Spec.Options.Sandbox))
	if err != nil {
		return nil, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	s := &Site{Sandbox: box, worker: w, goal: goal, role: role, tree: tree, checks: checks}
	if err := s.checkOut(ctx); err != nil {
		s.release()
		return nil, err
	}
	s.Root = box.View(s.Slot.Dir, goal.Spec.MountAt)
	s.Paths = tree.Paths()
	s.Run = s.prepareAndRun
	s.Project = s.located
	s.restartClock()
	return s, nil
}

func (s *Site) checkOut(ctx context.Context) (err error) {
	if err := s.hold(s.worker.Home(s.goal)); err != nil {
		return err
	}
	s.Slot, err = cmp.Or(s.tree.Store(), s.worker.Store).Checkout(ctx, filepath.Join(s.home(), "slots"), s.tree.ID)
	if err != nil {
		return err
	}
	s.held = append(s.held, s.Slot.Release)
	s.Files, err = os.OpenRoot(s.Slot.Dir)
	return err
}

// hold keeps a unit of the cache from being removed until the site is closed.
func (s *Site) hold(dir string) error {
	release, err := cache.Hold(dir)
	if err == nil {
		s.held = append(s.held, release)
	}
	return err
}

func (s *Site) release() {
	for _, release := range slices.Backward(s.held) {
		release()
	}
	s.held = nil
}

// Close gives the slot back.
func (s *Site) Close() {
	// Outputs that cannot be put aside are cleaned away with the slot's next use, and built again.
	_ = s.keeper(context.Background()).PutAside()
	// Nothing is buffered.
	_ = s.Files.Close()
	s.release()
}

// Reset undoes what commands did to the tree, and gives the next check its full time.
func (s *Site) Reset(ctx context.Context) error {
	// Outputs that cannot be put aside are cleaned away by the switch, and built again.
	_ = s.keeper(ctx).PutAside()
	if err := s.Slot.SwitchTo(ctx, s.tree.ID); err != nil {
		return err
	}
	return s.buildAll(ctx)
}

// Commit returns the tree that the site now holds. What the build wrote is left out, and so are ignored files, but for those in keep.
func (s *Site) Commit(ctx context.Context, keep ...string) (string, error) {
	if err := s.keeper(ctx).PutAside(); err != nil {
		return "", err
	}
	for _, tool := range s.tools {
		for _, name := range tool.Generated {
			if _, had := s.tree.Entries[name]; !had && !slices.Contains(keep, name) {
				// Most commands do not make the file, and then this fails.
				_ = s.Files.Remove(name)
			}
		}
	}
	tree, err := s.Slot.Commit(ctx, keep...)
	s.isCommitted = err == nil
	return tree, err
}

// HasRun reports whether the site was prepared for a command, and so may hold more than its tree.
func (s *Site) HasRun() bool { return s.ready }

// Home is the folder for what is kept of a goal's workspace from one goal to the next. No command sees it.
func (w *Worker) Home(goal catalog.Goal) string {
	return filepath.Join(w.Cache, cache.Workspaces, key(goal.Spec.MountAt))
}

// home holds the slots and caches of the site's workspace and role.
func (s *Site) home() string { return filepath.Join(s.worker.Home(s.goal), string(s.role)) }

// key digests some strings into a name for a file or a folder.
func key(parts ...string) string {
	return contracts.DigestOf([]byte(strings.Join(parts, "\x00"))).Hex()[:20]
}
