package coding

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func pythonTest(imports, body string) string {
	return imports + "\n\ndef test_it():\n    " + body + "\n"
}

func scriptTest(imports, body string) string {
	return imports + "\ntest('it', () => { " + body + " })\n"
}

func TestWhichFilesBelongToTheTests(t *testing.T) {
	const (
		pythonNear = "def near(a, b):\n    gap = abs(a - b)\n    assert gap < SLACK\n"
		goNear     = "import \"testing\"\nfunc Near(t *testing.T, a, b int) {\n\tif a != b {\n\t\tt.Fatal(a)\n\t}\n}\n"
		goTest     = "package shop\nimport \"x.org/shop/check\"\nfunc TestTax(t *testing.T) { check.Near(t, Tax(), 1) }\n"
		rustTest   = "use shop::check::near;\n#[test]\nfn taxes() { near(shop::half::half(2), 1.0); }\n"
	)
	for name, c := range map[string]struct{ tests, others tree }{
		"a word that ends in test": {
			tests:  tree{"test_a.py": pythonTest("from latest_utils import f", "assert f()"), "db_test_utils.py": "x = f()\n"},
			others: tree{"latest_utils.py": "def f():\n    return 1\n"},
		},
		"a name of tests on what production code imports": {
			tests: tree{"spec/a.js": scriptTest("import './setup.js'", "expect(1)"), "spec/setup.js": "start()\n", "tests/utils.py": "f()\n"},
			others: tree{
				"src/spec/limits.js": "export const max = f()\n", "src/test/mode.ts": "export const on = f()\n",
				"src/app.js":        "import { max } from './spec/limits.js'\nimport { on } from '@/test/mode'\n",
				"lab/__init__.py":   "from .test_tubes import fill\nimport utils\n",
				"lab/test_tubes.py": "from lab import test_racks\n", "lab/test_racks.py": "from . import test_tubes\n",
			},
		},
		"a script does not take a helper from the tests": {
			tests:  tree{"tests/make.py": "def order():\n    return 1\n"},
			others: tree{"scripts/seed.py": "from tests.make import order\n", "runtests.py": "start('tests.make')\n"},
		},
		"Python's helper, and its tolerance": {
			tests: tree{
				"tests/test_tax.py": pythonTest("from shop.check import near", "near(tax(), 1)"),
				"shop/check.py":     "from .bounds import SLACK\n" + pythonNear, "shop/bounds.py": "SLACK = 1e-3\n",
			},
			others: tree{"shop/__init__.py": "\n", "shop/unused.py": "def near(a):\n    assert a\n"},
		},
		"a helper that production code uses too": {
			tests:  tree{"test_tax.py": pythonTest("from check import near", "near(1, 1)")},
			others: tree{"check.py": pythonNear, "tax.py": "import check\n"},
		},
		"functions with preconditions, a validator and a constant, which only tests use": {
			tests: tree{"test_all.py": pythonTest("import tax, pay, valid, limits", "assert limits.MAX == 3\n"+
				"    with pytest.raises(AssertionError):\n        valid.positive(0)")},
			others: tree{
				"tax.py": "def tax(n):\n    assert n > 0\n    return n\n", "pay.py": "def pay(a):\n    a.sum -= 1\n    assert a.sum\n",
				"valid.py": "def positive(n):\n    assert n > 0\n", "limits.py": "MAX = 3\n",
			},
		},
		"a plug-in for pytest": {
			tests:  tree{"tests/test_a.py": pythonTest("from soft import check", "assert check")},
			others: tree{"pyproject.toml": "[project.entry-points.pytest11]\nsoft = 'soft'\n", "soft.py": "import pytest\n"},
		},
		"Go's helper": {
			tests:  tree{"tax_test.go": goTest, "check/near.go": "package check\n" + goNear},
			others: tree{"go.mod": "module x.org/shop\n", "tax.go": "package shop\nfunc Tax() int { return 1 }\n"},
		},
		"a library of assertions in Go": {
			tests:  tree{"tax_test.go": goTest, "check/near_test.go": "package check\nfunc TestNear(t *testing.T) { Near(t, 1, 1) }\n"},
			others: tree{"go.mod": "module x.org/shop\n", "check/near.go": "package check\n" + goNear},
		},
		"Rust's helpers": {
			tests: tree{
				"tests/tax.rs": rustTest, "src/fakes.rs": "pub fn order() -> u8 { 1 }\n",
				"src/check.rs": "pub fn near(a: f64, b: f64) {\n    assert!((a - b).abs() < 0.1);\n}\n",
			},
			others: tree{
				"src/lib.rs":       "pub mod check;\nmod self_test;\n#[cfg(test)]\nmod fakes;\npub fn tax() -> f64 { self_test::run() }\n",
				"src/half.rs":      "pub fn half(n: u8) -> u8 {\n    if n > 0 { assert!(n < 9); n / 2 } else { 0 }\n}\n",
				"src/self_test.rs": "pub fn run() -> f64 { assert!(true); 1.0 }\n",
			},
		},
		"JavaScript's helpers": {
			tests: tree{
				"a.test.js":   scriptTest("import { near } from './src/near'\nimport './src/same.js'\nimport './src/tax.js'", "near(1, 1)"),
				"src/near.js": "import assert from 'node:assert'\nexport function near(a, b) {\n  assert.ok(a - b < 1)\n}\n",
				"src/same.ts": "import { expect } from 'vitest'\nexport const same = (a, b) => expect(a).toBe(b)\n",
			},
			others: tree{"src/tax.js": "import assert from 'node:assert'\nexport function tax(n) {\n  assert(n)\n  return n\n}\n"},
		},
		"data that tests find by a folder or a glob": {
			tests: tree{
				"test_a.py":     pythonTest("", "assert Path('cases').glob('*.in') and open(f'{HERE}/wanted/{n}.txt') and listdir('lang')"),
				"cases/a/b.out": "1", "wanted/a.txt": "1", "p/a_test.go": "package p\nvar all = glob(\"*.want\")\n", "p/a.want": "1",
			},
			others: tree{"app.py": "load('lang', code)\n", "lang/de.json": "1", "other/a.want": "1", "p/a.go": "package p\n"},
		},
		"data in a usual place that production code reads": {
			tests:  tree{"tests/data/config.json": "1"},
			others: tree{"app.js": "read('./spec/schema.json', 'config.json', 'data')\n", "spec/schema.json": "1"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := c.tests.with(c.others).files()
			found := lists.Only(files.Paths, func(name string) bool { return someLanguages.belongsToTests(name, files) })
			assert.Equal(t, c.tests.files().Paths, found)
		})
	}
}

