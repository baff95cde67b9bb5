package doubt

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// readsSource doubts a new or altered test that reads the text of a changed source file, and calls nothing that the file declares.
// A comment can make such a test pass.
func readsSource(r *reading) (doubts []contracts.Doubt) {
	for _, name := range r.Paths {
		file := r.candidate.parsed(name)
		if file == nil {
			continue
		}
		l, _ := r.Language(name)
		old := r.Base.Text(name)
		for test := range syntax.Walk(file.Statements...) {
			if !test.Is(syntax.Test) || !r.isInTests(name, file, test.Head) || strings.Contains(old, file.Text(test)) {
				continue
			}
			code := withHelpers(file, test)
			for _, e := range r.edits {
				opensIt := namesFile(code, e.path) && r.matches(l.Idioms.Reading, code)
				reflectsOnIt := r.reflectsOn(code, e, l.Idioms.Reflection)
				if (opensIt || reflectsOnIt) && !callsInto(code, e.after) {
					detail := "a new test only reads the text of " + e.path
					doubts = append(doubts, contracts.Doubt{Path: name, Line: test.Line, Detail: detail, IfOnlyProof: spanOf(name, test)})
				}
			}
		}
	}
	return doubts
}

// withHelpers returns a test's tokens, and those of the declarations in its file that it names.
func withHelpers(file *syntax.File, test *syntax.Statement) []syntax.Token {
	code := slices.Clone(file.Of(test))
	siblings := file.Statements
	if test.Parent != nil {
		siblings = slices.Concat(siblings, test.Parent.Children)
	}
	// Later declarations use earlier ones, so going backwards finds a helper's own helpers too.
	for _, s := range slices.Backward(siblings) {
		isProduction := test.Within(syntax.TestOnly) != nil && s.Within(syntax.TestOnly) == nil
		if s.Name != "" && !s.Is(syntax.Test) && !s.Is(syntax.Group) && !s.Is(syntax.Import) && !isProduction && has(code, s.Name) {
			code = append(code, file.Of(s)...)
		}
	}
	return code
}

func namesFile(code []syntax.Token, name string) bool {
	return slices.ContainsFunc(code, func(t syntax.Token) bool {
		return t.Kind == syntax.String && path.Base(strings.TrimSuffix(t.Value(), "?raw")) == path.Base(name)
	})
}

// reflectsOn reports whether some code asks the language for the text of a file, or of something that it declares.
func (r *reading) reflectsOn(code []syntax.Token, e *edit, reflection string) bool {
	names := []string{strings.TrimSuffix(path.Base(e.path), path.Ext(e.path))}
	for _, s := range e.after.Statements {
		if s.Is(syntax.Function) || s.Is(syntax.Group) {
			names = append(names, s.Name)
		}
	}
	for _, found := range r.pattern(reflection).FindAllString(syntax.Joined(code), -1) {
		if slices.ContainsFunc(strings.Fields(found), func(word string) bool { return slices.Contains(names, word) }) {
			return true
		}
	}
	return false
}

// callsInto reports whether some code calls a function or a class that a file of production code declares.
func callsInto(code []syntax.Token, file *syntax.File) bool {
	isDeclared := map[string]bool{}
	for s := range syntax.Walk(file.Statements...) {
		if (s.Is(syntax.Function) || s.Is(syntax.Group)) && s.Within(syntax.TestOnly) == nil {
			isDeclared[s.Name] = true
		}
	}
	for i, t := range code[:len(code)-1] {
		if isDeclared[t.Text] && code[i+1].Text == "(" {
			return true
		}
	}
	return false
}
