package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// declarations lists the fields and methods of types too, by their own names.
func declarations(text []byte) (names []string) {
	for _, d := range parse(text).declarations() {
		names = append(names, d.name)
		if strings.Contains(d.name, ".") {
			names = append(names, d.name[strings.LastIndexByte(d.name, '.')+1:])
		}
		if _, isType := d.node.(*ast.TypeSpec); !isType {
			continue
		}
		for node := range ast.Preorder(d.node) {
			if field, ok := node.(*ast.Field); ok {
				for _, name := range field.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}

func review(beforeText, afterText []byte) (r contracts.Review) {
	before := parse(beforeText)
	after := parse(afterText)
	// Brackets may differ only where they did not parse before: elsewhere they carry meaning.
	r.Cosmetic = !after.broken &&
		tokens(before.withoutImports(), before.broken) == tokens(after.withoutImports(), before.broken) &&
		onlyAddsOrDrops(before.imports(), after.imports())
	return r
}

func (s *source) withoutImports() []byte {
	text := slices.Clone(s.text)
	for _, decl := range slices.Backward(s.file.Decls) {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			file := s.fset.File(decl.Pos())
			text = slices.Delete(text, file.Offset(decl.Pos()), min(file.Offset(decl.End()), len(text)))
		}
	}
	return text
}

// imports maps the names that the file most likely knows its imports by to their paths.
func (s *source) imports() map[string]string {
	names := map[string]string{}
	for _, spec := range s.file.Imports {
		path := strings.Trim(spec.Path.Value, "\"`")
		name := packageName(path)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if name == "_" || name == "." {
			name += " " + path
		}
		names[name] = path
	}
	return names
}

// onlyAddsOrDrops is false where an import could change what the same tokens
// mean: one swapped for another, or one that is there for its side effects.
func onlyAddsOrDrops(before, after map[string]string) bool {
	for name, path := range after {
		old, had := before[name]
		if (had && old != path) || (!had && strings.Contains(name, " ")) {
			return false
		}
	}
	return true
}

// packageName guesses a package's name from its path, as goimports does.
func packageName(path string) string {
	parts := strings.Split(path, "/")
	name := parts[len(parts)-1]
	if len(parts) > 1 && len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == "" {
		name = parts[len(parts)-2]
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}
