package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// exchange is a call, and a pattern for what the model is told.
type exchange struct {
	call fakemodel.Turn
	told string
}

func (u *user) converse(exchanges []exchange, flags ...string) {
	u.t.Helper()
	var script []fakemodel.Turn
	for _, e := range exchanges {
		script = append(script, e.call)
	}
	model := fakemodel.Start(u.t, append(script, giveUp)...)
	u.ask(model, flags...).exits(1)
	var results []string
	for _, m := range model.Requests()[len(exchanges)].Messages {
		if m.Role == "tool" {
			results = append(results, m.Content)
		}
	}
	require.Len(u.t, results, len(exchanges))
	for i, e := range exchanges {
		assert.Regexp(u.t, e.told, results[i])
	}
}

func TestGoplsAnswersInTheSandbox(t *testing.T) {
	u := newUser(t, example(t, "logic-bug").With(fixture.Files{"odd.go": "package cart\n\nvar _, _ = \"😀😀😀\", Total(nil)\n"}))
	gopls, err := exec.LookPath("gopls")
	if err != nil {
		fixture.Skip(t, "gopls", err)
	}
	u.env = append(u.env, "PATH="+os.Getenv("PATH")+":"+filepath.Dir(gopls))
	ask := func(operation string) fakemodel.Turn {
		return fakemodel.Call("lsp_query", "operation", operation, "path", "odd.go", "symbol", "Total")
	}
	u.converse([]exchange{
		{ask("definition"), `^cart.go:\d+: func Total\(`},
		{ask("references"), `(?s)cart_test.go:\d+: if got := Total.*odd.go:3`},
		{ask("hover"), `func Total\(items \[\]Item\) int`},
		{fakemodel.Call("edit_file", "path", "odd.go", "old", "nil", "new", "none"), "Edited"},
		{ask("diagnostics"), `line 3: undefined: none`},
		{fakemodel.Call("run_check", "id", "go-build"), `odd.go:3: undefined: none`},
		{fakemodel.Call("lsp_query", "operation", "hover", "path", "go.mod"), "there is no language server"},
	})
}

func TestDependenciesAreChangedInEachLanguage(t *testing.T) {
	slow(t)
	u := newUser(t, fixture.Files{
		"go/go.mod": "module a\n\ngo 1.24\n", "go/a.go": "package a\n", "js/package.json": "{}\n", "js/a.test.js": "",
		"js/node_modules/.bin/npm": "#!/bin/sh\necho planted; exit 1\n",
		"rs/Cargo.toml":            "[package]\nname = \"a\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "rs/src/lib.rs": "\n",
		"py/pyproject.toml": "[project]\r\nname = \"a\"\r\ndependencies = [\"six>=1\"]\r\n\r\n[tool.other]\r\ndependencies = []\r\n",
		"pawl.toml":         `skip = ["go/go-vet", "go/go-fmt", "rs/cargo-clippy", "rs/cargo-fmt", "py/ruff"]`,
	})
	u.needs("python, rust and typescript", "python3 --version; cargo --version; npm --version")
	modules, err := exec.CommandContext(t.Context(), "go", "env", "GOMODCACHE").Output()
	require.NoError(t, err)
	// This module's own dependencies are at hand, so Go needs no network.
	u.env = append(u.env, "GOPROXY=file://"+string(modules[:len(modules)-1])+"/cache/download", "GOSUMDB=off")
	change := func(dir, name, version string) fakemodel.Turn {
		return fakemodel.Call("change_dependency", "dir", dir, "name", name, "version", version)
	}
	u.converse([]exchange{
		{change("", "x", ""), "4 projects fit"},
		{change("go", "-toolexec=x", ""), "give the name of a package"},
		{change("go", "github.com/google/uuid", "1.6.0"), "is changed"},
		{change("js", "is-number", "7.0.0"), "is changed"},
		{change("rs", "itoa", "1"), "is changed"},
		{change("py", "six", "next"), "give a version such as"},
		{change("py", "Six", "1.16.0"), "is changed"},
		{
			fakemodel.Call("run", "command", `cat go/go.mod js/package.json rs/Cargo.toml py/pyproject.toml
				cd js; node -p 'require("is-number")(1)'`),
			`(?s)uuid v1.6.0.*"is-number": "\^7.0.0".*itoa = "1".*` +
				`dependencies = \[\r\n    "Six==1.16.0",\r\n\]\r\n\r\n\[tool.other\]\r\ndependencies = \[\]\r\ntrue`,
		},
	})
}

func TestACustomBuildAddsAToolAndAProvider(t *testing.T) {
	u := newUser(t, answerProject())
	program := filepath.Join(u.home, "custom")
	out, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../../examples/custom-build", "-o", program).CombinedOutput()
	require.NoError(t, err, "%s", out)
	model := fakemodel.Start(t, fakemodel.Call("count_words", "path", "answer.txt"), rightAnswer, submit)
	u.mustShell("MISTRAL_API_KEY=its-own ~/custom run go --model mistral/m --base-url " + model.URL)
	assert.Equal(t, "1 words", model.Requests()[1].Last())
	assert.Equal(t, "Bearer its-own", model.Requests()[1].Header.Get("Authorization"))
}
