package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/githubmock"
)

// pullRequest is a repository with a branch under review, and the runner that judges it.
type pullRequest struct {
	*user
	github *githubmock.Server
	base   string
}

func newPullRequest(t *testing.T, files fixture.Files) *pullRequest {
	t.Helper()
	u := newUser(t, files)
	fixture.Commit(t, u.dir)
	github := githubmock.Start(t, "octo/shop", "")
	return &pullRequest{user: u.with(github.Env()...), github: github, base: head(t, u.dir)}
}

func head(t *testing.T, dir string) string {
	t.Helper()
	return strings.TrimSpace(fixture.Git(t, dir, "rev-parse", "HEAD"))
}

func (p *pullRequest) push(files fixture.Files) {
	p.t.Helper()
	fixture.Write(p.t, p.dir, files)
	fixture.Commit(p.t, p.dir)
}

// job is what one run of the Action left behind.
type job struct{ log, summary, outputs string }

// runJob runs the Action's own command for an event, which must end with the given code.
func (p *pullRequest) runJob(code int, eventName string, env ...string) job {
	p.t.Helper()
	event := fmt.Sprintf(`{"repository": {"default_branch": "main"},
		"pull_request": {"number": %d, "user": {"login": "author"}, "base": {"sha": %q}, "head": {"sha": %q}}}`,
		githubmock.Number, p.base, head(p.t, p.dir))
	temp := fixture.Dir(p.t, fixture.Files{"event.json": event})
	runner := p.with(
		"GITHUB_EVENT_NAME="+eventName,
		"GITHUB_EVENT_PATH="+filepath.Join(temp, "event.json"),
		"GITHUB_REPOSITORY=octo/shop",
		"GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"),
		"GITHUB_OUTPUT="+filepath.Join(temp, "outputs"),
		"RUNNER_TEMP="+temp,
	)
	log := runner.with(env...).pawl(code, "action").stdout.String()
	written := fixture.Read(p.t, temp)
	return job{log: log, summary: written["summary"], outputs: written["outputs"]}
}

func (p *pullRequest) comment() string {
	p.t.Helper()
	comments := p.github.CommentsBy(githubmock.Bot)
	require.Len(p.t, comments, 1)
	return comments[0]
}

func TestTheActionReportsOnAPullRequestAndKeepsOneComment(t *testing.T) {
	p := newPullRequest(t, greeter(t))
	p.push(fixture.Files{"greeting.txt": "Goodbye\n"})
	first := p.runJob(1, "pull_request")
	assert.Contains(t, first.summary, "rejected")
	assert.Contains(t, first.log, "\n::error title=Pawl%3A regression::greeter.greeting")
	assert.Regexp(t, `^outcome=rejected\nsarif=/.*\.sarif\n$`, first.outputs)
	assert.Contains(t, p.comment(), first.summary)

	p.push(greeter(t).With(fixture.Files{"notes.txt": "Harmless.\n"}))
	second := p.runJob(0, "pull_request")
	assert.NotContains(t, second.log, "::error")
	assert.Contains(t, p.comment(), head(t, p.dir)[:12])
	assert.NotContains(t, p.comment(), "rejected")
}

func TestOnlyAnotherMaintainerApprovesATestChangeAndOnlyThatChange(t *testing.T) {
	p := newPullRequest(t, greeter(t))
	p.push(fixture.Files{"greeting.txt": "Welcome\n", "cases/greeting": "Welcome\n"})
	first := p.runJob(1, "pull_request")
	assert.Contains(t, first.log, "\n::error title=Pawl%3A test_changed,file=cases/greeting,line=1,endLine=1::")
	words := regexp.MustCompile(`/pawl approve \w+`).FindString(first.summary)
	require.NotEmpty(t, words)

	p.github.Add(githubmock.Remark{By: "author", Body: words})
	p.github.Add(githubmock.Remark{By: "stranger", Body: words, Review: "APPROVED"})
	refused := p.runJob(1, "pull_request_review").summary
	assert.Contains(t, refused, "it is their own pull request")
	assert.Contains(t, refused, "they cannot write to this repository")

	p.github.Add(githubmock.Remark{By: "maintainer", Body: words + "\r\n\r\nThe new word is better.", Review: "COMMENTED"})
	p.runJob(0, "pull_request_review")
	assert.Contains(t, p.comment(), "approved by maintainer")

	p.push(fixture.Files{"greeting.txt": "Howdy\n", "cases/greeting": "Howdy\n"})
	assert.NotContains(t, p.runJob(1, "pull_request").summary, words)
}

func TestAForksCodeSeesNoTokenAndGivesTheRunnerNoCommand(t *testing.T) {
	// The failure's message holds all the variables that the check has, and a line that looks like a command.
	failure := `"<failure>$(echo; echo '::add-mask::planted'; env | grep -i token)</failure>"`
	p := newPullRequest(t, edited(t, greeter(t), "run-tests.sh", `'<failure message="the greeting is wrong"/>'`, failure))
	p.github.MakeReadOnly()
	p.push(fixture.Files{"greeting.txt": "Goodbye\n"})
	j := p.runJob(1, "pull_request")

	assert.Contains(t, j.summary, "planted")
	assert.NotContains(t, j.summary+j.log, "GITHUB_TOKEN")
	assert.Contains(t, j.log, "That is usual for a fork")
	assert.Empty(t, p.github.CommentsBy(githubmock.Bot))

	stop := regexp.MustCompile(`(?m)^::stop-commands::(\w+)$`).FindStringSubmatch(j.log)
	require.NotNil(t, stop)
	before, _, _ := strings.Cut(j.log, stop[0])
	_, after, isResumed := strings.Cut(j.log, "\n::"+stop[1]+"::\n")
	assert.True(t, isResumed)
	assert.NotRegexp(t, `(?m)^\s*::add-mask`, before+after)
}

func TestTheActionPassesNoEventThatItCannotJudge(t *testing.T) {
	p := newPullRequest(t, greeter(t))
	assert.Empty(t, p.runJob(2, "pull_request_target").summary)
	assert.Empty(t, p.runJob(2, "push", "GITHUB_REF=refs/heads/feature").summary)
	p.runJob(0, "push", "GITHUB_REF=refs/heads/main")
	assert.Empty(t, p.github.CommentsBy(githubmock.Bot))
}
