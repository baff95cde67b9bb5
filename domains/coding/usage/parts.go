package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// declaration is a name at the top of a file, with the indexes of its tokens.
type declaration struct {
	name       string
	start, end int
	// statement is nil for a member of one of Go's groups.
	statement *syntax.Statement
}

func (d declaration) holds(at int) bool { return d.start <= at && at < d.end }

func declarationsOf(file *syntax.File) (all []declaration) {
	for _, s := range file.Statements {
		isGroup := s.End > s.Head+2 && file.Tokens[s.Head+1].Text == "(" &&
			slices.Contains([]string{"const", "var", "type"}, file.Tokens[s.Head].Text)
		switch {
		case isGroup:
			all = append(all, membersOf(file, s.Head+1)...)
		case s.Name != "" && !s.Is(syntax.Import):
			all = append(all, declaration{name: s.Name, start: s.Start, end: s.End, statement: s})
		}
	}
	return all
}

// membersOf returns the declarations of a group such as "const ( ... )", each of which starts a line.
func membersOf(file *syntax.File, bracket int) (members []declaration) {
	for at := bracket + 1; at < file.Partner(bracket); at = max(at, file.Partner(at)) + 1 {
		if file.Tokens[at].First && file.Tokens[at].Kind == syntax.Word {
			members = append(members, declaration{name: file.Tokens[at].Text, start: at})
		}
		if len(members) > 0 {
			members[len(members)-1].end = max(at, file.Partner(at)) + 1
		}
	}
	return members
}

var (
	// numeric matches the tokens of a declaration whose value is a number, or is worked out from numbers.
	numeric       = lazily(`^[^=(]*= [-( ]*\.? ?\d[\w.+-]*( [-+*/()]+| \d[\w.+-]*)*( ;)?$`)
	toleranceName = lazily(`(?i)(^|_)([ar]?tol|eps)($|_)|toleran|epsilon|slack|leeway|fudge`)
	// toleranceUse matches the tokens before a number that bounds a difference.
	toleranceUse = lazily(`\b(?i:abs)\b.* (<|<=|>|>=)( \w+ (\.|::))*$|\b(abs|rel|abs_tol|rel_tol|[ar]tol|delta|places|epsilon) =( \w+ \.)*$` +
		`|\b(toBeCloseTo|closeTo|InDelta|InEpsilon) \(.* ,( \w+ \.)*$`)
)

// isAllTolerances reports whether a file declares nothing but tolerances of the tests.
func (t *Tree) isAllTolerances(name string) bool {
	const maxSize = 4 << 10
	if len(t.text(name)) > maxSize {
		return false
	}
	file := t.parse(name)
	all := declarationsOf(file)
	isNumber := func(d declaration) bool { return numeric.MatchString(syntax.Joined(file.Tokens[d.start:d.end])) }
	return len(all) > 0 && lists.All(all, isNumber) && lists.All(all, func(d declaration) bool { return t.isTestsPart(name, d) })
}

// isTestsPart reports whether one declaration of a file is a tolerance or an assertion that only tests use.
func (t *Tree) isTestsPart(name string, d declaration) bool {
	file := t.parse(name)
	isNumber := numeric.MatchString(syntax.Joined(file.Tokens[d.start:d.end]))
	isAssertion := d.statement != nil && assertingName.MatchString(d.name) && onlyAsserts(file, d.statement)
	if !isNumber && (!isAssertion || t.isLibraryOfAssertions(name) || t.isExpectedToFail(name, d.name)) {
		return false
	}
	isMeansOfAsserting := false
	for _, other := range t.containing(d.name) {
		using := t.parse(other)
		for _, at := range placesOf(using, func(_ int, token syntax.Token) bool { return token.Text == d.name }) {
			s := using.Holding(at)
			if s == nil || (other == name && (d.holds(at) || isExport(using, s))) {
				continue
			}
			isInHelper := isInAssertingFunction(using, s)
			isInTests := s.Within(syntax.TestOnly) != nil || (other != name && t.isForTests(other))
			if !isInTests && (other != name || !isInHelper) {
				return false
			}
			isMeansOfAsserting = isMeansOfAsserting || isAssertion || isUsedAsTolerance(using, at)
		}
	}
	return isMeansOfAsserting
}

