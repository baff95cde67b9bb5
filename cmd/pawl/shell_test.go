package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestScratchFilesReachTheNextCommandAndNothingElse(t *testing.T) {
	const lookForThem = "cat /tmp/left ~/left left.log 2> /dev/null; true"
	files := quickCart(t).With(fixture.Files{".gitignore": "*.log\n"})
	files["pawl.toml"] += "[[check]]\nid = \"clean\"\ncommand = \"" + lookForThem + "\"\nformat = \"lines\"\npattern = '(?P<message>.+)'\n"
	u := newUser(t, files)
	leave := fakemodel.Call("run", "command", "echo left | tee /tmp/left ~/left left.log")
	look := fakemodel.Call("run", "command", lookForThem)

	model := fakemodel.Start(t, leave, rightEdit, look, submit)
	r := u.ask(model).exits(0).result()
	assert.Equal(t, "left\nleft\nleft\n[exit status 0]", model.Requests()[3].Last())
	assert.Equal(t, []string{"cart.go"}, r.Files)

	u.converse([]exchange{{look, `^\[exit status 0\]$`}})
}

func TestAModelIsToldHowToRunTheTestsAndWhatFailed(t *testing.T) {
	u := newUser(t, example(t, "logic-bug"))
	model := fakemodel.Start(t, writes("notes.txt", "no fix\n"), submit, giveUp)
	u.ask(model).exits(1)
	first := model.Requests()[0].Last()
	assert.Contains(t, first, "- go-test: go test ./...\n")
	assert.Contains(t, first, "cart.go\ncart_test.go\ngo.mod\n")
	last := model.Requests()[2]
	assert.Contains(t, last.Last(), "Total = 5500, want 5000")
	for _, message := range last.Messages {
		assert.NotRegexp(t, "(?i)energy|residual|descent", message.Content)
	}
}

func TestFixersLeaveWhatIsNoTargetEvenInATargetsFile(t *testing.T) {
	const untidyGo = "\n\nfunc  One( ) int { return 1 }\n"
	files := fixture.Files{
		"pawl.toml":      `skip = ["api/go-fmt"]`,
		"api/go.mod":     "module api\n\ngo 1.24\n",
		"api/api.go":     "package api\n\nimport \"os\"" + untidyGo,
		"other/go.mod":   "module other\n\ngo 1.24\n",
		"other/other.go": "package other" + untidyGo,

		".github/workflows/ci.yml": "on: push\njobs:\n  job:\n    steps:\n      - run: cd job && ruff check --select F401\n" +
			"      - run: cd ui && npx eslint .\n",
		"job/setup.cfg": "",
		"job/ruff.toml": "[lint]\nselect = [\"F\"]\n",
		"job/job.py":    "import os\nONE = f\"1\"\n",

		"ui/package.json":     `{"type": "module", "devDependencies": {"eslint": "^9.0.0"}}`,
		"ui/eslint.config.js": `export default [{ rules: { "prefer-const": "error", semi: "warn" } }];`,
		"ui/ui.js":            "let one = 1\n// eslint-disable-next-line semi\nexport default one\n",
	}
	u := newUser(t, files)
	u.needs("python and typescript", "python3 --version; npm --version")
	r := u.pawl(0, "run", "--json", "--apply", "--target", "api/*", "--target", "job/*", "--target", "ui/*", "mend them").result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, files.With(fixture.Files{
		"api/api.go": "package api" + untidyGo,
		"job/job.py": "ONE = f\"1\"\n",
		"ui/ui.js":   "const one = 1\n// eslint-disable-next-line semi\nexport default one\n",
	}), fixture.Read(t, u.dir))
}
