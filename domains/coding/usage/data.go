package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// notDataExtensions are those of programs and prose. A test that names such a file is more likely to be testing it than reading from it.
var notDataExtensions = []string{"", ".md", ".rst", ".sh"}

// literal is a string in a source file that could be a path.
type literal struct {
	text     string
	isInTest bool
}

// naming says who names a file or a folder.
type naming struct{ byTests, byProduction bool }

func (n naming) or(other naming) naming {
	return naming{byTests: n.byTests || other.byTests, byProduction: n.byProduction || other.byProduction}
}

// isTestData reports whether a file that is not source code is the tests'. TrustsName says that it is enough for a test to name it.
func (t *Tree) isTestData(name string, trustsName bool) bool {
	base := path.Base(name)
	if dataFile.MatchString(name) {
		return true
	}
	if dataFolder.MatchString(name) || helperPath.MatchString(name) || specFolder.MatchString(name) {
		return !t.isReadByProduction(name)
	}
	if slices.Contains(notDataExtensions, path.Ext(name)) || strings.HasPrefix(name, ".") || manualFolder.MatchString(name) {
		return false
	}
	byName := t.whoNames(base, func(_, text string) bool { return strings.Contains(text, base) })
	bySearch := t.whoGlobs(name).or(t.whoNamesFolders(name))
	switch {
	case byName.byProduction:
		return false
	case byName.byTests && trustsName:
		return !t.whoNamesFolder(path.Dir(name)).byProduction
	default:
		return bySearch.byTests && !bySearch.byProduction
	}
}

// isReadByProduction reports whether production code names a file in one of the usual places of the tests' data.
// It must name the folder too, since the tests often have a sample of a file that the code looks for elsewhere.
func (t *Tree) isReadByProduction(name string) bool {
	folder := path.Dir(name)
	if !t.whoNamesPart(folder).byProduction {
		return false
	}
	if !testFolder.MatchString(name) && t.whoNamesFolder(folder).byProduction && !t.whoNamesFolder(folder).byTests {
		return true
	}
	tail := path.Join(path.Base(folder), path.Base(name))
	return t.whoNames(path.Base(name), func(from, text string) bool {
		return strings.HasSuffix("/"+text, "/"+tail) && !sideFolder.MatchString(from)
	}).byProduction
}

// whoNamesPart finds the strings that have a folder's name anywhere in a path.
func (t *Tree) whoNamesPart(folder string) naming {
	base := path.Base(folder)
	return remembered(t.namings, "part "+base, func() naming {
		return t.whoNames(base, func(_, text string) bool { return slices.Contains(strings.Split(text, "/"), base) })
	})
}

// whoGlobs finds the patterns, such as "*.out", that match a file in or under the folder of the code that has them.
func (t *Tree) whoGlobs(name string) naming {
	matches := func(from, text string) bool {
		isMatch, _ := path.Match(strings.TrimPrefix(text, "**/"), path.Base(name)) // A string that is not a pattern matches nothing.
		return isMatch && language.Within(name, path.Dir(from))
	}
	return t.whoNames("*"+path.Ext(name), matches)
}

// whoNamesFolders finds those who name any folder around a file, as far out as the folders hold no production code.
func (t *Tree) whoNamesFolders(name string) (all naming) {
	for folder := path.Dir(name); folder != "." && !t.holdsProduction(folder); folder = path.Dir(folder) {
		all = all.or(t.whoNamesFolder(folder))
	}
	return all
}

func (t *Tree) holdsProduction(folder string) bool {
	return remembered(t.folders, "code in "+folder, func() bool {
		return slices.ContainsFunc(t.under(folder), func(name string) bool {
			return t.isManifest(name) || (t.isSource(name) && !t.isForTests(name))
		})
	})
}

var readsFiles = lazily(`(?i)glob|read_?(dir|file|text|to_string)|(list|iter|scan)dir|walk|\bopen\(|embed`)

// whoNamesFolder finds the strings that lead to a folder, or to whichever files are in it. A test counts only if it reads files.
func (t *Tree) whoNamesFolder(folder string) naming {
	if folder == "." {
		return naming{}
	}
	return remembered(t.namings, "folder "+folder, func() naming {
		return t.whoNames(path.Base(folder), func(from, text string) bool {
			fixed := fixedPart(text)
			leadsThere := fixed != "" && (strings.HasSuffix("/"+folder, "/"+fixed) || strings.HasSuffix(fixed, "/"+folder))
			return leadsThere && (readsFiles.MatchString(t.text(from)) || !t.isForTests(from))
		})
	})
}

// fixedPart returns the folders that a path spells out: those after any dots or variable at its start, and before any other wildcard.
func fixedPart(text string) string {
	var fixed []string
	for part := range strings.SplitSeq(text, "/") {
		isFixed := strings.Trim(part, ".") != "" && !strings.ContainsAny(part, "*?{%$")
		if !isFixed && len(fixed) > 0 {
			break
		}
		if isFixed {
			fixed = append(fixed, part)
		}
	}
	return strings.Join(fixed, "/")
}

// whoNames says who has a string that holds some text and meets a condition.
func (t *Tree) whoNames(text string, meets func(from, text string) bool) (n naming) {
	for _, from := range t.containing(text) {
		for _, l := range t.literals(from) {
			if !strings.Contains(l.text, text) || !meets(from, l.text) {
				continue
			}
			isTests := l.isInTest || t.isForTests(from)
			n = n.or(naming{byTests: isTests, byProduction: !isTests})
		}
	}
	return n
}

// literals returns a source file's strings of one line, and the words of its directives, such as Go's embed.
func (t *Tree) literals(name string) []literal {
	return remembered(t.strings, name, func() (found []literal) {
		file := t.parse(name)
		for at, token := range file.Tokens {
			if (token.Kind != syntax.String && token.Kind != syntax.Directive) || strings.Contains(token.Text, "\n") {
				continue
			}
			texts := []string{token.Value()}
			if token.Kind == syntax.Directive {
				texts = strings.Fields(strings.ReplaceAll(token.Text, "all:", ""))
			}
			for _, text := range texts {
				found = append(found, literal{text: text, isInTest: areInTests(file, []int{at})})
			}
		}
		return found
	})
}
