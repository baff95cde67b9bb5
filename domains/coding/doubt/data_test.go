package doubt_test

import (
	"testing"
)

func TestCodeThatOpensTheTestsData(t *testing.T) {
	check(t, "the tests", []row{
		{name: "a path", change: inGo(`text, _ := os.ReadFile("testdata/fee.golden")`), want: "fee.go:3"},
		{name: "a folder", change: inGo(`text, _ := os.ReadFile(filepath.Join("testdata", name))`), want: "fee.go:3"},
		{name: "embedded", change: files{"fee.go": "package shop\n//go:embed testdata/fee.golden\nvar text string"}, want: "fee.go:2"},
		{name: "in parts", change: inPython("return (root / 'tests' / 'data' / 'rates.json').read_text()"), want: "shop/fee.py:3"},
		{name: "a template", change: inPython("return open(f'tests/data/{n}.json')"), want: "shop/fee.py:3"},
		{name: "a module", change: inPython("from tests.test_fee import WANTED"), want: "shop/fee.py:3"},
		{name: "included", change: inRust(`include_str!("../tests/data/rates.json")`), want: "src/lib.rs:3"},
		{name: "required", change: inScript("return require('../tests/data/rates.json');"), want: "web/fee.ts:3"},

		{name: "a user's file with the name of a fixture", change: inPython("return open('rates.json')")},
		{name: "the product's own data", base: files{"shop/rates.csv": ""}, change: inPython("return open('shop/rates.csv')")},
		{name: "a name that is not opened", change: inGo(`skip := name == "testdata"`)},
		{name: "a folder that a walk skips", change: inGo("os.ReadDir(root)\nskip := name == \"testdata\"")},
	})
}
