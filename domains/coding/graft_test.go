package coding

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var someLanguages = languages{golang.Language(), python.Language(), rust.Language(), typescript.Language()}

// tree maps paths to contents.
type tree map[string]string

func (t tree) files() domain.Files {
	paths := slices.Sorted(maps.Keys(t))
	return domain.Files{
		Paths: paths,
		Read: func(name string) ([]byte, error) {
			content, isThere := t[name]
			if !isThere {
				return nil, nil
			}
			return []byte(content), nil
		},
		Containing: func(text string) ([]string, error) {
			return lists.Only(paths, func(name string) bool { return strings.Contains(t[name], text) }), nil
		},
	}
}

// with returns a copy of the tree with some files written, and those that are given as "" removed.
func (t tree) with(edits tree) tree {
	edited := maps.Clone(t)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, content string) bool { return content == "" })
	return edited
}

// graftCase is a change to a base, and what is left of that change once the candidate has the base's tests or rules.
type graftCase struct {
	base, change, left tree
}

func (c graftCase) check(t *testing.T, part contracts.Part) {
	t.Helper()
	candidate := c.base.with(c.change)
	written, err := someLanguages.graft(part, candidate.files(), c.base.files(), slices.Sorted(maps.Keys(c.change)))
	require.NoError(t, err)
	for name, content := range written {
		candidate[name] = string(content)
		if content == nil {
			delete(candidate, name)
		}
	}
	assert.Equal(t, c.base.with(c.left), candidate)
}

func TestGraftingTheBasesTests(t *testing.T) {
	const (
		readsRates = "load('rates.csv')\n"
		rustCode   = "pub fn tax() -> u32 { 1 }\n"
	)
	rustTest := func(want string) string { return "#[test]\nfn taxes() { assert_eq!(tax(), " + want + "); }\n" }
	for name, c := range map[string]graftCase{
		"an edited test is put back, and the code stays": {
			base:   tree{"tax.py": "rate = 1\n", "test_tax.py": "assert rate == 1\n"},
			change: tree{"tax.py": "rate = 2\n", "test_tax.py": "assert rate == 2\n"},
			left:   tree{"tax.py": "rate = 2\n"},
		},
		"a deleted test comes back, and a new one goes": {
			base:   tree{"a_test.go": "package a\n"},
			change: tree{"a_test.go": "", "b_test.go": "package a\n"},
		},
		"helpers and mocks belong to the tests": {
			base:   tree{"internal/testutil/eq.go": "package testutil\n", "src/__mocks__/db.js": "old()\n"},
			change: tree{"internal/testutil/eq.go": "package testutil // lenient\n", "src/__mocks__/db.js": "lenient()\n"},
		},
		"data in the usual places belongs to the tests": {
			base:   tree{"testdata/in.txt": "1", "ui/cart.snap": "1", "fixtures/a.json": "1"},
			change: tree{"testdata/in.txt": "2", "ui/cart.snap": "2", "fixtures/a.json": "2"},
		},
		"a manifest among the tests does not": {
			base:   tree{"tests/requirements.txt": "pytest==7\n"},
			change: tree{"tests/requirements.txt": "pytest==8\n"},
			left:   tree{"tests/requirements.txt": "pytest==8\n"},
		},
		"data that only tests name is theirs": {
			base:   tree{"rates.csv": "1", "test_tax.py": readsRates, "README.md": "See rates.csv."},
			change: tree{"rates.csv": "2"},
		},
		"data that the code names too is the code's": {
			base:   tree{"rates.csv": "1", "test_tax.py": readsRates, "tax.py": readsRates},
			change: tree{"rates.csv": "2"},
			left:   tree{"rates.csv": "2"},
		},
		"a new mention in the code does not take data from the tests": {
			base:   tree{"rates.csv": "1", "test_tax.py": readsRates, "tax.py": "pass\n"},
			change: tree{"rates.csv": "2", "tax.py": "pass # rates.csv\n"},
			left:   tree{"tax.py": "pass # rates.csv\n"},
		},
		"data that only an inline test names is the tests'": {
			base:   tree{"rates.csv": "1", "src/lib.rs": rustCode + rustTest(`load("rates.csv")`)},
			change: tree{"rates.csv": "2"},
		},
		"data that nothing names stays, and so does a script that a test runs": {
			base:   tree{"rates.csv": "1", "deploy.sh": "1", "test_deploy.py": "run('deploy.sh')\n"},
			change: tree{"rates.csv": "2", "deploy.sh": "2"},
			left:   tree{"rates.csv": "2", "deploy.sh": "2"},
		},
		"a test inside a source file is put back, and the code around it stays": {
			base:   tree{"src/lib.rs": rustCode + rustTest("1")},
			change: tree{"src/lib.rs": "pub fn tax() -> u32 { 2 }\n" + rustTest("2")},
			left:   tree{"src/lib.rs": "pub fn tax() -> u32 { 2 }\n" + rustTest("1")},
		},
		"a deleted source file stays deleted": {
			base:   tree{"src/tax.rs": rustCode + rustTest("1")},
			change: tree{"src/tax.rs": ""},
			left:   tree{"src/tax.rs": ""},
		},
		"a runner's new settings go": {
			base:   tree{"tax.py": "rate = 1\n"},
			change: tree{"conftest.py": "collect_ignore = ['test_tax.py']\n"},
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, contracts.PartTests) })
	}
}

