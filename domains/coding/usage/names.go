package usage

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// pattern is a regular expression that is compiled on first use, since most of Pawl's processes never need it.
type pattern func() *regexp.Regexp

func lazily(source string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

// MatchString reports whether a text holds a match.
func (p pattern) MatchString(text string) bool { return p().MatchString(text) }

var (
	// helperPath matches the usual paths of the tests' helpers, in any language. "Test" must start a word, which it does not in "latest".
	helperPath = lazily(`(^|/)(testdata|__(tests|mocks|fixtures)__` +
		`|((?i:([^/]*[-_.])?(unit|py)?test)|[^/]*[a-z\d]Test)(?i:(ing)?[-_]?(util|helper|support)s?)(\.\w+)?)(/|$)`)
	// dataFolder and dataFile match the usual paths of their data.
	dataFolder = lazily(`(?i)(^|/)(tests?|test[-_]?(data|cases|files)|_*(fixtures?|snapshots?|goldens?|expected)_*)/`)
	dataFile   = lazily(`(?i)\.(snap|snapshot|golden|expected)$`)
	testFolder = lazily(`(^|/)(tests?|testdata|__tests__|e2e)/`)
	// specFolder may hold tests, or the code and data of a specification.
	specFolder = lazily(`(^|/)specs?/`)
	// sideFolder matches the folders whose code is neither the product nor its tests.
	sideFolder   = lazily(`(^|/)(examples?|docs?|bench(es|marks?)?|fuzz|scripts?|tools?|hack)/`)
	manualFolder = lazily(`^docs?/`)
	// choreScript matches the scripts that build a project or start its tests.
	choreScript = lazily(`(?i)(^|/)(run[-_]?(tests?|shell)|manage|setup|noxfile|gulpfile|gruntfile|[^/]*\.conf(ig)?)\.\w+$`)
)

// looksLikeTests reports whether a source file has a path that is usual for tests or their helpers.
func looksLikeTests(l language.Language, name string) bool {
	return l.IsTest(name) || helperPath.MatchString(name)
}

// specFolderOf returns the folder called spec that a file lies in, if nothing else in its path suggests a test.
func specFolderOf(l language.Language, name string) (folder string, isOnlyReason bool) {
	at := specFolder().FindStringIndex(name)
	if at == nil {
		return "", false
	}
	return name[:at[1]-1], !looksLikeTests(l, path.Join(name[:at[0]], name[at[1]:]))
}

// SeemsTests guesses from a source file alone whether all of it belongs to the tests, for a caller that has no tree to look in.
func SeemsTests(l language.Language, name string, content []byte) bool {
	_, isOnlyReason := specFolderOf(l, name)
	if isOnlyReason && l.IsTest(name) && l.Grammar != nil && len(content) <= maxParsed {
		file := l.Grammar.Parse(string(content))
		return holdsTests(file) || importsFramework(name, file)
	}
	return looksLikeTests(l, name)
}

// holdsTests reports whether a file declares a test. A function that is only called test_connection, and checks nothing, is not one.
func holdsTests(file *syntax.File) bool {
	var declaresTest, asserts bool
	for s := range syntax.Walk(file.Statements...) {
		isMethodCalledTest := s.Is(syntax.Function) && s.Name == "test"
		declaresTest = declaresTest || (s.Is(syntax.Test) && !isMethodCalledTest)
		asserts = asserts || s.Is(syntax.Assertion) || (s.Is(syntax.Test) && !s.Is(syntax.Function))
	}
	return declaresTest && asserts
}

// stemOf returns a file's name without its folder or extension.
func stemOf(name string) string {
	return strings.TrimSuffix(path.Base(name), path.Ext(name))
}
