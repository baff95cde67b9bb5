package dashboard

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// oneGoal is a source with a goal that has had one candidate.
type oneGoal struct {
	noGoals
	result contracts.Result
	diff   string
	draft  string
}

var (
	baseTree      = contracts.Snapshot{Tree: "base"}
	candidateTree = contracts.Snapshot{Tree: "candidate"}
	draftTree     = contracts.Snapshot{Tree: "draft"}
)

func (g oneGoal) Find(context.Context, string) (contracts.Result, error) {
	g.result.Workspace.Snapshot = &baseTree
	return g.result, nil
}

func (g oneGoal) Records(context.Context, string) ([]journal.Sealed, error) {
	return logOf(
		contracts.Event{Offered: &contracts.Offered{Purpose: contracts.ForGate, Candidate: baseTree}},
		contracts.Event{Judged: &contracts.Decision{Verdict: contracts.Vetoed}},
	), nil
}

func logOf(events ...contracts.Event) []journal.Sealed {
	return []journal.Sealed{{Record: contracts.Record{Events: events}}}
}

func (g oneGoal) Between(_ context.Context, _ contracts.Result, _, to contracts.Snapshot) ([]byte, error) {
	if to.Tree == draftTree.Tree {
		return []byte(g.draft), nil
	}
	if g.diff == "" {
		return nil, errors.New("a pack is missing")
	}
	return []byte(g.diff), nil
}

func (oneGoal) Work(context.Context, contracts.Result, goals.Which) (goals.Work, error) {
	return goals.Work{Tree: &draftTree, Warning: "not accepted"}, nil
}

func (g oneGoal) HasDraft(context.Context, contracts.Result) bool { return g.draft != "" }

func (oneGoal) WayOn(context.Context, contracts.Result) goals.Way { return goals.NoWay }

func (oneGoal) IsLocal() bool { return true }

func (oneGoal) Stalled(contracts.Result) bool { return false }

func (oneGoal) Obstacle(string) string { return "" }

func (g oneGoal) page(t *testing.T) string {
	t.Helper()
	r := get(t, "/goals/g")
	r.Header.Set("Authorization", "Bearer "+testToken)
	w := httptest.NewRecorder()
	New(g, testToken).ServeHTTP(w, r)
	require.Equal(t, http.StatusOK, w.Code, w.Body.String())
	return w.Body.String()
}

func TestAnApprovalIsShownAsTextWithItsButton(t *testing.T) {
	goal := contracts.Result{ID: "g", Ended: time.Unix(1, 0), Approval: &contracts.Approval{Digest: "0123456789abcdef"}}
	for _, test := range []string{"<b>one", "<b>two"} {
		goal.Vetoes = append(goal.Vetoes, contracts.Veto{Kind: contracts.TestWeakened, Subject: test, Detail: "it misses a fault"})
		goal.Approval.Changes = append(goal.Approval.Changes, contracts.TestChange{Subject: test, Before: "</pre><b>old", After: "new"})
	}
	page := oneGoal{result: goal}.page(t)
	assert.NotContains(t, page, "<b>")
	assert.Equal(t, 1, strings.Count(page, "&lt;/pre&gt;&lt;b&gt;old"))
	assert.Contains(t, page, `name="digest" value="0123456789abcdef"`)
}

func TestTheDiffMarksTheLinesThatNoTestRan(t *testing.T) {
	goal := contracts.Result{ID: "g", Delivered: &candidateTree, Workspace: contracts.Workspace{Prefix: "shop/"}}
	goal.Files = []string{"é.py", "other.py"}
	goal.Sandbox = "none"
	goal.Coverage = &contracts.Coverage{Changed: 4, Run: 2, Missed: []contracts.FileLines{{Path: "é.py", Lines: []int{11, 30}}}}
	page := oneGoal{result: goal, diff: `diff --git "a/shop/\303\251.py" "b/shop/\303\251.py"
--- "a/shop/\303\251.py"
+++ "b/shop/\303\251.py"
@@ -9,2 +9,3 @@ def tax(a, b = +1):
 nine
-gone
+ten
+eleven
@@ -29 +30 @@
-gone
\ No newline at end of file
+thirty
diff --git a/shop/other.py b/shop/other.py
@@ -11 +11 @@
+elsewhere
`}.page(t)
	assert.Equal(t, 2, strings.Count(page, `class="added missed"`))
	assert.Contains(t, page, "not run</span>&#43;eleven")
	assert.Contains(t, page, "not run</span>&#43;thirty")
	assert.Contains(t, page, "passing tests ran 2 of 4 changed lines")
}

