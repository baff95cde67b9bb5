package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/githubmock"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// hosted is a repository on a GitHub Enterprise server.
type hosted struct {
	*githubmock.Server
	dir string
}

// host publishes the user's workspace as octo/shop.
func host(u *user) hosted {
	u.t.Helper()
	dir := filepath.Join(u.t.TempDir(), "octo", "shop.git")
	fixture.Commit(u.t, u.dir)
	fixture.Git(u.t, u.dir, "clone", "--quiet", "--bare", ".", dir)
	fixture.Git(u.t, u.dir, "remote", "add", "origin", "file://"+dir)
	fixture.Git(u.t, u.dir, "push", "--quiet", "--set-upstream", "origin", "main")
	return hosted{Server: githubmock.Start(u.t, "octo/shop", dir), dir: dir}
}

func (h hosted) onlyPull(t *testing.T) githubmock.Pull {
	t.Helper()
	pulls := h.Pulls()
	require.Len(t, pulls, 1)
	return pulls[0]
}

func TestAGoalOpensOnePullRequestHoweverOftenItIsTried(t *testing.T) {
	u := newUser(t, quickCart(t))
	github := host(u)
	u = u.with(github.Env()...)
	github.LoseNextReply()
	r := u.pawl(0, "run", "--json", "--pr", "--agent", mender, "mend the cart").result()

	pull := github.onlyPull(t)
	require.NotNil(t, r.Pushed)
	assert.Equal(t, pull.URL, r.Pushed.PullRequest)
	assert.Equal(t, "main", pull.Base)
	assert.False(t, pull.Draft)
	assert.Contains(t, pull.Title, "mend the cart")
	assert.Contains(t, pull.Body, "verified")
	assert.Equal(t, "M\tcart.go\n", fixture.Git(t, github.dir, "diff", "--name-status", "main", pull.Head))
	assert.Empty(t, fixture.Git(t, u.dir, "status", "--porcelain"))

	assert.Contains(t, u.pawl(0, "resume", r.ID, "--pr").stdout.String(), pull.URL)
	assert.Contains(t, u.pawl(0, "run", "--pr", "--agent", mender, "mend it once more").stdout.String(), pull.URL)
	github.onlyPull(t)
}

func TestWorkThatNeedsApprovalOpensAsADraftUntilItIsApproved(t *testing.T) {
	u := newUser(t, greeter(t))
	github := host(u)
	u = u.with(github.Env()...)
	r := u.pawl(1, "run", "--json", "--pr", "--agent", reworder, "reword it").result()
	assert.True(t, github.onlyPull(t).Draft)
	assert.Contains(t, github.onlyPull(t).Body, "pawl approve "+r.ID+" --pr")

	u.pawl(0, "approve", r.ID, "--digest", r.Approval.Digest, "--pr")
	assert.False(t, github.onlyPull(t).Draft)
}

func TestAPullRequestPublishesNothingButTheGoalsOwnChange(t *testing.T) {
	u := newUser(t, quickCart(t))
	github := host(u)
	refusal := func(u *user) string { return u.pawl(2, "run", "--pr", "--agent", mender, "mend it").stderr.String() }
	assert.Contains(t, refusal(u), "GITHUB_API_URL")
	assert.Contains(t, refusal(u.with("GITHUB_API_URL="+github.URL)), "GITHUB_TOKEN")

	u = u.with(github.Env()...)
	fixture.Write(t, u.dir, fixture.Files{"diary.txt": "Private.\n"})
	assert.Contains(t, refusal(u), "diary.txt")
	fixture.Commit(t, u.dir)
	assert.Contains(t, strings.ToLower(refusal(u)), "push")

	assert.Empty(t, github.Pulls())
	assert.Equal(t, "* main\n", fixture.Git(t, github.dir, "branch"))
}

func TestAPullRequestThatGitHubRefusesLosesNoWork(t *testing.T) {
	u := newUser(t, quickCart(t))
	github := host(u)
	github.MakeReadOnly()
	r := u.with(github.Env()...).pawl(1, "run", "--json", "--pr", "--agent", mender, "mend it").result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Contains(t, r.Pushed.Error, "pawl resume "+r.ID+" --pr")
	assert.Equal(t, r.Pushed.Commit+"\n", fixture.Git(t, github.dir, "rev-parse", r.Pushed.Branch))
}

func TestOnABusOnlyTheDetectorNeedsTheToken(t *testing.T) {
	u := newUser(t, greeter(t))
	github := host(u)
	shop := "file://" + github.dir
	c := newCluster(u, 1)
	flags := []string{"--agent", reworder, "--allow-git", shop, "--allow-push", shop}
	others := stack.All()[1:]
	require.NotContains(t, others, "detector")
	c.serve(others, flags...)
	c.user = u.with(github.Env()...)
	c.serve([]string{"detector"}, flags...)

	goal := fmt.Sprintf(`{"id": "reword", "goal": "reword it", "workspace": {"git": %q}, "pr": true}`, shop)
	r := c.publish("reword", goal)
	pull := github.onlyPull(t)
	assert.Equal(t, contracts.Rejected, r.Outcome)
	assert.Equal(t, &contracts.Pushed{Branch: pull.Head, Commit: r.Pushed.Commit, PullRequest: pull.URL, IsDraft: true}, r.Pushed)
	assert.True(t, pull.Draft)
	assert.Equal(t, "main", pull.Base)
	c.publish("reword", goal)
	github.onlyPull(t)

	// The branch that was pushed can be gated in its turn, though main has moved on.
	fixture.Write(t, u.dir, fixture.Files{"later.txt": "A later commit.\n"})
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "push", "--quiet")
	gated := c.publish("gate", fmt.Sprintf(`{"id": "gate", "workspace": {"git": %q}, "base": "main", "head": %q}`, shop, pull.Head))
	assert.Equal(t, r.Workspace.Commit, gated.Workspace.Commit, gated.Detail)
	assert.Equal(t, r.Approval, gated.Approval)

	unknown := c.publish("unknown", fmt.Sprintf(`{"id": "unknown", "workspace": {"git": %q}, "head": "no-such-branch"}`, shop))
	assert.Equal(t, contracts.Errored, unknown.Outcome)
	assert.Contains(t, unknown.Detail, "no-such-branch")
}
