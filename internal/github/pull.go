package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/cenkalti/backoff/v5"
	api "github.com/google/go-github/v93/github"
)

// Proposal is a pull request as Pawl wants it to be.
type Proposal struct {
	// Head is the branch with the change, and Base the one to merge it into.
	Head, Base  string
	Title, Body string
	IsDraft     bool
}

// Propose opens a pull request for a branch, and returns its address. If the branch has had one, it opens no other.
// A draft that is proposed again as finished work gets the new description, and is marked as ready for review.
func (r *Repository) Propose(ctx context.Context, p Proposal) (url string, err error) {
	// A call that fails may still have opened it, so each try looks first.
	try := func() (string, error) {
		url, err := r.proposeOnce(ctx, p)
		status := statusOf(err)
		lostRace := status == http.StatusUnprocessableEntity && strings.Contains(err.Error(), "already exists")
		if status != 0 && status < http.StatusInternalServerError && !lostRace {
			return url, backoff.Permanent(err)
		}
		return url, err
	}
	return backoff.Retry(ctx, try, backoff.WithMaxTries(3))
}

func (r *Repository) proposeOnce(ctx context.Context, p Proposal) (url string, err error) {
	ofBranch := &api.PullRequestListOptions{State: "all", Head: r.Owner + ":" + p.Head}
	earlier, _, err := r.client.PullRequests.List(ctx, r.Owner, r.Name, ofBranch)
	if err != nil {
		return "", err
	}
	if len(earlier) == 0 {
		wanted := api.CreatePullRequest{Head: p.Head, Base: p.Base, Title: &p.Title, Body: &p.Body, Draft: &p.IsDraft}
		opened, _, err := r.client.PullRequests.Create(ctx, r.Owner, r.Name, wanted)
		return opened.GetHTMLURL(), err
	}
	pull := earlier[0]
	if pull.GetState() == "open" && pull.GetDraft() && !p.IsDraft {
		err = r.finishDraft(ctx, pull, p.Body)
	}
	return pull.GetHTMLURL(), err
}

const markReady = `mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`

func (r *Repository) finishDraft(ctx context.Context, pull *api.PullRequest, body string) error {
	if _, _, err := r.client.PullRequests.Edit(ctx, r.Owner, r.Name, pull.GetNumber(), &api.PullRequest{Body: &body}); err != nil {
		return err
	}
	return r.askGraph(ctx, markReady, pull.GetNodeID(), nil)
}
