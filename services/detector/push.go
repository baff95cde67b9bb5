package detector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/github"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// push commits a goal's change on the commit that the goal started from, as a new branch of its remote.
// It makes the same commit however often it is tried, never moves a branch, and opens at most one pull request.
func (s *Service) push(ctx context.Context, request contracts.Request[contracts.Delivery]) (pushed contracts.Pushed, err error) {
	release, err := s.holdStore(ctx)
	if err != nil {
		return pushed, err
	}
	defer release()
	spec, err := blob.GetJSON[contracts.Spec](ctx, s.Blobs, request.Spec)
	if err != nil {
		return pushed, err
	}
	// The operator's allow-lists may have changed since the goal opened.
	remote := contracts.Workspace{Git: spec.Workspace.Git, Ref: spec.Workspace.Commit}
	if err := s.checkRemote(ctx, remote, spec.Push); err != nil {
		return pushed, invalid(err)
	}
	err = git.Fetched(ctx, remote.Git, remote.Ref, func(ctx context.Context, repository git.Runner, parent string) (err error) {
		pushed.Commit, err = s.commit(ctx, repository, parent, *spec.Workspace.Snapshot, request.Body)
		if err != nil {
			return err
		}
		pushed.Commit, err = repository.PushNewBranch(ctx, remote.Git, pushed.Commit, spec.Push)
		return err
	})
	if err != nil || request.Body.Ending == nil {
		return pushed, unusable(ctx, "push", err)
	}
	pushed.IsDraft = request.Body.Ending.Approval != nil
	pushed.PullRequest, err = s.propose(ctx, spec, *request.Body.Ending)
	if err != nil {
		pushed.Error = redact.Text(err.Error())
	}
	return pushed, ctx.Err()
}

// propose opens the pull request of a branch that has been pushed, unless it has one.
func (s *Service) propose(ctx context.Context, spec contracts.Spec, ending contracts.Result) (url string, err error) {
	repository, err := github.OpenRemote(spec.Workspace.Git)
	if err != nil {
		return "", err
	}
	proposal := github.Proposal{Head: spec.Push, Base: spec.PRBase, IsDraft: ending.Approval != nil}
	proposal.Title, proposal.Body = s.Describe(ending, github.MaxBody)
	return repository.Propose(ctx, proposal)
}

// commit writes a delivery into a repository, and returns the commit's id.
func (s *Service) commit(
	ctx context.Context, repository git.Runner, parent string, base contracts.Snapshot, d contracts.Delivery,
) (string, error) {
	entries, err := repository.Fields(ctx, "ls-tree", "-r", "-z", parent)
	if err != nil {
		return "", err
	}
	submodules := lists.Only(entries, func(entry string) bool { return strings.HasPrefix(entry, snapshot.ModeSubmodule) })
	if err := s.checkSubmodulesUnchanged(ctx, submodules, base, d.Snapshot); err != nil {
		return "", err
	}
	tree, err := s.writeTree(ctx, repository, d.Snapshot, submodules)
	if err != nil {
		return "", err
	}
	date := fmt.Sprintf("@%d +0000", d.Time.Unix())
	dated := repository.Identified(ctx).With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	id, err := dated.Run(ctx, strings.NewReader(d.Message+"\n"), "commit-tree", tree, "-p", parent)
	return strings.TrimSpace(string(id)), err
}

// writeTree copies a snapshot into a repository, with the links to the submodules back in place of their files.
func (s *Service) writeTree(ctx context.Context, repository git.Runner, delivered contracts.Snapshot, submodules []string) (string, error) {
	if err := s.Store.Export(ctx, delivered, repository); err != nil {
		return "", err
	}
	if _, err := repository.Line(ctx, "read-tree", delivered.Tree); err != nil {
		return "", err
	}
	if err := repository.Stream(ctx, git.Records(submodules), nil, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return repository.Line(ctx, "write-tree")
}

// checkSubmodulesUnchanged refuses a change to a submodule's files, which no commit of the outer repository can hold.
func (s *Service) checkSubmodulesUnchanged(ctx context.Context, submodules []string, base, delivered contracts.Snapshot) error {
	before, errBefore := s.Store.Load(ctx, base)
	after, errAfter := s.Store.Load(ctx, delivered)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return err
	}
	for _, name := range before.Changed(after) {
		for _, entry := range submodules {
			_, dir, _ := strings.Cut(entry, "\t")
			if strings.HasPrefix(name, dir+"/") {
				return fmt.Errorf("%s is in the submodule %s, so a branch of this repository cannot hold the change. "+
					"Take it with pawl diff", name, dir)
			}
		}
	}
	return nil
}
