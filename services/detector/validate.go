package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/github"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// A path is repeated in the result, which must fit in one message.
	maxPath   = 4096
	maxAccept = 32
)

// validate refuses all that can be seen to be wrong with a submission before its workspace is opened.
func (s *Service) validate(ctx context.Context, submission contracts.Submission) error {
	if err := checkFields(submission); err != nil {
		return invalid(err)
	}
	if err := s.checkWorkspace(ctx, submission); err != nil {
		return invalid(err)
	}
	if err := errors.Join(checkCommits(ctx, submission), checkPullRequest(ctx, submission)); err != nil {
		return invalid(err)
	}
	if err := s.checkBlobs(ctx, submission); err != nil {
		return err
	}
	if s.Local {
		return nil
	}
	return invalid(option.Permit(submission.Options, s.operatorOptions()))
}

func checkFields(submission contracts.Submission) error {
	if err := errors.Join(intake.CheckGoal(submission.Goal), option.Validate(submission.Options)); err != nil {
		return err
	}
	switch {
	case submission.Batch != "" && !contracts.ValidID(submission.Batch):
		return errors.New("batch: it must be 1 to 64 letters, digits, - or _")
	case submission.ID != "" && !contracts.ValidID(submission.ID):
		return errors.New("id: it must be 1 to 64 letters, digits, - or _")
	case len(submission.Accept) > maxAccept || !lists.All(submission.Accept, isCommand):
		return fmt.Errorf("accept: give at most %d shell commands, none of them empty or over %d bytes", maxAccept, maxPath)
	case len(submission.PlanFile) > contracts.MaxPlanBytes:
		return fmt.Errorf("plan_file: it is over the limit of %d KiB", contracts.MaxPlanBytes>>10)
	default:
		return nil
	}
}

func isCommand(text string) bool {
	return strings.TrimSpace(text) != "" && len(text) <= maxPath && !strings.Contains(text, "\x00")
}

func (s *Service) checkWorkspace(ctx context.Context, submission contracts.Submission) error {
	w := submission.Workspace
	switch {
	case submission.PR && w.Git == "":
		return errors.New("pr: it needs a workspace with a git URL. For a folder, use pawl run --pr")
	case submission.Push != "" && w.Git == "":
		return errors.New("push: it needs a workspace with a git URL")
	case !s.needsWorkspace(submission):
		return nil
	case w.Git != "":
		return s.checkRemote(ctx, w, submission.Push)
	case w.Snapshot == nil:
		return errors.New(`workspace: give a git URL, as in {"git": "https://git.example.com/shop.git"}. ` +
			"No service reads a path: to send a folder, use pawl run or pawl submit")
	default:
		return checkCaptured(w, submission.Model)
	}
}

func checkCommits(ctx context.Context, s contracts.Submission) error {
	switch {
	case !s.NamesCommits():
		return nil
	case s.Workspace.Git == "":
		return errors.New("base and head: they need a workspace with a git URL")
	case s.Workspace.Ref != "" || s.Patch != "" || s.Push != "" || s.Continues != nil:
		return errors.New("base and head: they name a change that exists, so they go with no ref, patch, push or pr")
	case !isRef(ctx, cmp.Or(s.Base, "HEAD")) || !isRef(ctx, cmp.Or(s.Head, "HEAD")):
		return errors.New("base and head: each must be the name of a branch, a tag or a commit")
	default:
		return nil
	}
}

// checkPullRequest refuses, before any work, a pull request that this detector could not open.
func checkPullRequest(ctx context.Context, s contracts.Submission) error {
	switch {
	case s.PRBase != "" && (!s.PR || !isRef(ctx, s.PRBase)):
		return errors.New("pr_base: it goes with pr, and must be the name of a branch")
	case !s.PR:
		return nil
	}
	if _, err := github.OpenRemote(s.Workspace.Git); err != nil {
		return fmt.Errorf("pr: the detector cannot open one: %w", err)
	}
	return nil
}

// checkCaptured bounds what a client says of a folder that it has captured, since the result repeats that.
func checkCaptured(w contracts.Workspace, model string) error {
	names := []string{w.Path, w.Prefix, w.Ref, w.Commit, w.Tag, string(w.Start), model}
	size := func(texts []string) int { return len(strings.Join(texts, "")) }
	switch {
	case size(names) > maxPath || len(w.Snapshot.Packs) != 1:
		return errors.New("workspace: it must have one pack, and names of an ordinary length")
	case len(w.MissingSubmodules()) > contracts.MaxMissingSubmodules || size(w.MissingSubmodules()) > 2*maxPath:
		return errors.New("workspace: it lists too many submodules")
	case w.Withheld != nil && (len(w.Withheld.Files) > contracts.MaxWithheld || size(w.Withheld.Files) > 2*maxPath):
		return errors.New("workspace: it lists too many files as withheld")
	default:
		return nil
	}
}

// checkRemote refuses a URL that the operator has not allowed, and names that git could take for something else.
func (s *Service) checkRemote(ctx context.Context, w contracts.Workspace, push string) error {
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
	case push == "":
		return nil
	case !isRef(ctx, push) || push == "HEAD" || strings.HasPrefix(push, "refs/"):
		return errors.New("push: it is not the name of a branch")
	case !s.Local && !git.Allows(s.Operator.Remotes.Push, url):
		return fmt.Errorf("push: %s is not on the operator's allow-list, allow_push", url)
	default:
		return nil
	}
}

func (s *Service) mayClone(url string) bool {
	return s.Local || git.Allows(s.Operator.Remotes.Clone, url)
}

func isRef(ctx context.Context, name string) bool {
	_, err := git.Private("/").Line(ctx, "check-ref-format", "refs/heads/"+name)
	return err == nil && len(name) <= 200 && !strings.ContainsAny(name[:1], "-+")
}

// checkBlobs refuses a submission whose held-out tests or patch are not in the store.
func (s *Service) checkBlobs(ctx context.Context, submission contracts.Submission) error {
	if submission.Hidden != nil {
		tree, err := s.Store.LoadHeldOut(ctx, *submission.Hidden)
		if err != nil || len(tree.Entries) == 0 {
			return invalid(errors.Join(errors.New("hidden: it holds no file. Name a folder of tests, laid out like the workspace"), err))
		}
	}
	if submission.Patch == "" {
		return nil
	}
	isStored, err := s.Blobs.Has(ctx, submission.Patch)
	if err == nil && !isStored {
		return invalid(errors.New("patch: it is not in the blob store"))
	}
	return err
}
