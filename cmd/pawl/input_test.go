package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestBadInputGetsOneClearMessage(t *testing.T) {
	const stale = "--- a/cart.go\n+++ b/cart.go\n@@ -1,2 +1,2 @@\n-no such line\n+other\n context\n"
	model := "--model=openai-compatible/m --base-url=http://127.0.0.1:1/v1"
	for name, c := range map[string]struct {
		files     fixture.Files
		env, args string
		want      string
	}{
		"no goal":           {args: "run", want: `goal: it is empty. Say what should be done`},
		"a long goal":       {args: "run " + strings.Repeat("x", 20_001), want: "the limit is 20000"},
		"a missing folder":  {args: "run -C nowhere fix", want: "nowhere does not exist: name an existing folder with -C"},
		"a file as folder":  {args: "run -C cart.go fix", want: "cart.go is a file"},
		"a stale patch":     {files: fixture.Files{"p.diff": stale}, args: "gate --patch p.diff", want: "does not apply (patch failed: cart.go:1"},
		"prose as a patch":  {files: fixture.Files{"p.diff": "hello\n"}, args: "gate --patch p.diff", want: "Make it again with git diff"},
		"a missing patch":   {args: "gate --patch p.diff", want: "p.diff: no such file"},
		"nothing to judge":  {args: "gate", want: "either --patch FILE, or --base"},
		"out over patch":    {files: fixture.Files{"p.diff": stale}, args: "gate --patch p.diff --out ./p.diff", want: "would overwrite the patch"},
		"refs without git":  {args: "gate --base main", want: "need a git repository"},
		"a misspelt key":    {files: fixture.Files{"pawl.toml": "\nmax_turn = 3\n"}, args: "run fix", want: `pawl.toml: line 2: "max_turn" is not a key of this file. Use one of`},
		"a workspace's URL": {files: fixture.Files{"pawl.toml": "base_url = 'http://x'\n"}, args: "detect", want: `"base_url" is not a key`},
		"a zero budget":     {args: "run --max-turns 0 fix", want: "above 0"},
		"a bad variable":    {env: "PAWL_TIMEOUT=soon", args: "run fix", want: "PAWL_TIMEOUT: it must be a duration such as 90s"},
		"an unknown price":  {args: "run --max-cost 1 " + model + " fix", want: "the price of openai-compatible/m is unknown"},
		"a model's address": {args: "run --model openai-compatible/m fix", want: "--base-url"},
		"a bad sandbox":     {args: "run --sandbox jail fix", want: `"jail" is not one of auto,`},
		"a bad language":    {args: "run --language cobol fix", want: `"cobol" is not one of go, python`},
		"nowhere for out":   {args: "run --out no/p.diff fix", want: "there is no folder no"},
		"a branch, no git":  {args: "run --branch b fix", want: "--branch needs a git repository"},
		"an unknown goal":   {args: "show ../x", want: "pawl list shows the ids"},
		"an unknown flag":   {args: "run --fast fix", want: "See pawl run --help"},
		"a lone service":    {args: "serve verifier", want: "set PAWL_NATS_URL"},
	} {
		t.Run(name, func(t *testing.T) {
			files := example(t, "logic-bug").With(c.files)
			u := newUser(t, files)
			u.env = append(u.env, strings.Fields(c.env)...)
			p := u.pawl(2, strings.Fields(c.args)...)
			assert.Contains(t, p.stderr.String(), c.want)
			assert.Equal(t, 1, strings.Count(p.stderr.String(), "pawl: "))
			assert.Empty(t, p.stdout.String())
			assert.Equal(t, files, fixture.Read(t, u.dir))
			assert.NoDirExists(t, filepath.Join(u.state(), "goals"))
		})
	}
}

func TestAnOversizeWorkspaceIsRefused(t *testing.T) {
	u := newUser(t, example(t, "logic-bug").With(fixture.Files{"data.bin": ""}))
	require.NoError(t, os.Truncate(filepath.Join(u.dir, "data.bin"), snapshot.MaxBytes+1))
	assert.Regexp(t, `over the size limit of 512 MiB; data.bin alone .* \.gitignore`, u.pawl(2, "run", "fix").stderr.String())
	fixture.Write(t, u.dir, fixture.Files{".gitignore": "data.bin\n"})
	assert.Contains(t, u.pawl(0, "detect").stdout.String(), "going by go.mod")
}

func TestAMissingToolchainIsTheEnvironments(t *testing.T) {
	u := newUser(t, example(t, "logic-bug"))
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(git, filepath.Join(u.home, "git")))
	u.env = append(u.env, "PATH="+u.home, "PAWL_SANDBOX=none")
	r := u.pawl(3, "run", "--json", "fix").result()
	assert.Equal(t, contracts.ReasonEnvironment, r.Reason)
	assert.Contains(t, r.Detail, "go toolchain is not on the PATH. Install Go")
	assert.Regexp(t, `FAIL +go +the go toolchain is not on the PATH`, u.pawl(3, "doctor").stdout.String())
}

func TestAWorkspaceWithNothingToCheck(t *testing.T) {
	r := newUser(t, fixture.Files{"notes.txt": "hello\n"}).pawl(3, "run", "--json", "fix").result()
	assert.Equal(t, contracts.Errored, r.Outcome)
	assert.Contains(t, r.Detail, "nothing to check")
}

func TestSettingsComeInOrder(t *testing.T) {
	u := newUser(t, example(t, "logic-bug").With(fixture.Files{"pawl.toml": "\ufeffmax_turns = 30\r\nmax_tokens = 900\r\ntimeout = \"30m\"\r\n"}))
	fixture.Write(t, u.home, fixture.Files{".config/pawl/config.toml": "max_turns = 40\nmax_tokens = 800\n"})
	u.env = append(u.env, "PAWL_TIMEOUT=20m")
	r := u.pawl(1, "run", "--json", "fix").result()
	assert.EqualValues(t, 30, r.Certificate.Budgets.Turns.Limit, "the workspace tightens")
	assert.EqualValues(t, 800, r.Certificate.Budgets.Tokens.Limit, "and cannot loosen")
	assert.Contains(t, strings.Join(r.Notes, " "), "max_tokens: 900 is above the operator's limit of 800")
	assert.EqualValues(t, 20*60, r.Certificate.Budgets.Seconds.Limit, "a variable outranks the workspace")
	r = u.pawl(1, "run", "--json", "--timeout=25m", "fix").result()
	assert.EqualValues(t, 25*60, r.Certificate.Budgets.Seconds.Limit, "a flag outranks a variable")
}
