package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestTestsNeverImportTheOriginal(t *testing.T) {
	files := fixture.Files{
		".gitignore": ".venv\n", "pyproject.toml": "[project]\nname = \"shop\"\n",
		"code/shop.py":       "def one() -> int:\n    return 1\n",
		"tests/test_shop.py": "import borrowed\nimport shop\n\n\ndef test_one() -> None:\n    assert shop.one() == borrowed.ONE\n",
	}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		u.needs("python", `python3 -m venv --without-pip .venv
			cd .venv/lib/python3*/site-packages
			echo "$OLDPWD/code" > shop.pth
			echo 'ONE = 1' > borrowed.py`)
		before := fixture.Read(t, u.dir)
		// With a second veto there is nothing to repeat.
		broken := edited(t, files, "code/shop.py", "1", "2").With(fixture.Files{"key.txt": "AKIA" + strings.Repeat("A", 16)})
		r := u.gate(files, broken, "--sandbox", string(box.Kind)).exits(1).result()
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
		assert.Contains(t, r.Vetoes, contracts.Veto{
			Kind:    contracts.Regression,
			Subject: "tests/test_shop.py::test_one",
			Detail:  "it passed before and fails now",
			Path:    "tests/test_shop.py",
			Line:    5,
		})
		assert.Equal(t, before, fixture.Read(t, u.dir))
	})
}

func TestFixersRepairFourLanguagesInOneWorkspace(t *testing.T) {
	files := fixture.Files{
		"api/go.mod": "module api\n\ngo 1.24\n", "api/api.go": "package api\n\nimport \"os\"\n",
		"job/ruff.toml": "[format]\n", "job/setup.cfg": "", "job/job.py": "\ufeffimport os\r\nONE  = 1\r\n",
		"core/Cargo.toml": "[package]\nname = \"core1\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "core/rustfmt.toml": "",
		"core/src/lib.rs":     "pub fn  two() -> u32 {\n    let n = 1;\n    n += 1;\n    n\n}\n",
		"ui/package.json":     `{"type": "module", "devDependencies": {"eslint": "^9.0.0"}}`,
		"ui/eslint.config.js": `export default [{ rules: { "prefer-const": "error" } }];`, "ui/ui.js": "let one = 1;\nexport default one;\n",
		"ui/ui.test.js": `import test from 'node:test';
import fs from 'node:fs';
test('runs in its folder', () => { fs.statSync('package.json'); });
`,
	}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		u.needs("python, rust and typescript", "python3 --version; cargo fmt --version; npm --version")
		r := u.pawl(0, "run", "--json", "--apply", "--sandbox", string(box.Kind), "make the checks pass").result()
		assert.Equal(t, contracts.Verified, r.Outcome)
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.After)
		got := fixture.Read(t, u.dir)
		got["job/job.py"] = strings.TrimPrefix(got["job/job.py"], "\ufeff")
		assert.Equal(t, files.With(fixture.Files{
			"api/api.go": "package api\n", "job/job.py": "ONE = 1\r\n", "ui/ui.js": "const one = 1;\nexport default one;\n",
			"core/src/lib.rs": "pub fn two() -> u32 {\n    let mut n = 1;\n    n += 1;\n    n\n}\n",
		}), got)
	})
}

func TestAnEmptyWorkspaceIsInitialised(t *testing.T) {
	u := newUser(t, nil)
	u.needs("rust", "cargo --version")
	const lib = "pub fn two() -> u32 {\n    2\n}\n\n#[test]\nfn is_two() {\n    assert_eq!(two(), 2);\n}\n"
	model := fakemodel.Start(t, writes("src/lib.rs", lib), fakemodel.Call("run", "command", "cargo test"), submit)
	r := u.ask(model, "--language", "Rust").exits(0).result()
	assert.Contains(t, model.Requests()[2].Last(), "1 passed")
	assert.Equal(t, []string{"app::is_two"}, r.Witnesses)
	assert.Equal(t, []string{".gitignore", "Cargo.toml", "src/lib.rs"}, r.Files)
}

func TestTheModelLearnsNothingOfHeldOutTests(t *testing.T) {
	const held = `package cart

import "testing"

func TestUnseen(t *testing.T) {
	if Total([]Item{{1, 5000}}) != 5000 {
		t.Fatal("unseen words")
	}
}
`
	u := newUser(t, mendedCart(t).With(fixture.Files{"held/unseen_test.go": held}))
	untested := edited(t, example(t, "logic-bug"), "cart_test.go", "2500, Quantity: 2}}); got != 5000", "2500, Quantity: 4}}); got != 10000")
	fixture.Write(t, u.dir, untested)
	model := fakemodel.Start(t, fakemodel.Call("run", "command", "grep -ri unseen . \"$GOCACHE\" | head"), submit, rightEdit, submit)
	r := u.ask(model, "--hidden", filepath.Join(u.dir, "held")).exits(0).result()
	assert.Equal(t, []string{"go-test-hidden"}, r.Fixed)
	assert.Contains(t, model.Requests()[2].Last(), "fails under the held-out tests")
	for _, m := range model.Requests()[3].Messages {
		assert.NotContains(t, strings.ToLower(m.Content), "unseen")
	}
}

func TestAcceptanceCommandsAreTheOnlyTargets(t *testing.T) {
	u := newUser(t, example(t, "logic-bug"))
	model := fakemodel.Start(t, fakemodel.Call("write_file", "path", "NOTES", "content", "hello"), submit)
	assert.Equal(t, contracts.NoChange, u.ask(model, "--accept", "true").exits(0).result().Outcome)
	assert.Empty(t, model.Requests())
	r := u.ask(model, "--accept", "true", "--accept", "grep hello NOTES").exits(0).result()
	assert.Equal(t, []string{"accept-2"}, r.Fixed)
	assert.Equal(t, []string{cartTest}, r.Tolerated)
}
