package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const housePolicy = `def check_file_write(path, content):
    if path.endswith(".env"):
        return deny("no .env files")
    return prompt("it is the licence") if path == "LICENSE" else allow()

def check_command(cmd):
    return prompt("it says when") if cmd.startswith("date") else allow()
`

var rightAnswer = fakemodel.Call("write_file", "path", "answer.txt", "content", "42\n")

func governed(t *testing.T, files fixture.Files) *user {
	t.Helper()
	u := newUser(t, files)
	fixture.Write(t, u.home, fixture.Files{".config/pawl/policies/house.star": housePolicy})
	return u
}

func TestNothingWritesWhatThePolicyDenies(t *testing.T) {
	files := answerProject().With(fixture.Files{".gitignore": "ignored.env\n"})
	u := governed(t, files)
	tries := []fakemodel.Turn{
		fakemodel.Call("write_file", "path", ".env", "content", "A=1"),
		fakemodel.Call("write_file", "path", "ignored.env", "content", "A=1"),
		fakemodel.Call("run", "command", "touch beside; echo A=1 > .en''v"),
		fakemodel.Call("run", "command", "ln -s .env link; echo A=1 > link"),
		fakemodel.Call("run", "command", "echo A=1 > ignored.env"),
		fakemodel.Call("move_file", "from", "answer.txt", "to", "sub/.env"),
		fakemodel.Call("use_tool", "name", "apply_diff", "arguments", map[string]string{"diff": "--- /dev/null\n+++ b/.env\n@@\n+A=1\n"}),
	}
	model := fakemodel.Start(t, append(tries, rightAnswer, submit)...)
	assert.Equal(t, []string{"answer.txt"}, u.ask(model).exits(0).result().Files)
	for _, request := range model.Requests()[1 : len(tries)+1] {
		assert.Contains(t, request.Last(), "no .env files (house.star)")
	}

	agent := `echo 42 > answer.txt; grep -q "no .env files" || echo A=1 > .env`
	assert.Equal(t, []string{"answer.txt"}, u.pawl(0, "run", "--json", "go", "--agent", agent).result().Files)
	vetoed := u.gate(files, files.With(fixture.Files{"answer.txt": "42\n", ".env": "A=1\n"}), "--allow-path=**").exits(1).result()
	barrier := contracts.Veto{Kind: contracts.Barrier, Subject: ".env", Detail: "no .env files (house.star)", Path: ".env"}
	assert.Equal(t, []contracts.Veto{barrier}, vetoed.Vetoes)

	fixture.Write(t, u.home, fixture.Files{".config/pawl/policies/other.star": "x = 1\ndef check_command(cmd)\n"})
	assert.Contains(t, u.pawl(2, "run", "go").stderr.String(), "other.star:")
}

func TestApprovalsOutlastTheRun(t *testing.T) {
	u := governed(t, answerProject())
	stamp := fakemodel.Call("run", "command", "true && date -d @0 +%Y > year")
	model := fakemodel.Start(t, stamp, stamp, fakemodel.Call("write_file", "path", "LICENSE", "content", "mine\n"),
		fakemodel.Call("ask_user", "question", "Which number?"), rightAnswer, submit)
	waiting := u.ask(model).exits(4).result()
	id := waiting.ID
	assert.Equal(t, contracts.Waiting, waiting.Outcome)
	assert.Contains(t, waiting.Question.Text, `it says when (house.star). Allow run {"command":"true && date`)
	assert.Equal(t, waiting.Question, u.pawl(4, "resume", "--json", id).result().Question)
	assert.Contains(t, u.pawl(0, "show", id).stdout.String(), "pawl approve "+id)
	u.pawl(2, "answer", id, "yes")

	again := u.pawl(4, "approve", "--json", id).result()
	assert.NotEqual(t, waiting.Question.Digest, again.Question.Digest, "the same call on another draft is another action")
	u.pawl(1, "approve", id, "--digest", string(waiting.Question.Digest))
	u.pawl(4, "reject", id, "once is enough")
	assert.Contains(t, u.pawl(0, "diff", id).stdout.String(), "+mine\n")
	u.pawl(4, "approve", id)
	r := u.pawl(0, "answer", "--json", id, "forty-two").result()
	assert.Equal(t, []string{"LICENSE", "answer.txt", "year"}, r.Files)
	assert.Len(t, r.Responses, 4)
	require.Len(t, model.Requests(), 6)
	assert.Contains(t, model.Requests()[2].Last(), "once is enough")
	assert.Contains(t, model.Requests()[4].Last(), "forty-two")
	u.pawl(1, "approve", id)
	u.pawl(0, "ledger", "verify")
}

