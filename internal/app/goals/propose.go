package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/internal/github"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The pull request of a goal on the user's folder is opened from here, with their own git and their own token.
// That of a goal on a git URL is the detector's to open.

// destination is where a folder's pull requests go.
type destination struct {
	deliver.Upstream
	repository *github.Repository
}

func findDestination(ctx context.Context, dir string) (destination, error) {
	upstream, err := deliver.FindUpstream(ctx, dir)
	if err != nil {
		return destination{}, err
	}
	repository, err := github.OpenRemote(upstream.URL)
	return destination{Upstream: upstream, repository: repository}, err
}

// CheckPullRequest refuses, before any work, a pull request that could not be opened after it.
func (c *Client) CheckPullRequest(ctx context.Context, w contracts.Workspace, branch string) error {
	return c.withDelivery(ctx, contracts.Result{Workspace: w}, *w.Snapshot, func(d delivery) error {
		if branch != "" {
			if err := deliver.CheckBranchName(ctx, d.dir, branch); err != nil {
				return Mistaken(err)
			}
		}
		if _, _, err := d.commitToPublish(ctx, "No change"); err != nil {
			return mistake("--pr: %w", err)
		}
		return nil
	})
}

// commitToPublish commits a delivery, unless to push it would publish anything but the goal's own change.
func (d delivery) commitToPublish(ctx context.Context, message string) (to destination, commit string, err error) {
	if !d.start.FromWorkTree {
		return to, "", errors.New("it is for a goal that works on a folder as it stands")
	}
	to, err = findDestination(ctx, d.dir)
	if err != nil {
		return to, "", err
	}
	made, err := deliver.Branch{Dir: d.dir, Message: message, Start: d.start, Base: d.from, Measured: d.to}.Commit(ctx)
	switch {
	case err != nil:
		return to, "", err
	case len(made.Uncommitted) > 0:
		const few = 5
		return to, "", fmt.Errorf("the goal starts from uncommitted work, which would be published with it: %s. "+
			"Commit, stash or ignore that first",
			strings.Join(lists.First(made.Uncommitted, few), ", "))
	case len(made.Submodules) > 0:
		return to, "", fmt.Errorf("the change reaches into the submodule %s, which needs a pull request of its own. Use --branch",
			made.Submodules[0])
	}
	return to, made.Tip, to.CheckHas(ctx, d.dir, made.Commit)
}

// NeedsOnlyApproval reports whether a goal's work passes but for changes to tests that nobody has accepted yet.
func NeedsOnlyApproval(r contracts.Result) bool {
	return (r.CanBeApproved() && r.Outcome != contracts.Cancelled) || view.AwaitsApproval(r)
}

// Propose pushes a goal's change and opens its pull request, as a draft if the change needs approval.
// Unless a branch is named, it is named for the change itself. So the same change never gets a second pull request.
func (c *Client) Propose(ctx context.Context, r contracts.Result, branch string) (pushed contracts.Pushed, err error) {
	pushed.IsDraft = NeedsOnlyApproval(r)
	tree, err := c.treeToPropose(ctx, r)
	if err != nil {
		return pushed, err
	}
	pushed.Branch = cmp.Or(branch, "pawl/"+tree.Tree[:10])
	err = c.withDelivery(ctx, r, tree, func(d delivery) error {
		to, commit, err := d.commitToPublish(ctx, journal.CommitMessage(r))
		if err != nil {
			return err
		}
		commit, err = git.User(d.dir).PushNewBranch(ctx, to.Remote, commit, pushed.Branch)
		if err != nil {
			return err
		}
		pushed.Commit = commit
		proposal := github.Proposal{Head: pushed.Branch, Base: to.Branch, IsDraft: pushed.IsDraft}
		proposal.Title, proposal.Body = report.Description(r, github.MaxBody)
		pushed.PullRequest, err = to.repository.Propose(ctx, proposal)
		return err
	})
	return pushed, err
}

func (c *Client) treeToPropose(ctx context.Context, r contracts.Result) (contracts.Snapshot, error) {
	if !NeedsOnlyApproval(r) && r.Delivered != nil {
		return *r.Delivered, nil
	}
	records, err := c.Records(ctx, r.ID)
	if err != nil {
		return contracts.Snapshot{}, err
	}
	candidate, found := journal.LastCandidate(records)
	if !found || !NeedsOnlyApproval(r) {
		return candidate, NoPatch(r)
	}
	return candidate, nil
}
