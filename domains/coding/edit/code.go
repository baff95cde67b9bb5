package edit

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// code is a piece's tokens as a tree, without what cannot matter to a result: its own name, titles, messages and separators.
type code []node

// node is a token, a pair of brackets with all that is between them, or an indented block.
type node struct {
	// text is the token's key, or the opening bracket. An indented block is a brace.
	text    string
	kind    syntax.Kind
	isGroup bool
	inner   code
	// starts is the nested statement that starts with this node, if one does.
	starts *syntax.Statement
	// disables says that the node only skips a test, or expects it to fail.
	disables bool
}

const (
	ownName = "·"
	remark  = `"…"`
)

func (c code) key() string {
	var text strings.Builder
	c.write(&text)
	return text.String()
}

func (c code) write(text *strings.Builder) {
	for _, n := range c {
		text.WriteString(n.text + " ")
		if n.isGroup {
			n.inner.write(text)
			text.WriteString(") ")
		}
	}
}

// at returns the text of the node at an index, or "" if there is none.
func (c code) at(index int) string {
	if index < 0 || index >= len(c) {
		return ""
	}
	return c[index].text
}

// index returns where the first node with one of some texts is, or -1.
func (c code) index(texts ...string) int {
	return slices.IndexFunc(c, func(n node) bool { return slices.Contains(texts, n.text) })
}

// has reports whether some node, at any depth, meets a condition.
func (c code) has(holds func(node) bool) bool {
	return slices.ContainsFunc(c, func(n node) bool { return holds(n) || n.inner.has(holds) })
}

// elements splits some code at its commas.
func (c code) elements() (parts []code) {
	for len(c) > 0 {
		comma := c.index(",")
		if comma < 0 {
			return append(parts, c)
		}
		parts = append(parts, c[:comma])
		c = c[comma+1:]
	}
	return parts
}

// statements splits the code of a block.
func (c code) statements() (parts []code) {
	start := 0
	for i := 1; i <= len(c); i++ {
		if i == len(c) || c[i].starts != nil {
			parts = append(parts, c[start:i])
			start = i
		}
	}
	return parts
}

// builder makes the code of one piece.
type builder struct {
	*codebase.Piece
	// starting holds the nested statements by their first tokens.
	starting map[int]*syntax.Statement
	disables []bool
	// isLeftOut holds the indexes of the tokens that are no part of the code.
	isLeftOut map[int]bool
	// nameAt is the index of the token that names a test or a group, or -1.
	nameAt int
}

func codeOf(p *codebase.Piece) code {
	b := builder{Piece: p, starting: map[int]*syntax.Statement{}, disables: p.File.Disablers(p.Statement), nameAt: -1}
	b.isLeftOut = annotationsOf(p)
	for s := range syntax.Walk(p.Children...) {
		b.starting[s.Start] = s
		// An import is compared by the names that it brings in, wherever it stands.
		for i := s.Start; i < s.End && s.Is(syntax.Import) && p.File.Grammar.Bindings != nil; i++ {
			b.isLeftOut[i] = true
		}
	}
	if at := slices.IndexFunc(p.File.Tokens[p.Head:p.End], func(t syntax.Token) bool { return t.Text == p.Name }); at >= 0 {
		if p.IsTest || p.IsGroup {
			b.nameAt = p.Head + at
		}
	}
	return b.between(p.Start, p.End, p.Statement)
}

// annotationsOf returns the indexes of the types in the head of a Python function, which change nothing that it does.
func annotationsOf(p *codebase.Piece) map[int]bool {
	isAnnotation := map[int]bool{}
	if p.File.Grammar.Ending != syntax.AtDedent || !p.Is(syntax.Function) || len(p.Body) == 0 {
		return isAnnotation
	}
	colon := p.Body[0].Start - 1
	for i := p.Head; i < colon; i++ {
		if text := p.File.Tokens[i].Text; text != ":" && text != "->" {
			continue
		}
		bracket := p.File.Enclosing(i)
		if bracket > p.Head && p.File.Tokens[bracket-1].Text != p.Name {
			// This colon is in a parameter's default value.
			continue
		}
		for i < colon && !slices.Contains([]string{",", "=", ")"}, p.File.Tokens[i].Text) {
			for end := max(i, p.File.Partner(i)); i <= end; i++ {
				isAnnotation[i] = true
			}
		}
	}
	return isAnnotation
}

// between returns the code of the tokens from one index up to another, which all lie in some statement.
func (b builder) between(start, end int, holder *syntax.Statement) (c code) {
	for i := start; i < end; i++ {
		token := b.File.Tokens[i]
		inner := b.starting[i]
		if b.IsGroup && len(b.Body) > 0 && i == b.Body[0].Start {
			i = b.Body[len(b.Body)-1].End - 1
			continue
		}
		if inner != nil && inner != holder && b.File.Grammar.Ending == syntax.AtDedent {
			var block node
			block, i = b.indentedBlock(i)
			c = append(c, block)
			continue
		}
		isLastComma := token.Text == "," && i+1 == end && len(c.elements()) > 0
		if token.Text == ";" || isLastComma || b.isLeftOut[i] {
			continue
		}
		n := node{text: b.textOf(i), kind: token.Kind, starts: inner, disables: b.disables[i-b.Start]}
		if closing := b.File.Partner(i); closing > i && closing < end {
			n.isGroup = true
			n.inner = b.between(i+1, closing, holder)
			i = closing
		}
		c = append(c, n)
	}
	return c
}

// indentedBlock returns the statements that follow one another from an index on, and the index of their last token.
func (b builder) indentedBlock(start int) (block node, last int) {
	block = node{text: "{", isGroup: true}
	parent := b.starting[start].Parent
	for s := b.starting[start]; s != nil && s.Parent == parent; s = b.starting[s.End] {
		isDocstring := s.End == s.Start+1 && b.File.Tokens[s.Start].Kind == syntax.String
		if !isDocstring {
			block.inner = append(block.inner, b.between(s.Start, s.End, s)...)
		}
		last = s.End - 1
	}
	return block, last
}

func (b builder) textOf(index int) string {
	switch {
	case index == b.nameAt:
		return ownName
	case b.File.Tokens[index].Kind == syntax.String && b.File.IsRemark(index):
		return remark
	default:
		return b.File.Tokens[index].Key()
	}
}
