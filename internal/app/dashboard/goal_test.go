package dashboard

import (
	"context"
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
	Source
	result contracts.Result
	diff   string
	draft  string
}

func (g oneGoal) Query(context.Context, contracts.Query) (contracts.Answer, error) {
	return contracts.Answer{Results: []contracts.Result{g.result}}, nil
}

func (g oneGoal) Records(context.Context, string) ([]journal.Sealed, error) {
	return []journal.Sealed{{Record: contracts.Record{Events: []contracts.Event{
		{Offered: &contracts.Offered{Purpose: contracts.ForGate}},
		{Judged: &contracts.Decision{Verdict: contracts.Vetoed, Vetoes: g.result.Vetoes}},
	}}}}, nil
}

func (g oneGoal) Diff(_ context.Context, _ contracts.Result, which goals.Which) (goals.Diff, error) {
	if which.Draft {
		return goals.Diff{Exists: true, Patch: []byte(g.draft), Warning: "not accepted"}, nil
	}
	return goals.Diff{Exists: g.diff != "", Patch: []byte(g.diff)}, nil
}

func (g oneGoal) HasDraft(context.Context, contracts.Result) bool { return g.draft != "" }

func (oneGoal) IsLocal() bool { return true }

func (oneGoal) Stalled(contracts.Result) bool { return false }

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
	assert.Equal(t, 1, strings.Count(page, "it misses a fault"))
	assert.Contains(t, page, `name="digest" value="0123456789abcdef"`)
}

func TestTheDiffMarksTheLinesThatNoTestRan(t *testing.T) {
	goal := contracts.Result{ID: "g", Delivered: &contracts.Snapshot{}, Workspace: contracts.Workspace{Prefix: "shop/"}}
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
	assert.Contains(t, page, "own words, which nothing has checked:</p><pre>&lt;b&gt;beware</pre>")
	assert.Contains(t, page, `Last draft, not accepted <a href="/goals/g/patch?draft">`)
	assert.Contains(t, page, "&lt;b&gt;unjudged")
	assert.Contains(t, page, "<code>pawl continue g</code>")
}

func TestDeclaredChangesToTestsAreOnViewBesideTheOneButton(t *testing.T) {
	goal := contracts.Result{ID: "g", Outcome: contracts.Waiting}
	goal.Question = &contracts.Question{Kind: contracts.ApproveTests, Declared: []contracts.DeclaredChange{{Test: "tax", Why: "<b>it rose"}}}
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
	marks := marksOf(goal, historyOf([]journal.Sealed{{Record: contracts.Record{Events: events}}}).attempts)
	require.Len(t, marks, 2)
	assert.Equal(t, []string{"base", "#1"}, []string{marks[0].Label, marks[1].Label})
}
