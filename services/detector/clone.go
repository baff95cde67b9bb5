package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// origin is a workspace with its snapshot, and what else its remote had to say.
type origin struct {
	workspace contracts.Workspace
	// patch is set for a goal that judges one of the remote's revisions, and prBase for one that is to open a pull request.
	patch  contracts.Digest
	prBase string
}

// clone captures a remote's ref, or the merge base of the two revisions that a goal is to judge.
func (s *Service) clone(ctx context.Context, submission contracts.Submission) (cloned origin, err error) {
	url, err := git.CleanURL(submission.Workspace.Git)
	if err != nil {
		return cloned, err
	}
	ref := cmp.Or(submission.Base, submission.Workspace.Ref, "HEAD")
	err = git.Fetched(ctx, url, ref, func(ctx context.Context, repository git.Runner, commit string) (err error) {
		if submission.NamesCommits() {
			cloned, err = s.captureChange(ctx, repository, url, commit, cmp.Or(submission.Head, "HEAD"))
			return err
		}
		cloned.prBase, err = checkBranches(ctx, repository, url, submission)
		if err != nil {
			return invalid(err)
		}
		cloned.workspace, err = s.Store.CaptureCommit(ctx, repository, url, commit, s.mayClone)
		return err
	})
	cloned.workspace.Ref = cmp.Or(submission.Head, submission.Workspace.Ref)
	return cloned, err
}

func (s *Service) captureChange(ctx context.Context, repository git.Runner, url, base, head string) (cloned origin, err error) {
	mergeBase, headCommit, err := repository.FetchMergeBase(ctx, url, base, head)
	if err != nil {
		return cloned, err
	}
	var patch []byte
	cloned.workspace, patch, err = s.Store.CaptureFetchedCommits(ctx, repository, url, mergeBase, headCommit, s.mayClone)
	if err != nil {
		return cloned, err
	}
	cloned.patch, err = s.Blobs.Put(ctx, patch)
	return cloned, err
}

// checkBranches refuses early a branch to push to that is taken, though only the push itself can make sure.
// It returns the branch that a pull request is to be merged into, if the goal asks for one.
func checkBranches(ctx context.Context, repository git.Runner, url string, submission contracts.Submission) (prBase string, err error) {
	// Work that is judged again with an approval has its branch already, under a draft.
	finishesDraft := submission.PR && submission.Approve != ""
	if submission.Push != "" && !finishesDraft && repository.RemoteBranch(ctx, url, submission.Push) != "" {
		return "", fmt.Errorf("push: the branch %s already exists. Name a new one", submission.Push)
	}
	named := cmp.Or(submission.PRBase, submission.Workspace.Ref)
	switch {
	case !submission.PR:
		return "", nil
	case named != "" && repository.RemoteBranch(ctx, url, named) != "":
		return named, nil
	case submission.PRBase != "":
		return "", fmt.Errorf("pr_base: the remote has no branch %s", named)
	}
	prBase = repository.DefaultBranch(ctx, url)
	if prBase == "" {
		return "", errors.New("pr_base: the remote names no default branch, so name the one to merge into")
	}
	return prBase, nil
}
