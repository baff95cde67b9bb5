package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (p *process) kill() {
	p.t.Helper()
	if err := p.Process.Kill(); err != nil {
		require.ErrorIs(p.t, err, os.ErrProcessDone)
	}
	p.wait()
}

func turnsAsked(model *fakemodel.Model) (turns []int) {
	for _, request := range model.Requests() {
		turns = append(turns, request.Turn())
	}
	return turns
}

func TestResumeRepeatsNoFinishedModelCall(t *testing.T) {
	u := newUser(t, quickCart(t))
	paused, pause := fakemodel.Paused(mendEdit)
	model := fakemodel.Start(t, readCart, wrongEdit, submit, paused, submit)
	run := u.ask(model)
	bustest.Receive(t, pause.Reached)
	run.kill()
	id := run.id()
	assert.Contains(t, u.pawl(0, "show", id).stdout.String(), "pawl resume  "+id)

	assert.NotEqual(t, id, u.pawl(1, "run", "--json", "make the tests pass").result().ID)
	assert.Equal(t, []int{0, 1, 2, 3}, turnsAsked(model), "a new run leaves the old goal alone")
	assert.Equal(t, contracts.Running, u.pawl(0, "show", "--json", id).result().Outcome)

	pause.Release()
	r := u.pawl(0, "resume", "--json", id).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, 6, r.Usage.ModelCalls, "one call chooses the targets")
	assert.Equal(t, []int{0, 1, 2, 3, 3, 4}, turnsAsked(model), "only the call that had no reply is made again")
	assert.Equal(t, r, u.pawl(0, "resume", "--json", id).result())
}

func TestKillsAtRandomMomentsLoseNothing(t *testing.T) {
	u := newUser(t, quickCart(t))
	model := fakemodel.Start(t, readCart, wrongEdit, submit, mendEdit, submit)
	run := u.ask(model)
	id := run.id()
	kills := 0
	random := rand.New(rand.NewPCG(1, 2))
	// Each life is a little longer on average, so the goal ends on a slow machine too.
	for life := 20 * time.Millisecond; run.stdout.String() == ""; life += life / 5 {
		time.Sleep(time.Duration(random.Int64N(int64(life))))
		run.kill()
		if run.stdout.String() == "" {
			kills++
			run = u.start("resume", "--json", id)
		}
	}
	r := u.pawl(0, "resume", "--json", "--apply", id).result()
	assert.Greater(t, kills, 5)
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, 6, r.Usage.ModelCalls, "one call chooses the targets")
	assert.IsNonDecreasing(t, turnsAsked(model))
	assert.Equal(t, mendedQuickCart(t), fixture.Read(t, u.dir))
	u.pawl(0, "ledger", "verify")
}

// sleeper returns a command that leaves a daemon, and a test for whether any of it lives.
func sleeper(t *testing.T) (command string, alive func() bool) {
	t.Helper()
	seconds := fmt.Sprint("900.", rand.Int32())
	return fmt.Sprintf("(setsid sleep %s &); sleep %[1]s", seconds), func() bool {
		processes, _ := procfs.AllProcs()
		for _, process := range processes {
			if words, _ := process.CmdLine(); strings.Join(words, " ") == "sleep "+seconds {
				return true
			}
		}
		return false
	}
}

func TestStoppingLeavesNoProcess(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, quickCart(t))
		command, alive := sleeper(t)
		model := fakemodel.Start(t, fakemodel.Call("run", "command", command))

		run := u.ask(model, "--sandbox", string(box.Kind))
		eventually(t, "the command starts", alive)
		// A terminal sends Ctrl-C to the whole process group.
		require.NoError(t, syscall.Kill(-run.Process.Pid, syscall.SIGINT))
		r := run.exits(130).result()
		assert.False(t, alive())
		assert.Equal(t, contracts.Cancelled, r.Outcome)
		assert.Equal(t, r, u.pawl(0, "show", "--json", r.ID).result())

		run = u.ask(model, "--sandbox", string(box.Kind))
		eventually(t, "the command starts", alive)
		run.kill()
		eventually(t, "the command dies with Pawl", func() bool { return !alive() })
		assert.Equal(t, contracts.Cancelled, u.pawl(0, "cancel", "--json", run.id()).result().Outcome)
		assert.Len(t, model.Requests(), 2, "cancelling does no work")
	})
}

func TestRunsShareOneHome(t *testing.T) {
	u := newUser(t, quickCart(t))
	firstTurn, firstPause := fakemodel.Paused(submit)
	secondTurn, secondPause := fakemodel.Paused(submit)
	first := u.ask(fakemodel.Start(t, rightEdit, firstTurn))
	second := u.ask(fakemodel.Start(t, readCart, wrongEdit, secondTurn))
	bustest.Receive(t, firstPause.Reached)
	bustest.Receive(t, secondPause.Reached)

	eventually(t, "show has the spend so far", func() bool { return u.pawl(0, "show", "--json", second.id()).result().Usage.ModelCalls == 3 })
	listed := u.pawl(0, "list").stdout.String()
	assert.Equal(t, 2, strings.Count(listed, " running "), listed)
	assert.NotContains(t, listed, "interrupted")

	u.pawl(0, "cancel", second.id())
	assert.Equal(t, contracts.Cancelled, second.exits(130).result().Outcome)

	follower := u.start("resume", "--json", first.id())
	follower.says("edit cart.go")
	firstPause.Release()
	assert.Equal(t, contracts.Verified, first.exits(0).result().Outcome)
	assert.Equal(t, first.result(), follower.exits(0).result())
	assert.Contains(t, u.pawl(1, "cancel", first.id()).stderr.String(), "already ended")
	u.pawl(0, "ledger", "verify")
}

func TestAGoalOutlivesTheLedgerAndTheCache(t *testing.T) {
	u := newUser(t, quickCart(t))
	r := u.ask(fakemodel.Start(t, rightEdit, submit)).exits(0).result()
	require.NoError(t, os.Remove(filepath.Join(u.state(), "ledger.db")))
	u.env = append(u.env, "XDG_CACHE_HOME="+t.TempDir())
	assert.Equal(t, r, u.pawl(0, "resume", "--json", r.ID).result())
	assert.Equal(t, r, u.pawl(0, "show", "--json", r.ID).result())
	assert.Contains(t, u.pawl(0, "diff", r.ID).stdout.String(), "+\tif total >= freeShippingFrom {")
}
