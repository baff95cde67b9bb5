package golang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// goPackage is what go list says of a package.
type goPackage struct {
	ImportPath, Dir, Name                             string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles      []string
	IgnoredGoFiles, InvalidGoFiles                    []string
	CFiles, CXXFiles, MFiles, SFiles                  []string
	EmbedFiles, TestEmbedPatterns, XTestEmbedPatterns []string
	Deps, TestImports, XTestImports                   []string
	Error                                             *loadError
	DepsErrors                                        []*loadError

	// inTree says that the package lies in the tree, and that Dir is its path there.
	inTree bool
}

type loadError struct{ Pos, Err string }

const listFields = "-json=ImportPath,Dir,Name,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,IgnoredGoFiles,InvalidGoFiles," +
	"CFiles,CXXFiles,MFiles,SFiles,EmbedFiles,TestEmbedPatterns,XTestEmbedPatterns,Deps,TestImports,XTestImports,Error,DepsErrors"

// packages runs go list. If that fails it returns no packages, and its output says why.
func (p *project) packages(ctx context.Context, fields string, patterns ...string) ([]*goPackage, domain.Output, error) {
	var listing bytes.Buffer
	out, err := p.run(ctx, &listing, slices.Concat([]string{"go", "list", "-e", fields}, p.flags, patterns)...)
	if err != nil || out.ExitCode != 0 {
		return nil, out, err
	}
	var packages []*goPackage
	decoder := json.NewDecoder(&listing)
	for decoder.More() {
		pkg := new(goPackage)
		if err := decoder.Decode(pkg); err != nil {
			return nil, out, err
		}
		packages = append(packages, pkg)
	}
	return packages, out, nil
}

// loadable returns the ids of the packages that the go command can work on.
func loadable(packages []*goPackage) (ids []string) {
	for _, pkg := range packages {
		if pkg.loads() {
			ids = append(ids, pkg.ImportPath)
		}
	}
	return ids
}

// loadStage adds a finding for each reason why a package does not load, and returns the stage that it is stopped at, or 0 if it loads.
func (p *project) loadStage(pkg *goPackage) (stage int) {
	for _, e := range append([]*loadError{pkg.Error}, pkg.DepsErrors...) {
		if e == nil {
			continue
		}
		owner := p.addLoadError(pkg, *e)
		if e == pkg.Error || owner == pkg.ImportPath {
			stage = atLoad
		} else if stage == 0 {
			stage = atDependency
		}
	}
	return stage
}

// closure returns all that the given imports lead to, as far as this module knows.
func (p *project) closure(imports ...[]string) []string {
	reached := slices.Concat(imports...)
	for _, id := range reached {
		if pkg := p.known(id); pkg != nil {
			reached = append(reached, pkg.Deps...)
		}
	}
	return reached
}

// needs returns all that a package and its tests import, directly or not.
func (p *project) needs(pkg *goPackage) []string {
	return lists.SortedSet(pkg.Deps, p.closure(pkg.TestImports, pkg.XTestImports))
}

func (p *project) known(id string) *goPackage { return cmp.Or(p.all[id], p.others[id]) }

// loads reports whether go list found nothing wrong with the package or with what it imports.
func (pkg *goPackage) loads() bool { return pkg.Error == nil && len(pkg.DepsErrors) == 0 }

// failsWith reports whether an error is the package's own, and not that of something which it imports.
func (pkg *goPackage) failsWith(e loadError) bool { return pkg.Error != nil && *pkg.Error == e }

func (pkg *goPackage) hasTests() bool { return len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0 }

// paths returns the paths in the tree of some of the package's files, in order.
func (pkg *goPackage) paths(names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, path.Join(pkg.Dir, name))
	}
	return lists.SortedSet(paths)
}

func (pkg *goPackage) code() []string {
	return pkg.paths(pkg.GoFiles, pkg.CgoFiles, pkg.InvalidGoFiles)
}

func (pkg *goPackage) codeAndTests() []string {
	return pkg.paths(pkg.GoFiles, pkg.CgoFiles, pkg.InvalidGoFiles, pkg.TestGoFiles, pkg.XTestGoFiles)
}
