package github_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/github"
	"github.com/pawl-dev/pawl/internal/testkit/githubmock"
)

func open(t *testing.T) (*githubmock.Server, *github.Repository) {
	t.Helper()
	server := githubmock.Start(t, "octo/shop", "")
	t.Setenv(github.AddressVariable, server.URL)
	t.Setenv("GH_TOKEN", githubmock.Token)
	repository, err := github.Open("octo/shop")
	require.NoError(t, err)
	return server, repository
}

func TestARemoteNamesItsRepository(t *testing.T) {
	t.Setenv("GH_TOKEN", "unused")
	t.Setenv(github.AddressVariable, "")
	for _, url := range []string{"https://github.com/octo/shop.js", "git@github.com:octo/shop.js.git", "ssh://git@GitHub.com/octo/shop.js/"} {
		repository, err := github.OpenRemote(url)
		require.NoError(t, err, url)
		assert.Equal(t, "octo shop.js", repository.Owner+" "+repository.Name, url)
	}
	for _, url := range []string{"https://git.example.com/octo/shop", "https://github.com.example.com/octo/shop"} {
		_, err := github.OpenRemote(url)
		require.ErrorContains(t, err, "set GITHUB_API_URL", url)
	}
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	stranger := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the stranger was called") }))
	defer stranger.Close()
	server := httptest.NewServer(http.RedirectHandler(stranger.URL, http.StatusTemporaryRedirect))
	defer server.Close()
	t.Setenv(github.AddressVariable, server.URL)
	t.Setenv("GH_TOKEN", githubmock.Token)
	repository, err := github.Open("octo/shop")
	require.NoError(t, err)
	require.Error(t, repository.KeepComment(t.Context(), 1, "<!-- m -->", "text"))
}

func TestAPullRequestWhoseReplyIsLostIsNotOpenedAgain(t *testing.T) {
	server, repository := open(t)
	server.LoseNextReply()
	proposal := github.Proposal{Head: "pawl/fix", Base: "main", Title: "Mend it", Body: "draft", IsDraft: true}
	url, err := repository.Propose(t.Context(), proposal)
	require.NoError(t, err)
	require.Len(t, server.Pulls(), 1)
	assert.Equal(t, server.Pulls()[0].URL, url)
	assert.True(t, server.Pulls()[0].Draft)

	proposal.IsDraft = false
	proposal.Body = "approved"
	_, err = repository.Propose(t.Context(), proposal)
	require.NoError(t, err)
	require.Len(t, server.Pulls(), 1)
	assert.False(t, server.Pulls()[0].Draft)
	assert.Equal(t, "approved", server.Pulls()[0].Body)
}

func TestOnlyPawlsOwnCommentIsReplacedHoweverManyComeBeforeIt(t *testing.T) {
	server, repository := open(t)
	for range 150 {
		server.Add(githubmock.Remark{By: "visitor", Body: "<!-- m -->\nall is well"})
	}
	require.NoError(t, repository.KeepComment(t.Context(), githubmock.Number, "<!-- m -->", "first"))
	require.NoError(t, repository.KeepComment(t.Context(), githubmock.Number, "<!-- m -->", "second"))
	assert.Equal(t, []string{"<!-- m -->\nsecond"}, server.CommentsBy(githubmock.Bot))

	server.MakeReadOnly()
	require.ErrorIs(t, repository.KeepComment(t.Context(), githubmock.Number, "<!-- m -->", "third"), github.ErrReadOnly)
}

func TestWhoMayApprove(t *testing.T) {
	const words = "/pawl approve 0123456789abcdef"
	for _, c := range []struct {
		name            string
		remark          githubmock.Remark
		login, objected string
	}{
		{name: "a review", remark: githubmock.Remark{By: "maintainer", Body: words, Review: "APPROVED"}, login: "maintainer"},
		{name: "a comment", remark: githubmock.Remark{By: "owner", Body: " /Pawl  approve 0123456789ABCDEF\r\nThanks!"}, login: "owner"},
		{name: "another digest", remark: githubmock.Remark{By: "maintainer", Body: "/pawl approve ffffffffffffffff"}},
		{name: "a quotation", remark: githubmock.Remark{By: "maintainer", Body: "> " + words + "\nNo."}},
		{name: "a dismissed review", remark: githubmock.Remark{By: "maintainer", Body: words, Review: "DISMISSED"}},
		{name: "the author", remark: githubmock.Remark{By: "author", Body: words}, objected: "their own pull request"},
		{name: "a visitor", remark: githubmock.Remark{By: "visitor", Body: words}, objected: "cannot write"},
		{name: "a bot", remark: githubmock.Remark{By: githubmock.Bot, Body: words}, objected: "a person"},
		{name: "an edit", remark: githubmock.Remark{By: "maintainer", Body: words, IsEdited: true}, objected: "edited"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, repository := open(t)
			server.MakeReadOnly()
			server.Add(c.remark)
			found, err := repository.FindApprover(t.Context(), githubmock.Number, "Author", "0123456789abcdef")
			require.NoError(t, err)
			assert.Equal(t, c.login, found.Login)
			if c.objected == "" {
				assert.Empty(t, found.PassedOver)
				return
			}
			require.Len(t, found.PassedOver, 1)
			assert.Contains(t, found.PassedOver[0], c.objected)
		})
	}
}
