package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// declarations implements language.Language.Declarations. It lists the fields and methods of types too, by their own names.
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

// review implements language.Language.Review. A change is cosmetic if it leaves the same tokens, apart from imports.
func review(beforeText, afterText []byte) contracts.Review {
	before := parse(beforeText)
	after := parse(afterText)
	if after.broken {
		return contracts.Review{}
	}
	// Brackets may differ only in a file that did not parse before. Elsewhere they carry meaning.
	dropBrackets := before.broken
	hasSameTokens := tokens(before.withoutImports(), dropBrackets) == tokens(after.withoutImports(), dropBrackets)
	return contracts.Review{Cosmetic: hasSameTokens && onlyAddsOrDrops(before.imports(), after.imports())}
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
// The names "_" and "." can stand for several, so each is followed by a space and its path.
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
		isSwapped := had && old != path
		isBlankOrDot := strings.Contains(name, " ")
		if isSwapped || (!had && isBlankOrDot) {
			return false
		}
	}
	return true
}

// packageName guesses a package's name from its path, as goimports does.
func packageName(path string) string {
	parts := strings.Split(path, "/")
	name := parts[len(parts)-1]
	isMajorVersion := len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == ""
	if isMajorVersion && len(parts) > 1 {
		name = parts[len(parts)-2]
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return name
}
