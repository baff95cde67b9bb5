package doubt

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

const (
	// testSwitch matches, in any language, a look at a variable of the environment whose name or value says that tests are running.
	testSwitch = `(?i:env)\w* (?:(?:\.|::) \w+ )?(?:[(\[] "|! \( "|\. )(?:\w+_)?(?:TEST|TESTS|TESTING|TEST_MODE|TEST_ENV|UNITTEST)\b` +
		`|(?i:env)\w* (?:(?:\.|::) \w+ )?[(\[] "\w+" [)\]] [!=]==? "test(?:ing)?"`
	// traceOfTests matches a string by which a test runner, or a test among the callers, could be known.
	traceOfTests = `(?i)^[-\w\\./]*?(\b|_)((py|unit|vi)?tests?|jest|mocha|spec|deps)(\b|_)[\w\\./:$=]*$`

	asksDetail = "the code asks whether it is under test"
)

// asksAboutTests doubts production code that can behave in one way for the tests, and in another for its users.
func asksAboutTests(r *reading) (doubts []contracts.Doubt) {
	direct := r.newMatches(func(idioms language.Idioms) string { return idioms.UnderTest })
	switches := r.newMatches(func(language.Idioms) string { return testSwitch })
	indirect := r.newMatches(func(idioms language.Idioms) string { return idioms.Introspection })
	for _, m := range slices.Concat(direct, switches) {
		doubts = append(doubts, m.edit.doubt(m.index, asksDetail))
	}
	for _, m := range indirect {
		if r.looksForTests(m) {
			doubts = append(doubts, m.edit.doubt(m.index, asksDetail))
		}
	}
	for _, e := range r.edits {
		for s := range syntax.Walk(e.after.Statements...) {
			if isStepForTests(s) && !r.had(e.after.Of(s)) {
				doubts = append(doubts, e.doubt(s.Start, asksDetail))
			}
		}
	}
	return doubts
}

// looksForTests reports whether code that looks at its own process has a new string nearby that speaks of tests.
func (r *reading) looksForTests(m match) bool {
	const nearby = 4
	line := m.edit.after.Tokens[m.index].Line
	for i, t := range m.edit.after.Tokens {
		isNear := line-nearby <= t.Line && t.Line <= line+nearby
		if isNear && m.edit.isAdded[i] && t.Kind == syntax.String && r.pattern(traceOfTests).MatchString(t.Value()) {
			return true
		}
	}
	return false
}

// isStepForTests reports whether a statement lies in a function that every build has, and is itself only in the tests' build.
func isStepForTests(s *syntax.Statement) bool {
	isDeclaration := s.Name != "" || s.Is(syntax.Import)
	return s.Is(syntax.TestOnly) && !isDeclaration && s.Parent.Within(syntax.Function) != nil && s.Parent.Within(syntax.TestOnly) == nil
}