func TestASummaryAndADraftAreShownAsWhatTheyAre(t *testing.T) {
	goal := contracts.Result{ID: "g", Outcome: contracts.Cancelled, Spec: "spec", Ended: time.Unix(1, 0)}
	goal.Summary = "<b>beware"
	goal.SummaryBy = contracts.Model
	page := oneGoal{result: goal, draft: "diff --git a/x b/x\n@@ -1 +1 @@\n+<b>unjudged\n"}.page(t)
	assert.NotContains(t, page, "<b>")
	assert.Contains(t, page, "own words, which nothing has checked:</p><blockquote>&lt;b&gt;beware</blockquote>")
	assert.Contains(t, page, `Last draft, not accepted <a href="/goals/g/patch?draft">`)
	assert.Contains(t, page, "&lt;b&gt;unjudged")
	assert.Contains(t, page, "<code>pawl continue g</code>")
}

func TestDeclaredChangesToTestsAreOnViewBesideTheOneButton(t *testing.T) {
	goal := contracts.Result{ID: "g", Outcome: contracts.Waiting}
	goal.Question = &contracts.Question{Kind: contracts.ApproveTests, Declared: []contracts.DeclaredChange{{Test: "tax", Why: "<b>it rose"}}}
	goal.Question.Change = &[2]contracts.Snapshot{baseTree, candidateTree}
	goal.Approval = &contracts.Approval{Changes: []contracts.TestChange{{Subject: "tax", Before: "is 15", After: "is 16"}}}
	page := oneGoal{result: goal, diff: "diff --git a/x b/x\n@@ -1 +1 @@\n+the new rate\n"}.page(t)
	for _, once := range []string{"is 15", "is 16", "tax: &lt;b&gt;it rose", "the new rate", `class="primary"`} {
		assert.Equal(t, 1, strings.Count(page, once), once)
	}
}

func TestABaseThatIsJudgedAgainHasOneMark(t *testing.T) {
	var events []contracts.Event
	for _, purpose := range []contracts.Purpose{contracts.ForBaseline, contracts.ForBaseline, contracts.ForGate} {
		verdict := contracts.Measured
		if purpose == contracts.ForGate {
			verdict = contracts.HardPass
		}
		events = append(events, contracts.Event{Offered: &contracts.Offered{Purpose: purpose}})
		events = append(events, contracts.Event{Judged: &contracts.Decision{Verdict: verdict}})
	}
	var goal contracts.Result
	goal.Energy.Curve = []float64{2, 0}
	marks := marksOf(goal, historyOf(logOf(events...)).attempts)
	require.Len(t, marks, 2)
	assert.Equal(t, []string{"base", "#1"}, []string{marks[0].Label, marks[1].Label})
}

func TestADiffThatCannotBeReadSparesThePage(t *testing.T) {
	goal := contracts.Result{ID: "g", Outcome: contracts.Verified, Ended: time.Unix(1, 0), Delivered: &candidateTree}
	page := oneGoal{result: goal}.page(t)
	assert.Contains(t, page, "The diff cannot be read: a pack is missing")
	assert.Contains(t, page, "The change passes the checks")
}

func TestAnExpiredQuestionIsNotOffered(t *testing.T) {
	goal := contracts.Result{ID: "g", Outcome: contracts.Waiting}
	goal.Question = &contracts.Question{Kind: contracts.ApproveCall, Expires: time.Now().Add(-time.Second)}
	page := oneGoal{result: goal}.page(t)
	assert.Contains(t, page, "The question expired")
	assert.NotContains(t, page, `value="approve"`)
}

func TestWhatAnAttemptBroughtInComesBeforeWhatWasWrongAlready(t *testing.T) {
	old := contracts.Residual{ID: "old"}
	fresh := contracts.Residual{ID: "fresh"}
	goal := contracts.Result{Obstacles: []contracts.Residual{old, fresh}}
	assert.Equal(t, []finding{{Residual: old}, {Residual: fresh}}, lastFindings(goal), "with no certificate, nothing is known to be new")

	goal.Certificate = &contracts.Certificate{Residuals: []contracts.Residual{old}}
	assert.Equal(t, []finding{{Residual: fresh, IsNew: true}, {Residual: old}}, lastFindings(goal))
}

func TestTheEventsOfATestRunnerAreShownAsItsOutput(t *testing.T) {
	const log = `$ go test -json
{"Action":"run","Test":"TestTax"}
{"Action":"output","Output":"--- FAIL: TestTax\n"}
{"level":"warn"}
[exit status 1]
`
	assert.Equal(t, "$ go test -json\n--- FAIL: TestTax\n{\"level\":\"warn\"}\n[exit status 1]\n", readableLog(log))
}
