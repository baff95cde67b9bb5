package coding

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	// testHelpers matches the paths at which everything belongs to the tests, in any language.
	testHelpers = regexp.MustCompile(`(?i)(^|/)(testdata|__(tests|mocks|fixtures)__|[^/]*test[-_]?(util|helper|support)s?(\.\w+)?)(/|$)`)
	// testData matches more such paths, for the files that are not source code.
	testData = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|test[-_]?(data|cases|files)|_*(fixtures?|snapshots?|goldens?|expected)_*)/` +
		`|\.(snap|snapshot|golden|expected)$`)
)

// isTest reports whether a file's path shows that all of it belongs to the tests.
func (ls languages) isTest(name string) bool {
	if l, isSource := ls.ofSource(name); isSource {
		return l.IsTest(name) || testHelpers.MatchString(name)
	}
	return !ls.isManifest(name) && (testHelpers.MatchString(name) || testData.MatchString(name))
}

// notDataExtensions are those of programs and prose. A test that names such a file is more likely to be testing it than reading from it.
var notDataExtensions = []string{"", ".md", ".rst", ".sh"}

// isFixture reports whether a file is data for tests. It is if it lies in one of the usual places, or if only tests name it.
func (ls languages) isFixture(name string, into, from domain.Files) (bool, error) {
	if ls.isSource(name) || ls.isManifest(name) {
		return false, nil
	}
	if ls.isTest(name) {
		return true, nil
	}
	isInBoth := into.Has(name) && from.Has(name)
	if !isInBoth || slices.Contains(notDataExtensions, path.Ext(name)) {
		return false, nil
	}
	// One tree's word is enough, because the other may have been given a mention in its code only to mislead.
	for _, tree := range []domain.Files{into, from} {
		onlyTests, err := ls.onlyTestsMention(tree, path.Base(name))
		if err != nil || onlyTests {
			return onlyTests, err
		}
	}
	return false, nil
}

// onlyTestsMention reports whether some text is in a tree's tests, and nowhere in the rest of its source code.
func (ls languages) onlyTestsMention(tree domain.Files, text string) (bool, error) {
	mentioning, err := tree.Containing(text)
	if err != nil {
		return false, err
	}
	sources := lists.Only(mentioning, ls.isSource)
	mentionsInCode := func(name string) bool {
		code := ls.withoutTests(name, []byte(tree.Text(name)))
		return bytes.Contains(code, []byte(text))
	}
	return len(sources) > 0 && !slices.ContainsFunc(sources, mentionsInCode), nil
}

// withoutTests returns a source file without the tests in it. It returns nil for a test file, and for one that is not source code.
func (ls languages) withoutTests(name string, content []byte) []byte {
	l, isSource := ls.ofSource(name)
	if !isSource || content == nil || ls.isTest(name) {
		return nil
	}
	if l.InlineTests == nil {
		return content
	}
	return l.InlineTests(content, nil)
}
