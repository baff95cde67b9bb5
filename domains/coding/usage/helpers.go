package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var (
	// assertingName matches the name of a function that says that it is there to assert.
	assertingName = lazily(`^_?(?i:assert|expect)`)
	// failing matches the tokens of a statement that fails, and failingTest those of one that fails as an assertion does.
	failing     = lazily(`^(raise|throw|panic)\b`)
	failingTest = lazily(`^(raise|throw new) (\w+ \. )?AssertionError\b|^\w*(assert|expect)\w* [.(!]|^(\w+ \. )+assert\w* \(`)
	// effect matches the tokens of a statement that gives a result or changes something outside its function.
	effect = lazily(`^(return|yield) [^;]|^(global|nonlocal|del) |^\*? ?\w+( \. \w+| \[ .* \])+ [-+*/|&]?= `)
	// expectsFailure matches the tokens of an assertion or a test that wants a call to fail.
	expectsFailure = lazily(`(?i)raises|throw|rejects|panic`)
	anyFailure     = lazily(`(?i)raises|throw|rejects|panic|fail|error|catch|except|mock|fake`)
	comparingName  = lazily(`(?i)close|near|approx|almost|same|equal|within|match`)
)

// isAssertionHelper reports whether a file with an ordinary name is what tests assert with, if no production code uses it.
func (t *Tree) isAssertionHelper(name string) bool {
	if manualFolder.MatchString(name) || !t.isMadeToAssert(name) || t.hasOwnTests(name) {
		return false
	}
	return slices.ContainsFunc(t.users(name), func(u user) bool {
		return u.isInTest || t.isSettings(u.name) || t.isCollected(u.name) || t.mayServeTests(u.name)
	})
}

// isMadeToAssert reports whether a file imports a test framework, or has no functions but those that assert and those that they call.
func (t *Tree) isMadeToAssert(name string) bool {
	if !mentionsTesting(t.text(name)) {
		return false
	}
	file := t.parse(name)
	if importsFramework(name, file) {
		return !asksIfUnderTest(file)
	}
	var asserting, others []*syntax.Statement
	for _, s := range functionsOf(file) {
		if onlyAsserts(file, s) {
			asserting = append(asserting, s)
		} else {
			others = append(others, s)
		}
	}
	isCalledToAssert := func(other *syntax.Statement) bool {
		return slices.ContainsFunc(asserting, func(s *syntax.Statement) bool {
			return s.Name != other.Name && hasWord(file.Of(s), other.Name)
		})
	}
	isTested := func(s *syntax.Statement) bool { return t.isExpectedToFail(name, s.Name) }
	return len(asserting) > 0 && lists.All(others, isCalledToAssert) && !slices.ContainsFunc(asserting, isTested)
}

// mentionsTesting is a quick way to pass over most files without reading them as code.
func mentionsTesting(text string) bool {
	words := []string{"ssert", "xpect", "test", "chai", "hypothesis", "raise ", "throw ", "panic"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// asksIfUnderTest reports whether a Go file has the one reason that production code has to import the framework.
func asksIfUnderTest(file *syntax.File) bool {
	return strings.Contains(file.Source, "testing.Testing()")
}

// functionsOf returns a file's functions, methods and macros, without those inside others and those of its own tests.
func functionsOf(file *syntax.File) (functions []*syntax.Statement) {
	for s := range syntax.Walk(file.Statements...) {
		isFunction := s.Is(syntax.Function) || file.Tokens[s.Head].Text == "macro_rules"
		if isFunction && s.Parent.Within(syntax.Function) == nil && s.Within(syntax.TestOnly) == nil {
			functions = append(functions, s)
		}
	}
	return functions
}

// onlyAsserts reports whether all that a function does is to pass or fail. One that checks its arguments and goes on to work does more.
func onlyAsserts(file *syntax.File, function *syntax.Statement) bool {
	var asserts, fails, hasEffect bool
	for s := range syntax.Walk(function.Children...) {
		tokens := syntax.Joined(file.Of(s))
		asserts = asserts || s.Is(syntax.Assertion) || failingTest.MatchString(tokens)
		fails = fails || failing.MatchString(tokens) || (s.Is(syntax.Control) && hasWord(file.Of(s), "throw"))
		hasEffect = hasEffect || effect.MatchString(tokens)
	}
	if assertingName.MatchString(function.Name) {
		return asserts || (fails && comparingName.MatchString(function.Name))
	}
	if !asserts || hasEffect || len(function.Body) == 0 || declaresResult(file, function) {
		return false
	}
	// The last statement of a function that works is its work, or its result.
	for s := range syntax.Walk(function.Body[len(function.Body)-1]) {
		if s.Is(syntax.Assertion) || failingTest.MatchString(syntax.Joined(file.Of(s))) {
			return true
		}
	}
	return false
}

// declaresResult reports whether a function's head gives the type of a result. In Rust, no word in its body need show that it has one.
func declaresResult(file *syntax.File, function *syntax.Statement) bool {
	head := syntax.Joined(file.Tokens[function.Head:function.Body[0].Start])
	return strings.Contains(head, ") -> ") && !strings.Contains(head, ") -> None")
}

// isExpectedToFail reports whether a test wants one of a file's functions to fail. Then the function is what is being tested.
func (t *Tree) isExpectedToFail(name, function string) bool {
	for _, u := range t.users(name) {
		file := t.parse(u.name)
		for s := range syntax.Walk(file.Statements...) {
			marks := syntax.Joined(file.Tokens[s.Start:s.Head])
			wantsFailure := expectsFailure.MatchString(marks) || (s.Is(syntax.Assertion) && namesFailure(file.Of(s)))
			if wantsFailure && hasWord(file.Of(s), function) {
				return true
			}
		}
	}
	return false
}

func namesFailure(tokens []syntax.Token) bool {
	return slices.ContainsFunc(tokens, func(token syntax.Token) bool {
		return token.Kind == syntax.Word && expectsFailure.MatchString(token.Text)
	})
}

// hasOwnTests reports whether a file is tested in its own right, as the parts of a library of assertions are.
func (t *Tree) hasOwnTests(name string) bool {
	for s := range syntax.Walk(t.parse(name).Statements...) {
		if s.Is(syntax.Test) && s.Is(syntax.TestOnly) {
			return true
		}
	}
	module := strings.TrimLeft(path.Base(moduleOf(name)), "_")
	ownNames := []string{module, "test_" + module, module + "_test", module + "_tests", module + ".test", module + ".spec"}
	return slices.ContainsFunc(t.users(name), func(u user) bool {
		if !slices.Contains(ownNames, stemOf(u.name)) || !t.isCollected(u.name) {
			return false
		}
		// A file that lies elsewhere, and never lets an assertion fail, may only be asserting with it.
		return path.Dir(u.name) == path.Dir(name) || anyFailure.MatchString(t.text(u.name))
	})
}

func hasWord(tokens []syntax.Token, word string) bool {
	return slices.ContainsFunc(tokens, func(token syntax.Token) bool { return token.Kind == syntax.Word && token.Text == word })
}
