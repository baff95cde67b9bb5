package syntax

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// Statement is a statement or a declaration, with all that is nested in it.
type Statement struct {
	// Start and End are indexes of the file's Tokens, and End is past the last. Head is the first after any decorators or attributes.
	Start, Head, End int
	// Line and LastLine are those of its first and last tokens.
	Line, LastLine int
	// Name is what it declares, or "".
	Name   string
	Parent *Statement
	// Children are the statements of its blocks. What lies in a literal's braces is taken for statements too.
	Children []*Statement
	// Body holds those of the Children that are in its last block, which for a function is its own.
	Body []*Statement

	roles []Role
}

// Is reports whether a statement has a role.
func (s *Statement) Is(role Role) bool { return slices.Contains(s.roles, role) }

// Within returns the innermost statement that has a role and is this one or holds it. It returns nil if there is none.
func (s *Statement) Within(role Role) *Statement {
	for s != nil && !s.Is(role) {
		s = s.Parent
	}
	return s
}

// Walk yields some statements and all that are nested in them, in the order of the file.
func Walk(statements ...*Statement) iter.Seq[*Statement] {
	return func(yield func(*Statement) bool) { walk(statements, yield) }
}

func walk(statements []*Statement, yield func(*Statement) bool) bool {
	for _, s := range statements {
		if !yield(s) || !walk(s.Children, yield) {
			return false
		}
	}
	return true
}

// Of returns a statement's tokens.
func (f *File) Of(s *Statement) []Token { return f.Tokens[s.Start:s.End] }

// Text returns a statement's source.
func (f *File) Text(s *Statement) string { return f.Between(s.Start, s.End) }

// Holding returns the innermost statement that has the token at an index, or nil.
func (f *File) Holding(index int) (innermost *Statement) {
	for statements := f.Statements; ; statements = innermost.Children {
		at, _ := slices.BinarySearchFunc(statements, index+1, func(s *Statement, end int) int { return s.End - end })
		if at == len(statements) || statements[at].Start > index {
			return innermost
		}
		innermost = statements[at]
	}
}

// At returns the innermost statement that has the first token on a line, or the next token after it. It returns nil past the end.
func (f *File) At(line int) *Statement {
	index, _ := slices.BinarySearchFunc(f.Tokens, line, func(t Token, line int) int { return t.LastLine() - line })
	return f.Holding(index)
}

// maxDepth bounds the nesting that is read. What lies deeper is left as the tokens of one statement.
const maxDepth = 64

// split reads the statements between two indexes.
func (f *File) split(start, end int, parent *Statement) (statements []*Statement) {
	if depthOf(parent) >= maxDepth {
		return nil
	}
	for start < end {
		if f.Tokens[start].Text == ";" {
			start++
			continue
		}
		s := &Statement{Start: start, Head: f.skipMarks(start, end), Parent: parent}
		if f.Grammar.Ending == AtDedent {
			f.readIndented(s, end)
		} else {
			f.readBraced(s, end)
		}
		s.Line = f.Tokens[s.Start].Line
		s.LastLine = f.Tokens[s.End-1].LastLine()
		f.describe(s)
		statements = append(statements, s)
		start = s.End
	}
	return statements
}

func depthOf(s *Statement) (depth int) {
	for ; s != nil; s = s.Parent {
		depth++
	}
	return depth
}

// skipMarks returns the index after any decorators such as @name(...) and attributes such as #[...].
func (f *File) skipMarks(at, end int) int {
	for {
		next := at
		switch {
		case at+2 >= end:
		case f.Tokens[at].Text == "#" && f.Tokens[at+1].Text == "[":
			next = f.partners[at+1] + 1
		case f.Tokens[at].Text == "@":
			next = at + 2
			for next+1 < end && f.Tokens[next].Text == "." {
				next += 2
			}
			if next < end && f.Tokens[next].Text == "(" {
				next = f.partners[next] + 1
			}
		}
		if next == at || next >= end {
			return at
		}
		at = next
	}
}

// readBraced finds the end and the children of a statement in a language with braces.
func (f *File) readBraced(s *Statement, limit int) {
	at := min(f.partners[s.Head]+1, limit)
	at = max(at, s.Head+1)
	for at < limit && !f.endsBefore(s, at) {
		at = max(min(f.partners[at]+1, limit), at+1)
	}
	s.End = at
	for i := s.Head; i < s.End; i++ {
		if closing := f.partners[i]; f.Tokens[i].Text == "{" && closing > i && closing < s.End {
			s.Body = f.split(i+1, closing, s)
			s.Children = append(s.Children, s.Body...)
			i = closing
		}
	}
}

var (
	// continuers are the words that go on with the statement before them.
	continuers = []string{"else", "elif", "except", "catch", "finally", "as"}
	// starters are the operators that can start a statement.
	starters = []string{"(", "[", "@", "#", "!", "*", "&", "++", "--", "<-"}
	// finishers are the operators that can end one.
	finishers = []string{")", "]", "}", "++", "--", ">", "!"}
)

