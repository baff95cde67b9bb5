package doubt

import (
	"iter"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// These bound the work on a large change: how many texts are looked for in one tree, and how many files are read for each.
const (
	maxSearches = 100
	maxFound    = 60
)

// tree remembers what has been parsed and looked for in some files.
type tree struct {
	domain.Files
	parse    func(path, text string) *syntax.File
	files    map[string]*syntax.File
	searches map[string][]string
}

func newTree(files domain.Files, parse func(path, text string) *syntax.File) *tree {
	return &tree{Files: files, parse: parse, files: map[string]*syntax.File{}, searches: map[string][]string{}}
}

// parsed returns nil for a file that is not code. One that the tree lacks has no statements.
func (t *tree) parsed(path string) *syntax.File {
	if _, isKnown := t.files[path]; !isKnown {
		t.files[path] = t.parse(path, t.Text(path))
	}
	return t.files[path]
}

// containing returns the paths of the files that have some text.
func (t *tree) containing(text string) []string {
	_, isKnown := t.searches[text]
	if !isKnown && len(t.searches) < maxSearches {
		// A search that fails finds nothing, as one that is over the limit does.
		t.searches[text], _ = t.Containing(text)
	}
	return t.searches[text]
}

// use is one token of one file.
type use struct {
	path  string
	file  *syntax.File
	index int
}

// uses yields each place where the tree's code has a name.
func (t *tree) uses(name string) iter.Seq[use] {
	return func(yield func(use) bool) {
		for _, path := range lists.First(t.containing(name), maxFound) {
			file := t.parsed(path)
			for _, index := range indexesOf(file, name) {
				if !yield(use{path, file, index}) {
					return
				}
			}
		}
	}
}

// indexesOf returns where a file has a word. The file may be nil.
func indexesOf(file *syntax.File, word string) (indexes []int) {
	if file == nil {
		return nil
	}
	for i, t := range file.Tokens {
		if t.Text == word {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// testsUsing returns the places of a tree's tests that have a name from an edited file, and are in its language.
func (r *reading) testsUsing(t *tree, e *edit, name string) (tests []contracts.Span) {
	for u := range t.uses(name) {
		l, _ := r.Language(u.path)
		if l.Name() == e.language && r.isInTests(u.path, u.file, u.index) {
			tests = append(tests, u.tests()...)
		}
	}
	return slices.Compact(tests)
}

// tests returns the places of the tests that depend on a token in their code. If the token
// is in a table or a helper, those are the tests that name it, or else any in the file.
func (u use) tests() (spans []contracts.Span) {
	holder := testOrDeclarationAt(u.file, u.index)
	switch {
	case holder == nil || holder.Is(syntax.Import):
		return nil
	case slices.ContainsFunc(slices.Collect(syntax.Walk(holder)), isTest):
		return []contracts.Span{spanOf(u.path, holder)}
	case holder.Name == "" || holder.Is(syntax.Ambient):
		return []contracts.Span{{Path: u.path}}
	}
	for _, index := range indexesOf(u.file, holder.Name) {
		if user := testOrDeclarationAt(u.file, index); user != nil {
			spans = append(spans, spanOf(u.path, user))
		}
	}
	return slices.Compact(spans)
}

func isTest(s *syntax.Statement) bool { return s.Is(syntax.Test) }

func testOrDeclarationAt(file *syntax.File, index int) *syntax.Statement {
	if test := file.Holding(index).Within(syntax.Test); test != nil {
		return test
	}
	return declarationAt(file, index)
}

// declarationAt returns the statement around a token that stands at the top of its file, or directly in a class or a module.
func declarationAt(file *syntax.File, index int) *syntax.Statement {
	s := file.Holding(index)
	for s != nil && s.Parent != nil && !s.Parent.Is(syntax.Group) {
		s = s.Parent
	}
	return s
}

func spanOf(path string, s *syntax.Statement) contracts.Span {
	return contracts.Span{Path: path, Line: s.Line, LastLine: s.LastLine}
}
