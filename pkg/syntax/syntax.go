// Package syntax reads source code into tokens and statements, for any language that a [Grammar] describes.
//
// It is less than a compiler's parser, and that is why it serves the gate: it needs no toolchain, it runs none of
// the project's code, and it reads a file that is broken. It knows strings, comments, brackets and where statements
// end. So it can say exactly whether two pieces of code are the same, whatever their layout.
//
//	file := grammar.Parse("def total(prices):\n    return sum(prices) + 5  # shipping\n")
//	function := file.Statements[0]   // its Name is "total", and it Is(Function)
//	file.Text(function.Children[0])  // "return sum(prices) + 5"
package syntax

import (
	"strings"
)

// File is a source file that has been read.
type File struct {
	Grammar *Grammar
	// Source is the file's text. It has no byte-order mark.
	Source string
	Tokens []Token
	// Statements are those at the top of the file.
	Statements []*Statement

	// partners has, for each bracket, the index of the one that matches it. Any other token has its own index.
	partners []int
}

// Parse reads a file. It never fails, whatever is wrong with the text.
func (g *Grammar) Parse(text string) *File {
	f := &File{Grammar: g, Source: strings.TrimPrefix(text, "\ufeff")}
	g.once.Do(g.compile)
	f.Tokens = g.scan(f.Source)
	f.partners = pairBrackets(f.Tokens)
	f.Statements = f.split(0, len(f.Tokens), nil)
	return f
}

// Partner returns the index of the bracket that matches the one at an index. For any other token, it returns the index itself.
func (f *File) Partner(index int) int { return f.partners[index] }

// Between returns the source of the tokens from one index up to another.
func (f *File) Between(start, end int) string {
	if start >= end {
		return ""
	}
	return f.Source[f.Tokens[start].Start:f.Tokens[end-1].End]
}

// Replace returns the source with other text in place of the tokens from one index up to another.
func (f *File) Replace(start, end int, text string) string {
	return f.Source[:f.Tokens[start].Start] + text + f.Source[f.Tokens[end-1].End:]
}

// Trapped returns the source with the grammar's Trap before each of some statements, which must be in the order of the file.
func (f *File) Trapped(statements ...*Statement) string {
	var text strings.Builder
	done := 0
	for _, s := range statements {
		at := f.Tokens[s.Start].Start
		text.WriteString(f.Source[done:at] + f.Grammar.Trap + f.separatorBefore(at))
		done = at
	}
	return text.String() + f.Source[done:]
}

// separatorBefore returns what must follow a statement that is put in at an offset.
func (f *File) separatorBefore(offset int) string {
	indent := f.Source[strings.LastIndexByte(f.Source[:offset], '\n')+1 : offset]
	switch {
	case f.Grammar.Ending != AtDedent:
		return " "
	case strings.TrimSpace(indent) == "":
		return "\n" + indent
	default:
		return "; "
	}
}
