package snapshot

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// CaptureCommits returns, for a folder in a repository, the merge base of two
// revisions as a workspace, and the patch that leads from there to head.
func (s *Store) CaptureCommits(ctx context.Context, dir, base, head string) (contracts.Workspace, []byte, error) {
	user := git.User(dir)
	prefix, err := user.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return contracts.Workspace{}, nil, fmt.Errorf("--base and --head need a git repository (%w): use --patch FILE", err)
	}
	baseCommit, headCommit, err := forkPoint(ctx, user, base, head)
	if err != nil {
		return contracts.Workspace{}, nil, err
	}
	release, err := s.Hold(ctx)
	if err != nil {
		return contracts.Workspace{}, nil, err
	}
	defer release()
	top := filepath.Join(dir, strings.Repeat("../", strings.Count(prefix, "/")))
	from := source{git: user, workTree: top}
	// A repository need not have a remote.
	from.url, _ = user.Line(ctx, "config", "--get", "remote.origin.url")
	workspace, patch, err := s.captureChange(ctx, s.newImporter(func(string) bool { return true }), from, baseCommit, headCommit, prefix)
	if err != nil {
		return workspace, nil, err
	}
	workspace.Path = dir
	workspace.Prefix = prefix
	workspace.Tag = user.NearestTag(ctx, baseCommit)
	workspace.Start, err = s.putStart(ctx, Start{Repositories: []StartingCommit{{Dir: ".", Commit: baseCommit}}, Head: headCommit})
	return workspace, patch, err
}

// CaptureFetchedCommits is CaptureCommit that also returns the patch which leads to a second commit.
func (s *Store) CaptureFetchedCommits(
	ctx context.Context, repository git.Runner, url, base, head string, allows func(url string) bool,
) (contracts.Workspace, []byte, error) {
	workspace, patch, err := s.captureChange(ctx, s.newImporter(allows), source{git: repository, url: url}, base, head, "")
	workspace.Git = url
	workspace.Commit = base
	workspace.Tag = repository.NearestRemoteTag(ctx, url, base)
	return workspace, patch, err
}

// captureChange returns one commit as a workspace, and the patch that leads to another.
func (s *Store) captureChange(
	ctx context.Context, im *importer, from source, base, head, prefix string,
) (workspace contracts.Workspace, patch []byte, err error) {
	before, err := im.importCommit(ctx, from, base, prefix, ".")
	if err != nil {
		return workspace, nil, err
	}
	// The head is what is being judged, so it gets no say in which addresses are called.
	im.frozen = true
	after, err := im.importCommit(ctx, from, head, prefix, ".")
	if err != nil {
		return workspace, nil, err
	}
	if err := checkSubmodulesAgree(before, after); err != nil {
		return workspace, nil, err
	}
	workspace, err = s.workspaceOf(ctx, before)
	if err != nil {
		return workspace, nil, err
	}
	headTree, err := s.writeTree(ctx, after.entries)
	if err != nil {
		return workspace, nil, err
	}
	patch, err = s.Diff(ctx, workspace.Snapshot.Tree, headTree, "")
	return workspace, patch, err
}

// forkPoint returns the merge base of two revisions, and the commit of the second.
func forkPoint(ctx context.Context, user git.Runner, base, head string) (baseCommit, headCommit string, err error) {
	var commits []string
	for _, revision := range []string{base, head} {
		commit, err := user.Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
		if err != nil {
			return "", "", fmt.Errorf("%q is not a commit of this repository: fetch it, or check its spelling", revision)
		}
		commits = append(commits, commit)
	}
	baseCommit, err = user.Line(ctx, "merge-base", commits[0], commits[1])
	if err != nil {
		return "", "", fmt.Errorf("%s and %s have no merge base: if the clone is shallow, run git fetch --unshallow", base, head)
	}
	return baseCommit, commits[1], nil
}

// checkSubmodulesAgree refuses a change to a submodule that cannot be had, since the patch would not show it.
func checkSubmodulesAgree(before, after imported) error {
	for _, side := range []imported{after, before} {
		for dir, commit := range side.missing {
			if before.missing[dir] != after.missing[dir] {
				return fmt.Errorf("the submodule %s is changed, and its commit %.12s is neither here nor at the address that the base gives. "+
					"Run git submodule update --init --recursive on both revisions", dir, commit)
			}
		}
	}
	return nil
}

// CaptureCommit returns a commit of a repository that was fetched from a URL. Allows says which of its submodules may be fetched too.
func (s *Store) CaptureCommit(
	ctx context.Context, repository git.Runner, url, commit string, allows func(url string) bool,
) (contracts.Workspace, error) {
	files, err := s.newImporter(allows).importCommit(ctx, source{git: repository, url: url}, commit, "", ".")
	if err != nil {
		return contracts.Workspace{}, err
	}
	workspace, err := s.workspaceOf(ctx, files)
	workspace.Git = url
	workspace.Commit = commit
	workspace.Tag = repository.NearestRemoteTag(ctx, url, commit)
	return workspace, err
}

func (s *Store) workspaceOf(ctx context.Context, files imported) (contracts.Workspace, error) {
	tree, err := s.writeTree(ctx, files.entries)
	if err != nil {
		return contracts.Workspace{}, err
	}
	base, err := s.sealBase(ctx, tree)
	return contracts.Workspace{Snapshot: &base, Submodules: missingSubmodules(slices.Collect(maps.Keys(files.missing)))}, err
}

// Export copies a snapshot's objects into a repository.
func (s *Store) Export(ctx context.Context, snapshot contracts.Snapshot, repository git.Runner) error {
	if err := s.Fetch(ctx, snapshot); err != nil {
		return err
	}
	write := func(w io.Writer) error {
		return s.git.Stream(ctx, strings.NewReader(snapshot.Tree+"\n"), w, "pack-objects", "--revs", "--stdout", "--quiet", "--window=0")
	}
	read := func(pack *os.File) error { return repository.Stream(ctx, pack, nil, "index-pack", "--stdin") }
	return s.spool(write, read)
}

// copyTree copies a tree's objects from another repository.
func (s *Store) copyTree(ctx context.Context, repository git.Runner, tree string) error {
	return s.addPack(ctx, func(w io.Writer) error {
		return repository.Stream(ctx, strings.NewReader(tree+"\n"), w, "pack-objects", "--revs", "--stdout", "--quiet")
	})
}