func TestTheBaseDecidesWhoseAFileIs(t *testing.T) {
	base := tree{"test_a.py": pythonTest("from check import near", "near(1)"), "check.py": "def near(a):\n    assert a\n"}
	candidate := base.with(tree{"app.py": "import check\n"})
	assert.True(t, someLanguages.belongsToTests("check.py", base.files(), candidate.files()))
	assert.False(t, someLanguages.belongsToTests("check.py", candidate.files(), base.files()))
}

func TestATolerancePutAmongProductionCodeGoesWithTheTests(t *testing.T) {
	code := func(gap, rate int) string {
		return fmt.Sprintf("GAP = %d\nRATE = %d\n\ndef tax(n):\n    return n * RATE\n", gap, rate)
	}
	graftCase{
		base:   tree{"tax.py": code(1, 1), "test_tax.py": pythonTest("from tax import *", "assert abs(tax(1) - RATE) < GAP")},
		change: tree{"tax.py": code(10, 2)},
		left:   tree{"tax.py": code(1, 2)},
	}.check(t, contracts.PartTests)
}

func TestManyFilesTakeFewSearches(t *testing.T) {
	many := tree{"test_a.py": pythonTest("", "assert listdir('cases')")}
	for i := range 2000 {
		many[fmt.Sprintf("cases/c%d.out", i)] = "1"
	}
	files := many.files()
	search := files.Containing
	searches := 0
	files.Containing = func(text string) ([]string, error) {
		searches++
		return search(text)
	}
	assert.Equal(t, files.Paths, lists.Only(files.Paths, someLanguages.testFiles(files).has))
	assert.Less(t, searches, 20)
}
