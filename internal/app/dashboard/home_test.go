package dashboard

import (
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func endedAs(outcome contracts.Outcome, reason contracts.Reason, detail string) contracts.Result {
	return contracts.Result{Outcome: outcome, Reason: reason, Detail: detail, Ended: time.Now()}
}

func asking(kind contracts.QuestionKind, expires time.Time) contracts.Result {
	return contracts.Result{Outcome: contracts.Waiting, Question: &contracts.Question{Kind: kind, Expires: expires}}
}

func withStep(executor contracts.Executor, state contracts.StepState) contracts.Result {
	step := contracts.LiveStep{Step: contracts.Step{Executor: executor}, Progress: contracts.Progress{State: state}}
	return contracts.Result{Outcome: contracts.Waiting, World: &contracts.World{Steps: []contracts.LiveStep{step}}}
}

func TestWhereAGoalStandsAndWhatItNeeds(t *testing.T) {
	begun := contracts.Result{Outcome: contracts.Running, Head: "sha256:1"}
	failed := endedAs(contracts.Errored, contracts.ReasonProvider, "")
	longAgo := failed
	longAgo.Ended = time.Now().Add(-recentFor)
	toApprove := endedAs(contracts.Rejected, contracts.ReasonVetoed, "")
	toApprove.Approval = &contracts.Approval{}
	takenUp := goals.Note{IsTakenUp: true}

	for name, c := range map[string]struct {
		result contracts.Result
		known  circumstances
		state  state
		need   need
	}{
		"running":               {begun, circumstances{}, running, ""},
		"killed":                {begun, circumstances{isStalled: true}, interrupted, needsResuming},
		"never begun":           {contracts.Result{Outcome: contracts.Running}, circumstances{isStalled: true}, notStarted, needsResuming},
		"taken up":              {begun, circumstances{isStalled: true, note: takenUp}, queued, ""},
		"taken up, with no key": {begun, circumstances{isStalled: true, note: takenUp, obstacle: "no key"}, interrupted, needsResuming},
		"a held call":           {asking(contracts.ApproveCall, time.Time{}), circumstances{}, waiting, needsApproval},
		"stuck":                 {asking(contracts.NeedAdvice, time.Time{}), circumstances{}, waiting, needsAnswer},
		"expired":               {asking(contracts.NeedAnswer, time.Unix(1, 0)), circumstances{}, expired, ""},
		"a person's step":       {withStep(contracts.ByHuman, contracts.StepReady), circumstances{}, waiting, needsSteps},
		"a timer":               {withStep(contracts.ByWaiting, contracts.StepActive), circumstances{}, waiting, ""},
		"an error":              {failed, circumstances{}, ended, needsRetry},
		"an error, continued":   {failed, circumstances{continuation: "next"}, ended, ""},
		"an error, dismissed":   {failed, circumstances{note: goals.Note{IsDismissed: true}}, ended, ""},
		"an old error":          {longAgo, circumstances{}, ended, ""},
		"changes to tests":      {toApprove, circumstances{}, ended, needsApproval},
		"approved":              {toApprove, circumstances{note: goals.Note{Successor: "next"}}, ended, ""},
	} {
		c.known.now = time.Now()
		e := entryOf(c.result, c.known)
		assert.Equal(t, c.state, e.State, name)
		assert.Equal(t, c.need, e.Need, name)
	}
}

func TestAPagesVersionChangesWhenItsGoalIsKilled(t *testing.T) {
	goal := contracts.Result{Outcome: contracts.Running, Head: "sha256:1"}
	assert.NotEqual(t, versionOf(entryOf(goal, circumstances{})), versionOf(entryOf(goal, circumstances{isStalled: true})))
}

func TestGoalsThatEndedAlikeAreGrouped(t *testing.T) {
	vetoed := func(kind contracts.VetoKind, test string) contracts.Result {
		r := endedAs(contracts.Rejected, contracts.ReasonVetoed, "Vetoed: "+test)
		r.Vetoes = []contracts.Veto{{Kind: kind, Subject: test}}
		return r
	}
	results := []contracts.Result{
		0:  endedAs(contracts.Verified, "", ""),
		1:  endedAs(contracts.Verified, "", "a.py was not measured."),
		2:  endedAs(contracts.Errored, contracts.ReasonProvider, "a/b failed: HTTP 401: request req_81f was refused"),
		3:  endedAs(contracts.Errored, contracts.ReasonProvider, "a/b failed: HTTP 429: request req_11a was refused"),
		4:  endedAs(contracts.Errored, contracts.ReasonProvider, "a/c failed: HTTP 401: request req_07c was refused\nat noon"),
		5:  endedAs(contracts.Errored, contracts.ReasonEnvironment, `cannot clone https://git.example.com/shop.git at "main"`),
		6:  endedAs(contracts.Errored, contracts.ReasonEnvironment, `cannot clone https://git.example.com/mail.git at "next"`),
		7:  endedAs(contracts.Errored, contracts.ReasonEnvironment, "cargo is not installed"),
		8:  endedAs(contracts.Rejected, contracts.ReasonBudget, "The budget of 400 turns ran out. Raise it with --max-turns."),
		9:  endedAs(contracts.Rejected, contracts.ReasonBudget, "The budget of 80 turns ran out. Raise it with --max-turns."),
		10: endedAs(contracts.Rejected, contracts.ReasonBudget, "The budget of $2 ran out. Raise it with --max-cost."),
		11: vetoed(contracts.Regression, "TestTax"),
		12: vetoed(contracts.Regression, "TestTotal"),
		13: vetoed(contracts.Tampering, "TestTax"),
	}
	var entries []entry
	for i, r := range results {
		r.ID = fmt.Sprint(i)
		entries = append(entries, entryOf(r, circumstances{}))
	}
	var got [][]string
	for _, g := range groupByCause(entries) {
		got = append(got, idsOf(g.Goals))
	}
	want := [][]string{{"2", "4"}, {"5", "6"}, {"8", "9"}, {"11", "12"}, {"3"}, {"7"}, {"10"}, {"13"}, {"0", "1"}}
	assert.Equal(t, want, got)
}

func idsOf(entries []entry) (ids []string) {
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	return ids
}

// member returns a goal of the batch "night" that has spent one call.
func member(id string, r contracts.Result, c circumstances) entry {
	r.ID = id
	r.Batch = "night"
	r.Usage = contracts.Usage{ModelCalls: 1, Cost: 0.25}
	c.now = time.Now()
	return entryOf(r, c)
}

func TestABatchCountsEachGoalAsItsSuccessorStands(t *testing.T) {
	successor := member("again", endedAs(contracts.Verified, "", ""), circumstances{})
	successor.Batch = ""
	stranger := member("stranger", endedAs(contracts.Errored, "", ""), circumstances{})
	stranger.Batch = ""
	entries := []entry{
		successor,
		stranger,
		member("first", endedAs(contracts.Errored, "", ""), circumstances{continuation: "again"}),
		member("circle", endedAs(contracts.Rejected, "", ""), circumstances{continuation: "circle"}),
		member("asks", asking(contracts.NeedAnswer, time.Time{}), circumstances{}),
	}
	o := overviewOf(entries, "NIGHT")
	require.Len(t, o.Batches, 1)
	b := o.Batches[0]
	assert.Equal(t, []share{{"verified", 0, 1}, {"rejected", 1, 1}, {"waiting", 2, 1}}, b.Shares)
	assert.Equal(t, 3, b.Size)
	assert.Equal(t, 2, b.Ended)
	assert.Equal(t, "$1.00 · 0 tokens · 4 model calls", spendOf(b.Spent))
	assert.Equal(t, 1, o.Needing, "the error outside the batch is left out")
	assert.Equal(t, 2, overviewOf(entries, "").Needing)
}

func TestGoalsThatABatchHasYetToReachNeedNobodyWhileItRuns(t *testing.T) {
	begun := contracts.Result{Outcome: contracts.Running, Head: "sha256:1"}
	later := member("later", contracts.Result{Outcome: contracts.Running}, circumstances{isStalled: true})

	o := overviewOf([]entry{later, member("now", begun, circumstances{})}, "")
	assert.Empty(t, o.Interrupted)
	assert.Equal(t, 2, o.UnderWay)

	o = overviewOf([]entry{later, member("now", begun, circumstances{isStalled: true})}, "")
	assert.Equal(t, []string{"now", "later"}, idsOf(o.Interrupted))
}

func TestTheListIsPagedAndTellsInterruptedFromRunning(t *testing.T) {
	var entries []entry
	for i := range pageSize + 2 {
		goal := contracts.Result{ID: fmt.Sprint(i), Outcome: contracts.Running, Head: "sha256:1"}
		entries = append(entries, entryOf(goal, circumstances{isStalled: i == 0}))
	}
	assert.Equal(t, []string{"0"}, idsOf(listOf(entries, url.Values{"outcome": {"interrupted"}}).Goals))
	assert.Equal(t, "/?outcome=running&skip=50", listOf(entries, url.Values{"outcome": {"running"}}).Older)
	assert.Equal(t, []string{"51"}, idsOf(listOf(entries, url.Values{"outcome": {"running"}, "skip": {"50"}}).Goals))
	assert.Empty(t, listOf(entries, url.Values{"skip": {"9000"}}).Goals)
}

func TestAFormLeadsBackOnlyToTheFirstPage(t *testing.T) {
	for from, want := range map[string]string{"/?batch=night": "/?batch=night", "https://elsewhere.example/?a=b": "/?a=b", "/": "/"} {
		filters, isFromHome := homeFiltersIn(url.Values{"from": {from}})
		assert.True(t, isFromHome, from)
		assert.Equal(t, want, homeAddress(filters))
	}
	_, isFromHome := homeFiltersIn(url.Values{"from": {"//elsewhere.example"}})
	assert.False(t, isFromHome)
}
