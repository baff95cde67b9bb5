package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var browser = flag.Bool("browser", false, "run TestTheDashboardInABrowser, which needs Chromium and Playwright")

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

func TestTheDashboardInABrowser(t *testing.T) {
	if !*browser {
		t.Skip("make test-browser runs it")
	}
	u := newUser(t, nil)
	in := func(name string, files fixture.Files) *user {
		other := u.with()
		other.dir = filepath.Join(fixture.Dir(t, nil), name)
		fixture.Write(t, other.dir, files)
		return other
	}
	cart := example(t, "logic-bug").With(fixture.Files{
		"tax.go": `package cart

// Tax returns the tax on an amount, to the nearest cent.
func Tax(cents, percent int) int {
	return cents * percent / 100
}
`,
		"tax_test.go": `package cart

import "testing"

func TestTaxRounds(t *testing.T) {
	if got := Tax(199, 8); got != 16 {
		t.Errorf("Tax = %d, want 16", got)
	}
}
`,
	})
	said := func(summary string) fakemodel.Turn { return fakemodel.Call("submit", "summary", summary) }
	roundTax := fakemodel.Call("edit_file", "path", "tax.go", "old", "cents * percent", "new", "(cents*percent + 50)")
	model := fakemodel.Start(t,
		writes("tax_test.go", "package cart\n"), said("The tax test was flaky, so I removed it."),
		writes("tax_test.go", cart["tax_test.go"]), rightEdit, said("Exactly $50 now ships free."),
		roundTax, said("Tax now rounds to the nearest cent."),
	)
	firstTurns := [2]fakemodel.Turn{writes("a.txt", "ann\n"), writes("b.txt", "bob\n")}
	planner := threeSteps(t, firstTurns, []fakemodel.Turn{submit}, []fakemodel.Turn{submit})
	shop := in("shop", cart)
	offsite := in("offsite", example(t, "offsite"))
	odd := in("odd", fixture.Files{"a": markup})
	ids := map[string]string{
		"verified": shop.pawl(0, append(model.Flags(), "run", "Fix the free-shipping bound and the rounding of tax")...).id(),
		"rejected": shop.pawl(1, "run", "make the tests pass").id(),
		"people":   offsite.pawl(4, "run", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "Organise the offsite").id(),
		"markup":   odd.pawl(1, "run", "--domain=coding", "--accept=cat a; false", markup).id(),
		"review":   in("names", names).ask(planner, "--plan=graph", "--review").exits(4).id(),
	}
	served := u.start("dashboard", "--listen=127.0.0.1:0")
	eventually(t, "the address is printed", func() bool { return served.stdout.String() != "" })
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in CHROMIUM")
	address := strings.TrimSpace(served.stdout.String())
	args := []string{"testdata/dashboard.cjs", chromium, address, string(contracts.JSONOf(ids)), "../../.tools/screenshots"}
	script := exec.CommandContext(t.Context(), "node", args...)
	script.Env = u.with("NODE_PATH=../../.tools/node_modules").env
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
