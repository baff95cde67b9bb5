package coding_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

func planOf(t *testing.T, base, candidate fixture.Files, aim contracts.FaultAim, subject contracts.Subject) domain.FaultPlan {
	t.Helper()
	subject.ID = "T"
	subject.FailedLine = subject.Line
	trial := contracts.FaultTrial{Aim: aim, Subjects: []contracts.Subject{subject}}
	return codingDomain(t).Faults(base.Tree(), candidate.Tree(), changedPaths(base, candidate), trial)
}

func at(path string, line int) contracts.Subject {
	return contracts.Subject{Test: contracts.Test{Path: path, Line: line}}
}

func detailsOf(plan domain.FaultPlan) (details []string) {
	for _, fault := range plan.Faults {
		details = append(details, fault.Detail)
	}
	return details
}

func TestFaultsGoIntoWhatAnOldTestCalls(t *testing.T) {
	const code = "share(cents) + 2\ndef share(n):\n    return n * RATE\ndef other():\n    return 9\nRATE = 0.2\n"
	files := replacing(t, pythonShop, "cents // 5\n", code)
	plan := planOf(t, files, files, contracts.AtOldTests, at("tests/test_tax.py", 12))
	assert.Equal(t, []string{
		"shop/tax.py:2 has - for +", "shop/tax.py:4 has + for *", "shop/tax.py:7 has 1.2 for 0.2",
		"shop/tax.py:2 has 1 for 2", "shop/tax.py:3 fails at the start of share",
		"shop/tax.py:2 has 3 for 2", "shop/tax.py:1 fails at the start of due",
	}, detailsOf(plan))
	assert.Contains(t, string(plan.Faults[4].Files["shop/tax.py"]), "(n):\n    raise BaseException(\"pawl\")\n    return n * RATE\n")
}

func TestFaultsGoIntoTheNewAPIThatATestNames(t *testing.T) {
	const trap = "each new function fails at its start"
	const slip = "shop/sale.py:2 has - for +"
	for _, c := range []struct {
		name, code, test string
		want             []string
		isExempt         bool
	}{
		{name: "a test that asserts", code: "return a + a", test: "assert twice(2) == 4", want: []string{trap, slip}},
		{name: "a test that only calls", code: "return a + a", test: "twice(2)", want: []string{slip}},
		{name: "a test that asserts a constant", code: "pass", test: "twice(2)\n    assert True"},
		{name: "a test of something else", code: "pass", test: "assert due(5) == 1", isExempt: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			candidate := pythonShop.With(fixture.Files{
				"shop/sale.py":       "def twice(a):\n    " + c.code + "\n",
				"tests/test_sale.py": "def test_twice():\n    " + c.test + "\n",
			})
			plan := planOf(t, pythonShop, candidate, contracts.AtNewAPI, at("tests/test_sale.py", 1))
			assert.Equal(t, c.want, detailsOf(plan))
			assert.Equal(t, c.isExempt, len(plan.Exempt) > 0)
		})
	}
}

// plantedIn returns the lines that a trial alters in a test, in which @ marks the line that failed.
func plantedIn(t *testing.T, aim contracts.FaultAim, path, text string) string {
	t.Helper()
	files := fixture.Files{path: text}
	subject := at(path, 1)
	subject.Failure = "at /work/" + path + ":" + strconv.Itoa(strings.Count(text[:strings.LastIndex(text, "@")], "\n")+1) + ": no"
	files[path] = strings.ReplaceAll(text, "@", "")
	plan := planOf(t, files, files, aim, subject)
	if len(plan.Faults) == 0 {
		assert.Equal(t, []string{"T"}, plan.Exempt)
		return ""
	}
	return strings.Join(syntax.ExcerptOf(files[path], string(plan.Faults[0].Files[path])).Added, "\n")
}

func TestOnlyAnEqualityIsGivenAWrongValue(t *testing.T) {
	inTest := map[string][2]string{
		"a_test.go":  {"func TestA(t *testing.T) {\nx()\n", "\n}"},
		"test_a.py":  {"def test_a():\n    x()\n    ", "\n"},
		"a.test.ts":  {"it('a', () => {\nx();\n", "\n})"},
		"tests/a.rs": {"#[test] fn a() {\nx();\n", "\n}"},
	}
	for _, c := range []struct{ path, statement, want string }{
		{"a_test.go", "if got := f(3); got != 10 {\n@t.Fatal(got)\n}", "if got := f(3); got != 97 {"},
		{"a_test.go", "if got := f(3); got < 10 {\n@t.Fatal(got)\n}", ""},
		{"a_test.go", "if got != 10 && got != 11 {\n@t.Fatal(got)\n}", ""},
		{"a_test.go", `@assert.Equal(t, "10", f(3), "why")`, `assert.Equal(t, "pawl10", f(3), "why")`},
		{"a_test.go", `@assert.Equal(t, want, f(3), "why")`, ""},
		{"test_a.py", "@assert f(3) == [1, 10], 'why'", "assert f(3) == [1, 97], 'why'"},
		{"test_a.py", "@assert f(3) == pytest.approx(1.5)", "assert f(3) == pytest.approx(771.5)"},
		{"test_a.py", "@assert f(3) == pytest.approx(10, abs=500)", ""},
		{"test_a.py", "@assert f(3) == g(10)", ""},
		{"test_a.py", "@assert f(3) != 10", ""},
		{"test_a.py", "@self.assertEqual(f(3), 10)", "self.assertEqual(f(3), 97)"},
		{"a.test.ts", "@expect(f(3)).toEqual({ n: 10 });", "expect(f(3)).toEqual({ n: 97 });"},
		{"a.test.ts", "@expect(f(3)).not.toBe(10);", ""},
		{"a.test.ts", "@expect(f(3)).toBeCloseTo(10);", ""},
		{"tests/a.rs", "@assert_eq!(f(3), 10);", "assert_eq!(f(3), 97);"},
		{"tests/a.rs", "@assert_ne!(f(3), 10);", ""},
	} {
		around := inTest[c.path]
		assert.Equal(t, c.want, plantedIn(t, contracts.AtExpectations, c.path, around[0]+c.statement+around[1]), c.statement)
	}
}

func TestATrapGoesBeforeAnAssertionInALoop(t *testing.T) {
	for _, c := range []struct{ statement, want string }{
		{"for _, s := range All {\nif bad(s) {\n@t.Error(s)\n}\n}", `if true { panic("pawl") }; if bad(s) {`},
		{"for _, err := range faults {\n@t.Error(err)\n}", ""},
		{"if err != nil {\n@t.Fatal(err)\n}", ""},
	} {
		test := "func TestA(t *testing.T) {\nx()\n" + c.statement + "\n}"
		assert.Equal(t, c.want, plantedIn(t, contracts.AtAssertions, "a_test.go", test), c.statement)
	}
}
