package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const markup = `<img src=x onerror="document.title='run'"></textarea><script>document.title='run'</script>`

// visit returns a page's status and body. With a form, it posts that. It follows no redirect.
func visit(t *testing.T, address string, form url.Values, header ...string) (int, string) {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "Bearer "+dashboardToken)
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func status(code int, _ string) int { return code }

func TestTheLedgerServesTheDashboard(t *testing.T) {
	u := newUser(t, quickCart(t).With(fixture.Files{"cart.go": "total > freeShippingFrom " + markup + "\n"}))
	c := newCluster(u, 1)
	model := fakemodel.Start(t, fakemodel.Call("ask_user", "question", markup), rightEdit, fakemodel.Call("submit", "summary", markup))
	c.serve(stack.All(), model.Flags()...)
	r := u.pawl(4, "run", "--json", "mend "+markup).result()
	site := c.site("ledger")
	page := site + "/goals/" + r.ID
	answer := url.Values{
		"choice":   {"answer"},
		"text":     {markup},
		"question": {fmt.Sprint(r.Question.ID)},
		"digest":   {string(r.Question.Digest)},
	}
	for _, address := range []string{site, page, page + "/result", site + "/?token=wrong"} {
		assert.Equal(t, http.StatusUnauthorized, status(visit(t, address, nil, "Authorization", "Bearer wrong")))
	}
	assert.Equal(t, http.StatusUnauthorized, status(visit(t, page+"/respond", answer, "Authorization", "")))
	assert.Equal(t, http.StatusForbidden, status(visit(t, page+"/respond", answer, "Sec-Fetch-Site", "same-site")))
	stale := url.Values{"choice": {"reject"}, "question": answer["question"], "digest": {"another"}}
	assert.Equal(t, http.StatusConflict, status(visit(t, page+"/respond", stale)))
	shows := func(address string, texts ...string) string {
		code, body := visit(t, address, nil)
		require.Equal(t, http.StatusOK, code, body)
		assert.NotContains(t, body, "<img src=x")
		for _, text := range texts {
			assert.Contains(t, body, text)
		}
		return body
	}
	shows(page, "Waiting for you", "&lt;img src=x")

	require.Equal(t, http.StatusSeeOther, status(visit(t, page+"/respond", answer)))
	u.pawl(0, "watch", r.ID)
	ended := shows(page, "hard pass", `<div class="added">&#43;total &gt;= free`, "Energy curve")
	links := regexp.MustCompile(`/checks/\d+`).FindAllString(ended, -1)
	shows(page+links[len(links)-1], "total &gt; freeShippingFrom &lt;img")
	shows(site+"/?outcome=verified&text=MEND+%3Cimg+src%3Dx", r.ID)
	shows(site+"/?outcome=rejected", "No goal matches")
	assert.Equal(t, http.StatusNotFound, status(visit(t, page+"/checks/1", nil)))
}

func TestTheLedgersDashboardStartsNewGoals(t *testing.T) {
	u := newUser(t, greeter(t))
	c := newCluster(u, 1)
	c.serve(stack.All(), "--agent", reworder)
	site := c.site("ledger")
	r := u.pawl(1, "run", "--json", "reword it").result()

	approved := approveOnPage(u, site, r)
	assert.Equal(t, contracts.Unproven, approved.Outcome, approved.Detail)
	assert.Equal(t, []string{"cases/greeting", "greeting.txt"}, approved.Files)

	followUp := url.Values{"text": {"and mind the tone"}}
	for range 2 {
		require.Equal(t, http.StatusSeeOther, status(visit(t, site+"/goals/"+approved.ID+"/continue", followUp)))
	}
	all := decode[[]contracts.Result](u.pawl(0, "list", "--json"))
	require.Len(t, all, 3, "a form that is sent twice starts one goal")
	assert.Equal(t, approved.ID, all[0].Continues)
	assert.Equal(t, "reword it\n\nand mind the tone", all[0].Goal)
}

func TestTwoReportsAtOnceAreOne(t *testing.T) {
	u := newUser(t, fixture.Files{"plan.yaml": `steps:
  - {id: only, title: Lock up, data: {task: Door}, refs: [{source: notes.md, quote: Lock up}]}
`, "notes.md": "Lock up.\n"})
	id := u.pawl(4, "run", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "Close the shop").id()
	address := ownDashboard(u) + "/goals/" + id + "/step"
	done := url.Values{"step": {"only"}, "action": {"done"}, "text": {"The key is\r\nunder the mat"}}

	var clicks sync.WaitGroup
	for range 2 {
		clicks.Go(func() { assert.Equal(t, http.StatusSeeOther, status(visit(t, address, done))) })
	}
	clicks.Wait()
	r := u.pawl(0, "watch", "--json", id).result()
	assert.Equal(t, []contracts.Remark{{Act: "done", About: "step only", Text: "The key is under the mat"}}, r.Remarks)

	code, page := visit(t, address, url.Values{"step": {"only"}, "action": {"fail"}, "text": {"I lost it"}})
	assert.Equal(t, http.StatusConflict, code)
	assert.Contains(t, page, "has already ended")
	assert.Contains(t, page, "I lost it", "what was typed is not lost")
}

