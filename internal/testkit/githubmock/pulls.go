package githubmock

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Pull is a pull request that was opened.
type Pull struct {
	Title, Head, Base, Body string
	Draft                   bool
	URL                     string `json:"-"`
}

// Pulls returns those that were opened, in their order.
func (s *Server) Pulls() []Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.pulls)
}

func (s *Server) pullAt(i int) object {
	return object{"number": i + 1, "node_id": fmt.Sprint("PR_", i), "state": "open", "draft": s.pulls[i].Draft, "html_url": s.pulls[i].URL}
}

// listPulls ignores a head that has no owner before it, as GitHub does.
func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) (int, any) {
	owner, branch, isFilter := strings.Cut(r.URL.Query().Get("head"), ":")
	var found []object
	for i, pull := range s.pulls {
		if !isFilter || (pull.Head == branch && strings.HasPrefix(s.fullName, owner+"/")) {
			found = append(found, s.pullAt(i))
		}
	}
	return http.StatusOK, page(w, r, found)
}

func (s *Server) openPull(_ http.ResponseWriter, r *http.Request) (int, any) {
	var pull Pull
	s.decode(r, &pull)
	hasBranch := func(name string) bool {
		return s.gitDir == "" || exec.CommandContext(r.Context(), "git", "-C", s.gitDir, "show-ref", "--verify", "refs/heads/"+name).Run() == nil
	}
	switch {
	case pull.Title == "" || len(pull.Title) > 256 || len(pull.Body) > maxBody:
		return invalid("the title or the body is not of a valid length")
	case !hasBranch(pull.Head) || !hasBranch(pull.Base):
		return invalid("the head or the base is not a branch")
	case slices.ContainsFunc(s.pulls, func(other Pull) bool { return other.Head == pull.Head }):
		return invalid("A pull request already exists for " + pull.Head)
	}
	pull.URL = fmt.Sprintf("https://git.example.com/%s/pull/%d", s.fullName, len(s.pulls)+1)
	s.pulls = append(s.pulls, pull)
	return http.StatusCreated, s.pullAt(len(s.pulls) - 1)
}

func (s *Server) editPull(w http.ResponseWriter, r *http.Request) (int, any) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if number < 1 || number > len(s.pulls) {
		return s.unknown(w, r)
	}
	var edit struct{ Body string }
	s.decode(r, &edit)
	s.pulls[number-1].Body = edit.Body
	return http.StatusOK, s.pullAt(number - 1)
}

// graph answers the two calls of the GraphQL API. Each names its subject by an id such as PR_0.
func (s *Server) graph(w http.ResponseWriter, r *http.Request) (int, any) {
	var call struct {
		Query     string
		Variables struct{ ID string }
	}
	s.decode(r, &call)
	kind, number, _ := strings.Cut(call.Variables.ID, "_")
	i, _ := strconv.Atoi(number)
	switch {
	case kind == "PR" && strings.Contains(call.Query, "markPullRequestReadyForReview(input: {pullRequestId: $id})"):
		s.pulls[i].Draft = false
		return http.StatusOK, object{"data": object{"markPullRequestReadyForReview": object{"clientMutationId": nil}}}
	case kind == "REMARK" && strings.Contains(call.Query, "... on Comment { lastEditedAt }"):
		node := object{"lastEditedAt": nil}
		if s.remarks[i].IsEdited {
			node["lastEditedAt"] = "2026-01-01T00:00:00Z"
		}
		return http.StatusOK, object{"data": object{"node": node}}
	default:
		return s.unknown(w, r)
	}
}
