package worksite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// installations lists where programs and libraries are installed. A folder's time changes with its entries.
var installations = []string{
	"/usr/bin", "/usr/lib", "/usr/lib64", "/usr/include", "/usr/share",
	"/usr/local/bin", "/usr/local/lib", "/usr/local/include", "/usr/local/share",
	"/nix/store", "/etc/ld.so.cache", "/var/lib/dpkg/status", "/var/lib/rpm", "/var/lib/pacman/local", "/lib/apk/db/installed",
}

// lentDepth reaches a virtual environment's site-packages, and the top files of each package in node_modules.
const lentDepth = 3

// Fingerprint digests what a goal's checks depend on beside their tree, as far as that can be seen without running them.
// It is empty without a sandbox, where they can read anything.
func (w *Worker) Fingerprint(ctx context.Context, goal catalog.Goal, base snapshot.Tree) (contracts.Digest, error) {
	box, err := w.sandboxes.Probe(ctx, sandbox.Kind(goal.Spec.Options.Sandbox))
	if err != nil || box.Kind == sandbox.None {
		return "", err
	}
	// This site has no checkout. It only serves to locate the toolchains.
	s := &Site{
		Site:    domain.Site{Root: goal.Spec.MountAt, Paths: base.Paths()},
		Sandbox: box,
		worker:  w,
		goal:    goal,
		role:    Checking,
		tree:    base,
		base:    base,
	}
	facts := []any{box, goal.Spec.Domain, goal.Spec.Declared, goal.Spec.Rig, goal.Spec.Options.CheckTimeout, goal.Spec.Hidden}
	facts = append(facts, goal.Spec.Workspace.Tag, passed(w.Grants.Checks.Env), thisBuild(), stamps(0, installations...))
	facts = append(facts, stamps(lentDepth, slices.Concat(w.Grants.Path, w.Grants.Checks.Read)...))
	for _, p := range s.projects(goal.Spec.ChecksFor(nil)) {
		if p.recipe.Setup != "" {
			// What that command installs depends on the base, whichever tree is checked.
			facts = append(facts, base.ID)
		}
		facts = append(facts, p.recipe)
		found, err := p.toolchain.Locate(ctx, s.describe(ctx, p, s.cache(p.toolchain), s.home()))
		if err != nil {
			return "", err
		}
		facts = append(facts, found.Version, found.Path, found.Grant, stamps(0, found.Grant.ReadOnly...))
		for _, loan := range found.Grant.Loans {
			facts = append(facts, stamps(lentDepth, loan.Path))
		}
	}
	return contracts.DigestOf([]byte(contracts.JSONOf(facts))), nil
}

// stamps returns the size and time of each path, and of what lies under it to some depth.
func stamps(depth int, paths ...string) (found []string) {
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		found = append(found, fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano()))
		if depth > 0 && info.IsDir() {
			// What cannot be read here, a check cannot read either.
			entries, _ := os.ReadDir(path)
			for _, entry := range entries {
				found = append(found, stamps(depth-1, filepath.Join(path, entry.Name()))...)
			}
		}
	}
	return found
}
