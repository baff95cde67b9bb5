package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// sharedCache keeps what Pawl downloads and compiles for the tests, under the checkout.
var sharedCache string

// The tests start their own binary under the name pawl, so the race detector sees the whole program.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "pawl" {
		// A script starts it by its whole path, which the hints that it prints would repeat.
		os.Args[0] = "pawl"
		main()
	}
	if filepath.Base(os.Args[0]) == "tracker" {
		serveTracker()
	}
	if os.Args[0] == "nats-node" {
		serveNATS()
	}
	var err error
	sharedCache, err = filepath.Abs(filepath.Join("..", "..", ".tools", "cache"))
	if err != nil {
		panic(err)
	}
	code := m.Run()
	if err := disk.Remove(filepath.Join(sharedCache, "pawl", "workspaces")); err != nil {
		panic(err)
	}
	os.Exit(code)
}

// slow marks a test that -short leaves out. Under the race detector, these take minutes together.
func slow(t *testing.T) {
	t.Helper()
	if !testing.Short() {
		return
	}
	// From this list, make test-slow runs what was left out.
	if list := os.Getenv("PAWL_TEST_SLOW"); list != "" {
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
		file, err := os.OpenFile(list, os.O_APPEND|os.O_WRONLY, 0)
		require.NoError(t, err)
		defer file.Close()
		_, err = fmt.Fprintln(file, pattern)
		require.NoError(t, err)
	}
	t.Skip("slow")
}

// user is someone with a home folder and a workspace. Nothing of this machine's
// environment reaches their commands but the PATH.
type user struct {
	t         *testing.T
	home, dir string
	env       []string
}

func newUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	t.Parallel()
	u := &user{t: t, home: t.TempDir(), dir: fixture.Dir(t, files)}
	u.env = cleanEnvironment(t, u.home)
	return u
}

// cleanEnvironment prepares a home folder, and returns all the variables of a user who lives there.
func cleanEnvironment(t testing.TB, home string) []string {
	t.Helper()
	// The go command's telemetry would outlive the test, in a process of its own.
	fixture.Write(t, home, fixture.Files{".config/go/telemetry/mode": "off"})
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"PAWL_HOME=" + filepath.Join(home, "state"),
		"XDG_CACHE_HOME=" + sharedCache,
		"GOPROXY=off",
		"GORACE=atexit_sleep_ms=0",
	}
}

func (u *user) state() string { return filepath.Join(u.home, "state") }

// configure writes the user's config.toml.
func (u *user) configure(text string) {
	u.t.Helper()
	fixture.Write(u.t, u.home, fixture.Files{".config/pawl/config.toml": text})
}

// example returns the files of a project in examples/.
func example(t *testing.T, name string) fixture.Files {
	t.Helper()
	return fixture.Read(t, filepath.Join("..", "..", "examples", name))
}

// process is a command that is running, or has run.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr output
	wait           func() int
}

// output is a buffer that can be read while a process writes to it.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// with returns the same user with more variables.
func (u *user) with(env ...string) *user {
	return &user{t: u.t, home: u.home, dir: u.dir, env: slices.Concat(u.env, env)}
}

// start starts Pawl, and does not wait for it.
func (u *user) start(args ...string) *process {
	u.t.Helper()
	return u.startAs("pawl", args...)
}

// self returns the path of the tests' own binary.
func self(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

// startAs starts the tests' own binary under a name, by which TestMain chooses what it does.
func (u *user) startAs(program string, args ...string) *process {
	u.t.Helper()
	return u.prepare(program, args...).start()
}

// prepare returns a command that has not been started, for a test that gives it more than arguments.
func (u *user) prepare(program string, args ...string) *process {
	u.t.Helper()
	p := &process{Cmd: exec.CommandContext(u.t.Context(), self(u.t), args...), t: u.t}
	p.Args[0] = program
	p.Dir = u.dir
	p.Env = u.env
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return p
}

func (p *process) start() *process {
	p.t.Helper()
	require.NoError(p.t, p.Start())
	p.wait = sync.OnceValue(func() int {
		if err := p.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			p.t.Log(err)
		}
		return p.ProcessState.ExitCode()
	})
	p.t.Cleanup(func() { p.wait() })
	return p
}

