package coding

import (
	"bytes"
	"path"
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

var (
	// Code in these belongs to tests, in any language.
	testCode = regexp.MustCompile(`(?i)(^|/)(testdata|__(tests|mocks|fixtures)__|[^/]*test[-_]?(util|helper|support)s?(\.\w+)?)(/|$)`)
	// And so do other files in these.
	testData = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|test[-_]?(data|cases|files)|_*(fixtures?|snapshots?|goldens?|expected)_*)/|\.(snap|snapshot|golden|expected)$`)
)

func (ls languages) isTest(name string) bool {
	if l, isSource := ls.ofSource(name); isSource {
		return l.IsTest(name) || testCode.MatchString(name)
	}
	return !ls.isManifest(name) && (testCode.MatchString(name) || testData.MatchString(name))
}

// isFixture takes for a test's own a file in the usual places, and one that tests name and the code does not.
func (ls languages) isFixture(part contracts.Part, name string, trees ...domain.Files) (bool, error) {
	if _, isSource := ls.ofSource(name); isSource || part != contracts.PartTests || ls.isManifest(name) {
		return false, nil
	}
	if ls.isTest(name) {
		return true, nil
	}
	if !trees[0].Has(name) || !trees[1].Has(name) || slices.Contains([]string{"", ".md", ".rst", ".sh"}, path.Ext(name)) {
		return false, nil
	}
	// Each tree gets its say, because either may be the one that was made to mislead.
	for _, tree := range trees {
		naming, err := tree.Containing(path.Base(name))
		if err != nil {
			return false, err
		}
		naming = slices.DeleteFunc(naming, func(file string) bool { _, isSource := ls.ofSource(file); return !isSource })
		if len(naming) > 0 && !slices.ContainsFunc(naming, func(file string) bool { return ls.codeNames(file, tree, path.Base(name)) }) {
			return true, nil
		}
	}
	return false, nil
}

// codeNames reports whether a source file holds some text outside its tests.
func (ls languages) codeNames(file string, tree domain.Files, text string) bool {
	return bytes.Contains(ls.code(file, []byte(tree.Text(file))), []byte(text))
}

// code returns a source file without its tests.
func (ls languages) code(name string, content []byte) []byte {
	switch l, isSource := ls.ofSource(name); {
	case !isSource || content == nil || ls.isTest(name):
		return nil
	case l.InlineTests != nil:
		return l.InlineTests(content, nil)
	default:
		return content
	}
}
