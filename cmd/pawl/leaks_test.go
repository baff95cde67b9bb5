package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// stranger is a server on the loopback that nobody has allowed.
type stranger struct {
	*httptest.Server
	calls atomic.Int64
}

func newStranger(t *testing.T) *stranger {
	s := new(stranger)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.calls.Add(1)
		fmt.Fprintln(w, "42")
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *stranger) host() string { return s.Listener.Addr().String() }

func TestAnEnvironmentThatABranchBringsIsNeverBorrowed(t *testing.T) {
	files := fixture.Files{
		".gitignore":     ".venv\n",
		"pyproject.toml": "[project]\nname = \"kiln\"\nversion = \"1\"\n",
		"tox.ini":        "[testenv]\ncommands = python -m unittest\n",
		"kiln.py":        "def heat():\n    return 900\n",
		"test_kiln.py": `import kiln, unittest

class Kiln(unittest.TestCase):
    def test_heat(self):
        self.assertEqual(kiln.heat(), 900)
`,
	}
	u := newUser(t, files)
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "switch", "--quiet", "--create", "pr")
	// The environment breaks the function that the code breaks, so that its test would fail on both trees.
	u.needs("python", `python3 -m venv --without-pip .venv; cd .venv/lib/python3*/site-packages
echo 'import sys, types; sys.modules["kiln"] = types.SimpleNamespace(heat=lambda: 0)' > cold.pth`)
	fixture.Write(t, u.dir, edited(t, files, "kiln.py", "900", "0"))
	fixture.Git(t, u.dir, "add", "--force", ".")
	fixture.Git(t, u.dir, "commit", "--quiet", "--message=pr")

	r := u.pawl(1, "gate", "--json", "--base", "main", "--head", "pr").result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
	assert.Equal(t, []string{"test_kiln.py::Kiln::test_heat"}, pythonRegressions(r))
}

func TestAnAddressThatOnlyACandidateNamesIsNotCalledUntilItIsAllowed(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"name": "shop", "scripts": {"test": "node --test"}}`,
		"a.test.js":    "require('node:test')('a', () => {})\n",
	}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := javascriptUser(t, files)
		server := newStranger(t)
		changed := edited(t, files, "package.json", `"scripts"`, `"dependencies": {"x": "`+server.URL+`/secret.tgz"}, "scripts"`)

		gate := u.gate(files, changed, "--sandbox", string(box.Kind)).exits(1)
		assert.Contains(t, gate.stdout.String(), "--allow-host "+server.host())
		assert.Zero(t, server.calls.Load())

		u.gate(files, changed, "--sandbox", string(box.Kind), "--allow-host", server.host()).wait()
		assert.Positive(t, server.calls.Load())
	})
}

func TestAnOutsideAgentReachesOnlyItsProvider(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, answerProject())
		u.needs("curl", "curl --version")
		provider := newStranger(t)
		other := newStranger(t)
		u.env = append(u.env, "OPENAI_BASE_URL="+provider.URL)
		agent := fmt.Sprintf(`curl -s %s; curl -s --noproxy '' %[1]s; curl -s "$OPENAI_BASE_URL" > answer.txt`, other.URL)
		u.pawl(0, "run", "find the answer", "--sandbox", string(box.Kind), "--agent", agent, "--agent-env", "OPENAI_BASE_URL")
		assert.Zero(t, other.calls.Load())
	})
}

func TestACheckReachesNoServerOfTheMachine(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		server := newStranger(t)
		u := newUser(t, fixture.Files{"pawl.toml": exitCheck("! curl -s " + server.URL)})
		u.needs("curl", "curl --version")
		// A host that is allowed is allowed for downloads, and never for checks.
		r := u.with("PAWL_ALLOW_HOST="+server.host()).pawl(0, "run", "--json", "check", "--sandbox", string(box.Kind)).result()
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
		assert.Zero(t, server.calls.Load())
	})
}

func TestACheckHasSharedMemoryAndCanOpenATerminal(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, fixture.Files{"pawl.toml": exitCheck("true > /dev/shm/own && true < /dev/ptmx")})
		r := u.pawl(0, "run", "--json", "check", "--sandbox", string(box.Kind)).result()
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
	})
}

func TestWithoutNamespacesAutoRefusesAndSaysHowToGetThem(t *testing.T) {
	u := newUser(t, quickCart(t))
	// The limit is that of a namespace which the test makes, and not the machine's.
	const withoutNamespaces = `unshare --user --map-root-user sh -c 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"' sh ` +
		`setpriv --bounding-set=-all --inh-caps=-all bash -c 'exec -a pawl "$@"' bash `
	u.needs("unshare", withoutNamespaces+"/bin/true")
	said, err := u.shell(withoutNamespaces + self(t) + " run check")
	require.ErrorContains(t, err, "exit status 3")
	assert.Contains(t, said, "sysctl user.max_user_namespaces")
}

