package rust

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// probeSite is a place where a statement can be put in without a change of meaning.
type probeSite struct {
	// before is the index of the token that the probe goes in front of.
	before int
	// wrapUntil is set for the bare value of a match's arm, which needs braces around it. It is the index past that value.
	wrapUntil int
	// conditions are the #[cfg] attributes of the statement, which the probe must share.
	conditions string
}

// siteFinder reads the bodies of a file's functions. Package syntax takes all that is in braces for statements,
// and a probe must not go among a struct's fields, a match's arms or a macro's arguments.
type siteFinder struct {
	*syntax.File
	// sites has the site whose probe tells whether a line ran.
	sites map[int]probeSite
}

// findSites returns a site for each line of a file that can run.
func findSites(file *syntax.File) map[int]probeSite {
	f := siteFinder{File: file, sites: map[int]probeSite{}}
	for s := range syntax.Walk(file.Statements...) {
		if s.Is(syntax.Function) && s.Within(syntax.TestOnly) == nil && !f.isConstant(s) && !f.isInMacro(s.Start) {
			f.block(f.Partner(s.End - 1))
		}
	}
	isFrame := func(t syntax.Token) bool {
		return t.Opens() || t.Closes() || slices.Contains([]string{",", ";", "else"}, t.Text)
	}
	for _, line := range file.Lines() {
		if lists.All(file.Tokens[line.Start:line.End], isFrame) {
			delete(f.sites, line.Number)
		}
	}
	return f.sites
}

// is reports whether there is a token at an index, and it has one of some texts.
func (f siteFinder) is(index int, texts ...string) bool {
	return 0 <= index && index < len(f.Tokens) && slices.Contains(texts, f.Tokens[index].Text)
}

// after returns the index that follows a token, or all that it opens.
func (f siteFinder) after(index int) int { return max(f.Partner(index), index) + 1 }

// find returns the index of the first token with a text that is outside all brackets, or the end.
func (f siteFinder) find(at, end int, text string) int {
	for at < end && !f.is(at, text) {
		at = f.after(at)
	}
	return min(at, end)
}

// isConstant reports whether the compiler may run a function, in which case it can have no probe.
func (f siteFinder) isConstant(function *syntax.Statement) bool {
	keyword := f.find(function.Head, function.End, "fn")
	return f.find(function.Head, keyword, "const") < keyword
}

// isInMacro reports whether a token is in a macro's definition or its arguments. Those such as cfg_if! only pass their items on.
func (f siteFinder) isInMacro(index int) bool {
	for bracket := f.Enclosing(index); bracket >= 0; bracket = f.Enclosing(bracket) {
		if f.is(bracket-3, "macro_rules") || (f.opensMacro(bracket) && !strings.HasPrefix(f.Tokens[bracket-2].Text, "cfg_")) {
			return true
		}
	}
	return false
}

// beforeValue are the keywords that a value can follow.
var beforeValue = []string{"if", "while", "match", "in", "return", "break"}

func (f siteFinder) opensMacro(bracket int) bool {
	return bracket >= 2 && f.is(bracket-1, "!") && f.Tokens[bracket-2].Kind == syntax.Word && !f.is(bracket-2, beforeValue...)
}

// claim gives a site the lines that start among some tokens, and the first token's line if that has no site yet.
func (f siteFinder) claim(start, end int, site probeSite) {
	if _, isClaimed := f.sites[f.Tokens[start].Line]; !isClaimed {
		f.sites[f.Tokens[start].Line] = site
	}
	for _, t := range f.Tokens[start:end] {
		if t.First {
			f.sites[t.Line] = site
		}
	}
}

// disclaim takes the lines of an item that is declared inside a function away from the statement that holds it.
func (f siteFinder) disclaim(start, end int) {
	for _, t := range f.Tokens[start:end] {
		if t.First {
			delete(f.sites, t.Line)
		}
	}
}

// block reads the statements between a brace and its partner.
func (f siteFinder) block(brace int) {
	end := f.Partner(brace)
	for at := brace + 1; at < end; {
		if f.is(at, ";") {
			at++
			continue
		}
		if f.is(at, "#") && f.is(at+1, "!") && at+2 < end {
			at = f.after(at + 2)
			continue
		}
		head, conditions := f.attributes(at, end)
		next := f.statementEnd(head, end)
		if f.startsItem(head) {
			f.disclaim(at, next)
		} else {
			f.claim(at, next, probeSite{before: at, conditions: conditions})
			f.expression(head, next)
		}
		at = next
	}
}

// attributes returns the index after any attributes, and those of them that are conditions, on one line.
func (f siteFinder) attributes(at, end int) (head int, conditions string) {
	for f.is(at, "#") && f.is(at+1, "[") && f.after(at+1) < end {
		next := f.after(at + 1)
		if f.is(at+2, "cfg") {
			for _, t := range f.Tokens[at:next] {
				conditions += t.Text + " "
			}
		}
		at = next
	}
	return at, conditions
}

func (f siteFinder) startsItem(head int) bool {
	if f.is(head, "const", "unsafe", "async") {
		return !f.is(head+1, "{", "move", "|", "||")
	}
	return f.is(head, "fn", "struct", "enum", "impl", "trait", "mod", "use", "type", "static", "extern", "pub", "macro_rules")
}

// statementEnd returns the index past the statement or the item that starts at head.
func (f siteFinder) statementEnd(head, end int) int {
	semicolon := f.find(head, end, ";")
	if f.startsItem(head) && (!f.is(head, "use", "static", "const", "type") || f.is(head+1, "fn", "unsafe")) {
		if brace := f.find(head, semicolon, "{"); brace < semicolon {
			return min(f.after(brace), end)
		}
	}
	if next, isBlock := f.blockEnd(head, end); isBlock {
		return next
	}
	return min(semicolon+1, end)
}
