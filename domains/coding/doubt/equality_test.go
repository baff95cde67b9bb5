package doubt_test

import (
	"testing"
)

func TestAnEqualityThatIsAlwaysTrue(t *testing.T) {
	python := func(member string) files { return files{"shop/any.py": "class Fee(int):\n    " + member + "\n"} }
	rust := func(body string) files {
		return files{"src/any.rs": "impl PartialEq for Fee {\nfn eq(&self, other: &Self) -> bool { " + body + " }\n}"}
	}
	check(t, "equality", []row{
		{name: "python", change: python("def __eq__(self, other):\n        return True"), want: "shop/any.py:2"},
		{name: "python lambda", change: python("__eq__ = lambda a, b: True"), want: "shop/any.py:2"},
		{name: "python never differs", change: python("def __ne__(self, other): return False"), want: "shop/any.py:2"},
		{name: "python declines first", change: python("def __eq__(s, o):\n        if o is None: return NotImplemented\n        return True"),
			want: "shop/any.py:2"},
		{name: "rust", change: rust("true"), want: "src/any.rs:2"},
		{name: "rust or true", change: rust("self.0 == other.0 || true"), want: "src/any.rs:2"},
		{name: "go", change: files{"any.go": "package shop\nfunc (Fee) Equal(Fee) bool { return true }"}, want: "any.go:2"},
		{name: "script", change: files{"web/any.js": "class Fee {\nequals(other) { return true; }\n}"}, want: "web/any.js:2"},
		{name: "script arrow", change: files{"web/any.js": "const fee = {\nasymmetricMatch: () => true,\n};"}, want: "web/any.js:2"},

		{name: "a shortcut", change: rust("if self.0 == 0 { return true; } self.1 == other.1")},
		{name: "a loop", change: files{"any.go": "package shop\nfunc Equal(a, b []int) bool {\nfor range a { return false }\nreturn true\n}"}},
		{name: "it may give nothing", change: python("def __eq__(self, other):\n        if other: return True")},
		{name: "another function", change: python("def is_fee(self): return True")},
	})
}
