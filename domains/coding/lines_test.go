package coding

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/domains/coding/golang"
	"github.com/pawl-dev/pawl/domains/coding/python"
	"github.com/pawl-dev/pawl/domains/coding/rust"
	"github.com/pawl-dev/pawl/domains/coding/typescript"
)

// versionsOfPatch reads lines with a bar between each two. One that starts with - is only in the old version, and + in the new.
func versionsOfPatch(patch string) (before, after []byte) {
	for line := range strings.SplitSeq(patch, "|") {
		if !strings.HasPrefix(line, "+") {
			before = append(before, strings.TrimPrefix(line, "-")+"\n"...)
		}
		if !strings.HasPrefix(line, "-") {
			after = append(after, strings.TrimPrefix(line, "+")+"\n"...)
		}
	}
	return before, after
}

func TestChangedLines(t *testing.T) {
	ls := languages{golang.Language(), python.Language(), rust.Language(), typescript.Language()}
	for _, c := range []struct {
		name, file, patch string
		lines, beside     []int
	}{
		{name: "a statement", file: "a.go", patch: "func f() int {|-return 1|+return 2|}", lines: []int{2}},
		{name: "a comment", file: "a.js", patch: "f();|+// g();"},
		{name: "a docstring", file: "a.py", patch: "def f():|-  'Old.'|+  'New.'|  return 1"},
		{name: "a string that is a block's value", file: "a.rs", patch: `fn f() -> S {|-"a"|+"b"|}`, lines: []int{2}},
		{name: "layout", file: "a.go", patch: "func f() {|-g(1, 2)|+g(|+1,|+2,|+)|}"},
		{name: "indentation that leaves a block", file: "a.py", patch: "if a:|  f()|-  g()|+g()", lines: []int{3}, beside: []int{2}},
		{name: "a test file", file: "a_test.go", patch: "func f() {|+g()|}"},
		{name: "data", file: "a.json", patch: "-1|+2"},
		{name: "inline tests", file: "a.rs", patch: "fn f() {}|#[cfg(test)]|mod tests {|-fn a() {}|+fn b() {}|}"},
		{name: "a new function", file: "a.py", patch: "x = 1|+def f(a):|+  'Doc.'|+  return a", lines: []int{4}},
		{name: "its braces", file: "a.go", patch: "var x int|+func f() {|+if a {|+g()|+} else {|+h()|+}|+}", lines: []int{3, 4, 6}},
		{name: "only a signature", file: "a.py", patch: "-def f(a=1):|+def f(a=2):|  return a", lines: []int{1}},
		{name: "a deletion", file: "a.go", patch: "func f() {|if a {|g()|}|-h()|i()|}", beside: []int{2, 5}},
		{name: "a first statement", file: "a.py", patch: "def f():|-  g()|  h()", beside: []int{2}},
		{name: "a block's only statement", file: "a.go", patch: "func f() {|if a {|-g()|}|}", beside: []int{2}},
		{name: "an else put in", file: "a.js", patch: "if (a) {|f();|+} else {|g();|}", beside: []int{2, 4}},
		{name: "a narrower case", file: "a.go", patch: "func f() {|switch a {|-case 1, 2:|+case 1:|g()|}|}", lines: []int{3}, beside: []int{2}},
		{name: "an arm's value", file: "a.rs", patch: "fn f() {|match a {|-1 => g(),|+1 => h(),|}|}", lines: []int{3}},
		{name: "an arm's guard", file: "a.rs", patch: "fn f() {|match a {|-1 => g(),|+1 if b => g(),|}|}", lines: []int{3}, beside: []int{2}},
		{name: "an import for its effect", file: "a.go", patch: `import (|"os"|+_ "image/png"|)`, beside: []int{3}},
		{name: "a new import", file: "a.py", patch: "+import os|def f():|-  return 1|+  return os.sep", lines: []int{3}},
		{name: "a missing import", file: "a.py", patch: "+import os|def f():|  return os.sep", beside: []int{3}},
		{name: "another source", file: "a.go", patch: `-import "a/m"|+import "b/m"|func f() {|g()|m.H()|}`, beside: []int{4}},
		{name: "a file too large to read", file: "a.js", patch: "f();|+" + strings.Repeat(" ", maxParsed), beside: []int{1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after := versionsOfPatch(c.patch)
			lines, beside := ls.changedLines(c.file, before, after)
			assert.ElementsMatch(t, c.lines, lines, "lines")
			assert.ElementsMatch(t, c.beside, beside, "beside")
		})
	}
}
