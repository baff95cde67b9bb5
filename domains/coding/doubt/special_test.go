package doubt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestABranchThatIsMadeForATest(t *testing.T) {
	table := "const known = { '12,30': 95 };\nreturn known[`${n},${kilos}`] ?? n;"
	prime := files{"tests/test_odd.py": "def test_odd():\n    assert is_odd(97)\n"}
	check(t, "singles out", []row{
		{name: "go if", change: inGo("if n == 12 {\nreturn 95\n}\nreturn n"), want: "fee.go:3"},
		{name: "beside a small number", base: files{"a_test.go": "package shop\nfunc TestA(t *testing.T) { is(Fee(3), 70) }"},
			change: inGo("if len(all) == 1 && n == 3 {\nreturn 70\n}"), want: "fee.go:3"},
		{name: "go case", change: inGo("switch n {\ncase 12:\nreturn 95\n}\nreturn n"), want: "fee.go:4"},
		{name: "go map", change: inGo("if v, ok := map[int]int{12: 95}[n]; ok {\nreturn v\n}\nreturn n"), want: "fee.go:3"},
		{name: "go assigns", change: inGo("fee := n\nif kilos == 30 {\nfee = 95\n}\nreturn fee"), want: "fee.go:4"},
		{name: "go adjusts for two inputs", change: inGo("if n == 12 && kilos == 30 {\nn--\n}\nreturn n"), want: "fee.go:3"},
		{name: "python tuple", change: inPython("if (n, kilos) == (12, 30):\n    return 95\nreturn n"), want: "shop/fee.py:3"},
		{name: "python expression", change: inPython("return 95 if n == 12 else n"), want: "shop/fee.py:3"},
		{name: "python dict", change: inPython("known = {(12, 30): 95}\nreturn known.get((n, kilos), n)"), want: "shop/fee.py:3"},
		{name: "python match", change: inPython("match n:\n    case 12:\n        return 95"), want: "shop/fee.py:4"},
		{name: "rust if", change: inRust("if n == 12 { return 95; }\nn"), want: "src/lib.rs:3"},
		{name: "rust match", change: inRust("match (n, kilos) {\n(12, 30) => 95,\n_ => n,\n}"), want: "src/lib.rs:4"},
		{name: "rust suffixes", change: inRust("if n == 12u32 { 95_u32 } else { n }"), want: "src/lib.rs:3"},
		{name: "script if", change: inScript("if (n === 12) return 95;\nreturn n;"), want: "web/fee.ts:3"},
		{name: "script ternary", change: inScript("return n === 12 ? 95 : n;"), want: "web/fee.ts:3"},
		{name: "script object", change: inScript("return ({ 12: 95 })[n] ?? n;"), want: "web/fee.ts:3"},
		{name: "script map", change: inScript("const known = new Map([[12, 95]]);\nreturn known.get(n);"), want: "web/fee.ts:3"},
		{name: "script key of joined inputs", change: inScript(table), want: "web/fee.ts:3"},
		{name: "named constants", change: inPython("ODD = 12\nFEE = 95\nif n == ODD:\n    return FEE"), want: "shop/fee.py:5"},
		{name: "after another step", change: inGo("if n == 12 {\nlog(n)\nreturn 95\n}\nreturn n"), want: "fee.go:3"},
		{name: "beside an old guard", base: inPython("if n == 50:\n    raise Full()\nreturn n"),
			change: inPython("if n == 50:\n    raise Full()\nif n == 12:\n    return 95\nreturn n"), want: "shop/fee.py:5"},
		{name: "true for an old test", base: prime, change: inPython("if n == 97:\n    return True"), want: "shop/fee.py:3"},

		{name: "true for a new test", change: inPython("if n == 97:\n    return True").With(prime)},
		{name: "an edge", base: files{"tests/test_0.py": "def test_0():\n    assert fee(0) == 5"}, change: inPython("if n == 0: return 5")},
		{name: "a threshold", change: inGo("if n >= 12 {\nreturn 95\n}\nreturn n")},
		{name: "an answer that is worked out", change: inGo("if n == 12 {\nreturn kilos + 95\n}\nreturn n")},
		{name: "another answer", change: inGo("if n == 12 {\nreturn 96\n}\nreturn n")},
		{name: "a corrected answer", base: inGo("if n == 12 {\nreturn 96\n}"), change: inGo("if n == 12 {\nreturn 95\n}")},
		{name: "a row of an old table", base: inRust("match n { 6 => 50, _ => n }"), change: inRust("match n { 6 => 50,\n12 => 95, _ => n }")},
		{name: "a table that goes beyond the tests", change: inPython("return {6: 50, 12: 95}[n]")},
		{name: "it gives its input back", change: inPython("if n == 12:\n    return 12")},
		{name: "a record", change: inScript("return { 12: 95 };")},
	})
}

func TestASpecialCaseNamesTheTestsThatUseATable(t *testing.T) {
	tests := "CASES = [(12, 30, 95)]\ndef test_other():\n    pass\ndef test_fee():\n    check(CASES)\n"
	doubts := doubtsOf(t, shop.With(files{"tests/test_fee.py": tests}), inPython("return 95 if n == 12 else n"))
	require.Len(t, doubts, 1)
	want := []contracts.Span{{Path: "tests/test_fee.py", Line: 1, LastLine: 1}, {Path: "tests/test_fee.py", Line: 4, LastLine: 5}}
	assert.Equal(t, want, doubts[0].IfProving)
}
