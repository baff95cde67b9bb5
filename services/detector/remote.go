package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// checkRemote refuses a URL that the operator has not allowed, and names that git could take for something else.
func (s *Service) checkRemote(ctx context.Context, submission contracts.Submission) error {
	w := submission.Workspace
	url, err := git.CleanURL(w.Git)
	switch {
	case err != nil:
		return fmt.Errorf("workspace.git: %w", err)
	case !s.mayClone(url):
		return fmt.Errorf("workspace.git: %s is not on the operator's allow-list, allow_git", url)
	case w != contracts.Workspace{Git: w.Git, Ref: w.Ref}:
		return errors.New("workspace: beside git it takes only ref")
	case w.Ref != "" && !isRef(ctx, w.Ref):
		return errors.New("workspace.ref: it is not the name of a branch, a tag or a commit")
	case submission.Push == "":
		return nil
	case !isRef(ctx, submission.Push) || submission.Push == "HEAD" || strings.HasPrefix(submission.Push, "refs/"):
		return errors.New("push: it is not the name of a branch")
	case !s.Trusting && !git.Allows(s.Operator.Remotes.Push, url):
		return fmt.Errorf("push: %s is not on the operator's allow-list, allow_push", url)
	default:
		return nil
	}
}

func (s *Service) mayClone(url string) bool {
	return s.Trusting || git.Allows(s.Operator.Remotes.Clone, url)
}

func isRef(ctx context.Context, name string) bool {
	_, err := git.Private("/").Line(ctx, "check-ref-format", "refs/heads/"+name)
	return err == nil && len(name) <= 200 && !strings.ContainsAny(name[:1], "-+")
}

// clone returns the workspace with the snapshot of its ref.
func (s *Service) clone(ctx context.Context, w contracts.Workspace, push string) (contracts.Workspace, error) {
	w.Git, _ = git.CleanURL(w.Git) // it has been checked
	err := git.Fetched(ctx, w.Git, cmp.Or(w.Ref, "HEAD"), func(ctx context.Context, repository git.Runner, commit string) error {
		if push != "" {
			if taken, _ := repository.Line(ctx, "ls-remote", "--", w.Git, "refs/heads/"+push); taken != "" { // the push itself makes sure
				return invalid(fmt.Errorf("push: the branch %s already exists. Name a new one", push))
			}
		}
		captured, err := s.Store.CaptureCommit(ctx, repository, w.Git, commit, s.mayClone)
		if err == nil {
			captured.Ref = w.Ref
			w = captured
		}
		return err
	})
	return w, unusable(ctx, "workspace.git", err)
}

// push makes the same commit however often it is tried, and never moves a branch.
func (s *Service) push(ctx context.Context, request contracts.Request[contracts.Delivery]) (pushed contracts.Pushed, err error) {
	done := s.Cache.Work()
	defer done()
	release, err := s.Store.Hold(ctx)
	if err != nil {
		return pushed, err
	}
	defer release()
	spec, err := blob.GetJSON[contracts.Spec](ctx, s.Blobs, request.Spec)
	if err != nil {
		return pushed, err
	}
	url := spec.Workspace.Git
	branch := "refs/heads/" + spec.Push
	if err := s.checkRemote(ctx, contracts.Submission{Workspace: contracts.Workspace{Git: url, Ref: spec.Workspace.Commit}, Push: spec.Push}); err != nil {
		return pushed, invalid(err)
	}
	err = git.Fetched(ctx, url, spec.Workspace.Commit, func(ctx context.Context, repository git.Runner, parent string) (err error) {
		pushed.Commit, err = s.commit(ctx, repository, parent, *spec.Workspace.Snapshot, request.Body)
		if err != nil {
			return err
		}
		_, err = backoff.Retry(ctx, func() (string, error) {
			return repository.Line(ctx, "push", "--quiet", "--no-verify", "--force-with-lease="+branch+":", "--", url, pushed.Commit+":"+branch)
		}, backoff.WithMaxTries(3))
		return err
	})
	return pushed, unusable(ctx, "push", err)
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
				return fmt.Errorf("%s is in the submodule %s, so a branch of this repository cannot hold the change. Take it with pawl diff", name, dir)
			}
		}
	}
	return nil
}

// commit puts the parent's links to its submodules back in place of their files.
func (s *Service) commit(ctx context.Context, repository git.Runner, parent string, base contracts.Snapshot, d contracts.Delivery) (string, error) {
	entries, errList := repository.Fields(ctx, "ls-tree", "-r", "-z", parent)
	submodules := slices.DeleteFunc(entries, func(entry string) bool { return !strings.HasPrefix(entry, snapshot.ModeSubmodule) })
	if err := cmp.Or(errList, s.checkSubmodulesUnchanged(ctx, submodules, base, d.Snapshot), s.Store.Export(ctx, d.Snapshot, repository)); err != nil {
		return "", err
	}
	_, errRead := repository.Line(ctx, "read-tree", d.Snapshot.Tree)
	errAdd := repository.Stream(ctx, git.Records(submodules), nil, "update-index", "-z", "--index-info")
	tree, err := repository.Line(ctx, "write-tree")
	if err := cmp.Or(errRead, errAdd, err); err != nil {
		return "", err
	}
	date := fmt.Sprintf("@%d +0000", d.Time.Unix())
	id, err := repository.Identified(ctx).With("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date).Run(ctx, strings.NewReader(d.Message+"\n"), "commit-tree", tree, "-p", parent)
	return strings.TrimSpace(string(id)), err
}

// unusable makes a failure of an error, unless it came of this detector's being stopped.
func unusable(ctx context.Context, field string, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(*contracts.Failure)) {
		return err
	}
	return contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("%s: %w", field, err))
}
