package github

import (
	"context"
	"net/http"
	"slices"
	"strings"

	api "github.com/google/go-github/v93/github"
)

// ApprovingWords returns the line with which a review or a comment must start, to approve some changes to tests.
func ApprovingWords(digest string) string { return "/pawl approve " + digest }

// Approver is what a pull request's reviews and comments say of one approval.
type Approver struct {
	// Login is empty if nobody who may approve has done so.
	Login string
	// PassedOver says, for each of the others who wrote the words, why that does not count.
	PassedOver []string
}

// remark is a review or a comment.
type remark struct {
	nodeID, body string
	user         *api.User
}

// FindApprover looks for someone who has approved the changes with a digest, and who may. The author of the pull request may not.
func (r *Repository) FindApprover(ctx context.Context, number int, author, digest string) (found Approver, err error) {
	remarks, err := r.remarks(ctx, number)
	if err != nil {
		return found, err
	}
	for _, said := range remarks {
		firstLine, _, _ := strings.Cut(strings.TrimSpace(said.body), "\n")
		if !strings.EqualFold(strings.Join(strings.Fields(firstLine), " "), ApprovingWords(digest)) {
			continue
		}
		objection, err := r.objectionTo(ctx, said, author)
		if err != nil {
			return found, err
		}
		if objection == "" {
			return Approver{Login: said.user.GetLogin()}, nil
		}
		reason := "The approval by " + said.user.GetLogin() + " does not count: " + objection + "."
		if !slices.Contains(found.PassedOver, reason) {
			found.PassedOver = append(found.PassedOver, reason)
		}
	}
	return found, nil
}

// remarks leaves out the reviews that were dismissed, and those that have yet to be sent.
func (r *Repository) remarks(ctx context.Context, number int) (all []remark, err error) {
	for review, err := range r.client.PullRequests.ListReviewsIter(ctx, r.Owner, r.Name, number, &api.ListOptions{PerPage: pageSize}) {
		if err != nil {
			return nil, err
		}
		if review.GetState() != "DISMISSED" && review.GetState() != "PENDING" {
			all = append(all, remark{nodeID: review.GetNodeID(), body: review.GetBody(), user: review.GetUser()})
		}
	}
	for comment, err := range r.client.Issues.ListCommentsIter(ctx, r.Owner, r.Name, number, commentPages()) {
		if err != nil {
			return nil, err
		}
		all = append(all, remark{nodeID: comment.GetNodeID(), body: comment.GetBody(), user: comment.GetUser()})
	}
	return all, nil
}

// objectionTo says why a remark approves nothing, or returns "".
func (r *Repository) objectionTo(ctx context.Context, said remark, author string) (string, error) {
	login := said.user.GetLogin()
	switch {
	case strings.EqualFold(login, author):
		return "it is their own pull request", nil
	case isBot(said.user):
		return "a person must give it", nil
	}
	access, _, err := r.client.Repositories.GetPermissionLevel(ctx, r.Owner, r.Name, login)
	if err != nil && statusOf(err) != http.StatusNotFound {
		return "", err
	}
	// GitHub reports the role "maintain" as write, and "triage" as read.
	if access.GetPermission() != "admin" && access.GetPermission() != "write" {
		return "they cannot write to this repository", nil
	}
	isEdited, err := r.isEdited(ctx, said)
	if err != nil || !isEdited {
		return "", err
	}
	return "it was edited, and anyone who can write here could have done that", nil
}

const lastEdit = `query($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }`

func (r *Repository) isEdited(ctx context.Context, said remark) (bool, error) {
	var data struct {
		Node *struct{ LastEditedAt *string }
	}
	err := r.askGraph(ctx, lastEdit, said.nodeID, &data)
	return data.Node == nil || data.Node.LastEditedAt != nil, err
}
