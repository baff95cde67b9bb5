package git

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/cenkalti/backoff/v5"
)

// RemoteBranch returns the commit at which a remote has a branch. It returns "" if there is no such branch, or no answer.
func (r Runner) RemoteBranch(ctx context.Context, remote, branch string) string {
	ref := "refs/heads/" + branch
	listed, _ := r.Line(ctx, "ls-remote", "--", remote, ref)
	for line := range strings.Lines(listed) {
		if commit, isWanted := strings.CutSuffix(strings.TrimSpace(line), "\t"+ref); isWanted {
			return commit
		}
	}
	return ""
}

// DefaultBranch returns the branch that a remote's HEAD names, or "".
func (r Runner) DefaultBranch(ctx context.Context, remote string) string {
	listed, _ := r.Line(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	named, isNamed := strings.CutPrefix(listed, "ref: refs/heads/")
	if !isNamed {
		return ""
	}
	branch, _, _ := strings.Cut(named, "\t")
	return branch
}

// PushNewBranch makes a branch of a remote, and returns the commit that is on it. It never moves one.
// If the branch is there and has the same files, an earlier try has made it, and that is no error.
func (r Runner) PushNewBranch(ctx context.Context, remote, commit, branch string) (pushed string, err error) {
	ref := "refs/heads/" + branch
	try := func() (string, error) {
		earlier := r.RemoteBranch(ctx, remote, branch)
		if earlier == "" {
			// To git, a lease on nothing means that the branch must not exist.
			_, err := r.Line(ctx, "push", "--quiet", "--no-verify", "--no-follow-tags", "--force-with-lease="+ref+":", "--", remote, commit+":"+ref)
			return commit, err
		}
		if _, err := r.Line(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--refmap=", "--", remote, ref); err != nil {
			return "", err
		}
		if _, err := r.Line(ctx, "diff-tree", "--quiet", earlier, commit); err != nil {
			return "", backoff.Permanent(fmt.Errorf("the remote's branch %s already exists, with other files", branch))
		}
		return earlier, nil
	}
	return backoff.Retry(ctx, try, backoff.WithMaxTries(3))
}

// FetchMergeBase fetches a revision into a repository from Fetched, with as much history as leads to its merge base with a commit.
func (r Runner) FetchMergeBase(ctx context.Context, url, commit, revision string) (mergeBase, head string, err error) {
	if _, err := r.fetch(ctx, url, revision, 1); err != nil {
		return "", "", err
	}
	head, err = r.Line(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
	if err != nil {
		return "", "", err
	}
	for _, depth := range []int{50, 1000, math.MaxInt32} {
		for _, tip := range []string{commit, head} {
			if _, err := r.fetch(ctx, url, tip, depth); err != nil {
				return "", "", err
			}
		}
		mergeBase, err = r.Line(ctx, "merge-base", commit, head)
		if err == nil {
			return mergeBase, head, nil
		}
	}
	return "", "", fmt.Errorf("%s has no merge base with the base", revision)
}