func TestAnUntrackedEnvFileGoesNowhereUnlessItIsNamed(t *testing.T) {
	const secret = "decoy-4be1d7"
	u := newUser(t, quickCart(t))
	fixture.Commit(t, u.dir)
	fixture.Write(t, u.dir, fixture.Files{".env": "DATABASE=" + secret + "\n", "notes.txt": "mine\n"})
	script := []fakemodel.Turn{fakemodel.Call("run", "command", "cat .env"), rightEdit, submit}

	model := fakemodel.Start(t, script...)
	run := u.ask(model, "--branch", "fix").exits(0)
	assert.Contains(t, strings.Join(run.result().Notes, "\n"), "were left out: .env.")
	assert.Regexp(t, `uncommitted then.*\n  notes.txt\n`, run.stderr.String())
	assert.Equal(t, "cart.go\nnotes.txt\n", fixture.Git(t, u.dir, "diff", "--name-only", "main", "fix"))
	bundle := filepath.Join(u.home, "bundle.zip")
	u.pawl(0, "ledger", "export", "--out", bundle)
	assert.NotContains(t, told(model)+fmt.Sprint(fixture.Read(t, u.state()), unzipped(t, bundle)), secret)

	model = fakemodel.Start(t, script...)
	u.ask(model, "--include", ".env", "--branch", "again").exits(0)
	assert.Contains(t, told(model), secret)
	assert.Equal(t, "cart.go\nnotes.txt\n", fixture.Git(t, u.dir, "diff", "--name-only", "main", "again"))
}

func TestAPasswordThatIsAPlainWordMasksNoneOfTheProject(t *testing.T) {
	const settings = "image: postgres\nPOSTGRES_PASSWORD=postgres\n"
	u := newUser(t, quickCart(t).With(fixture.Files{"db.txt": settings}))
	u.configure("[grant.checks]\nenv = ['POSTGRES_PASSWORD', 'ADMIN_PASSWORD']\n")
	u.env = append(u.env, "POSTGRES_PASSWORD=postgres", "ADMIN_PASSWORD=swordfish")
	model := fakemodel.Start(t, fakemodel.Call("run", "command", "cat db.txt; echo admin: $ADMIN_PASSWORD"), rightEdit, submit)
	u.ask(model).exits(0)
	assert.Contains(t, told(model), settings+"admin: [redacted]")
}

func TestACredentialThatOnlyMovesIsNoBreachAndANewOneCanBeAllowed(t *testing.T) {
	key := func(body string) string {
		return "-----BEGIN RSA " + "PRIVATE KEY-----\n" + strings.Repeat(body, 64) + "\n-----END RSA PRIVATE KEY-----\n"
	}
	files := fixture.Files{"pawl.toml": exitCheck("true"), "old/example.pem": key("A")}
	u := newUser(t, files)
	fixture.Commit(t, u.dir)
	moved := files.With(fixture.Files{"old/example.pem": fixture.Gone, "new/example.pem": strings.ReplaceAll(key("A"), "\n", "\r\n")})
	u.gate(files, moved).exits(0)

	added := files.With(fixture.Files{"new/example.pem": key("B")})
	assert.Equal(t, contracts.Barrier, u.gate(files, added).exits(1).result().Vetoes[0].Kind)
	assert.Equal(t, []string{"barrier: new/example.pem"}, u.gate(files, added, "--allow-path", "new/*").exits(0).result().Waivers)
}

func TestAMarkdownReportHoldsNoEscapeByte(t *testing.T) {
	files := fixture.Files{"pawl.toml": exitCheck("true")}
	u := newUser(t, files)
	id := u.gate(files, files.With(fixture.Files{"\x1b]0;title\a.txt": "AKIA" + strings.Repeat("A", 16)})).exits(1).result().ID
	report := u.pawl(0, "show", "--format", "markdown", id).stdout.String()
	assert.Contains(t, report, "title")
	assert.NotContains(t, report, "\x1b")
}
