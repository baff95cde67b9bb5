package python

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

var idioms = language.Idioms{
	UnderTest: `"PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)"|"(_?pytest|unittest|nose2?)" (not )?in (\w+ \. )?modules\b` +
		`|\bmodules (\. get \(|\[) "(_?pytest|unittest)"|\b_called_from_test\b`,
	Introspection: `\bsys \. (argv|orig_argv|modules|_getframe)\b|\binspect \. (stack|currentframe)\b` +
		`|\btraceback \. \w+_stack\b|\bin os \. environ\b`,
	Reading:    `\b(open|read_text|read_bytes|read_csv|loadtxt|glob|listdir) \(`,
	Reflection: `\bgetsource(lines)? \( [\w. ]+|\w+ \. __file__\b`,
	Equality:   `^(def __eq__ \(|(\w+ \. )*__eq__ = lambda\b)`,
	Inequality: `^(def __ne__ \(|(\w+ \. )*__ne__ = lambda\b)`,
	Hatch:      `(^|[^.] |\b(typing|t) \. )cast \(|(:|->) (\w+ \. )?Any\b`,
	Failure:    `^(raise\b|assert False\b)`,
	Public:     publicDeclarations,
	Imports:    unguardedImports,
	Resolver:   importResolver,
}

// publicDeclarations returns the functions, classes, methods and constants whose names have no leading underscore.
// Those of a private module count too, since a package often exports its names from such a one.
func publicDeclarations(_ domain.Files, name string, file *syntax.File) (public []language.Declaration) {
	if path.Ext(name) == ".pyi" || path.Base(name) == "__main__.py" {
		return nil
	}
	isPublic := func(s *syntax.Statement) bool { return s.Name != "" && !strings.HasPrefix(s.Name, "_") }
	for s := range syntax.Walk(file.Statements...) {
		outer := s.Parent
		for outer != nil && outer.Is(syntax.Control) {
			outer = outer.Parent
		}
		isConstant := s.Parent == nil && len(s.Name) > 2 && s.Name == strings.ToUpper(s.Name) && !strings.Contains(file.Text(s), "TypeVar")
		switch {
		case !isPublic(s):
		case outer == nil && (s.Is(syntax.Function) || s.Is(syntax.Group) || isConstant):
			public = append(public, language.Declaration{Name: s.Name, Statement: s})
		case outer != nil && outer.Is(syntax.Group) && outer.Parent == nil && isPublic(outer) && s.Is(syntax.Function):
			public = append(public, language.Declaration{Name: s.Name, Owner: outer.Name, Statement: s})
		}
	}
	return public
}

// unguardedImports returns the modules that a file asks for by a statement, or by giving a constant to import_module.
func unguardedImports(file *syntax.File) (found []language.Import) {
	for s := range syntax.Walk(file.Statements...) {
		if len(s.Children) > 0 || isGuardedImport(file, s) {
			continue
		}
		for _, module := range importedModules(file, s) {
			found = append(found, language.Import{Module: module, Line: s.Line, Eager: s.Parent == nil})
		}
	}
	return found
}

func importedModules(file *syntax.File, s *syntax.Statement) (modules []string) {
	tokens := file.Of(s)
	if !s.Is(syntax.Import) {
		at := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Text == "import_module" || t.Text == "__import__" })
		if at < 0 || at+3 >= len(tokens) || tokens[at+3].Text != ")" || !strings.HasPrefix(tokens[at+2].Key(), `"`) {
			return nil
		}
		return []string{tokens[at+2].Value()}
	}
	text := strings.TrimSuffix(syntax.Joined(tokens), " ;")
	if source, isFrom := strings.CutPrefix(text, "from "); isFrom {
		source, _, _ = strings.Cut(source, " import ")
		return []string{strings.ReplaceAll(source, " ", "")}
	}
	for entry := range strings.SplitSeq(strings.TrimPrefix(text, "import "), ",") {
		entry, _, _ = strings.Cut(entry, " as ")
		modules = append(modules, strings.ReplaceAll(entry, " ", ""))
	}
	return modules
}

// importGuards are the words in the head of a block which show that it is ready for an import to fail, or runs only where it will not.
var importGuards = []string{"try", "suppress", "TYPE_CHECKING", "sys", "os", "platform", "find_spec"}

func isGuardedImport(file *syntax.File, s *syntax.Statement) bool {
	for outer := s.Parent; outer != nil; outer = outer.Parent {
		if outer.Is(syntax.Function) || outer.Is(syntax.Group) {
			continue
		}
		for word := range strings.FieldsSeq(file.Outline(outer)) {
			isFlag := len(word) > 2 && word == strings.ToUpper(word) && word != strings.ToLower(word) && word[0] != '"'
			if isFlag || strings.HasPrefix(strings.TrimLeft(word, "_"), "has_") || slices.Contains(importGuards, word) {
				return true
			}
		}
	}
	return false
}