// endsBefore reports whether a statement in a language with braces ends before a token that is outside all of its brackets.
func (f *File) endsBefore(s *Statement, at int) bool {
	last := f.Tokens[at-1]
	next := f.Tokens[at]
	head := f.Tokens[s.Head].Text
	goesOn := slices.Contains(continuers, next.Text) || (next.Kind == Operator && !slices.Contains(starters, next.Text))
	switch {
	case last.Text == ";":
		// In Go, the head of an if, a for or a switch may have several parts.
		isInHead := slices.Contains([]string{"if", "for", "switch"}, head) && f.Tokens[s.Head+1].Text != "("
		return (!isInHead || f.Tokens[at-2].Text == "}") && next.Text != "else"
	case last.Kind == Directive:
		return true
	case f.Grammar.Ending == AtBrace && head == "#":
		// A line for the preprocessor has no semicolon.
		return next.First
	case f.Grammar.Ending == AtBrace:
		return last.Text == "}" && !goesOn
	default:
		isFinished := last.Kind != Operator || slices.Contains(finishers, last.Text)
		return next.First && isFinished && !goesOn && last.Text != "else"
	}
}

// readIndented finds the end and the children of a statement in a language whose blocks are indented.
func (f *File) readIndented(s *Statement, limit int) {
	indent := f.column(s.Head)
	for at := s.Head; ; at = s.End {
		s.End = f.lineEnd(at, limit)
		bodyStart := f.afterColon(at, s.End)
		if bodyStart == 0 {
			s.End = f.afterSemicolon(at, s.End)
			return
		}
		for s.End < limit && f.column(s.End) > indent {
			s.End = f.lineEnd(s.End, limit)
		}
		s.Body = f.split(bodyStart, s.End, s)
		s.Children = append(s.Children, s.Body...)
		if s.End == limit || f.column(s.End) != indent || !slices.Contains(continuers, f.Tokens[s.End].Text) {
			return
		}
	}
}

func (f *File) column(index int) int {
	start := f.Tokens[index].Start
	return start - strings.LastIndexByte(f.Source[:start], '\n') - 1
}

// lineEnd returns the index of the first token on the next line, outside any brackets.
func (f *File) lineEnd(at, limit int) int {
	for {
		at = max(f.partners[at], at) + 1
		if at >= limit || f.Tokens[at].First {
			return min(at, limit)
		}
	}
}

var blockWords = []string{"def", "class", "if", "elif", "else", "for", "while", "with", "try", "except", "finally", "async"}

// afterColon returns the index at which the block of a line starts, or 0 if the line opens none.
func (f *File) afterColon(start, end int) int {
	if f.Tokens[end-1].Text == ":" {
		return end
	}
	if !slices.Contains(blockWords, f.Tokens[start].Text) {
		return 0
	}
	for at := start; at < end; at = max(f.partners[at], at) + 1 {
		if f.Tokens[at].Text == ":" {
			return at + 1
		}
	}
	return 0
}

func (f *File) afterSemicolon(start, end int) int {
	for at := start; at < end; at = max(f.partners[at], at) + 1 {
		if f.Tokens[at].Text == ";" {
			return at + 1
		}
	}
	return end
}

// describe gives a statement its name and its roles.
func (f *File) describe(s *Statement) {
	g := f.Grammar.compiled
	head := f.Outline(s)
	if g.control.MatchString(head) {
		s.roles = []Role{Control}
		return
	}
	if found := g.name.FindStringSubmatch(head); found != nil {
		s.Name = cmp.Or(found[1:]...)
	}
	whole := strings.TrimSpace(f.outline(s.Start, s.Head) + " " + head)
	for role, pattern := range g.roles {
		text := whole
		if role == Function || role == Import {
			text = head
		}
		if pattern.MatchString(text) {
			s.roles = append(s.roles, role)
		}
	}
}

// Outline returns a statement as the grammar's patterns see it, without its decorators or attributes.
func (f *File) Outline(s *Statement) string {
	if f.Grammar.Ending == AtDedent && len(s.Children) > 0 {
		return f.outline(s.Head, s.Children[0].Start)
	}
	return f.outline(s.Head, s.End)
}

// outline joins some tokens. It leaves out what is inside braces, and inside other brackets if that is much.
func (f *File) outline(start, end int) string {
	const maxInside = 200
	var kept []Token
	for at := start; at < end; at++ {
		kept = append(kept, f.Tokens[at])
		closing := f.partners[at]
		switch {
		case closing <= at:
		case f.Tokens[at].Text == "{":
			at = closing - 1
		case closing-at > maxInside && len(kept) > maxInside:
			at = closing - 1
		}
	}
	return Joined(kept)
}
