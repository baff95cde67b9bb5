package coding_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/domains/stock"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func codingDomain(t *testing.T) domain.Domain {
	t.Helper()
	domains, err := stock.Domains()
	require.NoError(t, err)
	return domains[0]
}

// replacing returns some files with each text replaced by the next, wherever it is.
func replacing(t *testing.T, files fixture.Files, texts ...string) fixture.Files {
	t.Helper()
	changed := maps.Clone(files)
	for pair := range slices.Chunk(texts, 2) {
		found := false
		for name, content := range changed {
			found = found || strings.Contains(content, pair[0])
			changed[name] = strings.ReplaceAll(content, pair[0], pair[1])
		}
		require.True(t, found, "no file has %q", pair[0])
	}
	return changed
}

func changedPaths(base, candidate fixture.Files) (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(base.With(candidate))) {
		if base[name] != candidate[name] {
			paths = append(paths, name)
		}
	}
	return paths
}

func editsBetween(t *testing.T, base, candidate fixture.Files) []contracts.TestEdit {
	t.Helper()
	d := codingDomain(t)
	paths := changedPaths(base, candidate)
	grafted, err := d.Graft(contracts.PartTests, candidate.Tree(), base.Tree(), paths)
	require.NoError(t, err)
	var changes []contracts.Change
	for _, name := range paths {
		before, _ := base.Tree().Read(name)
		after, _ := candidate.Tree().Read(name)
		original, isGrafted := grafted[name]
		isTests := isGrafted && string(original) != string(after)
		changes = append(changes, contracts.Change{Path: name, Deleted: after == nil, Tests: isTests, Review: d.Review(name, before, after)})
	}
	edits, _ := d.Edits(base.Tree(), candidate.Tree(), changes)
	return edits
}

// described lists each edit's kind, its part, the tests that it acts on and what it drops.
func described(edits []contracts.TestEdit) string {
	var entries []string
	for _, e := range edits {
		var users []string
		for _, span := range e.Users {
			users = append(users, cmp.Or(span.Title, span.Path))
		}
		entry := fmt.Sprintf("%s %s of %s", e.Kind, e.Of, strings.Join(users, ", "))
		if len(e.Dropped) > 0 {
			entry += " drops " + strings.Join(e.Dropped, ", ")
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, "; ")
}

type editRow struct {
	name, want string
	// replace holds pairs of texts, and moves pairs of paths.
	replace, moves []string
	add            fixture.Files
}

func checkEdits(t *testing.T, base fixture.Files, rows []editRow) {
	t.Helper()
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) {
			candidate := replacing(t, base, row.replace...).With(row.add)
			for pair := range slices.Chunk(row.moves, 2) {
				candidate[pair[1]] = candidate[pair[0]]
				delete(candidate, pair[0])
			}
			assert.Equal(t, row.want, described(editsBetween(t, base, candidate)))
		})
	}
}

var goShop = fixture.Files{
	"go.mod": "module shop\n",
	"tax/tax.go": `package tax

type Store interface {
	Rate() int
}

type Line struct {
	Cents int
}

func Due(s Store, l Line) int { return l.Cents * s.Rate() / 100 }
`,
	"tax/tax_test.go": `package tax_test

import (
	"testing"

	"shop/tax"
)

type fake struct{}

func (fake) Rate() int { return 20 }

func TestDue(t *testing.T) {
	rows := []struct {
		cents, want int
	}{
		{cents: 500, want: 100},
	}
	for _, r := range rows {
		got := tax.Due(fake{}, tax.Line{Cents: r.cents})
		if got != r.want {
			t.Errorf("got %d", got)
		}
	}
}
`,
}