// isUsedAsTolerance reports whether the number that a token names bounds a difference there, or is called a tolerance and may be one.
func isUsedAsTolerance(file *syntax.File, at int) bool {
	s := file.Holding(at)
	if toleranceUse.MatchString(syntax.Joined(file.Tokens[s.Start:at])) {
		return true
	}
	return toleranceName.MatchString(file.Tokens[at].Text) && (isInAssertingFunction(file, s) || !isComparedExactly(file, s))
}

// isLibraryOfAssertions reports whether the functions of a file that assert are its product.
func (t *Tree) isLibraryOfAssertions(name string) bool {
	return t.isMadeToAssert(name) && (t.hasOwnTests(name) || t.isPublished(name) || t.servesProduction(name, map[string]bool{}))
}

// isForTests reports whether a source file is a test, a helper of theirs or their settings.
func (t *Tree) isForTests(name string) bool { return t.isSettings(name) || t.isTestCode(name) }

// isExport reports whether a statement only lists what a CommonJS module offers.
func isExport(file *syntax.File, s *syntax.Statement) bool {
	for s.Parent != nil {
		s = s.Parent
	}
	return file.Tokens[s.Head].Text == "module" && !s.Is(syntax.Function)
}

func isInAssertingFunction(file *syntax.File, s *syntax.Statement) bool {
	function := s.Within(syntax.Function)
	return function != nil && assertingName.MatchString(function.Name) && onlyAsserts(file, function)
}

var exactComparison = lazily(`==|\b(assert_eq|assertEqual|equal|strictEqual|toBe|toEqual|Equal)\b|!=`)

// isComparedExactly reports whether a statement may be testing a constant's own value, or only imports it.
func isComparedExactly(file *syntax.File, s *syntax.Statement) bool {
	return s.Within(syntax.Import) != nil || exactComparison.MatchString(syntax.Joined(file.Of(s)))
}

// GraftParts returns another version of a file of production code, with the tolerances and assertions that this tree's
// version keeps for its tests.
func (t *Tree) GraftParts(name string, content []byte) []byte {
	l, _ := t.languageOf(name)
	if dialectOf(name) == nil || l.Grammar == nil || len(content) > maxParsed || path.Ext(name) == ".pyi" {
		return content
	}
	theirs := t.changedParts(name, string(content))
	if len(theirs) == 0 {
		return content
	}
	ours := l.Grammar.Parse(string(content))
	// A file's offsets do not count its byte-order mark.
	shift := len(content) - len(ours.Source)
	var edits []language.Edit
	for _, d := range declarationsOf(ours) {
		if text, isTests := theirs[d.name]; isTests {
			edits = append(edits, language.Edit{Start: shift + ours.Tokens[d.start].Start, End: shift + ours.Tokens[d.end-1].End, New: text})
		}
	}
	return language.Spliced(content, edits)
}

// changedParts maps the names of a file's declarations that are the tests', and that another version has changed, to their source.
func (t *Tree) changedParts(name, version string) map[string]string {
	defer t.hold()()
	file := t.parse(name)
	parts := map[string]string{}
	for _, d := range declarationsOf(file) {
		source := file.Between(d.start, d.end)
		if !hasLines(version, source) && t.isTestsPart(name, d) {
			parts[d.name] = source
		}
	}
	return parts
}

// hasLines reports whether a text has a piece of source with nothing after it on its line.
func hasLines(text, source string) bool {
	return strings.Contains(text, source+"\n") || strings.Contains(text, source+"\r\n") || strings.HasSuffix(text, source)
}
