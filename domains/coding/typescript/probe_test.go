package typescript

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/domains/coding/typescript/probe"
)

var probeCall = regexp.MustCompile(`void \(Object\(globalThis\)\.__pawlRan\|\|Number\)\(\d+\)`)

func probeEveryLine(name, text string) probe.Probed {
	var lines []int
	for line := range strings.Count(text, "\n") + 1 {
		lines = append(lines, line+1)
	}
	return probe.Set(name, grammar.Parse(text), lines, 0)
}

func TestWhereProbesGo(t *testing.T) {
	// Each row is a file with P for each probe. What lies between « and » comes with a probe.
	for name, want := range map[string]string{
		"statements.js":  "«P;»let a = 1\n«P;»a++; «P;»f(a,\n  2)",
		"branches.js":    "«P;»if (a)\n  «{P;»b()«}»\nelse «{P;»if (c) { «P;»d() } else «{P;»e();«}}»",
		"loops.js":       "«P;»outer: for (;;) «{P;»continue outer;«}»\n«P;»do «{P;»a();«}» while (b)\n«P;»c()",
		"switch.js":      "«P;»switch (a) {\ncase 1:\ncase 2: «P;»b()\ndefault: { «P;»c() } }",
		"try.js":         "«P;»try { «P;»a() }\ncatch (e) {«P;» «P;»b() }",
		"functions.js":   "export async function f(a) {«P;»\n  «P;»return a\n}\nexports.g = function () {«P;»}",
		"directive.js":   "#!/usr/bin/env node\n'use strict'\nfunction f() { 'use asm'«;P;»; }",
		"arrows.js":      "const f = (a) => «(P,»b => «(P,»a ? b : 0«))»;\n«P;»g(x => «(P,»x«)», 1)",
		"object.js":      "«P;»module.exports = {\n  a() {«P;»},\n  class: 1,\n}",
		"imports.js":     "import a, {\n  b } from 'a'\nexport * from 'b'\nexport { a }\nconst c = require('c').d",
		"class.ts":       "«P;»class A<T> extends B {\n  a?: () => void\n  b = «(P,»1«)»;\n  c(): void;\n  c(d?: T): void {«P;»}\n}",
		"types.ts":       "type A = () => void\ninterface B { c(): void }\ndeclare const d: () => 1;\nfunction e(): void;",
		"annotations.ts": "const f: (a: A) => B = (g: () => void): Map<A, B> => «(P,»new Map<A, B>()«)»\n«P;»h(i as () => void)",
		"markup.tsx":     "const F = () => «(P,»<p onClick={() => «(P,»go()«)»}>Yes, (or) {no}<br /></p>«)»",
	} {
		text := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(want, "")
		got := probeCall.ReplaceAllString(probeEveryLine(name, text).Source, "P")
		assert.Equal(t, strings.NewReplacer("«", "", "»", "").Replace(want)+"\nP;\n", got, name)
	}
}

func TestWhichProbesDecideALine(t *testing.T) {
	probed := probeEveryLine("a.ts", `// A comment does not run.
export const double = (n: number) => 2 * n;
export function sum(
  all: number[],
) {
  return add(
    all,
    (n) => n,
  );
}
const limit = 5;`)
	assert.Equal(t, "map[2:[0] 3:[1] 4:[1] 5:[1] 6:[2] 7:[2] 8:[3] 9:[2] 11:[4]]", fmt.Sprint(probed.Lines))
	assert.Equal(t, map[int]bool{0: false, 1: false, 2: false, 3: false, 4: true}, probed.AtLoad)
}

func FuzzProbes(f *testing.F) {
	for _, text := range []string{"if (", "class A { a =", "x => ", "const a: <", "<a>{", "try", "case", "function f(a {", "}) => {"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		assert.Equal(t, strings.Count(text, "\n")+2, strings.Count(probeEveryLine("a.tsx", text).Source, "\n"))
	})
}