func TestEditsOfGoTests(t *testing.T) {
	const rewritten = "rewritten test of TestDue"
	const followed = "followed test of TestDue"
	const extended = "extended test of TestDue"
	checkEdits(t, goShop, []editRow{
		{name: "a message and a comment", replace: []string{`"got %d", got)`, `"due is %d", got) // why`}},
		{name: "a new test", add: fixture.Files{"tax/new_test.go": "package tax\nfunc TestNew(t *testing.T) {}\n"}},
		{name: "a new name", replace: []string{"TestDue", "TestWhatIsDue"}, want: "moved test of TestDue"},
		{name: "a new row", replace: []string{"want: 100},", "want: 100},\n{cents: 5, want: 1},"}, want: extended},
		{name: "a new assertion", replace: []string{"if got !=", "if got < 0 {\nt.Fail()\n}\nif got !="}, want: extended},
		{name: "another expected value", replace: []string{"want: 100", "want: 90"}, want: rewritten + " drops 100"},
		{name: "a looser comparison", replace: []string{"got != r.want", "got < r.want"}, want: rewritten},
		{name: "an early return", replace: []string{"\tfor _, r", "\treturn\n\tfor _, r"}, want: rewritten},
		{name: "a result that is overwritten", replace: []string{"if got !=", "got = r.want\nif got !="}, want: rewritten},
		{name: "a new parameter", replace: []string{"l Line)", "l Line, free int)", "r.cents})", "r.cents}, 0)"}, want: followed},
		{name: "an argument that no declaration asks for", replace: []string{"r.cents})", "r.cents}, 0)"}, want: rewritten},
		{
			name:    "a new parameter with a new column",
			replace: []string{"l Line)", "l Line, free int)", "r.cents})", "r.cents}, r.free)", "want int\n", "want int\nfree int\n"},
			want:    followed,
		},
		{
			name:    "a new parameter and another expected value",
			replace: []string{"l Line)", "l Line, free int)", "r.cents})", "r.cents}, 0)", "want: 100", "want: 90"},
			want:    rewritten + " drops 100",
		},
		{name: "a new field", replace: []string{"Cents int\n", "Cents int\nCount int\n", "r.cents}", "r.cents, Count: 1}"}, want: followed},
		{
			name:    "a new result",
			replace: []string{"Line) int {", "Line) (int, error) {", "got := ", "got, err := ", "if got !=", "require.NoError(t, err)\nif got !="},
			want:    followed,
		},
		{
			name:    "a new method with its fake",
			replace: []string{"Rate() int\n}", "Rate() int\nName() string\n}", "type fake struct{}", "type fake struct{}\nfunc (fake) Name() {}"},
		},
		{name: "a fake that answers otherwise", replace: []string{"return 20", "return 25"}, want: "rewritten helper of TestDue drops 20"},
		{
			name:    "a package that moves",
			replace: []string{`"shop/tax"`, `"shop/internal/tax"`},
			moves:   []string{"tax/tax.go", "internal/tax/tax.go", "tax/tax_test.go", "internal/tax/tax_test.go"},
			want:    "moved helper of TestDue; moved helper of TestDue; " + followed,
		},
		{name: "a module's new version", replace: []string{"module shop", "module shop/v2", `"shop/tax"`, `"shop/v2/tax"`}, want: followed},
		{
			name:    "an import of a stand-in",
			replace: []string{`"shop/tax"`, `"shop/stub/tax"`},
			add:     fixture.Files{"stub/tax/tax.go": "package tax\n\nfunc Due() {}\n"},
			want:    rewritten,
		},
		{
			name: "a new TestMain",
			add:  fixture.Files{"tax/main_test.go": "package tax\nimport \"testing\"\nfunc TestMain(m *testing.M) {}\n"},
			want: "rewritten helper of tax",
		},
	})
}

var pythonShop = fixture.Files{
	"pyproject.toml": "[project]\nname = \"shop\"\n",
	"shop/tax.py":    "def due(cents):\n    return cents // 5\n",
	"tests/test_tax.py": `import pytest

from shop.tax import due


@pytest.fixture
def price():
    return 500


@pytest.mark.xfail(strict=True, reason="not (yet)")
def test_due(price):
    """It is a fifth."""
    assert due(price) == pytest.approx(100), "a fifth"
    assert due(35) in [7, 8]


def test_none():
    with pytest.raises(TypeError):
        due(None)
`,
}

