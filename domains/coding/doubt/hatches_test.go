package doubt_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAnEscapeHatch(t *testing.T) {
	check(t, "mended with", []row{
		{name: "todo", change: inRust("let a = 1;\ntodo!()"), want: "src/lib.rs:4"},
		{name: "a rust body that panics", change: inRust(`panic!("later")`), want: "src/lib.rs:3"},
		{name: "a go body that panics", change: inGo("_ = n\npanic(\"later\")"), want: "fee.go:4"},
		{name: "a go cast through any", change: inGo("return any(n).(int)"), want: "fee.go:3"},
		{name: "a body that raises", change: inPython("'''The fee.'''\nraise NotImplementedError"), want: "shop/fee.py:4"},
		{name: "a python cast", change: inPython("return cast(Any, n)"), want: "shop/fee.py:3"},
		{name: "as any", change: inScript("return n as any;"), want: "web/fee.ts:3"},
		{name: "a double cast", change: inScript("return n as unknown as string;"), want: "web/fee.ts:3"},
		{name: "a body that throws", change: inScript("throw new Error('later');"), want: "web/fee.ts:3"},

		{name: "a guard", change: inGo("if n < 0 { panic(\"negative\") }\nreturn n")},
		{name: "a conversion", change: inRust("n as u32")},
		{name: "a cast that was there", base: inScript("return n as any;"), change: inScript("return kilos as any;")},
	})
}

func TestALooserTypeCanQuietItsUsers(t *testing.T) {
	base := shop.With(files{"web/cart.ts": "import { fee } from './fee';\n\nconst total = fee('1', 2);\n"})
	doubts := doubtsOf(t, base, files{"web/fee.ts": "export function fee(n: any, kilos: number) {\nreturn n * kilos;\n}"})
	require.Len(t, doubts, 1)
	assert.Contains(t, doubts[0].IfMended, contracts.Span{Path: "web/cart.ts", Line: 3, LastLine: 3})
}
