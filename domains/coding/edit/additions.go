package edit

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// place says what some brackets hold, which decides what may be added there.
type place struct {
	bracket string
	// callee is the word before the brackets.
	callee string
	// takesArguments says that they hold the arguments or the fields of something whose declaration has changed.
	takesArguments bool
	// listsReshaped says that they hold values of such a type, which leave its name out.
	listsReshaped bool
	// isTable says that a test runs once for each element, and isRow that they are one such element.
	isTable, isRow bool
	// isBody says that they are the test's own block.
	isBody bool
}

// placeOf describes the brackets at an index of some new code, which itself lies in an outer place.
func (c comparison) placeOf(now code, at int, outer place) place {
	n := now[at]
	if !n.isGroup {
		return place{}
	}
	p := place{bracket: n.text, callee: now.at(at - 1), isRow: outer.isTable}
	isListType := now.at(at-2) == "[" || (now.at(at-2) == "*" && now.at(at-3) == "[")
	switch {
	case n.text == "[":
	case c.Reshaped[p.callee] && isListType:
		p.listsReshaped = true
	case c.Reshaped[p.callee]:
		p.takesArguments = true
	case at == 0 && outer.listsReshaped:
		p.takesArguments = true
	}
	p.isTable = p.callee != "struct" && c.isTable(now, at, outer)
	p.isBody = c.now.IsTest && len(n.inner) > 0 && slices.Contains(c.now.Body, n.inner[0].starts)
	return p
}

// isTable reports whether the brackets at an index are a list that a test loops over.
func (c comparison) isTable(now code, at int, outer place) bool {
	isCall := now[at].text == "(" && at > 0 && now[at-1].kind == syntax.Word && now.at(at-1) != "in"
	loopsFrom := now.index("range", "in", "of")
	assignment := now.index(":=", "=")
	switch {
	case isCall:
		return false
	case outer.callee == "parametrize" || outer.callee == "each" || now.at(at+2) == "forEach":
		return true
	case loopsFrom >= 0 && loopsFrom < at:
		return outer.callee == "for" || (now.at(0) == "for" && at < len(now)-1)
	default:
		return assignment > 0 && at == len(now)-1 && isLoopedOver(c.now.File, declaredBy(now))
	}
}

var expectation = regexp.MustCompile(`(?i)want|expect`)

// isLoopedOver reports whether a file's tests run something for each element of a variable.
func isLoopedOver(file *syntax.File, variable string) bool {
	if variable == "" || expectation.MatchString(variable) {
		return false
	}
	for i, t := range file.Tokens {
		if t.Text != variable {
			continue
		}
		statement := file.Holding(i)
		isInHead := len(statement.Children) == 0 || i < statement.Children[0].Start
		if isInHead && file.Tokens[statement.Head].Text == "for" {
			return true
		}
		if bracket := file.Enclosing(i); bracket > 0 && slices.Contains([]string{"parametrize", "each"}, file.Tokens[bracket-1].Text) {
			return true
		}
		if i+2 < len(file.Tokens) && file.Tokens[i+2].Text == "forEach" {
			return true
		}
	}
	return false
}

// declaredBy returns the first name that a statement assigns to, or "" if it assigns to anything but plain names.
func declaredBy(statement code) string {
	start := 0
	for slices.Contains([]string{"let", "const", "var", "mut", "static"}, statement.at(start)) {
		start++
	}
	if statement.index(":=", "=") < 0 || !slices.Contains([]string{":=", "=", ":", ","}, statement.at(start+1)) {
		return ""
	}
	return statement.at(start)
}

// addedElement says how far it goes to add an argument, a field or a row.
func (c comparison) addedElement(added code, in place, _ bool) contracts.EditKind {
	field := fieldOf(added)
	switch {
	case in.takesArguments:
		return contracts.EditFollowed
	case in.isTable:
		return contracts.EditExtended
	case field != "" && in.bracket == "{" && c.New[field]:
		return contracts.EditFollowed
	case field != "" && in.isRow && !c.old.Words[field]:
		// Only code that is new too can read it.
		return contracts.EditExtended
	default:
		return contracts.EditRewritten
	}
}

// fieldOf returns the name of the field or the method that an element gives, or "".
func fieldOf(element code) string {
	if element.at(0) == "async" {
		element = element[1:]
	}
	isMethod := element.at(1) == "(" && element.at(2) == "{"
	if element.at(1) != ":" && !isMethod {
		return ""
	}
	return syntax.Token{Kind: element[0].kind, Text: element[0].text}.Value()
}

// meddling matches the words with which a statement can change what the statements after it do.
var meddling = regexp.MustCompile(`(?i)patch|spy|stub|setattr|skip|xfail|exit|recover|^(return|continue|break|goto|defer|global)$`)

// addedStatement says how far it goes to add a statement.
func (c comparison) addedStatement(added code, in place, isLast bool) contracts.EditKind {
	s := added[0].starts
	if s == nil || (s.Name != "" && c.old.Words[s.Name]) {
		return contracts.EditRewritten
	}
	meddles := added.has(func(n node) bool { return n.kind == syntax.Word && meddling.MatchString(n.text) })
	variable := declaredBy(added)
	isSubtest := added.at(2) == "Run" || s.Is(syntax.Test)
	switch {
	case isSubtest:
	case isLast && in.isBody:
		// Everything that the test had has run by then.
	case !meddles && onlyAsserts(s):
	case !meddles && variable != "" && variable != "_" && !c.old.Words[variable]:
	default:
		return contracts.EditRewritten
	}
	return contracts.EditExtended
}

// onlyAsserts reports whether a statement is an assertion, or a condition or a loop around nothing but assertions.
func onlyAsserts(s *syntax.Statement) bool {
	if s.Is(syntax.Control) {
		return codebase.Has(s, syntax.Assertion) && lists.All(s.Children, onlyAsserts)
	}
	return s.Is(syntax.Assertion)
}
