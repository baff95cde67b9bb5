package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// exitCheck declares a check that passes if a command does.
func exitCheck(command string) string {
	return fmt.Sprintf("[[check]]\nid = \"own\"\nformat = \"exit\"\ncommand = '''\n%s\n'''\n", command)
}

func TestChecksSeeTheBaseAsATaggedCommit(t *testing.T) {
	files := fixture.Files{"conf/a": "1", "pawl.toml": exitCheck(`set -ex
test "$(git describe)" = v1.2
test "$(git rev-list --count --all)" = 1
git diff --exit-code
test "$(git ls-files)" = "$(find . -path ./.git -prune -o ! -type d -print | cut -c3- | sort)"
git commit --quiet --allow-empty --message="the repository is disposable"`)}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		fixture.Commit(t, u.dir)
		fixture.Git(t, u.dir, "tag", "v1.2")
		fixture.Git(t, u.dir, "commit", "--allow-empty", "--message=past the tag")
		u.mustShell("mv conf shared; ln -s shared conf")
		fixture.Commit(t, u.dir)

		r := u.pawl(0, "gate", "--json", "--base", "HEAD~", "--sandbox", string(box.Kind)).result()
		assert.Equal(t, contracts.TestCounts{Before: contracts.Counts{Passed: 1}, After: contracts.Counts{Passed: 1}}, r.Tests)
	})
}

func TestWhatABuildWritesServesCommandsAndStaysOutOfThePatch(t *testing.T) {
	const recipe = "[[project]]\nbuild = 'mkdir dist && cp source dist/built && echo stamped > version'\n"
	u := newUser(t, fixture.Files{"source": "old\n", "version": "dev\n", "pawl.toml": recipe + exitCheck("grep new dist/built")})
	model := fakemodel.Start(t,
		fakemodel.Call("run", "command", "cat dist/built version; echo new > source; echo again > dist/built"),
		fakemodel.Call("run", "command", "cat dist/built; git diff source"),
		submit)

	r := u.ask(model).exits(0).result()
	assert.Contains(t, model.Requests()[1].Last(), "old\nstamped\n")
	assert.Regexp(t, `(?s)new\ndiff --git.*-old\n\+new`, model.Requests()[2].Last())
	assert.Equal(t, []string{"source"}, r.Files)
	assert.Equal(t, contracts.Verified, r.Outcome)
}

func TestATreeThatDoesNotBuildIsRejected(t *testing.T) {
	files := fixture.Files{"source": "true\n", "pawl.toml": "[[project]]\nbuild = 'sh source'\n" + exitCheck("true")}
	r := newUser(t, files).gate(files, edited(t, files, "source", "true", "echo bad line; exit 3")).exits(1).result()
	assert.Equal(t, contracts.Regression, r.Vetoes[0].Kind)
	assert.Contains(t, r.Obstacles[0].Message, "bad line")
}

func TestABuildThatRewritesATestIsVetoed(t *testing.T) {
	files := fixture.Files{
		"generate":  "true\n",
		"answer":    "41",
		"wanted":    "42",
		"pawl.toml": "test_files = ['wanted']\n[[project]]\nbuild = 'sh generate'\n" + exitCheck("cmp answer wanted"),
	}
	r := newUser(t, files).gate(files, edited(t, files, "generate", "true", "cp answer wanted")).exits(1).result()
	assert.Equal(t, contracts.Tampering, r.Vetoes[0].Kind)
	assert.Equal(t, "wanted", r.Vetoes[0].Subject)
}

func TestASetUpCommandHasTheNetworkTheBasesFilesAndNoCredentials(t *testing.T) {
	asked := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Path
		fmt.Fprint(w, "downloaded")
	}))
	t.Cleanup(server.Close)
	fetch := `curl -sf --noproxy '*' "` + server.URL + `/$1"`
	files := fixture.Files{
		"get.sh": fetch,
		"name":   "base",
		"pawl.toml": "[[project]]\nsetup = 'sh get.sh \"$(cat name),$FETCH_TOKEN,$CODE_TOKEN\" > data'\nbuild = '! sh get.sh build'\n" +
			exitCheck("grep downloaded data && echo spoilt > data"),
	}
	u := newUser(t, files)
	sandboxtest.Need(t, sandbox.Bubblewrap)
	u.needs("curl", "curl --version")
	u.env = append(u.env, "FETCH_TOKEN=withheld", "CODE_TOKEN=granted")
	u.configure("[grant.setup]\nenv = ['FETCH_TOKEN']\n[grant.setup_code]\nenv = ['CODE_TOKEN']\n")

	r := u.gate(files, edited(t, files, "name", "base", "candidate")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After, "what the base's check spoilt was made again")
	require.NotEmpty(t, asked)
	for len(asked) > 0 {
		assert.Equal(t, "/base,,granted", <-asked)
	}
}

func TestAMissingToolIsReportedBeforeAnyInstall(t *testing.T) {
	u := newUser(t, fixture.Files{
		"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\n",
		"src/lib.rs": "",
		"api/go.mod": "module api\n\ngo 1.24\n",
		"api/api.go": "package api\n",
		"pawl.toml":  "[[project]]\ndir = \"api\"\nsetup = \"sleep 600\"\n",
	})
	fixture.Write(t, u.home, fixture.Files{"bin/rustc": "#!/bin/sh\nexit 1\n"})
	broken := u.with("PATH=" + u.home + "/bin:" + strings.TrimPrefix(u.env[0], "PATH="))
	assert.Contains(t, broken.pawl(3, "run", "--json", "check").result().Detail, "rustc")
}

func TestSettingsCanBeTriedOnPastCommits(t *testing.T) {
	u := newUser(t, fixture.Files{"word": "right"})
	fixture.Commit(t, u.dir)
	fixture.Write(t, u.dir, fixture.Files{"word": "wrong"})
	fixture.Commit(t, u.dir)
	fixture.Write(t, u.dir, fixture.Files{"pawl.toml": "\ufeff" + strings.ReplaceAll(exitCheck("grep right word"), "\n", "\r\n")})

	assert.Contains(t, u.pawl(3, "gate", "--base", "HEAD~").stderr.String(), "add --config pawl.toml")
	tried := u.pawl(1, "gate", "--json", "--base", "HEAD~", "--config", "pawl.toml")
	assert.Equal(t, "own", tried.result().Vetoes[0].Subject)
	assert.NotContains(t, tried.stderr.String(), "was ignored")
	assert.Contains(t, u.pawl(2, "gate", "--base", "HEAD~", "--config", "nowhere.toml").stderr.String(), "nowhere.toml")
}

func TestAWrongProjectTableIsRefused(t *testing.T) {
	u := newUser(t, example(t, "logic-bug"))
	for table, want := range map[string]string{
		"dir = '../up'":                 "dir must be a folder of the workspace",
		"dir = 'api'\nbuild = 'make'":   "no project was detected there",
		"language = 'cobol'":            `"cobol" is not one of`,
		"tags = ['-toolexec=sh']":       "not the name of one feature or tag",
		"tset = 'go test'":              "Use one of dir, language, setup, build, test, features, tags",
		"build = 'make'\n[[project]]\n": "it has two tables",
	} {
		fixture.Write(t, u.dir, fixture.Files{"pawl.toml": "[[project]]\n" + table})
		assert.Contains(t, u.pawl(2, "detect").stderr.String(), want)
	}
}