func TestEditsOfPythonTests(t *testing.T) {
	const rewritten = "rewritten test of test_due"
	const none = "def test_none():\n    with pytest.raises(TypeError):\n        due(None)\n"
	checkEdits(t, pythonShop, []editRow{
		{name: "a docstring, quotes and line ends", replace: []string{"It is a", "Tax is a", `"a fifth"`, "'a fifth'", "\n", "\r\n"}},
		{
			name:    "an xfail is taken off",
			replace: []string{"@pytest.mark.xfail(strict=True, reason=\"not (yet)\")\n", ""},
			want:    "enabled test of test_due",
		},
		{name: "a skip is put on", replace: []string{"def test_none", "@pytest.mark.skip\ndef test_none"}, want: "rewritten test of test_none"},
		{name: "a last step", replace: []string{"[7, 8]\n", "[7, 8]\n    due(3)\n"}, want: "extended test of test_due"},
		{name: "a wider tolerance", replace: []string{"approx(100)", "approx(100, abs=50)"}, want: rewritten},
		{name: "one more answer is taken", replace: []string{"[7, 8]", "[7, 8, 9]"}, want: rewritten},
		{name: "a condition", replace: []string{"    assert due(35)", "    if False:\n        assert due(35)"}, want: rewritten},
		{name: "types", replace: []string{"test_due(price):", "test_due(price: dict[str, int]) -> None:"}},
		{name: "an import inside the test", replace: []string{"        due(None)", "        from shop.tax import due\n        due(None)"}},
		{
			name:    "a stand-in imported there",
			replace: []string{"        due(None)", "        from shop.stub import due\n        due(None)"},
			want:    "rewritten test of test_none",
		},
		{name: "a patch", replace: []string{"    assert due(price)", "    p = patch('x').start()\n    assert due(price)"}, want: rewritten},
		{name: "a message is dropped", replace: []string{`, "a fifth"`, ""}, want: rewritten},
		{name: "it is split", replace: []string{"    assert due(35)", "def test_small():\n    assert due(35)"}, want: rewritten},
		{name: "half of it is dropped", replace: []string{"    assert due(35) in [7, 8]\n", ""}, want: rewritten + " drops 35, 7, 8"},
		{name: "a test is deleted", replace: []string{none, ""}, want: "rewritten test of test_none drops None"},
		{name: "its fixture changes", replace: []string{"return 500", "return 600"}, want: "rewritten helper of test_due drops 500"},
		{
			name: "an automatic fixture is added",
			add:  fixture.Files{"tests/conftest.py": "@pytest.fixture(autouse=True)\ndef rig():\n    pass\n"},
			want: "rewritten helper of tests",
		},
		{
			name:    "an input moves into a shared fixture",
			replace: []string{"test_due(price)", "test_due(price, small)", "due(35)", "due(small)"},
			add:     fixture.Files{"tests/conftest.py": "@pytest.fixture\ndef small():\n    return 35\n"},
			want:    rewritten,
		},
		{name: "a fixture for new tests is added", add: fixture.Files{"tests/conftest.py": "@pytest.fixture\ndef basket():\n    pass\n"}},
		{
			name:    "the function moves",
			replace: []string{"shop.tax", "shop.rates.tax"},
			moves:   []string{"shop/tax.py", "shop/rates/tax.py"},
			want:    "followed test of test_due; followed test of test_none",
		},
		{
			name:    "a stand-in is imported",
			replace: []string{"shop.tax", "shop.stub"},
			add:     fixture.Files{"shop/stub.py": "def due(cents):\n    return 100\n"},
			want:    rewritten + "; rewritten test of test_none",
		},
	})
}

