package usage

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// goWords returns the names that a Go file declares, since its neighbours use them with no import, and the end of its import path.
func goWords(t *Tree, name string) []string {
	return append(goNames(t.parse(name)), path.Base(path.Dir(name))+`"`)
}

// goNames returns what a Go file declares, apart from the methods of its own types.
func goNames(file *syntax.File) (names []string) {
	for _, d := range declarationsOf(file) {
		names = append(names, d.name)
	}
	var methodsOfOwnTypes []string
	for _, s := range file.Statements {
		if !s.Is(syntax.Function) || file.Tokens[s.Head+1].Text != "(" {
			continue
		}
		receiver := file.Tokens[s.Head+1 : file.Partner(s.Head+1)]
		if slices.ContainsFunc(receiver, func(token syntax.Token) bool { return slices.Contains(names, token.Text) }) {
			methodsOfOwnTypes = append(methodsOfOwnTypes, s.Name)
		}
	}
	return lists.Without(names, func(name string) bool {
		return name == "_" || name == "init" || slices.Contains(methodsOfOwnTypes, name)
	})
}

func goUses(t *Tree, from, name string) []int {
	isNeighbour := path.Dir(from) == path.Dir(name)
	importPath := t.goImportPath(name)
	if !isNeighbour && !strings.Contains(t.text(from), importPath+`"`) {
		return nil
	}
	names := goNames(t.parse(name))
	file := t.parse(from)
	return placesOf(file, func(at int, token syntax.Token) bool {
		if token.Kind == syntax.String {
			// A blank import uses whatever the package does as it starts.
			return at > 0 && file.Tokens[at-1].Text == "_" && strings.HasSuffix(token.Value(), importPath)
		}
		return token.Kind == syntax.Word && slices.Contains(names, token.Text)
	})
}

var goModule = lazily(`(?m)^module\s+"?([^\s"]+)`)

// goImportPath returns the path of a file's package, or the end of that path if the file is in no module.
func (t *Tree) goImportPath(name string) string {
	root := t.nearest(name, "go.mod")
	module := goModule().FindStringSubmatch(t.text(path.Join(root, "go.mod")))
	if module == nil {
		return path.Dir(name)
	}
	return path.Join(module[1], path.Dir(language.Relative(name, root)))
}

func rustWords(t *Tree, name string) []string {
	return append(rustMacros(t.parse(name)), t.rustModule(name))
}

// rustModule returns the name by which other files know a Rust file. That of a library is taken from its crate's folder.
func (t *Tree) rustModule(name string) string {
	if path.Base(name) == "lib.rs" {
		return strings.ReplaceAll(path.Base(t.nearest(name, "Cargo.toml")), "-", "_")
	}
	return path.Base(moduleOf(name))
}

func rustMacros(file *syntax.File) (names []string) {
	for _, s := range file.Statements {
		if file.Tokens[s.Head].Text == "macro_rules" && s.Name != "" {
			names = append(names, s.Name)
		}
	}
	return names
}

// rustUses finds the paths through a module, and the calls of its macros. To declare the module is not to use it.
func rustUses(t *Tree, from, name string) []int {
	module := t.rustModule(name)
	macros := rustMacros(t.parse(name))
	file := t.parse(from)
	return placesOf(file, func(at int, token syntax.Token) bool {
		if token.Kind != syntax.Word || at+1 == len(file.Tokens) {
			return false
		}
		if token.Text == module {
			return file.Tokens[at+1].Text == "::" || (at > 0 && file.Tokens[at-1].Text == "::")
		}
		return file.Tokens[at+1].Text == "!" && slices.Contains(macros, token.Text)
	})
}

// isRustTestModule reports whether a file is in its crate's folder of tests, or in a module that is declared under cfg(test).
func isRustTestModule(t *Tree, name string) bool {
	crate := t.nearest(name, "Cargo.toml")
	if strings.HasPrefix(language.Relative(name, crate), "tests/") {
		return true
	}
	for module := moduleOf(name); module != crate && module != "."; module = path.Dir(module) {
		outer := path.Dir(module)
		for _, parent := range []string{outer + ".rs", path.Join(outer, "mod.rs"), path.Join(outer, "lib.rs"), path.Join(outer, "main.rs")} {
			if t.Has(parent) && declaresForTests(t.parse(parent), path.Base(module)) {
				return true
			}
		}
	}
	return false
}

func declaresForTests(file *syntax.File, module string) bool {
	return slices.ContainsFunc(file.Statements, func(s *syntax.Statement) bool {
		return s.Name == module && s.Is(syntax.TestOnly) && strings.HasSuffix(syntax.Joined(file.Of(s)), "mod "+module+" ;")
	})
}
