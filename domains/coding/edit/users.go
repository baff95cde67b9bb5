package edit

import (
	"cmp"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// usersOf returns the places of the base's tests that an edit can act on. It may name too many, which only asks for more evidence.
func (c Change) usersOf(p pair, all []pair) []contracts.Span {
	piece := cmp.Or(p.old, p.now)
	isAmbient := piece.Name == "" || piece.Is(syntax.Ambient) || (p.now != nil && p.now.Is(syntax.Ambient))
	switch {
	case p.kind == unchanged:
		return nil
	case piece.IsTest:
		return []contracts.Span{piece.Span()}
	case piece.IsGroup && codebase.Has(piece.Statement, syntax.Test):
		return []contracts.Span{piece.Span()}
	case isAmbient && p.old != nil:
		return scopeOf(c.Base, p.old)
	case isAmbient:
		return c.oldTestsAround(p.now, all)
	case p.old == nil:
		return c.capturedBy(p.now, all)
	default:
		return c.naming(namesOf(piece), piece.Path)
	}
}

// isProgram reports whether a piece is the main function of a file that may be one test as a whole, as in Rust without a harness.
func isProgram(p *codebase.Piece) bool {
	return p.Name == "main" && p.Parent == nil && p.Is(syntax.Function)
}

// isWholeTest reports whether a piece is such a main function, and nothing but its own file uses it.
func isWholeTest(p *codebase.Piece, users []contracts.Span) bool {
	return isProgram(p) && slices.Equal(users, []contracts.Span{{Path: p.Path}})
}

// scopeOf returns all that a piece can act on unnamed: its group, or its file. In a file that has no tests, that is the folder.
func scopeOf(tree *codebase.Tree, p *codebase.Piece) []contracts.Span {
	switch {
	case p.Parent != nil && codebase.Has(p.Parent, syntax.Test):
		return []contracts.Span{{Path: p.Path, Line: p.Parent.Line, LastLine: p.Parent.LastLine}}
	case hasTests(tree, p.Path) || p.Is(syntax.Assertion):
		return []contracts.Span{{Path: p.Path}}
	default:
		return []contracts.Span{{Path: path.Dir(p.Path)}}
	}
}

func hasTests(tree *codebase.Tree, name string) bool {
	return slices.ContainsFunc(tree.Pieces(name), func(p *codebase.Piece) bool { return p.IsTest })
}

// oldTestsAround returns where the base has the tests that are now within the scope of a new piece.
func (c Change) oldTestsAround(added *codebase.Piece, all []pair) (users []contracts.Span) {
	if !hasTests(c.Candidate, added.Path) {
		return scopeOf(c.Candidate, added)
	}
	for _, p := range neighbours(added, all) {
		if p.old.IsTest {
			users = append(users, p.old.Span())
		}
	}
	return users
}

// neighbours returns the pairs whose new pieces lie in the same group or file as another, at any depth.
func neighbours(added *codebase.Piece, all []pair) []pair {
	return lists.Only(all, func(p pair) bool {
		if p.old == nil || p.now == nil || p.now.Path != added.Path {
			return false
		}
		return added.Parent == nil || (added.Parent.Start <= p.now.Start && p.now.End <= added.Parent.End)
	})
}

// capturedBy returns the old tests that can meet a new helper: it is a method of what they use, or it has a name that they had already.
func (c Change) capturedBy(added *codebase.Piece, all []pair) (users []contracts.Span) {
	if isMethod(added) && added.Parent != nil {
		return c.naming(namesOf(added), added.Path)
	}
	if !hasTests(c.Candidate, added.Path) {
		return c.naming([]string{added.Name}, added.Path)
	}
	for _, p := range neighbours(added, all) {
		if p.old.IsTest && p.old.Words[added.Name] {
			users = append(users, p.old.Span())
		}
	}
	return users
}

// namesOf returns the names by which a helper is reached. The code under test calls a fake's methods, so tests need only name its type.
func namesOf(p *codebase.Piece) []string {
	if !isMethod(p) {
		return []string{p.Name}
	}
	head := p.File.Tokens[p.Head:p.End]
	if p.Parent != nil {
		head = p.File.Tokens[p.Parent.Head:p.Parent.Body[0].Start]
	} else {
		head = head[:p.File.Partner(p.Head+1)-p.Head+1]
	}
	if p.Parent != nil && p.Parent.Name != "" {
		return []string{p.Parent.Name}
	}
	// The type is the last word of a receiver, or of the head of an impl.
	words := lists.Only(head, func(t syntax.Token) bool { return t.Kind == syntax.Word })
	if len(words) == 0 {
		return []string{p.Name}
	}
	return []string{words[len(words)-1].Text}
}

// maxNames bounds the helpers that are followed from one.
const maxNames = 20

// naming returns the base's tests that have one of some names, or that use a helper which does.
func (c Change) naming(names []string, near string) (users []contracts.Span) {
	seen := map[*codebase.Piece]bool{}
	for i := 0; i < min(len(names), maxNames); i++ {
		for _, file := range lists.Plus(c.Base.Mentioning(names[i], near, true), near) {
			for _, piece := range c.Base.Pieces(file) {
				if seen[piece] || !piece.Words[names[i]] {
					continue
				}
				seen[piece] = true
				isNamesake := names[i] == piece.Name && file != near
				if isProgram(piece) && !isNamesake {
					users = append(users, contracts.Span{Path: piece.Path})
				}
				switch {
				case piece.IsTest, piece.IsGroup && codebase.Has(piece.Statement, syntax.Test):
					users = append(users, piece.Span())
				case piece.Name == "" || piece.Is(syntax.Ambient):
					users = append(users, scopeOf(c.Base, piece)...)
				default:
					names = append(names, lists.Without(namesOf(piece), func(name string) bool { return slices.Contains(names, name) })...)
				}
			}
		}
	}
	return users
}
