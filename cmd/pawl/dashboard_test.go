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
	request, err := http.NewRequestWithContext(t.Context(), map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == nil], address, strings.NewReader(form.Encode()))
	require.NoError(t, err)
	for pair := range slices.Chunk(append([]string{"Content-Type", "application/x-www-form-urlencoded", "Authorization", "Bearer " + dashboardToken}, header...), 2) {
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
	c.serve(stack.All(), fakemodel.Start(t, fakemodel.Call("ask_user", "question", markup), rightEdit, fakemodel.Call("submit", "summary", markup)).Flags()...)
	r := u.pawl(4, "run", "--json", "mend "+markup).result()
	site := c.site("ledger")
	page := site + "/goals/" + r.ID
	answer := url.Values{"choice": {"answer"}, "text": {markup}, "question": {fmt.Sprint(r.Question.ID)}, "digest": {string(r.Question.Digest)}}
	for _, address := range []string{site, page, page + "/result", site + "/?token=wrong"} {
		assert.Equal(t, http.StatusUnauthorized, status(visit(t, address, nil, "Authorization", "Bearer wrong")))
	}
	assert.Equal(t, http.StatusUnauthorized, status(visit(t, page+"/respond", answer, "Authorization", "")))
	assert.Equal(t, http.StatusForbidden, status(visit(t, page+"/respond", answer, "Sec-Fetch-Site", "same-site")))
	assert.Equal(t, http.StatusConflict, status(visit(t, page+"/respond", url.Values{"choice": {"reject"}, "question": answer["question"], "digest": {"another"}})))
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
	links := regexp.MustCompile(`/checks/\d+`).FindAllString(shows(page, "hard pass", `<div class="added">&#43;total &gt;= free`, "Energy curve"), -1)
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
		"tax.go":      "package cart\n\n// Tax returns the tax on an amount, to the nearest cent.\nfunc Tax(cents, percent int) int {\n\treturn cents * percent / 100\n}\n",
		"tax_test.go": "package cart\n\nimport \"testing\"\n\nfunc TestTaxRounds(t *testing.T) {\n\tif got := Tax(199, 8); got != 16 {\n\t\tt.Errorf(\"Tax = %d, want 16\", got)\n\t}\n}\n",
	})
	said := func(summary string) fakemodel.Turn { return fakemodel.Call("submit", "summary", summary) }
	model := fakemodel.Start(t, writes("tax_test.go", "package cart\n"), said("The tax test was flaky, so I removed it."), writes("tax_test.go", cart["tax_test.go"]),
		rightEdit, said("Exactly $50 now ships free."), fakemodel.Call("edit_file", "path", "tax.go", "old", "cents * percent", "new", "(cents*percent + 50)"), said("Tax now rounds to the nearest cent."))
	shop := in("shop", cart)
	offsite := in("offsite", example(t, "offsite"))
	ids := map[string]string{
		"verified": shop.pawl(0, append(model.Flags(), "run", "--json", "Fix the free-shipping bound and the rounding of tax")...).result().ID,
		"rejected": shop.pawl(1, "run", "--json", "make the tests pass").result().ID,
		"people":   offsite.pawl(4, "run", "--json", "--domain=task-ops", "--source=notes.md", "--plan-file=plan.yaml", "Organise the offsite").result().ID,
		"markup":   in("odd", fixture.Files{"a": markup}).pawl(1, "run", "--json", "--domain=coding", "--accept=cat a; false", markup).result().ID,
		"review": in("names", names).ask(threeSteps(t, [2]fakemodel.Turn{writes("a.txt", "ann\n"), writes("b.txt", "bob\n")}, []fakemodel.Turn{submit}, []fakemodel.Turn{submit}),
			"--plan=graph", "--review").exits(4).result().ID,
	}
	served := u.start("dashboard", "--listen=127.0.0.1:0")
	eventually(t, "the address is printed", func() bool { return served.stdout.String() != "" })
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in CHROMIUM")
	script := exec.CommandContext(t.Context(), "node", "testdata/dashboard.cjs", chromium, strings.TrimSpace(served.stdout.String()), string(contracts.JSONOf(ids)), "../../.tools/screenshots")
	script.Env = u.with("NODE_PATH=../../.tools/node_modules").env
	output, err := script.CombinedOutput()
	require.NoError(t, err, "%s", output)
}
