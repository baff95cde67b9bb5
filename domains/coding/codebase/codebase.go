// Package codebase reads a tree's source files as they are needed, and finds its tests and its declarations in them.
//
// The tests' code is cut into pieces. In this file there are three: the class's head, a helper and a test.
//
//	class TestCart:
//	    def setUp(self): ...
//	    def test_total(self): ...
package codebase

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Tree is a tree with what has been read of it so far. It is not safe for concurrent use.
type Tree struct {
	domain.Files
	// Parse returns nil for a file that cannot be read as code.
	Parse func(name, text string) *syntax.File
	// IsTests reports whether all of a file belongs to the tests.
	IsTests func(name string) bool

	files    map[string]*syntax.File
	pieces   map[string][]*Piece
	mentions map[string][]string
}

// File returns one of the tree's files, or nil if it is not code. One that the tree lacks has no statements.
func (t *Tree) File(name string) *syntax.File {
	file, isRead := t.files[name]
	if isRead {
		return file
	}
	if t.files == nil {
		t.files = map[string]*syntax.File{}
	}
	t.files[name] = t.Parse(name, t.Text(name))
	return t.files[name]
}

const (
	// maxSearches bounds the searches of one tree, and maxFound the files that are read for each.
	maxSearches = 200
	maxFound    = 20
)

// Mentioning returns the files in the same language as another that hold some text, with those nearest to it first.
// It returns those of the tests, or else those of the code, which may have tests inside them.
func (t *Tree) Mentioning(text, near string, ofTests bool) []string {
	found, isKnown := t.mentions[text]
	if !isKnown && len(t.mentions) < maxSearches {
		if t.mentions == nil {
			t.mentions = map[string][]string{}
		}
		// A tree that cannot be searched will fail its checks too.
		found, _ = t.Containing(text)
		t.mentions[text] = found
	}
	found = slices.Clone(found)
	slices.SortStableFunc(found, func(a, b string) int { return sharedFolders(b, near) - sharedFolders(a, near) })

	var kept []string
	for _, name := range found {
		if len(kept) < maxFound && t.isInLanguageOf(name, near) && t.IsTests(name) == ofTests {
			kept = append(kept, name)
		}
	}
	return kept
}

// isInLanguageOf tells by the files' names alone, so that nothing need be read.
func (t *Tree) isInLanguageOf(name, other string) bool {
	ours := t.Parse(name, "")
	theirs := t.Parse(other, "")
	return ours != nil && theirs != nil && ours.Grammar == theirs.Grammar
}

func sharedFolders(a, b string) (count int) {
	ours := strings.Split(path.Dir(a), "/")
	theirs := strings.Split(path.Dir(b), "/")
	for count < min(len(ours), len(theirs)) && ours[count] == theirs[count] {
		count++
	}
	return count
}

// Declaration is a function, a class or a value of the code under test.
type Declaration struct {
	Path string
	File *syntax.File
	*syntax.Statement
}

// Declarations returns what a file declares outside any function and outside its tests.
func (t *Tree) Declarations(name string) (found []Declaration) {
	file := t.File(name)
	if file == nil || t.IsTests(name) {
		return nil
	}
	var visit func(statements []*syntax.Statement)
	visit = func(statements []*syntax.Statement) {
		for _, s := range statements {
			if s.Is(syntax.TestOnly) || s.Is(syntax.Import) {
				continue
			}
			if s.Name != "" {
				found = append(found, Declaration{Path: name, File: file, Statement: s})
			}
			if !s.Is(syntax.Function) {
				visit(s.Children)
			}
		}
	}
	visit(file.Statements)
	return found
}

// Declaring returns the declarations of a name in the code under test, with those nearest to some file first.
func (t *Tree) Declaring(name, near string) (found []Declaration) {
	for _, file := range t.Mentioning(name, near, false) {
		found = append(found, lists.Only(t.Declarations(file), func(d Declaration) bool { return d.Name == name })...)
	}
	return found
}
