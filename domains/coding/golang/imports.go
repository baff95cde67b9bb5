package golang

import (
	"bytes"
	"context"
	"go/ast"
	"go/format"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	unusedImport    = regexp.MustCompile(`^"([^"]+)" imported (?:as \S+ )?and not used`)
	undefinedName   = regexp.MustCompile(`^undefined: (\w+)$`)
	trailingComment = regexp.MustCompile(`^[ \t]*//[^\r\n]*`)
)

// fixImports does the job of goimports, which no Go installation includes, but
// only where the compiler objects and only where one package fits.
func (p *project) fixImports(ctx context.Context, targets map[string][]contracts.Residual) error {
	for name, residuals := range targets {
		if err := p.fixImportsOf(ctx, name, residuals); err != nil {
			return err
		}
	}
	return nil
}

func (p *project) fixImportsOf(ctx context.Context, name string, residuals []contracts.Residual) error {
	// The file is parsed again, so that the edits stay out of the project's own copy.
	s := parse(p.source(name).text)
	edited := false
	for _, r := range residuals {
		if unused := unusedImport.FindStringSubmatch(r.Message); unused != nil {
			dropped := s.dropImport(unused[1])
			edited = edited || dropped
		}
	}
	for _, missing := range undefinedNames(residuals) {
		importPath, err := p.findPackage(ctx, path.Dir(name), missing, s.selectedFrom(missing))
		if err != nil {
			return err
		}
		if importPath != "" {
			added := astutil.AddImport(s.fset, s.file, importPath)
			edited = edited || added
		}
	}
	if !edited {
		return nil
	}
	var text bytes.Buffer
	if err := format.Node(&text, s.fset, s.file); err != nil {
		return nil //nolint:nilerr // A file that cannot be printed is left to the model.
	}
	return p.write(name, withImportsOf(p.source(name).text, text.Bytes()))
}

// withImportsOf returns a file with the imports of another version of it. To print a file is to
// format all of it, and a project that does not use gofmt must not have that done for the sake of an import.
func withImportsOf(original, printed []byte) []byte {
	from, to := parse(original).importSpan()
	newFrom, newTo := parse(printed).importSpan()
	return slices.Concat(original[:from], printed[newFrom:newTo], original[to:])
}

// importSpan returns the offsets of the end of the package clause's line, and of the end of the last import's.
func (s *source) importSpan() (from, to int) {
	from = s.endOfLine(s.file.Name.End())
	to = from
	for _, declaration := range s.file.Decls {
		if general, ok := declaration.(*ast.GenDecl); ok && general.Tok == token.IMPORT {
			to = s.endOfLine(general.End())
		}
	}
	return from, to
}

// endOfLine returns the offset after any comment that follows a position on its line. Where code follows, it is that of the position.
func (s *source) endOfLine(pos token.Pos) int {
	offset := s.fset.Position(pos).Offset
	return offset + len(trailingComment.Find(s.text[offset:]))
}

func undefinedNames(residuals []contracts.Residual) (names []string) {
	for _, r := range residuals {
		if found := undefinedName.FindStringSubmatch(r.Message); found != nil && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}

// dropImport removes an import, under whatever name the file has it, and reports whether it was there.
func (s *source) dropImport(importPath string) bool {
	for _, spec := range s.file.Imports {
		if spec.Name == nil {
			continue
		}
		deleted := astutil.DeleteNamedImport(s.fset, s.file, spec.Name.Name, importPath)
		if deleted {
			return true
		}
	}
	return astutil.DeleteImport(s.fset, s.file, importPath)
}

// selectedFrom returns each X that the file writes as name.X.
func (s *source) selectedFrom(name string) []string {
	selected := map[string]bool{}
	for node := range ast.Preorder(s.file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if x, ok := selector.X.(*ast.Ident); ok && x.Name == name {
				selected[selector.Sel.Name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(selected))
}

// findPackage returns the one package with the name that exports the symbols,
// or "". What the folder's other files import is preferred.
func (p *project) findPackage(ctx context.Context, dir, name string, symbols []string) (string, error) {
	if len(symbols) == 0 {
		return "", nil
	}
	known, _, err := p.packages(ctx, "-json=ImportPath,Name", "-deps", "-test", "std", "./...")
	if err != nil {
		return "", err
	}
	var fits []string
	for _, pkg := range known {
		if pkg.Name != name || !p.importable(pkg.ImportPath, dir) {
			continue
		}
		// go doc fails for a symbol that the package does not have.
		const exportsAll = `package=$1; shift; for symbol; do go doc -c "$package" "$symbol" || exit; done`
		out, err := p.run(ctx, nil, append([]string{"sh", "-c", exportsAll, "sh", pkg.ImportPath}, symbols...)...)
		if err != nil {
			return "", err
		}
		if out.ExitCode == 0 {
			fits = append(fits, pkg.ImportPath)
		}
	}
	if len(fits) > 1 {
		fits = slices.DeleteFunc(fits, func(id string) bool { return !p.importedIn(dir, id) })
	}
	if len(fits) != 1 {
		return "", nil
	}
	return fits[0], nil
}

// importable reports whether the code in a folder may import a package that go list has named.
func (p *project) importable(id, from string) bool {
	if own := p.all[id]; own != nil {
		return own.Dir != from
	}
	isTestVariant := strings.Contains(id, " ")
	parts := strings.Split(id, "/")
	return !isTestVariant && !slices.Contains(parts, "internal") && !slices.Contains(parts, "vendor")
}

func (p *project) importedIn(dir, id string) bool {
	for _, pkg := range p.all {
		for _, name := range pkg.codeAndTests() {
			if pkg.Dir == dir && p.source(name).imports()[packageName(id)] == id {
				return true
			}
		}
	}
	return false
}
