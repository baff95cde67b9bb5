// Package githubmock plays the part of GitHub's API that Pawl uses, for one repository, as an Enterprise server lays it out.
//
// It is strict. A call to any other path, with an unknown key, or without the token fails the test.
package githubmock

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	// Token is the only one that the server takes. It is a workflow's, so it writes as Bot.
	Token = "token-of-the-mock"
	// Bot is the user that a workflow's token acts as.
	Bot = "github-actions[bot]"
	// Number is that of the pull request which has the reviews and the comments.
	Number = 7

	maxBody = 65536
)

// permissions has the people who are known. Any other can only read.
var permissions = map[string]string{"owner": "admin", "maintainer": "write", "author": "write"}

// Server is a running mock.
type Server struct {
	// URL is the address of the REST API.
	URL string

	t testing.TB
	// fullName is like "octo/shop". If gitDir is set, it is that repository, and must have the branches of a pull request.
	fullName, gitDir string

	mu         sync.Mutex
	pulls      []Pull
	remarks    []Remark
	isReadOnly bool
	losesReply bool
}

// Start runs a server until the test ends.
func Start(t testing.TB, fullName, gitDir string) *Server {
	s := &Server{t: t, fullName: fullName, gitDir: gitDir}
	mux := http.NewServeMux()
	repository := "/api/v3/repos/" + fullName
	pull := fmt.Sprint("/", Number)
	for pattern, handle := range map[string]handler{
		"GET " + repository + "/pulls":                           s.listPulls,
		"POST " + repository + "/pulls":                          s.writing(s.openPull),
		"PATCH " + repository + "/pulls/{number}":                s.writing(s.editPull),
		"GET " + repository + "/pulls" + pull + "/reviews":       s.listRemarks(true),
		"GET " + repository + "/issues" + pull + "/comments":     s.listRemarks(false),
		"POST " + repository + "/issues" + pull + "/comments":    s.writing(s.addComment),
		"PATCH " + repository + "/issues/comments/{id}":          s.writing(s.editComment),
		"GET " + repository + "/collaborators/{user}/permission": permissionOf,
		"GET /api/v3/user":                                       forbidden,
		"POST /api/graphql":                                      s.graph,
		"/":                                                      s.unknown,
	} {
		mux.HandleFunc(pattern, s.serve(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/api/v3"
	return s
}

// Env returns the variables that lead Pawl to the server.
func (s *Server) Env() []string { return []string{"GITHUB_API_URL=" + s.URL, "GITHUB_TOKEN=" + Token} }

// MakeReadOnly gives the token the rights that it has in a run for a fork.
func (s *Server) MakeReadOnly() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isReadOnly = true
}

// LoseNextReply makes the next call that writes take effect, and fail.
func (s *Server) LoseNextReply() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.losesReply = true
}

type (
	object  = map[string]any
	handler func(w http.ResponseWriter, r *http.Request) (status int, reply any)
)

func (s *Server) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		assert.Equal(s.t, "Bearer "+Token, r.Header.Get("Authorization"))
		assert.NotEmpty(s.t, r.UserAgent())
		status, reply := handle(w, r)
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		assert.NoError(s.t, json.NewEncoder(w).Encode(reply))
	}
}

func (s *Server) writing(handle handler) handler {
	return func(w http.ResponseWriter, r *http.Request) (int, any) {
		if s.isReadOnly {
			return forbidden(w, r)
		}
		status, reply := handle(w, r)
		if s.losesReply {
			s.losesReply = false
			return http.StatusBadGateway, object{"message": "Server Error"}
		}
		return status, reply
	}
}

func forbidden(http.ResponseWriter, *http.Request) (int, any) {
	return http.StatusForbidden, object{"message": "Resource not accessible by integration"}
}

func invalid(message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}}
}

func (s *Server) unknown(_ http.ResponseWriter, r *http.Request) (int, any) {
	s.t.Errorf("GitHub was asked for %s %s", r.Method, r.URL)
	return http.StatusNotFound, object{"message": "Not Found"}
}

func (s *Server) decode(r *http.Request, body any) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	assert.NoError(s.t, decoder.Decode(body), "%s %s", r.Method, r.URL)
}

func permissionOf(_ http.ResponseWriter, r *http.Request) (int, any) {
	permission, isKnown := permissions[r.PathValue("user")]
	if !isKnown {
		permission = "read"
	}
	return http.StatusOK, object{"permission": permission}
}

// page returns the part of a list that a request asks for, and links to the next.
func page(w http.ResponseWriter, r *http.Request, all []object) []object {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page"))
	number = max(number, 1)
	pages := slices.Collect(slices.Chunk(all, min(size, 100)))
	if number > len(pages) {
		return []object{}
	}
	if number < len(pages) {
		query.Set("page", fmt.Sprint(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return pages[number-1]
}