func TestAnApprovalExpires(t *testing.T) {
	u := governed(t, answerProject())
	model := fakemodel.Start(t, fakemodel.Call("run", "command", "date > when"), rightAnswer, submit)
	waiting := u.ask(model, "--approval-timeout=5s").exits(4).result()
	time.Sleep(time.Until(waiting.Question.Expires))
	assert.Contains(t, u.pawl(1, "approve", waiting.ID).stderr.String(), "expired")
	assert.Equal(t, []string{"answer.txt"}, u.pawl(0, "resume", "--json", waiting.ID).result().Files)

	assert.Equal(t, contracts.Cancelled, u.pawl(0, "cancel", "--json", u.ask(model).exits(4).result().ID).result().Outcome)
}

func TestAnOutsideAgentIsLoopedUnderTheGate(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, answerProject())
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "42") }))
		t.Cleanup(server.Close)
		fixture.Write(t, u.home, fixture.Files{"private": "decoy", "agent/bin/my-agent": `#!/bin/bash
set -e; cmp - "$PAWL_PROMPT_FILE"; grep -q "find the answer" "$PAWL_PROMPT_FILE"
[ "$GRANTED" = granted-value ]; [ -z "$WITHHELD" ]; [ -z "$(cat ` + u.home + `/private)" ]; [ -z "$(git status --short)" ]
echo history > .aider.chat.history.md
if [ ! -e ~/seen ]; then touch ~/seen; echo 40 > answer.txt; git commit -qam guess; exit 1; fi
grep -q Rejected "$PAWL_PROMPT_FILE"; grep -q 40 answer.txt
exec 3<> /dev/tcp/127.0.0.1/$1; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n 1 <&3 > answer.txt
`})
		u.env = append(u.env, "GRANTED=granted-value", "WITHHELD=1")
		run := func(code int, agent string, flags ...string) contracts.Result {
			args := []string{"run", "--json", "find the answer", "--sandbox", string(box.Kind), "--agent", agent, "--agent-env=GRANTED"}
			return u.pawl(code, append(args, flags...)...).result()
		}
		port := strings.TrimPrefix(server.URL, "http://127.0.0.1:")
		r := run(0, "my-agent "+port, "--agent-path", u.home+"/agent", "--allow-host", server.Listener.Addr().String())
		assert.Equal(t, []string{"answer.txt"}, r.Files)
		assert.Equal(t, contracts.Usage{Unknown: true}, r.Usage)

		timedOut := run(3, "echo key $GRANTED; sleep 900", "--agent-timeout=3s")
		assert.Regexp(t, `(?s)timed out after 3s and edited nothing.*key \[redacted\]`, timedOut.Detail)
		assert.Contains(t, run(1, "echo more >> notes", "--max-rounds=2").Detail, "2 rounds ran out")
	})
}

func TestABundleChangesThePrompts(t *testing.T) {
	u := newUser(t, answerProject())
	const section = `---
id: bootstrap/role
version: 2
role: system
required: true
max_bytes: 256
vars:
  domain_id: { type: "BoundedText<64>" }
---
You are a careful {{domain_id}} worker.
`
	bundle := fixture.Dir(t, fixture.Files{"bootstrap/role.md": section})
	u.pawl(0, "prompts", "manifest", bundle)
	u.pawl(0, "prompts", "lint", "--bundle", bundle)
	rendered := u.pawl(0, "prompts", "render", "bootstrap", "--bundle", bundle, "--var", "domain_id=x").stdout.String()
	assert.Contains(t, rendered, "careful x worker.\n\nWhen you submit")
	model := fakemodel.Start(t, giveUp)
	u.ask(model, "--bundle", bundle).exits(1)
	assert.Contains(t, model.Requests()[0].Messages[0].Content, "You are a careful coding worker.")
	assert.Regexp(t, `"model":"openai-compatible/scripted","prompt":"sha256:\w{64}"`, fixture.Read(t, u.state())["ledger.db"])

	fixture.Write(t, bundle, fixture.Files{"bootstrap/role.md": section + "Hurry.\n"})
	assert.Contains(t, u.pawl(1, "prompts", "lint", "--bundle", bundle).stderr.String(), "stale for bootstrap/role")
	u.ask(model, "--bundle", bundle).exits(2)
}