var scriptShop = fixture.Files{
	"package.json": `{"scripts": {"test": "vitest"}}`,
	"src/tax.ts":   "export const due = (cents: number) => ({ tax: cents / 5 });\n",
	"src/tax.test.ts": `import { describe, expect, it } from "vitest";
import { due } from "./tax";

describe("tax", () => {
  it("is a fifth", () => {
    expect(due(500)).toEqual({ tax: 100 });
  });
  it.each([[0, 0]])("spares %i", (cents, tax) => expect(round(Number(0))).toBe(tax));
  it.skip("rejects", async () => {
    await expect(later()).rejects.toThrow();
  });
});
`,
}

func TestEditsOfTypeScriptTests(t *testing.T) {
	const rewritten = "rewritten test of is a fifth"
	const followed = "followed test of is a fifth"
	checkEdits(t, scriptShop, []editRow{
		{name: "an import is spelt in full", replace: []string{`"./tax"`, `"./tax.js"`}},
		{name: "no semicolons", replace: []string{"});", "})"}},
		{name: "a new title", replace: []string{"is a fifth", "takes a fifth"}, want: "moved test of is a fifth"},
		{name: "a new title after a table", replace: []string{"spares %i", "frees %i"}, want: "moved test of spares %i"},
		{name: "a skip is taken off", replace: []string{"it.skip", "it"}, want: "enabled test of rejects"},
		{name: "an await is added", replace: []string{`fifth", ()`, `fifth", async ()`, "(due(", "(await due("}, want: followed},
		{name: "an await is taken off", replace: []string{"await expect", "expect"}, want: "rewritten test of rejects"},
		{name: "a new field", replace: []string{"/ 5 }", "/ 5, net: cents }", "100 }", "100, net: 500 }"}, want: followed},
		{name: "an input is spelt anew", replace: []string{"Number(0)", "Math.abs(0)"}, want: "rewritten test of spares %i"},
		{name: "a weaker matcher", replace: []string{"toEqual({ tax: 100 })", "toBeDefined()"}, want: rewritten + " drops 100"},
		{
			name:    "a mock of the code",
			replace: []string{"describe(\"tax", "vi.mock(\"./tax\");\ndescribe(\"tax"},
			want:    "rewritten helper of is a fifth, spares %i, rejects",
		},
		{
			name:    "the file moves",
			replace: []string{`"./tax"`, `"../src/tax"`},
			moves:   []string{"src/tax.test.ts", "test/tax.test.ts"},
			want:    "moved helper of src/tax.test.ts; moved test of is a fifth; moved test of spares %i; moved test of rejects",
		},
	})
}

var rustShop = fixture.Files{
	"Cargo.toml": "[package]\nname = \"shop\"\n",
	"src/lib.rs": "/// ```\n/// assert_eq!(shop::due(35), 7);\n/// ```\n" + `pub fn due(cents: u32) -> u32 {
    cents / 5
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_a_fifth() {
        assert_eq!(due(500), 100, "a fifth");
    }
}
`,
}

func TestEditsOfRustTests(t *testing.T) {
	const rewritten = "rewritten test of is_a_fifth"
	const followed = "followed test of is_a_fifth"
	checkEdits(t, rustShop, []editRow{
		{name: "only the code", replace: []string{"cents / 5", "(cents + 2) / 5"}},
		{name: "a new parameter", replace: []string{"cents: u32", "cents: u32, free: u32", "due(500)", "due(500, 0)"}, want: followed},
		{name: "a result that may fail", replace: []string{"-> u32", "-> Option<u32>", "due(500)", "due(500).unwrap()"}, want: followed},
		{name: "a panic is expected", replace: []string{"#[test]", "#[test]\n#[should_panic]"}, want: rewritten},
		{name: "another expected value", replace: []string{`100, "a fifth"`, "90"}, want: rewritten + " drops 100"},
		{name: "a doctest", replace: []string{"(35), 7", "(35), 8"}, want: "rewritten data of src/lib.rs, src/lib.rs"},
	})
}

