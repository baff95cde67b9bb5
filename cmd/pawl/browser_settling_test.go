package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// These tests are about what a person answers, approves and goes on with. Their scenes are in testdata/browser/settling.cjs.

// underHousePolicy has the user's goals ask before they run date or write a LICENSE.
func underHousePolicy(u *user) *user {
	fixture.Write(u.t, u.home, fixture.Files{".config/pawl/policies/house.star": housePolicy})
	return u
}

// failingUntil is a turn of a provider that refuses the key until it is mended.
func failingUntil(isMended *atomic.Bool, turn fakemodel.Turn) fakemodel.Turn {
	return func(w http.ResponseWriter, r *http.Request) {
		if !isMended.Load() {
			http.Error(w, `{"error":{"message":"this key has been revoked"}}`, http.StatusUnauthorized)
			return
		}
		turn(w, r)
	}
}

func TestReasonsAndAnswersInABrowser(t *testing.T) {
	u := underHousePolicy(newBrowsingUser(t, answerProject()))
	model := fakemodel.Start(t,
		fakemodel.Call("run", "command", "date \"+%Y\" > year &&\n  echo \"<b>done</b>\""),
		fakemodel.Call("run", "command", "seq 1 300 > LICENSE; echo oui > données.txt"),
		fakemodel.Call("ask_user", "question", "Which number?"),
		rightAnswer, submit,
	)
	id := u.ask(model).exits(4).result().ID

	b := u.openTab()
	b.play("settling.rejectCommand", id)
	b.play("settling.approveChange")
	b.play("settling.answerQuestion")

	r := u.show(id)
	assert.Equal(t, []string{"LICENSE", "answer.txt", "données.txt"}, r.Files)
	require.Len(t, r.Remarks, 2)
	assert.Equal(t, "We <b>never</b> stamp years", r.Remarks[0].Text)
	assert.Equal(t, contracts.Remark{Act: "answer", About: "Which number?", Text: "Forty-two,\nof course"}, r.Remarks[1])
}

func TestStepsOnAPhoneInABrowser(t *testing.T) {
	u := newBrowsingUser(t, nil)
	offsite := u.in("offsite", example(t, "offsite"))
	id := offsite.pawl(4, "run", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "Organise the offsite").id()
	u.openTab().play("settling.reportSteps", id)
	notes := []contracts.Remark{
		{Act: "done", About: "step hall", Text: "The Old Mill, for 20"},
		{Act: "skip", About: "step lunch", Text: "half a thought"},
	}
	assert.Equal(t, notes, u.show(id).Remarks)
}

func TestAPlanIsReviewedInABrowser(t *testing.T) {
	u := newBrowsingUser(t, names)
	firstTurns := [2]fakemodel.Turn{writes("a.txt", "ann\n"), writes("b.txt", "bob\n")}
	planner := threeSteps(t, firstTurns, []fakemodel.Turn{submit}, []fakemodel.Turn{submit})
	id := u.ask(planner, "--plan=graph", "--review").exits(4).result().ID
	u.openTab().play("settling.reviewPlan", id)
}

func TestAnErrorIsContinuedInABrowser(t *testing.T) {
	u := newBrowsingUser(t, answerProject())
	var isMended atomic.Bool
	model := fakemodel.Start(t, rightAnswer, failingUntil(&isMended, submit), writes("why.txt", "because\n"), submit)
	failed := u.ask(model).exits(3).result().ID
	isMended.Store(true)

	b := u.openTab()
	b.play("settling.continueError", failed)
	b.play("settling.followUp")

	all := u.listed()
	require.Len(t, all, 3, "a double click starts one goal")
	assert.Equal(t, failed, all[1].Continues)
	assert.Equal(t, all[1].ID, all[0].Continues)
	assert.Equal(t, []string{"answer.txt", "why.txt"}, all[0].Files)
	assert.Contains(t, told(model), "Now say why")
}

// nightsWork leaves a batch of eight goals as a night might: some have passed, and most need a person.
func nightsWork(u *user, isMended *atomic.Bool) {
	t := u.t
	declared := []map[string]string{{"test": "*", "why": "The greeting is meant to change."}}
	model := fakemodel.Cast(t,
		fakemodel.On("Bump the answer", failingUntil(isMended, rightAnswer), submit),
		fakemodel.On("Mend the answer", rightAnswer, submit),
		fakemodel.On("Pick a number", fakemodel.Call("ask_user", "question", "Should it be 42, or 43?"), rightAnswer, submit),
		fakemodel.On("Stamp the release", fakemodel.Call("run", "command", "date +%Y > year"), rightAnswer, submit),
		fakemodel.On("Welcome the guests", fakemodel.Call("run", "command", reworder),
			fakemodel.Call("submit", "summary", "It now says Welcome.", "test_changes", declared)),
	)
	var goals []string
	add := func(goal, folder string, files fixture.Files) {
		goals = append(goals, fmt.Sprintf(`{"goal": %q, "workspace": %q, "batch": "night"}`, goal, u.in(folder, files).dir))
	}
	for _, folder := range []string{"billing", "search", "shop"} {
		add("Bump the answer in "+folder, folder, answerProject())
	}
	add("Mend the answer", "mail", answerProject())
	add("Mend the answer too", "maps", answerProject())
	add("Pick a number", "quiz", answerProject())
	add("Stamp the release", "site", answerProject())
	add("Welcome the guests", "lobby", greeter(t))
	fixture.Write(t, u.dir, fixture.Files{"night.jsonl": strings.Join(goals, "\n")})
	u.pawl(3, slices.Concat([]string{"submit", "--wait", "night.jsonl"}, model.Flags())...)
}

func TestTheMorningAfterInABrowser(t *testing.T) {
	u := underHousePolicy(newBrowsingUser(t, nil))
	var isMended atomic.Bool
	nightsWork(u, &isMended)
	u.in("porch", greeter(t)).pawl(1, "run", "--agent", reworder, "Reword the greeting")
	u.in("attic", answerProject()).pawl(1, "run", "--model=none", "Tidy the attic")
	killed, pause := killedAtFirstTurn(u.in("cellar", answerProject()))
	killed()
	pause.Release()
	isMended.Store(true)

	b := u.openTab()
	b.play("settling.readTheMorning")
	b.play("settling.settleTheMorning")

	passed := lists.Only(u.listed(), func(r contracts.Result) bool { return r.Outcome.ExitCode(false) == 0 })
	assert.Len(t, passed, 10, "the batch, the approved change and the goal that was resumed")
}
