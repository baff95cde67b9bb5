package snapshot

import (
	"context"
	"fmt"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Selection changes which of a folder's files a snapshot takes.
type Selection struct {
	// LeaveOut holds the absolute paths of folders that are not taken, such as Pawl's own.
	LeaveOut []string
	// Include names files, by their paths in the workspace, that are taken even if they are ignored or usually hold secrets.
	Include []string
}

// Capture takes a snapshot of a folder as it stands: tracked and untracked files, and those of nested repositories too.
// It leaves out ignored files, and untracked ones that usually hold secrets. It writes nothing there.
func (s *Store) Capture(ctx context.Context, dir string, selection Selection) (contracts.Workspace, error) {
	release, err := s.Hold(ctx)
	if err != nil {
		return contracts.Workspace{}, err
	}
	defer release()

	prefix, tracked := repositoryPrefix(ctx, dir)
	c := newCensus(s, dir, selection)
	tree, err := s.treeOf(ctx, c, tracked)
	if err != nil {
		return contracts.Workspace{}, err
	}
	base, err := s.sealBase(ctx, tree)
	if err != nil {
		return contracts.Workspace{}, err
	}
	workspace := contracts.Workspace{
		Snapshot:   &base,
		Path:       dir,
		Prefix:     prefix,
		Submodules: missingSubmodules(c.missing),
		Withheld:   contracts.WithheldOf(c.withheld),
	}
	if tracked {
		workspace.Tag = git.User(dir).NearestTag(ctx, "HEAD")
	}
	if !s.isHeldOut {
		workspace.Start, err = s.putStart(ctx, Start{Repositories: c.repositories, FromWorkTree: true})
	}
	return workspace, err
}

// TreeOf returns the id of the tree that Capture would take. It stores no pack, so it is quick for a folder that it has seen.
func (s *Store) TreeOf(ctx context.Context, dir string, selection Selection) (string, error) {
	release, err := s.Hold(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	_, tracked := repositoryPrefix(ctx, dir)
	c := newCensus(s, dir, selection)
	c.needsNoStart = true
	return s.treeOf(ctx, c, tracked)
}

func (s *Store) treeOf(ctx context.Context, c *census, tracked bool) (string, error) {
	if err := c.takeAll(ctx, tracked); err != nil {
		return "", err
	}
	tree, err := s.readFiles(ctx, c)
	if err != nil {
		return "", fmt.Errorf("cannot read the workspace: %w", err)
	}
	return tree, nil
}

// repositoryPrefix returns dir's place in its repository, and whether that
// repository has a say in it: it has none in a folder that it ignores.
func repositoryPrefix(ctx context.Context, dir string) (prefix string, tracked bool) {
	user := git.User(dir)
	prefix, err := user.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil || prefix == "" {
		return "", err == nil
	}
	// This succeeds only if the folder is ignored.
	_, err = user.Line(ctx, "check-ignore", "--quiet", ".")
	return prefix, err != nil
}