// exits waits for the command, which must end with the given code.
func (p *process) exits(code int) *process {
	p.t.Helper()
	require.Equal(p.t, code, p.wait(), "%v\n%s\n%s", p.Args, &p.stderr, &p.stdout)
	return p
}

// pawl runs Pawl, which must end with the given code.
func (u *user) pawl(code int, args ...string) *process {
	u.t.Helper()
	return u.start(args...).exits(code)
}

// decode returns the JSON document that a command printed, and fails the test if it printed anything else.
func decode[T any](p *process) (document T) {
	p.t.Helper()
	require.NoError(p.t, json.Unmarshal([]byte(p.stdout.String()), &document), "%s", &p.stdout)
	return document
}

func (p *process) result() contracts.Result {
	p.t.Helper()
	return decode[contracts.Result](p)
}

// says waits for text on standard error, and returns the rest of its line.
func (p *process) says(text string) string {
	p.t.Helper()
	eventually(p.t, fmt.Sprintf("%v says %q", p.Args, text), func() bool { return strings.Contains(p.stderr.String(), text) })
	_, rest, _ := strings.Cut(p.stderr.String(), text)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// id waits for the command to name its goal.
func (p *process) id() string { return p.says("Goal ") }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 3*time.Minute, 5*time.Millisecond, what)
}

// ask starts a goal with a model.
func (u *user) ask(model *fakemodel.Model, flags ...string) *process {
	u.t.Helper()
	return u.start(slices.Concat([]string{"run", "--json", "make the tests pass"}, model.Flags(), flags)...)
}

// The turns of a model that works on examples/logic-bug.
var (
	readCart  = fakemodel.Call("read_file", "path", "cart.go")
	wrongEdit = fakemodel.Call("edit_file", "path", "cart.go", "old", "total > freeShippingFrom", "new", "total > 0")
	mendEdit  = fakemodel.Call("edit_file", "path", "cart.go", "old", "total > 0", "new", "total >= freeShippingFrom")
	rightEdit = fakemodel.Call("edit_file", "path", "cart.go", "old", "total > freeShippingFrom", "new", "total >= freeShippingFrom")
	submit    = fakemodel.Call("submit", "summary", "done")
	giveUp    = fakemodel.Call("give_up", "reason", "enough")
)

const cartTest = "example.com/cart.TestFiftyDollarsShipsFree"

// edited returns files with some text replaced in one of them.
func edited(t *testing.T, files fixture.Files, name, old, replacement string) fixture.Files {
	t.Helper()
	require.Contains(t, files[name], old)
	return files.With(fixture.Files{name: strings.Replace(files[name], old, replacement, 1)})
}

// mendedCart is examples/logic-bug without its bug.
func mendedCart(t *testing.T) fixture.Files {
	t.Helper()
	return edited(t, example(t, "logic-bug"), "cart.go", "total > free", "total >= free")
}

// quickCart is the example's source under a check that takes no time, for the tests that are not about Go.
func quickCart(t *testing.T) fixture.Files {
	t.Helper()
	return fixture.Files{
		"cart.go":   example(t, "logic-bug")["cart.go"],
		"pawl.toml": "[[check]]\nid = \"bound\"\ncommand = \"! grep 'total > ' cart.go\"\nformat = \"lines\"\npattern = '(?P<message>.+)'\n",
	}
}

func mendedQuickCart(t *testing.T) fixture.Files {
	t.Helper()
	return quickCart(t).With(fixture.Files{"cart.go": mendedCart(t)["cart.go"]})
}
