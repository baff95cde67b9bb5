package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// agentSession plays a coding agent that calls its hook.
type agentSession struct {
	*user
	// lifeline is a pipe that every process of the hook's inherits, so that the test can wait for the last of them.
	lifeline *os.File
}

// hookReply is what Claude Code reads.
type hookReply struct{ Decision, Reason, SystemMessage string }

func newAgentSession(t *testing.T, files fixture.Files) *agentSession {
	t.Helper()
	u := newUser(t, files)
	fixture.Commit(t, u.dir)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, writer.Close())
		_, err := io.ReadAll(reader)
		require.NoError(t, err)
	})
	return &agentSession{user: u, lifeline: writer}
}

func (a *agentSession) send(event string, args ...string) *process {
	a.t.Helper()
	p := a.prepare("pawl", append([]string{"hook"}, args...)...)
	p.Stdin = strings.NewReader(event)
	p.ExtraFiles = []*os.File{a.lifeline}
	return p.start()
}

func (a *agentSession) event(name string) string {
	return string(contracts.JSONOf(map[string]any{"hook_event_name": name, "session_id": "one", "cwd": a.dir, "stop_hook_active": false}))
}

func (a *agentSession) begin() {
	a.t.Helper()
	assert.JSONEq(a.t, "{}", a.send(a.event("SessionStart"), "claude").exits(0).stdout.String())
}

func (a *agentSession) stop(flags ...string) hookReply {
	a.t.Helper()
	return decode[hookReply](a.send(a.event("Stop"), append([]string{"claude"}, flags...)...).exits(0))
}

func (a *agentSession) edit(name, text string) {
	a.t.Helper()
	fixture.Write(a.t, a.dir, fixture.Files{name: text})
}

func (a *agentSession) goals() []contracts.Result {
	a.t.Helper()
	return decode[[]contracts.Result](a.pawl(0, "list", "--json"))
}

func TestTheHookBlocksAnAgentUntilItMendsWhatItBroke(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	a.begin()
	assert.Zero(t, a.stop())
	assert.Len(t, a.goals(), 1, "the base is measured, and a turn that changed nothing starts no goal")

	// A commit hides nothing, since the base is the tree at the start.
	a.edit("greeting.txt", "Goodbye\n")
	fixture.Commit(t, a.dir)
	reply := a.stop()
	assert.Equal(t, "block", reply.Decision)
	assert.Contains(t, reply.Reason, "the greeting is wrong")

	a.edit("greeting.txt", greeter(t)["greeting.txt"])
	a.edit("notes.txt", "A harmless change.\n")
	assert.Zero(t, a.stop())
}

func TestEachStopDismissesTheGoalOfTheOneBefore(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	dismissed := func() string {
		notes, err := os.ReadFile(filepath.Join(a.home, "state", "dashboard.json"))
		require.NoError(t, err)
		return string(notes)
	}
	a.begin()
	a.edit("greeting.txt", "Goodbye\n")
	a.stop()
	broken := a.goals()[0].ID

	a.edit("greeting.txt", greeter(t)["greeting.txt"])
	a.stop()
	assert.Contains(t, dismissed(), broken)

	a.edit("greeting.txt", "Goodbye\n")
	a.stop()
	assert.NotContains(t, dismissed(), broken, "the agent is back at that tree")
}

func TestTheHookBlocksOneTreeTwiceAndThenTellsTheUser(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	a.begin()
	a.edit("greeting.txt", "Goodbye\n")
	assert.Equal(t, "block", a.stop().Decision)
	assert.Equal(t, "block", a.stop().Decision)

	reply := a.stop()
	assert.Empty(t, reply.Decision)
	assert.Contains(t, reply.SystemMessage, "its work does not pass")
	assert.Zero(t, a.stop(), "the user is told once")
	assert.Len(t, a.goals(), 2)
}

func TestWhatFailedAtTheStartOfASessionBlocksNothing(t *testing.T) {
	a := newAgentSession(t, twoGreetings(t))
	a.edit("greeting.txt", "The user's own unfinished work\n")
	a.begin()
	a.edit("notes.txt", "The agent's work.\n")
	assert.Zero(t, a.stop())
}

// twoGreetings is the greeter with a second test, so that one still passes when the other fails.
func twoGreetings(t *testing.T) fixture.Files {
	t.Helper()
	return edited(t, greeter(t), "run-tests.sh", "</testcase></testsuite>", `</testcase><testcase name="other"/></testsuite>`)
}

