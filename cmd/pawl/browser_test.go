package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var browser = flag.Bool("browser", false, "run the tests whose names end in InABrowser, which need Chromium and Playwright")

// tab is a browser with one page on a user's dashboard. A test prepares the goals, and has the tab play scenes.
// Those are the functions in testdata/browser, which click and read as a person would. The page stays open from one to the next.
type tab struct {
	*user
	dashboard *process
	// link is the address that the dashboard printed, with its token.
	link     string
	requests *json.Encoder
	replies  *bufio.Reader
	stderr   output
}

func needsBrowser(t *testing.T) {
	t.Helper()
	if !*browser {
		t.Skip("make test-browser runs it")
	}
}

// newBrowsingUser is newUser for a test that needs a browser.
func newBrowsingUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	needsBrowser(t)
	return newUser(t, files)
}

// in returns the same user in a new folder, whose name the dashboard shows.
func (u *user) in(name string, files fixture.Files) *user {
	other := u.with()
	other.dir = filepath.Join(fixture.Dir(u.t, nil), name)
	fixture.Write(u.t, other.dir, files)
	return other
}

// openTab starts the user's dashboard, and a browser.
func (u *user) openTab() *tab {
	t := u.t
	t.Helper()
	chromium, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or name it in CHROMIUM")
	b := &tab{user: u}
	b.startDashboard()

	// The driver closes the browser when its input ends. To kill it with the test's context would leave the browser running.
	driver := exec.Command("node", "testdata/browser/driver.cjs", chromium, "../../.tools/screenshots") //nolint:noctx // See above.
	driver.Env = u.with("NODE_PATH=../../.tools/node_modules").env
	driver.Stderr = &b.stderr
	input, err := driver.StdinPipe()
	require.NoError(t, err)
	replies, err := driver.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, driver.Start())
	t.Cleanup(func() {
		assert.NoError(t, input.Close())
		assert.NoError(t, driver.Wait(), "%s", &b.stderr)
	})
	b.requests = json.NewEncoder(input)
	b.replies = bufio.NewReader(replies)
	return b
}

func (b *tab) startDashboard() {
	b.dashboard = b.start("dashboard", "--listen=127.0.0.1:0")
	eventually(b.t, "the address is printed", func() bool { return strings.HasSuffix(b.dashboard.stdout.String(), "\n") })
	b.link = strings.TrimSpace(b.dashboard.stdout.String())
}

// restartDashboard stops the dashboard with a signal, and starts another.
func (b *tab) restartDashboard(signal syscall.Signal) {
	require.NoError(b.t, b.dashboard.Process.Signal(signal))
	b.dashboard.wait()
	b.startDashboard()
}

// play has the browser play a scene, which is named as FILE.FUNCTION, and fails the test if the scene does.
func (b *tab) play(scene string, arguments ...string) {
	b.t.Helper()
	require.NoError(b.t, b.requests.Encode(map[string]any{"scene": scene, "link": b.link, "arguments": arguments}))
	reply, err := b.replies.ReadString('\n')
	require.NotErrorIs(b.t, err, io.EOF, "the browser has gone: %s", &b.stderr)
	var failure string
	require.NoError(b.t, json.Unmarshal([]byte(reply), &failure))
	if failure != "" {
		b.t.Fatalf("%s: %s\n%s", scene, failure, &b.dashboard.stderr)
	}
}

// show returns a goal's result as it stands.
func (u *user) show(id string) contracts.Result { return u.pawl(0, "show", "--json", id).result() }

// listed returns the results of all the user's goals, newest first.
func (u *user) listed() []contracts.Result {
	return decode[[]contracts.Result](u.pawl(0, "list", "--json"))
}