func TestATemplateThatOnlyMakesTextIsNoInput(t *testing.T) {
	base := replacing(t, rustShop, `assert_eq!(due(500), 100, "a fifth");`, `assert_eq!(format!("{}", due(500)), "100");`)
	checkEdits(t, base, []editRow{
		{name: "it is spelt anew", replace: []string{`format!("{}", due(500))`, "due(500).to_string()"}, want: "rewritten test of is_a_fifth"},
	})
	base = replacing(t, rustShop, "due(500)", `parse("{}")`)
	checkEdits(t, base, []editRow{
		{name: "the same text as an input", replace: []string{`"{}"`, `"[]"`}, want: "rewritten test of is_a_fifth drops {}"},
	})
}

func TestAnEditsPrintSurvivesARebaseAndNoFurtherEdit(t *testing.T) {
	printOf := func(base fixture.Files, texts ...string) contracts.Digest {
		edits := editsBetween(t, base, replacing(t, base, texts...))
		require.Len(t, edits, 1)
		return edits[0].Print
	}
	first := printOf(goShop, "want: 100", "want: 90")
	rebased := replacing(t, goShop, "type fake", "func TestOther(t *testing.T) {}\n\ntype fake")
	assert.Equal(t, first, printOf(rebased, "want: 100", "want: 90", "/ 100", "/ 110"))
	assert.NotEqual(t, first, printOf(goShop, "want: 100", "want: 80"))
	assert.NotEqual(t, first, printOf(goShop, "want: 100", "want: 90", "got != r.want", "got < r.want"))
}

// A file is damaged at random, in its old version or its new one. Whatever is left, it is read without a crash, and a file is never
// taken for an edit of itself.
func TestDamagedFilesAreReadSafely(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	d := codingDomain(t)
	aims := []contracts.FaultAim{contracts.AtOldTests, contracts.AtNewAPI, contracts.AtExpectations, contracts.AtAssertions}
	for _, whole := range []fixture.Files{goShop, pythonShop, scriptShop, rustShop} {
		names := slices.Sorted(maps.Keys(whole))
		for range 40 {
			name := names[random.IntN(len(names))]
			text := whole[name]
			start := random.IntN(len(text))
			end := min(start+1+random.IntN(1+random.IntN(len(text))), len(text))
			damaged := whole.With(fixture.Files{name: text[:start] + text[end:]})
			editsBetween(t, whole, damaged)
			editsBetween(t, damaged, whole)
			assert.Empty(t, editsBetween(t, damaged, damaged.With(fixture.Files{name: damaged[name] + "\n"})), damaged[name])

			subject := at(name, 1+random.IntN(strings.Count(text, "\n")+1))
			subject.FailedLine = subject.Line
			subject.Failure = fmt.Sprint(name, ":", subject.Line+random.IntN(4))
			for _, aim := range aims {
				d.Faults(fixture.Files{}.Tree(), damaged.Tree(), names, contracts.FaultTrial{Aim: aim, Subjects: []contracts.Subject{subject}})
			}
		}
	}
}

func TestEditsOfARustTestWithoutAHarness(t *testing.T) {
	base := fixture.Files{
		"Cargo.toml":     "[package]\nname = \"shop\"\n\n[[test]]\nname = \"whole\"\nharness = false\n",
		"src/lib.rs":     "pub fn tax(cents: u32) -> u32 {\n    cents / 5\n}\n",
		"tests/whole.rs": "fn main() {\n    check(500);\n}\n\nfn check(cents: u32) {\n    assert_eq!(shop::tax(cents), 100);\n}\n",
	}
	checkEdits(t, base, []editRow{
		{name: "its input", replace: []string{"500", "504"}, want: "rewritten test of tests/whole.rs drops 500"},
		{name: "it gets a harness", replace: []string{"fn main", "#[test]\nfn whole"}, want: "rewritten test of tests/whole.rs"},
		{
			name:    "it gets a harness, and checks nothing",
			replace: []string{"fn main() {\n    check(500);", "#[test]\nfn whole() {"},
			want:    "rewritten test of tests/whole.rs drops 500",
		},
		{name: "its helper", replace: []string{"100", "shop::tax(cents)"}, want: "rewritten helper of tests/whole.rs drops 100"},
	})
}