func TestWithNoStartEventTheHookJudgesAgainstHeadAndSaysSo(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	a.edit("greeting.txt", "Goodbye\n")
	reply := a.stop()
	assert.Equal(t, "block", reply.Decision)
	assert.Contains(t, reply.SystemMessage, "against HEAD")
}

func TestTheHookLeavesAChangedExpectationToTheUser(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	a.begin()
	a.edit("greeting.txt", "Welcome\n")
	a.edit("cases/greeting", "Welcome\n")
	reply := a.stop()
	assert.Empty(t, reply.Decision)

	command := regexp.MustCompile(`pawl approve (\w+)`).FindStringSubmatch(reply.SystemMessage)
	require.NotNil(t, command, reply.SystemMessage)
	r := a.pawl(0, "show", "--json", command[1]).result()
	require.NotNil(t, r.Approval)
	a.pawl(0, "approve", r.ID, "--digest", r.Approval.Digest)
}

func TestAFaultOfTheHooksOwnTellsTheUserAndBlocksNothing(t *testing.T) {
	a := newAgentSession(t, edited(t, greeter(t), "pawl.toml", "sh run-tests.sh", "no-such-runner"))
	a.begin()
	a.edit("greeting.txt", "Goodbye\n")
	reply := a.stop()
	assert.Empty(t, reply.Decision)
	assert.Contains(t, reply.SystemMessage, "no-such-runner")

	reply = decode[hookReply](a.send("not JSON", "claude").exits(0))
	assert.Empty(t, reply.Decision)
	assert.Contains(t, reply.SystemMessage, "as a JSON object")
}

func TestAVerdictThatComesTooLateIsReadyAtTheNextStop(t *testing.T) {
	a := newAgentSession(t, edited(t, greeter(t), "pawl.toml", "sh run-tests.sh", "sleep 1; sh run-tests.sh"))
	a.begin()
	a.edit("greeting.txt", "Goodbye\n")
	reply := a.stop("--wait=500ms")
	assert.Empty(t, reply.Decision)
	command := regexp.MustCompile(`still being judged.*pawl watch (\w+)`).FindStringSubmatch(reply.SystemMessage)
	require.NotNil(t, command, reply.SystemMessage)

	a.pawl(1, "watch", command[1])
	assert.Equal(t, "block", a.stop("--wait=500ms").Decision)
}

func TestTwoHooksThatAnswerOneStopJudgeOnce(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	a.begin()
	a.edit("greeting.txt", "Goodbye\n")
	// Cursor runs its own hook and Claude Code's, and gives both its own event.
	event := map[string]any{"hook_event_name": "stop", "conversation_id": "one", "workspace_roots": []string{a.dir}, "status": "completed"}
	own := a.send(string(contracts.JSONOf(event)), "cursor")
	other := a.send(string(contracts.JSONOf(event)), "claude")

	assert.Contains(t, decode[map[string]string](own.exits(0))["followup_message"], "the greeting is wrong")
	assert.Equal(t, "block", decode[hookReply](other.exits(0)).Decision)
	assert.Len(t, a.goals(), 2, "one goal measures the base, and one judges the change")
}

func TestDoctorSaysWhetherTheHookIsInPlaceAndHasRun(t *testing.T) {
	a := newAgentSession(t, greeter(t))
	programs := t.TempDir()
	require.NoError(t, os.Symlink(self(t), filepath.Join(programs, "pawl")))
	a.user = a.with("PATH=" + programs + ":" + os.Getenv("PATH"))
	doctor := func() string { return strings.Join(strings.Fields(a.pawl(0, "doctor").stdout.String()), " ") }
	assert.Contains(t, doctor(), "none is installed here")

	a.pawl(0, "hook", "install", "claude")
	assert.Contains(t, fixture.Read(t, a.dir)[".claude/settings.json"], `"command": "pawl hook claude"`)
	assert.Contains(t, a.pawl(0, "hook", "install", "Claude").stdout.String(), "already")
	assert.Contains(t, doctor(), "has not run yet")

	a.begin()
	assert.Contains(t, doctor(), "last ran at")

	a.pawl(0, "hook", "uninstall", "claude")
	assert.Empty(t, fixture.Git(t, a.dir, "status", "--porcelain"))
	assert.Contains(t, a.pawl(2, "hook", "install", "emacs").stderr.String(), "name one of claude, codex")
}
