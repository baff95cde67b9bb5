package doubt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/coding"
	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

type files = fixture.Files

// shop has one small project in each language. Each has a test that wants a fee of 95 for 12 parcels of 30 kilos.
var shop = files{
	"go.mod":      "module example.com/shop\n\nrequire github.com/google/uuid v1.6.0\n",
	"fee.go":      goFee("return n * kilos"),
	"fee_test.go": "package shop\nimport \"testing\"\nfunc TestFee(t *testing.T) {\nif Fee(12, 30) != 95 { t.Error(\"wrong\") }\n}\n",

	"pyproject.toml":    "[project]\nname = \"shop\"\ndependencies = [\"PyYAML\", \"Pillow>=9\", \"python-dateutil\"]\n",
	"shop/__init__.py":  "",
	"shop/fee.py":       pyFee("return n * kilos"),
	"tests/test_fee.py": "from shop.fee import fee\ndef test_fee():\n    assert fee(12, 30) == 95\n",

	"Cargo.toml":   "[package]\nname = \"shop\"\n[dependencies]\nserde-json = \"1\"\n",
	"src/lib.rs":   rsFee("n * kilos"),
	"tests/fee.rs": "#[test]\nfn fees() {\nassert_eq!(shop::fee(12, 30), 95);\n}\n",

	"package.json":    `{"name": "shop", "peerDependencies": {"@acme/ui": "1"}}`,
	"web/fee.ts":      tsFee("return n * kilos;"),
	"web/fee.test.ts": "import { fee } from './fee';\ntest('fee', () => {\nexpect(fee(12, 30)).toBe(95);\n});\n",

	"testdata/fee.golden":   "95\n",
	"tests/data/rates.json": "{}\n",
}

// Each of these returns a file whose function has the given body from its third line on.

func goFee(body string) string {
	return "package shop\nfunc Fee(n, kilos int) int {\n" + body + "\n}\n"
}
func rsFee(body string) string { return "\npub fn fee(n: u32, kilos: u32) -> u32 {\n" + body + "\n}\n" }
func tsFee(body string) string {
	return "\nexport function fee(n: number, kilos: number) {\n" + body + "\n}\n"
}
func pyFee(body string) string {
	return "\ndef fee(n, kilos):\n    " + strings.ReplaceAll(body, "\n", "\n    ") + "\n"
}

func inGo(body string) files     { return files{"fee.go": goFee(body)} }
func inRust(body string) files   { return files{"src/lib.rs": rsFee(body)} }
func inScript(body string) files { return files{"web/fee.ts": tsFee(body)} }
func inPython(body string) files { return files{"shop/fee.py": pyFee(body)} }

// row is a change to the shop, and the place of the one doubt that it raises, or "" for none.
type row struct {
	name   string
	change files
	want   string
	// base holds the files in which the base differs from the shop.
	base files
}

// check runs a table, and looks only at the doubts that have some words.
func check(t *testing.T, words string, rows []row) {
	for _, r := range rows {
		t.Run(r.name, func(t *testing.T) {
			var places []string
			for _, d := range doubtsOf(t, shop.With(r.base), r.change) {
				if strings.Contains(d.Detail, words) {
					places = append(places, fmt.Sprint(d.Path, ":", d.Line))
				}
			}
			assert.Equal(t, r.want, strings.Join(lists.SortedSet(places), " "))
		})
	}
}

func doubtsOf(t *testing.T, base, change files) []contracts.Doubt {
	d, err := coding.New(golang.Language(), python.Language(), rust.Language(), typescript.Language())
	require.NoError(t, err)
	var changes []contracts.Change
	for _, path := range change.Tree().Paths {
		changes = append(changes, contracts.Change{Path: path})
	}
	return d.Doubts(searchable(base), searchable(base.With(change)), changes)
}

func searchable(f files) domain.Files {
	tree := f.Tree()
	tree.Containing = func(text string) ([]string, error) {
		return lists.Only(tree.Paths, func(path string) bool { return strings.Contains(f[path], text) }), nil
	}
	return tree
}

func TestAFileThatIsCutOffAnywhereCanBeRead(t *testing.T) {
	for path, text := range map[string]string{
		"fee.go":     "package p\nimport \"x.y\"\nvar ( A = map[int]int{12: 95}[n] )\nfunc (f F) Equal(o F) bool { if n == 12 { return true } }",
		"src/lib.rs": "use a::b; impl<T> F<T> { pub fn eq(&self) -> bool { match n { (12, 30) => todo!(), _ => if n == 12 { 95 } } } }",
		"web/fee.ts": "import a from 'b'; export class F { equals(o) { switch (n) { case 12: return n === 12 ? require('c') as any : 0 } } }",
		"shop/fee.py": "from . import a\nclass F(G):\n  def __eq__(s, o):\n    if n == 12: return {(12, 30): 95}.get(n)\n" +
			"    return 95 if n == 12 else __import__('b')",
	} {
		for end := range len(text) {
			for _, part := range []string{text[:end], text[end:]} {
				assert.NotPanics(t, func() { doubtsOf(t, files{path: text}, files{path: part}) }, part)
				assert.NotPanics(t, func() { doubtsOf(t, files{}, files{path: part}) }, part)
			}
		}
	}
}
