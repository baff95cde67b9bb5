package github

import (
	"context"
	"errors"
	"net/http"
	"strings"

	api "github.com/google/go-github/v93/github"
)

// pageSize is the most that GitHub puts on one page of a list.
const pageSize = 100

// ErrReadOnly says that the token may not write, as that of a run for a fork's pull request may not.
var ErrReadOnly = errors.New("the token may not comment on the pull request")

// KeepComment writes a comment on a pull request. It replaces the one that Pawl last wrote under the same marker,
// which is an HTML comment that readers do not see.
func (r *Repository) KeepComment(ctx context.Context, number int, marker, text string) error {
	earlier, err := r.ownComment(ctx, number, marker)
	if err != nil {
		return err
	}
	comment := api.IssueCommentRequest{Body: marker + "\n" + text}
	if earlier == nil {
		_, _, err = r.client.Issues.CreateComment(ctx, r.Owner, r.Name, number, comment)
	} else {
		_, _, err = r.client.Issues.UpdateComment(ctx, r.Owner, r.Name, earlier.GetID(), comment)
	}
	if statusOf(err) == http.StatusForbidden {
		return ErrReadOnly
	}
	return err
}

// ownComment returns nil if there is none. Anyone can write the marker, and could then edit a verdict that was put in their comment.
func (r *Repository) ownComment(ctx context.Context, number int, marker string) (*api.IssueComment, error) {
	// Only a person's token may ask whose it is. Any other writes as a bot.
	self, _, _ := r.client.Users.Get(ctx, "")
	for comment, err := range r.client.Issues.ListCommentsIter(ctx, r.Owner, r.Name, number, commentPages()) {
		if err != nil {
			return nil, err
		}
		isOwn := comment.GetUser().GetLogin() == self.GetLogin() || (self == nil && isBot(comment.GetUser()))
		if isOwn && strings.HasPrefix(comment.GetBody(), marker) {
			return comment, nil
		}
	}
	return nil, nil
}

func commentPages() *api.IssueListCommentsOptions {
	return &api.IssueListCommentsOptions{ListOptions: api.ListOptions{PerPage: pageSize}}
}

func isBot(user *api.User) bool { return user.GetType() == "Bot" }
