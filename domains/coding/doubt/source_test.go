package doubt_test

import (
	"testing"
)

func TestATestThatOnlyReadsTheSource(t *testing.T) {
	python := func(test string) files { return inPython("return n").With(files{"tests/test_new.py": test}) }
	script := func(body string) files {
		return inScript("return n;").With(files{"web/new.test.ts": "test('new', () => {\n" + body + "\n});"})
	}
	goTest := "package shop\nfunc TestNew(t *testing.T) {\ntext, _ := os.ReadFile(\"fee.go\")\n}"
	rustTest := "#[cfg(test)]\nmod tests {\n#[test]\nfn new() { assert!(include_str!(\"lib.rs\").contains(\"n\")); }\n}"
	check(t, "only reads", []row{
		{name: "go", change: inGo("return n").With(files{"new_test.go": goTest}), want: "new_test.go:2"},
		{name: "rust", change: files{"src/lib.rs": rsFee("n") + rustTest}, want: "src/lib.rs:7"},
		{name: "script", change: script("expect(readFileSync('web/fee.ts', 'utf8')).toContain('n');"), want: "web/new.test.ts:1"},
		{name: "script function", change: script("expect(fee.toString()).toContain('n');"), want: "web/new.test.ts:1"},
		{name: "python through a constant", change: python("TEXT = open('shop/fee.py').read()\ndef test_new():\n    assert 'n' in TEXT"),
			want: "tests/test_new.py:2"},
		{name: "python function", change: python("def test_new():\n    assert 'n' in inspect.getsource(fee)"), want: "tests/test_new.py:1"},

		{name: "it calls the code too", change: script("expect(fee(readFileSync('web/fee.ts').length, 1)).toBe(9);")},
		{name: "another file", change: python("def test_new():\n    assert open('shop/other.py').read()")},
		{name: "the text of a result", change: script("expect(total.toString()).toBe('1');")},
	})
}
