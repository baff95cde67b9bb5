package githubmock

import (
	"fmt"
	"net/http"
	"strconv"
)

// Remark is a comment or a review on the pull request Number.
type Remark struct {
	By, Body string
	// Review is the state of a review, such as APPROVED. It is empty for a comment.
	Review   string
	IsEdited bool
}

// Add adds a remark.
func (s *Server) Add(remark Remark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remarks = append(s.remarks, remark)
}

// CommentsBy returns the texts of someone's remarks.
func (s *Server) CommentsBy(login string) (bodies []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, remark := range s.remarks {
		if remark.By == login {
			bodies = append(bodies, remark.Body)
		}
	}
	return bodies
}

func (s *Server) remarkAt(i int) object {
	remark := s.remarks[i]
	user := object{"login": remark.By, "type": "User"}
	if remark.By == Bot {
		user["type"] = "Bot"
	}
	return object{"id": i + 1, "node_id": fmt.Sprint("REMARK_", i), "body": remark.Body, "user": user, "state": remark.Review}
}

func (s *Server) listRemarks(areReviews bool) handler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		var found []object
		for i, remark := range s.remarks {
			if (remark.Review != "") == areReviews {
				found = append(found, s.remarkAt(i))
			}
		}
		return http.StatusOK, page(w, r, found)
	}
}

func (s *Server) addComment(_ http.ResponseWriter, r *http.Request) (int, any) {
	var comment struct{ Body string }
	s.decode(r, &comment)
	if len(comment.Body) > maxBody {
		return invalid("Body is too long (maximum is 65536 characters)")
	}
	s.remarks = append(s.remarks, Remark{By: Bot, Body: comment.Body})
	return http.StatusCreated, s.remarkAt(len(s.remarks) - 1)
}

func (s *Server) editComment(w http.ResponseWriter, r *http.Request) (int, any) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if id < 1 || id > len(s.remarks) {
		return s.unknown(w, r)
	}
	var comment struct{ Body string }
	s.decode(r, &comment)
	if len(comment.Body) > maxBody {
		return invalid("Body is too long (maximum is 65536 characters)")
	}
	s.remarks[id-1].Body = comment.Body
	s.remarks[id-1].IsEdited = true
	return http.StatusOK, s.remarkAt(id - 1)
}
