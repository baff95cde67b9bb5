package deliver

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

const uncommittedMessage = "Uncommitted work that Pawl started from"

// CheckBranch returns an error unless a branch of the name could be created in a folder's repository.
func CheckBranch(ctx context.Context, dir, name string) error {
	user := git.User(dir)
	if _, err := user.Line(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return fmt.Errorf("--branch needs a git repository with a commit, and %s has none: use --apply or --out", dir)
	}
	if err := CheckBranchName(ctx, dir, name); err != nil {
		return err
	}
	if _, err := user.Line(ctx, "show-ref", "--verify", "--quiet", "refs/heads/"+name); err == nil {
		return fmt.Errorf("the branch %s already exists in %s: choose another name", name, dir)
	}
	return nil
}

// CheckBranchName returns an error unless git would take a name for a branch's.
func CheckBranchName(ctx context.Context, dir, name string) error {
	if _, err := git.User(dir).Line(ctx, "check-ref-format", "refs/heads/"+name); err != nil || strings.HasPrefix(name, "-") {
		return fmt.Errorf("%q is not a valid branch name", name)
	}
	return nil
}

// Branch is a goal's change, to be committed to a new branch of the workspace's repository.
//
// The branch starts at the commit that the goal started from. What was uncommitted then was measured with the
// change, so it gets a commit of its own before it. A submodule with changes gets a branch of the same name, to
// which the outer branch then points. The user's index, work tree and HEAD are not touched.
type Branch struct {
	Dir, Name, Message string
	Start              snapshot.Start
	Base, Measured     snapshot.Tree
}

// Branched says what a new branch holds beside the goal's change. Paths start at the workspace.
type Branched struct {
	// Commit is the one that the branch starts at, and Tip the one that it ends at.
	Commit, Tip string
	Uncommitted []string
	// Submodules holds the folders of the inner repositories that have such a branch too.
	Submodules []string
}

// Commit writes the branch's commits, and no branch.
func (b Branch) Commit(ctx context.Context) (Branched, error) {
	made, _, err := b.build(ctx)
	return made, err
}

// build returns, beside what it has made, the repositories that have new commits.
func (b Branch) build(ctx context.Context) (made Branched, branched []*repository, err error) {
	repositories, err := b.repositories(ctx)
	if err != nil {
		return made, nil, err
	}
	outer := repositories[0]
	// The inner ones come first, since an outer commit names theirs.
	for _, r := range slices.Backward(repositories) {
		if err := r.build(ctx, b); err != nil {
			return made, nil, err
		}
	}

	made = Branched{Commit: outer.Commit, Tip: outer.tip}
	branched = []*repository{outer}
	for _, r := range repositories {
		for _, name := range r.uncommitted {
			made.Uncommitted = append(made.Uncommitted, path.Join(r.Dir, name))
		}
		if r != outer && r.tip != r.Commit {
			branched = append(branched, r)
			made.Submodules = append(made.Submodules, r.Dir)
		}
	}
	return made, branched, nil
}

// Create makes the branch.
func (b Branch) Create(ctx context.Context) (Branched, error) {
	made, branched, err := b.build(ctx)
	if err != nil {
		return Branched{}, err
	}
	for _, r := range branched {
		if err := CheckBranch(ctx, r.workTree, b.Name); err != nil {
			return Branched{}, err
		}
	}
	for _, r := range slices.Backward(branched) {
		if _, err := git.User(r.workTree).Line(ctx, "update-ref", "refs/heads/"+b.Name, r.tip, ""); err != nil {
			return Branched{}, err
		}
	}
	return made, nil
}

// repositories returns the workspace's own and then those within it, each with its share of the files.
func (b Branch) repositories(ctx context.Context) ([]*repository, error) {
	starts := b.Start.Repositories
	isRecorded := len(starts) > 0 && starts[0].Dir == "."
	if !isRecorded {
		// With no record of the start, only the goal's change can be told from what has been committed since.
		head, err := git.User(b.Dir).Line(ctx, "rev-parse", "--verify", "HEAD")
		if err != nil {
			return nil, err
		}
		starts = []snapshot.StartingCommit{{Dir: ".", Commit: head}}
	}
	var all []*repository
	for _, start := range starts {
		r := &repository{StartingCommit: start, workTree: filepath.Join(b.Dir, start.Dir)}
		if len(all) > 0 {
			outer := owner(all, start.Dir)
			outer.inner = append(outer.inner, r)
		}
		all = append(all, r)
	}
	for _, name := range b.Base.Changed(b.Measured) {
		r := owner(all, name)
		r.changed = append(r.changed, r.relative(name))
	}
	if isRecorded && b.Start.FromWorkTree {
		for _, name := range b.Base.Paths() {
			r := owner(all, name)
			r.held = append(r.held, r.relative(name))
		}
	}
	return all, nil
}

// owner returns the innermost repository that a path of the workspace lies in.
func owner(all []*repository, name string) *repository {
	for _, r := range slices.Backward(all) {
		if strings.HasPrefix(name, r.Dir+"/") {
			return r
		}
	}
	return all[0]
}
