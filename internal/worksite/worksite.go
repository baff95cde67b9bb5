// Package worksite puts a tree, a sandbox, toolchains and caches together, for
// the two services that run a workspace's code.
package worksite

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/sandbox"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Role separates slots and caches, so that checks never read what an actuator could write.
type Role string

// The roles.
const (
	Checking Role = "checks"
	Drafting Role = "drafts"

	settingUp Role = "setup"
)

const (
	maxOutput    = 1 << 20
	setupTimeout = 15 * time.Minute
)

// Worker opens sites. Several workers may share one cache folder.
type Worker struct {
	Store *snapshot.Store
	Cache string

	sandboxes sandbox.Prober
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
}

// Open checks out a tree for work with the toolchains of the given checks.
func (w *Worker) Open(ctx context.Context, goal catalog.Goal, role Role, tree snapshot.Tree, checks []contracts.Check) (*Site, error) {
	box, err := w.sandboxes.Probe(ctx, sandbox.Kind(goal.Spec.Options.Sandbox))
	if err != nil {
		return nil, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	s := &Site{Sandbox: box, worker: w, goal: goal, role: role, tree: tree, checks: checks}
	if s.Slot, err = w.Store.Checkout(ctx, filepath.Join(s.home(), "slots"), tree.ID); err != nil {
		return nil, err
	}
	s.Root, s.Run = box.View(s.Slot.Dir, goal.Spec.MountAt), s.prepareAndRun
	if s.Files, err = os.OpenRoot(s.Slot.Dir); err != nil {
		s.Slot.Release()
		return nil, err
	}
	now := time.Now()
	_ = os.Chtimes(filepath.Dir(s.home()), now, now) // at worst it is pruned early
	return s, nil
}

// Close gives the slot back.
func (s *Site) Close() {
	_ = s.Files.Close() // nothing is buffered
	s.Slot.Release()
}

// home holds the slots and caches of the site's workspace and role.
func (s *Site) home() string {
	return filepath.Join(s.worker.Cache, workspacesDir, key(s.goal.Spec.MountAt), string(s.role))
}

func key(parts ...string) string {
	return contracts.DigestOf([]byte(strings.Join(parts, "\x00"))).Hex()[:20]
}

func (s *Site) prepareAndRun(ctx context.Context, c domain.Command) (domain.Output, error) {
	// A draft with a bad dependency can still run the commands that might mend it.
	if err := s.Prepare(ctx); err != nil && !errors.As(err, new(domain.Unresolved)) {
		return domain.Output{}, err
	}
	return s.run(ctx, c)
}

func (s *Site) run(ctx context.Context, c domain.Command) (domain.Output, error) {
	stdout, stderr := clip.NewBuffer(maxOutput), clip.NewBuffer(maxOutput)
	limit := time.Duration(s.goal.Spec.Options.CheckTimeout)
	if c.Setup || s.role == settingUp {
		limit = setupTimeout
	}
	command := sandbox.Command{
		Argv: c.Argv, Draft: s.Slot.Dir, Dir: c.Dir, MountAt: s.goal.Spec.MountAt, Network: c.Setup,
		Timeout: min(cmp.Or(max(c.Timeout, 0), limit), limit), Stdout: cmp.Or[io.Writer](c.Stdout, stdout), Stderr: stderr,
	}
	s.grant(&command, c.Setup)
	command.Env = append(command.Env, c.Env...)
	exit, err := s.Sandbox.Run(ctx, command)
	out := domain.Output{ExitCode: exit.Code, Stdout: stdout.String(), Stderr: stderr.String()}
	if err != nil {
		return out, contracts.Fail(contracts.ReasonEnvironment, err)
	}
	if exit.Interrupted != "" {
		return out, domain.Interruption(exit.Interrupted)
	}
	return out, nil
}

func (s *Site) grant(c *sandbox.Command, setup bool) {
	var path []string
	grants := []domain.Grant{{Env: []string{
		"LANG=C.UTF-8", "EDITOR=false", "PAGER=cat", "GIT_TERMINAL_PROMPT=0",
		// Otherwise git could find a repository above the draft, such as one in the user's home.
		"GIT_CEILING_DIRECTORIES=" + filepath.Dir(s.Root),
	}}}
	for _, tool := range s.tools {
		path, grants, c.Writable = append(path, tool.Path...), append(grants, tool.Grant), append(c.Writable, tool.dirs.Cache)
		if setup {
			grants, c.Writable = append(grants, networkGrant(), tool.SetupGrant), append(c.Writable, tool.dirs.Store)
		} else {
			c.ReadOnly = append(c.ReadOnly, tool.dirs.Store)
		}
	}
	for _, g := range grants {
		c.Env, c.ReadOnly = append(c.Env, g.Env...), append(c.ReadOnly, g.ReadOnly...)
	}
	c.Env = append(c.Env, "PATH="+strings.Join(slices.Concat(path, []string{"/usr/local/bin", "/usr/bin", "/bin"}), ":"))
}

// networkGrant passes on how this machine reaches the network.
func networkGrant() (g domain.Grant) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		value := os.Getenv(name)
		if value != "" {
			g.Env = append(g.Env, name+"="+value)
		}
		if strings.HasPrefix(name, "SSL_") {
			g.ReadOnly = append(g.ReadOnly, slices.DeleteFunc(filepath.SplitList(value), func(p string) bool { return !filepath.IsAbs(p) })...)
		}
	}
	return g
}
