package golang

import (
	"bytes"
	"context"
	"go/ast"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	unusedImport  = regexp.MustCompile(`^"([^"]+)" imported (?:as \S+ )?and not used`)
	undefinedName = regexp.MustCompile(`^undefined: (\w+)$`)
)

// fixImports does the job of goimports, which no Go installation includes, but
// only where the compiler objects and only where one package fits.
func (p *project) fixImports(ctx context.Context, targets map[string][]contracts.Residual) error {
	for name, residuals := range targets {
		s := parse(p.source(name).text)
		edited := false
		for _, r := range residuals {
			if unused := unusedImport.FindStringSubmatch(r.Message); unused != nil {
				edited = s.dropImport(unused[1]) || edited
			}
		}
		for _, missing := range undefinedNames(residuals) {
			found, err := p.findPackage(ctx, path.Dir(name), missing, s.selectedFrom(missing))
			if err != nil {
				return err
			}
			edited = (found != "" && astutil.AddImport(s.fset, s.file, found)) || edited
		}
		var text bytes.Buffer
		if edited && format.Node(&text, s.fset, s.file) == nil {
			if err := p.write(name, text.Bytes()); err != nil {
				return err
			}
		}
	}
	return nil
}

func undefinedNames(residuals []contracts.Residual) (names []string) {
	for _, r := range residuals {
		if found := undefinedName.FindStringSubmatch(r.Message); found != nil && !slices.Contains(names, found[1]) {
			names = append(names, found[1])
		}
	}
	return names
}

func (s *source) dropImport(importPath string) bool {
	for _, spec := range s.file.Imports {
		if spec.Name != nil && astutil.DeleteNamedImport(s.fset, s.file, spec.Name.Name, importPath) {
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

func (p *project) importable(id, from string) bool {
	if own := p.all[id]; own != nil {
		return own.Dir != from
	}
	return !strings.Contains(id, " ") && !slices.ContainsFunc(strings.Split(id, "/"), func(part string) bool { return part == "internal" || part == "vendor" })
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
