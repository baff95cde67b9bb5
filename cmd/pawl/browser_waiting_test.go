package main

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// These tests are about goals that no terminal runs. Their scenes are in testdata/browser/waiting.cjs.

// killedAtFirstTurn starts a goal on answerProject whose model hangs, and returns what kills the goal's process.
func killedAtFirstTurn(u *user) (kill func(), pause fakemodel.Pause) {
	turn, pause := fakemodel.Paused(rightAnswer)
	run := u.ask(fakemodel.Start(u.t, turn, submit))
	<-pause.Reached
	return func() {
		require.NoError(u.t, run.Process.Kill())
		run.wait()
	}, pause
}

// A command waits out a timer that is under a minute away, so only a longer one shows that the dashboard ends it.
func TestALongWaitEndsInABrowser(t *testing.T) {
	needsBrowser(t)
	u := &user{t: t, home: t.TempDir()}
	u.env = cleanEnvironment(t, u.home)
	offsite := u.in("offsite", edited(t, example(t, "offsite"), "plan.yaml", "for: 48h", "for: 70s"))
	id := offsite.pawl(4, "run", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "Organise the offsite").id()
	b := u.openTab()
	b.play("waiting.startWait", id)
	// The timer is started before the other tests are, so that they run while it does.
	t.Parallel()
	b.play("waiting.waitEnds")
}

func TestAKilledGoalIsInterruptedInABrowser(t *testing.T) {
	u := newBrowsingUser(t, answerProject())
	kill, pause := killedAtFirstTurn(u)
	b := u.openTab()
	id := u.listed()[0].ID
	b.play("waiting.watchRunning", id)
	kill()
	pause.Release()
	b.play("waiting.resumeInterrupted")
	assert.Equal(t, contracts.Verified, u.show(id).Outcome)
}

func TestAQuestionExpiresInABrowser(t *testing.T) {
	u := underHousePolicy(newBrowsingUser(t, answerProject()))
	b := u.openTab()
	b.play("waiting.openFirstPage")
	model := fakemodel.Start(t, fakemodel.Call("run", "command", "date > when"), rightAnswer, submit)
	asked := u.ask(model, "--approval-timeout=15s").exits(4).result()
	b.play("waiting.approveTooLate", asked.ID)

	r := u.show(asked.ID)
	assert.Equal(t, []string{"answer.txt"}, r.Files, "the command never ran")
	assert.WithinDuration(t, asked.Question.Expires, r.Ended, 30*time.Second)
}

func TestAnApprovedGoalOutlastsTheDashboardInABrowser(t *testing.T) {
	u := underHousePolicy(newBrowsingUser(t, answerProject()))
	second, secondPause := fakemodel.Paused(rightAnswer)
	third, thirdPause := fakemodel.Paused(submit)
	model := fakemodel.Start(t, fakemodel.Call("run", "command", "date > when"), second, third)
	id := u.ask(model).exits(4).result().ID

	b := u.openTab()
	b.play("waiting.approve", id)
	<-secondPause.Reached
	b.restartDashboard(syscall.SIGINT)
	secondPause.Release()
	b.play("waiting.reach", id, "running")
	<-thirdPause.Reached
	b.restartDashboard(syscall.SIGKILL)
	thirdPause.Release()
	b.play("waiting.reach", id, "verified")
	assert.Equal(t, []string{"answer.txt", "when"}, u.show(id).Files)
}
