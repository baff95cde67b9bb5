package codebase

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Piece is one test, one helper, or the head of a group of them.
type Piece struct {
	Path string
	File *syntax.File
	*syntax.Statement
	// IsTest is also set for a statement that declares tests, such as a loop around them.
	IsTest bool
	// IsGroup says that the piece is only the statement's head. What is inside it has pieces of its own.
	IsGroup bool
	// Indexes are those of the piece's tokens in the file.
	Indexes []int
	// Words is the set of the names that it has.
	Words map[string]bool
}

// Pieces returns the pieces of the tests in a file. Imports are not among them.
func (t *Tree) Pieces(name string) []*Piece {
	pieces, isCut := t.pieces[name]
	if isCut {
		return pieces
	}
	if file := t.File(name); file != nil {
		pieces = cut(name, file, file.Statements, t.IsTests(name))
	}
	if t.pieces == nil {
		t.pieces = map[string][]*Piece{}
	}
	t.pieces[name] = pieces
	return pieces
}

// cut returns the pieces of some statements. If those are not known to be the tests', it looks for the ones that are.
func cut(name string, file *syntax.File, statements []*syntax.Statement, areTests bool) (pieces []*Piece) {
	for _, s := range statements {
		isTests := areTests || s.Is(syntax.TestOnly)
		if isTests && !s.Is(syntax.Import) && !isProse(file, s) {
			pieces = append(pieces, pieceOf(name, file, s))
		}
		if s.Is(syntax.Group) {
			pieces = append(pieces, cut(name, file, s.Body, isTests)...)
		}
	}
	return pieces
}

// isProse reports whether a statement is only a string, as a docstring is.
func isProse(file *syntax.File, s *syntax.Statement) bool {
	return s.End == s.Start+1 && file.Tokens[s.Start].Kind == syntax.String
}

func pieceOf(name string, file *syntax.File, s *syntax.Statement) *Piece {
	p := &Piece{Path: name, File: file, Statement: s, IsGroup: s.Is(syntax.Group), Words: map[string]bool{}}
	// A hook may be named like a test, as TestMain is.
	isHook := s.Is(syntax.Ambient) && s.Is(syntax.Function)
	if !p.IsGroup && !isHook {
		p.IsTest = s.Is(syntax.Test) || (s.Name == "" && Has(s, syntax.Test))
	}
	for i := s.Start; i < s.End; i++ {
		if p.IsGroup && len(s.Body) > 0 && s.Body[0].Start <= i && i < s.Body[len(s.Body)-1].End {
			continue
		}
		p.Indexes = append(p.Indexes, i)
		if token := file.Tokens[i]; token.Kind == syntax.Word {
			p.Words[token.Text] = true
		}
	}
	return p
}

// Has reports whether a statement, or any that is nested in it, has a role.
func Has(s *syntax.Statement, role syntax.Role) bool {
	for inner := range syntax.Walk(s) {
		if inner.Is(role) {
			return true
		}
	}
	return false
}

// Span returns where a piece is.
func (p *Piece) Span() contracts.Span {
	span := contracts.Span{Path: p.Path, Line: p.Line, LastLine: p.LastLine}
	if p.IsTest {
		span.Title = p.Name
	}
	return span
}

// Source returns a piece's text, from the start of its first line.
func (p *Piece) Source() string {
	first := p.File.Tokens[p.Start].Start
	indent := p.File.Source[strings.LastIndexByte(p.File.Source[:first], '\n')+1 : first]
	if strings.TrimSpace(indent) != "" {
		indent = ""
	}
	if p.IsGroup && len(p.Body) > 0 {
		return indent + p.File.Between(p.Start, p.Body[0].Start)
	}
	return indent + p.File.Text(p.Statement)
}

// PieceOf returns the piece that declares a test, or nil.
func (t *Tree) PieceOf(test contracts.Test) *Piece {
	piece, _ := lists.Find(t.Pieces(test.Path), func(p *Piece) bool { return p.IsTest && p.Line <= test.Line && test.Line <= p.LastLine })
	return piece
}

// WithHelpers returns a piece, and then those of its file that it names or that act on it unnamed, and those that they name.
func (t *Tree) WithHelpers(p *Piece) []*Piece {
	found := []*Piece{p}
	for i := 0; i < len(found); i++ {
		for _, helper := range t.Pieces(p.Path) {
			isUsed := found[i].Words[helper.Name] || helper.Is(syntax.Ambient)
			if isUsed && !helper.IsTest && !slices.Contains(found, helper) {
				found = append(found, helper)
			}
		}
	}
	return found
}

// checking matches the names with which tests check things, in any framework.
var checking = regexp.MustCompile(`^(?i:(debug_)?assert|expect|require|should|raises|verify|fail|fatal|errorf?$)|^to[A-Z]|[eE]qual`)

// IsChecking reports whether a name is likely to be that of an assertion or a matcher.
func IsChecking(name string) bool { return checking.MatchString(name) }

// Called returns the names that some of a file's tokens call or construct, each once and in their order.
func Called(file *syntax.File, indexes []int) (names []string) {
	for _, i := range indexes {
		token := file.Tokens[i]
		if token.Kind != syntax.Word || i+1 == len(file.Tokens) || slices.Contains(names, token.Text) {
			continue
		}
		if next := file.Tokens[i+1]; next.Text == "(" && next.Start == token.End {
			names = append(names, token.Text)
		}
	}
	return names
}
