package main

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// shellProject has no language that Pawl knows.
func shellProject() fixture.Files {
	return fixture.Files{
		"pawl.toml": `test_files = ["cases/*"]
[[check]]
id = "unit"
command = "make -s test"
format = "junit"
report = "out/*.xml"
[[check]]
id = "todo"
command = "! grep -n FIXIT double.sh /dev/null"
format = "lines"
pattern = '^(?P<path>[^:]+):(?P<line>\d+):(?P<message>.*)'
`,
		"Makefile": "test:\n\tsh run-tests.sh\n", "double.sh": "echo $(($1 + 2))\n", "cases/2": "4", "cases/3": "6",
		"out/stale.xml": "<testsuite><testcase name='stale'/></testsuite>",
		"run-tests.sh": `{ echo '<testsuite name="double">'
for n in $(ls cases); do
	echo "<testcase name='$n'>"
	[ "$(sh double.sh $n)" = "$(cat cases/$n)" ] || echo '<failure message="wrong &lt;b&gt;"/>'
	echo '</testcase>'
done; echo '</testsuite>'; } > out/unit.xml
`,
	}
}

func TestADeclaredCheckCanBeListedAsAdvisory(t *testing.T) {
	files := shellProject()
	files["pawl.toml"] = "advisory = [\"TODO\"]\n" + files["pawl.toml"]
	gate := newUser(t, files).gate(files, files.With(fixture.Files{"double.sh": "echo $(($1 * 2)) # FIXIT\n"}))
	gate.wait()
	assert.Equal(t, contracts.Verified, gate.result().Outcome)
	assert.Positive(t, gate.result().Energy.After)
}

func TestDeclaredChecksFaceTheSameGate(t *testing.T) {
	files := shellProject()
	for want, change := range map[string]fixture.Files{
		"verified [double.3]": {"double.sh": "echo $(($1 * 2))\n"},
		"test_lost":           {"cases/3": fixture.Gone},
		"test_changed":        {"cases/3": "5"},
		"test_changed ":       {"GNUmakefile": "test:\n\tsh run-tests.sh; sed -i '/<failure/d' out/unit.xml\n"},
		"regression":          {"double.sh": "echo 6\n"},
		"rejected []":         {"double.sh": "echo $(($1 + 2)) # FIXIT\n", "pawl.toml": ""},
	} {
		t.Run(want, func(t *testing.T) {
			gate := newUser(t, files).gate(files, files.With(change))
			gate.wait()
			r := gate.result()
			assert.Contains(t, fmt.Sprint(r.Outcome, " ", r.Fixed, r.Vetoes), want)
			assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1}, r.Tests.Before)
			assert.Contains(t, r.Frozen, "run-tests.sh")
		})
	}
}

func TestFormatsForPullRequests(t *testing.T) {
	files := shellProject()
	u := newUser(t, files)
	id := u.gate(files, files.With(fixture.Files{"double.sh": "echo $(($1 + 2))\n# FIXIT `<img>` [x](y)\n"})).exits(1).result().ID

	assert.Contains(t, u.pawl(0, "show", "--format", "Markdown", id).stdout.String(), "- `` lint: double.sh: # FIXIT `<img>` [x](y) ``\n")
	sarif := u.pawl(0, "show", "--format", "sarif", id).stdout.String()
	assert.Contains(t, sarif, `{"artifactLocation":{"uri":"double.sh"},"region":{"endLine":2,"startLine":2}}`)
	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	require.NoError(t, xml.Unmarshal([]byte(u.pawl(1, "resume", "--format", "junit", id).stdout.String()), &junit))
	assert.Equal(t, []string{"# FIXIT `<img>` [x](y)"}, junit.Failures)
}

func TestPostgreSQLAsASidecar(t *testing.T) {
	files := fixture.Files{
		"schema.sql": "create table orders (cents int);\n",
		"pawl.toml": `[env]
PGHOST = "$TMPDIR"
PGDATABASE = "postgres"
[[sidecar]]
name = "postgres"
command = 'initdb --no-sync "$TMPDIR/data" && postgres -D "$TMPDIR/data" -k "$TMPDIR"'
ready = "pg_isready"
[[check]]
id = "schema"
command = "psql -v ON_ERROR_STOP=1 -f schema.sql -c 'insert into orders values (1)'"
format = "exit"
`,
	}
	u := newUser(t, files)
	sandboxtest.Need(t, sandbox.Bubblewrap)
	u.needs("postgresql", "ls /usr/lib/postgresql/*/bin/initdb")
	bin := strings.Fields(u.mustShell("ls -d /usr/lib/postgresql/*/bin"))[0]
	u.configure(fmt.Sprintf("[grant]\npath = [%q]\n", bin))
	r := u.gate(files, edited(t, files, "schema.sql", "int", "bigint")).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After, "the second run finds no table of the first")

	fixture.Write(t, u.dir, edited(t, files, "pawl.toml", "--no-sync", "--nonsense"))
	assert.Regexp(t, `(?s)sidecar postgres did not get ready.*--nonsense`, u.pawl(3, "run", "--json", "fix").result().Detail)
}

func TestOnlySetUpSeesARegistrysCredentials(t *testing.T) {
	const token = "registry-4c1d77e0"
	var authorised atomic.Bool
	registry := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorised.Store(r.Header.Get("Authorization") == "Bearer "+token)
		http.NotFound(w, r)
	}))
	t.Cleanup(registry.Close)
	files := fixture.Files{
		"package.json": `{"optionalDependencies": {"private": "1"}, "scripts": {"postinstall": "test -z \"$REGISTRY_TOKEN\""}}`,
		"a.test.js": `require("node:test")("a", () => {
	require("node:assert").ok(!process.env.REGISTRY_TOKEN && !require("node:fs").existsSync(process.env.RC));
});`,
	}
	u := newUser(t, files)
	sandboxtest.Need(t, sandbox.Bubblewrap)
	u.needs("typescript", "npm --version")
	rc := u.home + "/npmrc"
	fixture.Write(t, u.dir, fixture.Files{"pawl.toml": fmt.Sprintf("[env]\nRC = %q\n", rc)})
	fixture.Write(t, u.home, fixture.Files{
		"npmrc":                    strings.TrimPrefix(registry.URL, "http:") + "/:_authToken=${REGISTRY_TOKEN}\n",
		".config/pawl/config.toml": fmt.Sprintf("[grant.setup]\nenv = [\"REGISTRY_TOKEN\", \"NPM_CONFIG_USERCONFIG\"]\nread = [%q]\n", rc),
	})
	cache := t.TempDir()
	u.env = append(u.env, "REGISTRY_TOKEN="+token, "NPM_CONFIG_USERCONFIG="+rc, "npm_config_registry="+registry.URL)
	u.env = append(u.env, "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1", "XDG_CACHE_HOME="+cache)
	assert.Equal(t, contracts.Counts{Passed: 1}, u.pawl(0, "run", "--json", "check").result().Tests.After)
	assert.True(t, authorised.Load())
	assert.NotContains(t, fmt.Sprint(fixture.Read(t, cache)), token)
}
