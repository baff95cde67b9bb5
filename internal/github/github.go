// Package github is all that Pawl asks of GitHub's API: to open a pull request (pull.go), to keep a comment on one
// up to date (comment.go), and to say who has approved a change to its tests (approval.go).
//
// The token comes from the environment, and goes only to the API that the operator has named. It never reaches a sandbox.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	api "github.com/google/go-github/v93/github"

	"github.com/pawl-dev/pawl/pkg/clip"
)

const (
	// AddressVariable names the API of a GitHub Enterprise server, such as https://git.example.com/api/v3. GitHub's runners set it.
	AddressVariable = "GITHUB_API_URL"
	publicAddress   = "https://api.github.com"
	callTime        = time.Minute
	// MaxBody is the size of the longest comment or description that GitHub takes.
	MaxBody = 65536
)

// Repository is one repository, and a way to its API.
type Repository struct {
	Owner, Name string
	client      *api.Client
	// graphURL is the address of the GraphQL API, which has a few things that the other lacks.
	graphURL string
}

// Open returns the repository with a name such as "octo/shop".
func Open(fullName string) (*Repository, error) {
	token := cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
	if token == "" {
		return nil, errors.New("GitHub needs a token: set GITHUB_TOKEN, for example to what gh auth token prints")
	}
	address := strings.TrimRight(cmp.Or(os.Getenv(AddressVariable), publicAddress), "/")
	// The token is added to every request, so a redirect must not lead to another host.
	caller := &http.Client{Timeout: callTime, CheckRedirect: staysOnHost}
	client, err := api.NewClient(api.WithHTTPClient(caller), api.WithAuthToken(token), api.WithURLs(&address, nil), api.WithUserAgent("pawl"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", AddressVariable, err)
	}
	owner, name, _ := strings.Cut(fullName, "/")
	return &Repository{Owner: owner, Name: name, client: client, graphURL: strings.TrimSuffix(address, "/v3") + "/graphql"}, nil
}

func staysOnHost(next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 3
	first := earlier[0].URL
	if next.URL.Scheme != first.Scheme || next.URL.Host != first.Host || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

var (
	lastTwoNames = regexp.MustCompile(`([\w.-]+/[\w.-]+?)(\.git)?/?$`)
	publicRemote = regexp.MustCompile(`(?i)^(\w+://)?([^/@]+@)?((www|ssh)\.)?github\.com[:/]`)
)

// OpenRemote returns the repository that a git URL leads to.
func OpenRemote(url string) (*Repository, error) {
	found := lastTwoNames.FindStringSubmatch(url)
	if found == nil {
		return nil, errors.New("the remote's address does not end with an owner and a repository")
	}
	if os.Getenv(AddressVariable) == "" && !publicRemote.MatchString(url) {
		return nil, fmt.Errorf("the remote is not on github.com. For GitHub Enterprise, set %s to https://HOST/api/v3", AddressVariable)
	}
	return Open(found[1])
}

// statusOf returns the HTTP status with which GitHub refused a call, or 0.
func statusOf(err error) int {
	refusal, isRefusal := errors.AsType[*api.ErrorResponse](err)
	if !isRefusal || refusal.Response == nil {
		return 0
	}
	return refusal.Response.StatusCode
}

// askGraph makes a call of the GraphQL API, which reports its faults in a reply that otherwise looks sound.
func (r *Repository) askGraph(ctx context.Context, query, nodeID string, data any) error {
	body := map[string]any{"query": query, "variables": map[string]string{"id": nodeID}}
	request, err := r.client.NewRequest(ctx, http.MethodPost, r.graphURL, body)
	if err != nil {
		return err
	}
	reply := struct {
		Data   any
		Errors []struct{ Message string }
	}{Data: data}
	if _, err := r.client.Do(request, &reply); err != nil {
		return err
	}
	if len(reply.Errors) > 0 {
		return errors.New("GitHub refused: " + clip.Line(reply.Errors[0].Message, 300))
	}
	return nil
}
