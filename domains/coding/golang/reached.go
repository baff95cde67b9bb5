package golang

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// reach notes that the compiler took in some of a package's Go files, and with them its files in other languages.
func (p *project) reach(pkg *goPackage, goFiles []string) {
	p.report.Reached = append(p.report.Reached, goFiles...)
	if p.options.Variant.Platform == "" {
		p.report.Reached = slices.Concat(p.report.Reached, p.nativeFiles(pkg), pkg.paths(pkg.EmbedFiles))
	}
}

// traceTests completes the report of a check of tests, with the files that it reached and the inputs of the packages that are blocked.
func (p *project) traceTests(ctx context.Context) error {
	if p.mayImportOtherPackages() {
		if err := p.listOthers(ctx); err != nil {
			return err
		}
	}
	var imported []string
	for i, unit := range p.report.Units {
		pkg := p.all[unit.ID]
		if unit.BlockedAt > 0 {
			p.report.Units[i].Inputs = p.inputs(pkg)
		}
		if unit.BlockedAt == 0 || unit.BlockedAt == atRun {
			p.reach(pkg, pkg.codeAndTests())
			imported = append(imported, p.needs(pkg)...)
		}
	}
	for _, id := range lists.SortedSet(imported) {
		if pkg := p.known(id); pkg != nil && pkg.inTree {
			p.reach(pkg, pkg.code())
		}
	}
	p.report.Traced = true
	return nil
}

// mayImportOtherPackages reports whether it takes a second listing to know all that the tests import from the tree.
func (p *project) mayImportOtherPackages() bool {
	blocked := false
	for _, unit := range p.report.Units {
		if unit.BlockedAt == 0 {
			continue
		}
		blocked = true
		// Another module's package can lead back into this one.
		pkg := p.all[unit.ID]
		if slices.ContainsFunc(slices.Concat(pkg.TestImports, pkg.XTestImports), p.isOfAnotherModule) {
			return true
		}
	}
	listed := map[string]bool{}
	for _, pkg := range p.all {
		listed[pkg.Dir] = true
	}
	return slices.ContainsFunc(p.site.Paths, func(name string) bool {
		if path.Ext(name) != ".go" || listed[path.Dir(name)] {
			return false
		}
		hasNoCheck := (ignoredByGo(name) || language.Foreign(name)) && !isTest(name)
		return blocked || hasNoCheck
	})
}

func (p *project) isOfAnotherModule(id string) bool {
	host, _, _ := strings.Cut(id, "/")
	return p.all[id] == nil && strings.Contains(host, ".")
}

// listOthers lists what the selected packages and their tests import from outside the pattern ./...
func (p *project) listOthers(ctx context.Context) error {
	patterns := []string{"-deps", "-test"}
	for _, pkg := range p.selected {
		patterns = append(patterns, pkg.ImportPath)
	}
	packages, _, err := p.packages(ctx, listFields, patterns...)
	for _, pkg := range packages {
		// A package that is built again for a test has the test's name after its own.
		id, _, _ := strings.Cut(pkg.ImportPath, " ")
		if p.known(id) == nil {
			pkg.Dir, pkg.inTree = p.inTree(pkg.Dir)
			p.others[id] = pkg
		}
	}
	return err
}

// inputs returns all in the tree that a package's tests can depend on, or nothing if a file's imports cannot be read.
func (p *project) inputs(tested *goPackage) []string {
	inputs := []string{path.Join(tested.Dir, "testdata") + "/"}
	for _, id := range append(p.needs(tested), tested.ImportPath) {
		pkg := p.known(id)
		if pkg == nil || !pkg.inTree {
			continue
		}
		if len(pkg.InvalidGoFiles) > 0 {
			return nil
		}
		inputs = slices.Concat(inputs, []string{pkg.Dir}, p.nativeFiles(pkg), pkg.paths(pkg.EmbedFiles))
	}
	if len(tested.TestEmbedPatterns)+len(tested.XTestEmbedPatterns) > 0 {
		// A test can embed any file under its folder.
		inputs = append(inputs, tested.Dir+"/")
	}
	for _, name := range p.site.Paths {
		if language.Named(name, manifests...) {
			inputs = append(inputs, name)
		}
	}
	return lists.SortedSet(inputs)
}