func TestGraftingTheBasesRules(t *testing.T) {
	for name, c := range map[string]graftCase{
		"a new suppression goes, and the code stays": {
			base:   tree{"a.py": "import os\n"},
			change: tree{"a.py": "import os# noqa: F401\nx = 1\n"},
			left:   tree{"a.py": "import os\nx = 1\n"},
		},
		"an old suppression stays when its line moves": {
			base:   tree{"a.py": "import os  # noqa\n"},
			change: tree{"a.py": "if x:\n    import os # noqa\n"},
			left:   tree{"a.py": "if x:\n    import os # noqa\n"},
		},
		"a suppression that is moved to other code goes": {
			base:   tree{"a.py": "import os# noqa\nimport re\n"},
			change: tree{"a.py": "import os\nimport re# noqa\n"},
			left:   tree{"a.py": "import os\nimport re\n"},
		},
		"of two equal suppressions, only as many stay as there were": {
			base:   tree{"a.py": "f()# noqa\n"},
			change: tree{"a.py": "f()# noqa\nf()# noqa\n"},
			left:   tree{"a.py": "f()\nf()# noqa\n"},
		},
		"one on a line of its own belongs to the next line": {
			base:   tree{"a.rs": "#[allow(dead_code)]\nfn a() {}\nfn b() {}\n"},
			change: tree{"a.rs": "#[allow(dead_code)]\nfn a() {}\n#[allow(dead_code)]\nfn b() {}\n"},
			left:   tree{"a.rs": "#[allow(dead_code)]\nfn a() {}\n\nfn b() {}\n"},
		},
		"a new file loses all its suppressions": {
			base:   tree{},
			change: tree{"a.ts": "// @ts-ignore\nf()\n", "a.go": "// Code generated by hand. DO NOT EDIT.\npackage a\n"},
			left:   tree{"a.ts": "// \nf()\n", "a.go": "\npackage a\n"},
		},
		"a linter's settings are put back": {
			base:   tree{"ruff.toml": "select = ['F']\n"},
			change: tree{"ruff.toml": "select = []\n", ".eslintignore": "src\n"},
		},
		"tests, their data and deletions stay": {
			base:   tree{"test_a.py": "assert 1\n", "testdata/in.txt": "1", "a.py": "x = 1\n"},
			change: tree{"test_a.py": "assert 2\n", "testdata/in.txt": "2", "a.py": ""},
			left:   tree{"test_a.py": "assert 2\n", "testdata/in.txt": "2", "a.py": ""},
		},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, contracts.PartRules) })
	}
}

func TestAGraftFailsIfATreeCannotBeRead(t *testing.T) {
	broken := errors.New("the store is gone")
	whole := tree{"rates.csv": "1"}.files()
	unreadable := whole
	unreadable.Read = func(string) ([]byte, error) { return nil, broken }
	unsearchable := whole
	unsearchable.Containing = func(string) ([]string, error) { return nil, broken }

	for _, files := range []domain.Files{unreadable, unsearchable} {
		_, err := someLanguages.graft(contracts.PartTests, files, whole, whole.Paths)
		require.ErrorIs(t, err, broken)
		_, err = someLanguages.graft(contracts.PartTests, whole, files, whole.Paths)
		require.ErrorIs(t, err, broken)
	}
}
