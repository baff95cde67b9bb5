package doubt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAPublicDeclarationThatIsGone(t *testing.T) {
	const (
		pyTax = "def tax(price):\n    return price * rate() // 100\n"
		goTax = "package shop\nfunc (c *Cart[T]) Tax() int { return c.price / 5 }\n"
		other = "def other(): return 1\n"
	)
	python := func(text string) files { return files{"shop/tax.py": text} }
	script := func(text string) files { return files{"web/tax.js": text} }
	rust := func(root string) files { return files{"src/lib.rs": root, "src/vat.rs": "pub fn tax() -> u8 { 5 }"} }
	check(t, "is gone", []row{
		{name: "python", base: python(other + pyTax), change: python(other + "# the rest is as before\n"), want: "shop/tax.py:1"},
		{name: "python body", base: python(pyTax), change: python("def tax(price):\n    ...  # as before\n"), want: "shop/tax.py:1"},
		{name: "python method", base: python("class A:\n    x = 1\n    def tax(s): return 5\n"), change: python("class A:\n    x = 1\n"),
			want: "shop/tax.py:2"},
		{name: "go method", base: files{"tax.go": goTax}, change: files{"tax.go": "package shop\n"}, want: "tax.go:1"},
		{name: "go constant", base: files{"tax.go": "package shop\nconst (\nA = 1\nB = 2\n)"},
			change: files{"tax.go": "package shop\nconst (\nA = 1\n)"}, want: "tax.go:4"},
		{name: "rust module", base: rust("pub mod vat;"), change: files{"src/vat.rs": fixture.Gone}, want: "src/vat.rs:0"},
		{name: "rust export", base: rust("mod vat;\npub use vat::tax;"), change: files{"src/vat.rs": fixture.Gone}, want: "src/vat.rs:0"},
		{name: "script", base: script("export const a = 1;\nexport const tax = (n) => n / 5;"), change: script("export const a = 1;"),
			want: "web/tax.js:1"},
		{name: "script listed", base: script("function tax() { return 5; }\nmodule.exports = { a, tax };"),
			change: script("module.exports = { a };"), want: "web/tax.js:1"},
		{name: "something else has the name", base: python(other + pyTax), change: python("def other():\n    tax = 5\n    return tax\n"),
			want: "shop/tax.py:1"},
		{name: "a new function is only as short", base: script("export const tax = (n) => n / 5;"),
			change: script("export const half = (n) => n * 0.5;"), want: "web/tax.js:1"},

		{name: "moved", base: python(pyTax), change: python("").With(files{"shop/rates/vat.py": pyTax})},
		{name: "renamed", base: python(pyTax), change: python("def vat(price):\n    return price * rate() // 100\n")},
		{name: "exported from elsewhere", base: python(pyTax), change: python("from yaml import tax\n")},
		{name: "private", base: python("def _tax(): return 5\n"), change: python("")},
		{name: "internal", base: files{"internal/tax.go": goTax}, change: files{"internal/tax.go": "package shop\n"}},
		{name: "only for the crate", base: files{"src/lib.rs": "pub(crate) fn tax() {}"}, change: files{"src/lib.rs": ""}},
		{name: "in a private module", base: rust("mod vat;"), change: files{"src/vat.rs": ""}},
		{name: "not exported", base: script("function tax() { return 5; }"), change: script("")},
		{name: "a helper that is inlined", base: python(pyTax + "def total(p): return tax(p)\n"), change: python("def total(p): return p\n")},
		{name: "an override", base: python("class A(B):\n    x = 1\n    def tax(s): return super().tax()\n"),
			change: python("class A(B):\n    x = 1\n")},
	})
}

func TestALossNamesTheTestsThatCouldAccountForIt(t *testing.T) {
	base := shop.With(files{"shop/fee.py": "def rate(): return 8\ndef fee(n, kilos): return n * rate()\ndef tax(): return 5\n"})
	doubts := doubtsOf(t, base, files{"shop/fee.py": ""})
	require.Len(t, doubts, 3)
	test := contracts.Span{Path: "tests/test_fee.py", Line: 2, LastLine: 3}
	assert.Contains(t, doubts[0].UnlessWaived, test, "only fee used rate")
	assert.Contains(t, doubts[1].UnlessWaived, test)
	assert.Empty(t, doubts[2].UnlessWaived)
}
