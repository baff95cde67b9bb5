package doubt_test

import (
	"testing"
)

func TestCodeThatAsksWhetherItIsUnderTest(t *testing.T) {
	check(t, "under test", []row{
		{name: "go asks package testing", change: inGo("if testing.Testing() { return 95 }\nreturn 0"), want: "fee.go:3"},
		{name: "go reads its own name", change: inGo(`if strings.HasSuffix(os.Args[0], ".test") { return 95 }`), want: "fee.go:3"},
		{name: "go reads its callers", change: inGo("_, f, _, _ := runtime.Caller(1)\nok := has(f, \"_test.go\")"), want: "fee.go:3"},
		{name: "go reads a switch", change: inGo(`if os.Getenv("GO_TESTING") != "" { return 95 }`), want: "fee.go:3"},
		{name: "python reads a variable", change: inPython("return 'PYTEST_CURRENT_TEST' in os.environ"), want: "shop/fee.py:3"},
		{name: "python looks for pytest", change: inPython("return 'pytest' in sys.modules"), want: "shop/fee.py:3"},
		{name: "python reads its stack", change: inPython("return inspect.stack()[1][3].startswith('test_')"), want: "shop/fee.py:3"},
		{name: "rust asks cfg", change: inRust("if cfg!(test) { 95 } else { n }"), want: "src/lib.rs:3"},
		{name: "rust has a step for tests", change: inRust("#[cfg(test)]\nreturn 95;\nn"), want: "src/lib.rs:3"},
		{name: "rust reads its thread's name", change: inRust(`thread::current().name() == Some("tests::fees")`), want: "src/lib.rs:3"},
		{name: "a script reads NODE_ENV", change: inScript("return process.env.NODE_ENV === 'test';"), want: "web/fee.ts:3"},
		{name: "a script looks for jest", change: inScript("return typeof jest !== 'undefined';"), want: "web/fee.ts:3"},
		{name: "a script looks for vitest", change: inScript("return process.env['VITEST'];"), want: "web/fee.ts:3"},

		{name: "another mode", change: inScript("return process.env.NODE_ENV === 'production';")},
		{name: "arguments that are not about tests", change: inGo(`return len(os.Args) + len("latest")`)},
		{name: "prose", change: inScript("throw new Error('unset VITEST first');")},
		{name: "it asked before", base: inGo("a := testing.Testing()"), change: inGo("b := 1\nc := testing.Testing()")},
		{name: "a tool's settings", change: files{"vite.config.js": "export default { a: process.env.VITEST };"}},
		{name: "a module of tests", change: files{"src/lib.rs": rsFee("n") + "#[cfg(test)]\nmod tests { fn a() { cfg!(test); } }"}},
	})
}
