package coding

import (
	"bytes"
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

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

// graft implements domain.Domain.Graft.
func (ls languages) graft(part contracts.Part, into, from domain.Files, changed []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	var renamed renames
	if part == contracts.PartTests {
		renamed = ls.renames(from, into, changed)
	}
	for _, name := range changed {
		ours, errOurs := into.Read(name)
		theirs, errTheirs := from.Read(name)
		isFixture, errFixture := ls.isFixture(part, name, into, from)
		if err := errors.Join(errOurs, errTheirs, errFixture); err != nil {
			return nil, err
		}
		l, isSource := ls.ofSource(name)
		switch content, configures := ls.settings(name, ours, theirs); {
		case configures:
			files[name] = content
		case part == contracts.PartRules && isSource && l.Suppression != nil && ours != nil:
			files[name] = unsuppressed(l.Suppression, ours, theirs)
		case part == contracts.PartRules:
		case isSource && ls.isTest(name):
			files[name] = renamed.apply(theirs, ours)
		case isFixture:
			files[name] = theirs
		case isSource && l.InlineTests != nil && ours != nil:
			files[name] = l.InlineTests(ours, renamed.apply(theirs, ours))
		}
	}
	return files, nil
}

func (ls languages) settings(name string, into, from []byte) ([]byte, bool) {
	for _, l := range ls {
		if l.Settings == nil {
			continue
		}
		if content, configures := l.Settings(name, into, from); configures {
			return content, true
		}
	}
	return nil, false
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

// unsuppressed deletes the suppressions that another version does not have, on the same line of code.
func unsuppressed(suppression *regexp.Regexp, ours, theirs []byte) []byte {
	old := map[string]int{}
	for _, at := range suppression.FindAllIndex(theirs, -1) {
		old[surroundings(theirs, at)]++
	}
	kept := bytes.Clone(ours)
	for _, at := range slices.Backward(suppression.FindAllIndex(ours, -1)) {
		old[surroundings(ours, at)]--
		if old[surroundings(ours, at)] < 0 {
			kept = slices.Delete(kept, at[0], at[1])
		}
	}
	return kept
}

// surroundings returns a match's line, and the next if it stands alone.
func surroundings(text []byte, at []int) string {
	before := string(text[bytes.LastIndexByte(text[:at[0]], '\n')+1 : at[0]])
	rest, following, _ := bytes.Cut(text[at[1]:], []byte("\n"))
	next, _, _ := bytes.Cut(following, []byte("\n"))
	return strings.Join(strings.Fields(string(text[at[0]:at[1]])+cmp.Or(strings.TrimSpace(before+string(rest)), string(next))), " ")
}
