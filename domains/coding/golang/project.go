package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// The stages at which a package can be stopped. Each hides all that follow it.
const (
	atLoad = iota + 1
	atDependency
	atSyntax
	atTypes
	atExternalTestDependency
	atExternalTest
	atLink
	atRun
)

// project is one module of a site, and the report on it so far.
type project struct {
	site domain.Site
	dir  string
	env  []string

	all      map[string]*goPackage
	selected []*goPackage
	sources  map[string]*source
	reported map[string]bool
	scope    contracts.Scope
	report   sense.Report
}

// goPackage is what go list says of a package.
type goPackage struct {
	ImportPath, Dir, Name                                                        string
	GoFiles, CgoFiles, TestGoFiles, XTestGoFiles, IgnoredGoFiles, InvalidGoFiles []string
	Deps, TestImports, XTestImports                                              []string
	Error                                                                        *loadError
	DepsErrors                                                                   []*loadError
}

type loadError struct{ Pos, Err string }

const listFields = "-json=ImportPath,Dir,Name,GoFiles,CgoFiles,TestGoFiles,XTestGoFiles,IgnoredGoFiles,InvalidGoFiles,Deps,TestImports,XTestImports,Error,DepsErrors"

func newProject(site domain.Site, dir string) *project {
	return &project{
		site: site, dir: dir, env: []string{"GOWORK=" + workFile(site, dir)},
		all: map[string]*goPackage{}, sources: map[string]*source{}, reported: map[string]bool{},
	}
}

// workFile returns the go.work that takes in a module, or "off". Left to
// itself, go would refuse a module that the nearest go.work does not list.
func workFile(site domain.Site, module string) string {
	for dir := module; ; dir = path.Dir(dir) {
		name := path.Join(dir, "go.work")
		if data, err := site.Files.ReadFile(name); err == nil {
			work, err := modfile.ParseWork(name, data, nil)
			if err != nil || slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return path.Join(dir, use.Path) == module }) {
				return path.Join(site.Root, name)
			}
			return "off"
		}
		if dir == "." {
			return "off"
		}
	}
}

var machineFailed = regexp.MustCompile(`.*(no space left on device|disk quota exceeded|C compiler "[^"]*" not found|failed to initialize build cache|exec: gofmt: not found).*`)

// run runs one of Go's tools in the module.
func (p *project) run(ctx context.Context, stdout io.Writer, argv ...string) (domain.Output, error) {
	out, err := p.site.Run(ctx, domain.Command{Argv: argv, Dir: p.dir, Env: p.env, Stdout: stdout, Sidecars: argv[1] == "test"})
	if err == nil {
		err = machineFault(out.Stderr)
	}
	return out, err
}

// machineFault recognises failures that no change to the tree would mend.
func machineFault(said string) error {
	if line := machineFailed.FindString(said); line != "" {
		return fmt.Errorf("this machine cannot run the go toolchain: %s", line)
	}
	return nil
}

func (p *project) packages(ctx context.Context, fields string, patterns ...string) ([]*goPackage, domain.Output, error) {
	var listing bytes.Buffer
	out, err := p.run(ctx, &listing, append([]string{"go", "list", "-e", fields}, patterns...)...)
	var packages []*goPackage
	for decoder := json.NewDecoder(&listing); err == nil && out.ExitCode == 0 && decoder.More(); {
		pkg := new(goPackage)
		packages, err = append(packages, pkg), decoder.Decode(pkg)
	}
	return packages, out, err
}

// list takes the inventory. It comes first because one package that does not
// load makes go build and go vet give up on all the others.
func (p *project) list(ctx context.Context, units []string) error {
	manifest := path.Join(p.dir, "go.mod")
	if _, err := p.site.Files.Stat(manifest); err != nil {
		p.report.Dark = true
		p.add(contracts.Diagnostic{Class: language.Manifest, Path: manifest, Message: "the module's go.mod is gone"}, "")
		return nil //nolint:nilerr // the tree's fault, and so a finding
	}
	packages, out, err := p.packages(ctx, listFields, "./...")
	if err != nil {
		return err
	}
	if out.ExitCode != 0 {
		p.report.Dark = true
		p.add(contracts.Diagnostic{Class: language.Manifest, Path: manifest, Message: "the module does not load", Detail: out.Stderr}, "")
		return nil
	}
	// Packages without tests take no time, so they are dealt out apart.
	dealt := map[bool]int{}
	for _, pkg := range packages {
		pkg.Dir, _ = p.inTree(pkg.Dir)
		p.all[pkg.ImportPath] = pkg
		tested := len(pkg.TestGoFiles)+len(pkg.XTestGoFiles) > 0
		if (len(units) == 0 || slices.Contains(units, pkg.ImportPath)) && p.scope.Shard.Has(dealt[tested]) {
			p.selected = append(p.selected, pkg)
		}
		dealt[tested]++
	}
	return nil
}

// inTree returns a tool's path as the workspace's, if it lies there.
func (p *project) inTree(name string) (string, bool) {
	return language.InTree(p.site, p.dir, name)
}

// loadable returns the ids of the packages that the go command can work on.
func loadable(packages []*goPackage) (ids []string) {
	for _, pkg := range packages {
		if pkg.Error == nil && len(pkg.DepsErrors) == 0 {
			ids = append(ids, pkg.ImportPath)
		}
	}
	return ids
}

// loadStage reports why a package does not load, and returns the stage, or 0 if it does.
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
		if pkg := p.all[id]; pkg != nil {
			reached = append(reached, pkg.Deps...)
		}
	}
	return reached
}

func (pkg *goPackage) paths(names ...[]string) (paths []string) {
	for _, name := range slices.Concat(names...) {
		paths = append(paths, path.Join(pkg.Dir, name))
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func (pkg *goPackage) code() []string {
	return pkg.paths(pkg.GoFiles, pkg.CgoFiles, pkg.InvalidGoFiles)
}

func (pkg *goPackage) codeAndTests() []string {
	return pkg.paths(pkg.GoFiles, pkg.CgoFiles, pkg.InvalidGoFiles, pkg.TestGoFiles, pkg.XTestGoFiles)
}

func (p *project) addUnit(pkg *goPackage, files []string, blockedAt int) {
	p.report.Units = append(p.report.Units, contracts.Unit{ID: pkg.ImportPath, Files: files, BlockedAt: blockedAt})
}