func TestADashboardWithoutTheKeySaysWhyAGoalCannotGoOn(t *testing.T) {
	u := newUser(t, answerProject())
	model := fakemodel.Start(t, fakemodel.Call("ask_user", "question", "Which number?"), rightAnswer, submit)
	flags := []string{"run", "--json", "go", "--model=openai/scripted", "--base-url", model.URL, "--approval-timeout=3s"}
	withKey := u.with("OPENAI_API_KEY=a-key-for-the-tests")
	id := withKey.pawl(4, flags...).result().ID

	page := ownDashboard(u) + "/goals/" + id
	eventually(t, "the page names the key", func() bool {
		_, body := visit(t, page, nil)
		return strings.Contains(body, "OPENAI_API_KEY") && strings.Contains(body, `class="badge interrupted"`)
	})
	assert.Equal(t, []string{"answer.txt"}, withKey.pawl(0, "resume", "--json", id).result().Files)
}

func TestNoLogIsKeptOfHeldOutTests(t *testing.T) {
	u := newUser(t, answerProject())
	hidden := fixture.Dir(t, fixture.Files{"secret.sh": "echo the-held-out-words; exit 1\n"})
	id := u.pawl(1, "run", "--model=none", "--hidden", hidden, "--accept", "sh secret.sh", "go").id()

	page := ownDashboard(u) + "/goals/" + id
	_, body := visit(t, page, nil)
	var checks string
	for _, link := range regexp.MustCompile(`/checks/\d+`).FindAllString(body, -1) {
		_, check := visit(t, page+link, nil)
		checks += check
	}
	assert.Contains(t, checks, "[exit status 1]", "the project's own check has its log")
	assert.Contains(t, checks, "No log is kept of held-out tests")
	assert.NotContains(t, checks, "the-held-out-words")
}

func TestAGoalThatNeverOpenedIsSubmittedAgain(t *testing.T) {
	u := newUser(t, answerProject().With(fixture.Files{"goal.json": `{"id": "first", "goal": "find the answer", "workspace": "."}`}))
	model := fakemodel.Start(t, rightAnswer, submit)
	u.start("submit", "--wait", "goal.json", "--model=openai/scripted", "--base-url", model.URL).wait()
	failed := u.show("first")
	require.Equal(t, contracts.Errored, failed.Outcome)
	require.Empty(t, failed.Spec, "it had no key, and so never opened")

	site := ownDashboard(u.with("OPENAI_API_KEY=a-key-for-the-tests"))
	_, page := visit(t, site+"/goals/first", nil)
	assert.Contains(t, page, "This submits the goal again")
	require.Equal(t, http.StatusSeeOther, status(visit(t, site+"/goals/first/continue", url.Values{})))
	assert.Equal(t, []string{"answer.txt"}, u.pawl(0, "watch", "--json", u.listed()[0].ID).result().Files)
	_, home := visit(t, site, nil)
	assert.Contains(t, home, "Nothing needs you")
}

func TestGoalsThatAreResumedTogetherRunTwoAtATime(t *testing.T) {
	u := newUser(t, answerProject())
	first, pause := fakemodel.Paused(rightAnswer)
	model := fakemodel.Start(t, first, submit)
	fixture.Write(t, u.dir, fixture.Files{"goals.jsonl": strings.Repeat(`{"goal": "find the answer", "workspace": "."}`+"\n", 3)})
	ids := strings.Fields(u.pawl(0, append(model.Flags(), "submit", "goals.jsonl")...).stdout.String())

	site := ownDashboard(u)
	shows := func(text string) bool {
		_, home := visit(t, site, nil)
		return strings.Contains(home, text)
	}
	require.True(t, shows("3 not started"))
	require.Equal(t, http.StatusSeeOther, status(visit(t, site+"/all/resume", url.Values{"goal": ids})))
	eventually(t, "two goals ask the model", func() bool { return len(model.Requests()) == 2 })
	assert.True(t, shows("1 queued"))
	pause.Release()
	eventually(t, "all have passed", func() bool { return shows("3 verified") })
}

func TestEveryPageOfTheReleasesStoreOpens(t *testing.T) {
	u := newUser(t, nil)
	require.NoError(t, exec.CommandContext(t.Context(), "tar", "-xzf", "testdata/release/store.tar.gz", "-C", u.home).Run())
	site := ownDashboard(u)

	pages := map[string]string{}
	toVisit := []string{"/"}
	for i := 0; i < len(toVisit); i++ {
		code, body := visit(t, site+toVisit[i], nil)
		require.Equal(t, http.StatusOK, code, "%s: %s", toVisit[i], body)
		assert.NotContains(t, body, "cannot be read", toVisit[i])
		pages[toVisit[i]] = body
		for _, link := range regexp.MustCompile(`href="(/goals/[^"#]*)`).FindAllStringSubmatch(body, -1) {
			if !slices.Contains(toVisit, link[1]) {
				toVisit = append(toVisit, link[1])
			}
		}
	}
	assert.Contains(t, pages["/"], "2 goals need you")
	finished := "/goals/" + u.listed()[2].ID
	assert.Contains(t, pages[finished+"/turns"], "total &gt;= 50")
	assert.Contains(t, pages[finished+"/attempts/1"], "total &gt;= 50")
}
