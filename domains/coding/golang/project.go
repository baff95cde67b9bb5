package golang

import (
	"context"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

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
	site    domain.Site
	dir     string
	check   contracts.Check
	options options
	scope   contracts.Scope

	env  []string
	tags []string
	// flags are for every go command that loads the module's packages.
	flags []string

	// all holds the module's packages, and others those that they import, if these had to be listed.
	all, others map[string]*goPackage
	selected    []*goPackage
	// unloaded says that the packages could not be listed, and that the report says why.
	unloaded bool
	// profile is set while the tests run for coverage, and exitCode once their command has ended.
	profile  *profile
	exitCode int

	// sources and native remember what has been read of each file and package, and reported which findings the report has.
	sources  map[string]*source
	native   map[*goPackage][]string
	reported map[string]bool
	report   sense.Report
}

func newProject(site domain.Site, dir string) *project {
	p := &project{
		site:     site,
		dir:      dir,
		all:      map[string]*goPackage{},
		others:   map[string]*goPackage{},
		sources:  map[string]*source{},
		native:   map[*goPackage][]string{},
		reported: map[string]bool{},
	}
	p.env = []string{p.workVariable()}
	return p
}

var machineFailed = regexp.MustCompile(`.*(no space left on device|disk quota exceeded|C compiler "[^"]*" not found|` +
	`failed to initialize build cache|exec: gofmt: not found|gofmt: command not found).*`)

// command joins some words into a command that runs in the module.
func (p *project) command(words ...[]string) domain.Command {
	argv := slices.Concat(words...)
	return domain.Command{Argv: argv, Dir: p.dir, Env: p.env, Sidecars: argv[1] == "test"}
}

// run runs one of Go's tools in the module.
func (p *project) run(ctx context.Context, stdout io.Writer, argv ...string) (domain.Output, error) {
	return p.runCommand(ctx, stdout, p.command(argv))
}

func (p *project) runCommand(ctx context.Context, stdout io.Writer, command domain.Command) (domain.Output, error) {
	command.Stdout = stdout
	out, err := p.site.Run(ctx, command)
	if err != nil {
		return out, err
	}
	return out, machineFault(out.Stderr)
}

// machineFault recognises failures that no change to the tree would mend.
func machineFault(said string) error {
	if line := machineFailed.FindString(said); line != "" {
		return fmt.Errorf("this machine cannot run the go toolchain: %s", line)
	}
	return nil
}

// list finds the module's packages, and selects those that the check is about. It comes
// first because one package that does not load makes go build and go vet give up on all the others.
func (p *project) list(ctx context.Context) error {
	manifest := path.Join(p.dir, "go.mod")
	if _, err := p.site.Files.Stat(manifest); err != nil {
		p.unloaded = true
		p.report.Dark = true
		p.add(contracts.Diagnostic{Class: language.Manifest, Path: manifest, Message: "the module's go.mod is gone"}, "")
		return nil //nolint:nilerr // This is the tree's fault, and so a finding.
	}
	if len(p.tags) > 0 {
		p.flags = []string{tagsFlag(p.tags)}
	}
	packages, out, err := p.packages(ctx, listFields, "./...")
	if err != nil {
		return err
	}
	if out.ExitCode != 0 {
		p.addLoadFailure(manifest, out.Stderr)
		return nil
	}
	for _, pkg := range packages {
		pkg.Dir, pkg.inTree = p.inTree(pkg.Dir)
		p.all[pkg.ImportPath] = pkg
	}
	p.selected = p.choose(packages)
	p.flags = append(p.flags, p.includeFlags()...)
	return nil
}

var (
	progressLine = regexp.MustCompile(`(?m)^go: (downloading|errors parsing) .*`)
	manifestLine = regexp.MustCompile(`(go\.(?:mod|work)):\d+(?::\d+)?`)
)

// addLoadFailure reports a module that the go command refuses. One that hides no test leaves the tree's other modules to be judged.
func (p *project) addLoadFailure(manifest, said string) {
	p.unloaded = true
	reason, _, _ := strings.Cut(strings.TrimSpace(progressLine.ReplaceAllString(said, "")), "\n")
	// The message is the finding's identity, which must not change when a line of go.mod moves.
	message := "the module does not load: " + manifestLine.ReplaceAllString(strings.TrimPrefix(reason, "go: "), "$1")
	p.add(contracts.Diagnostic{Class: language.Manifest, Path: manifest, Message: message, Detail: said}, "")
	if !isUntestedPart(p.site, p.dir) {
		p.report.Dark = true
		return
	}
	p.report.Units = append(p.report.Units, contracts.Unit{ID: p.dir, BlockedAt: atLoad})
	p.report.Traced = p.check.Tests
}

// isUntestedPart reports whether a module lies inside another and has no tests, like a folder of examples. These often fall out of date.
func isUntestedPart(site domain.Site, dir string) bool {
	isOwnTest := func(name string) bool { return language.Within(name, dir) && strings.HasSuffix(name, "_test.go") }
	hasTests := slices.ContainsFunc(site.Paths, isOwnTest)
	return dir != "." && !hasTests && moduleOf(domain.Files{Paths: site.Paths}, path.Dir(dir)) != ""
}

// choose returns the packages that the check and its scope ask for.
func (p *project) choose(packages []*goPackage) (chosen []*goPackage) {
	units := p.scopedUnits()
	// Packages are dealt to the shards in turn. Those without tests take no time, so they are counted apart from the others.
	dealt := map[bool]int{}
	for _, pkg := range packages {
		if len(p.options.Folders) > 0 && !p.dependsOnFolders(pkg) {
			continue
		}
		isInScope := (len(units) == 0 || slices.Contains(units, pkg.ImportPath)) && !slices.Contains(p.scope.Except, pkg.ImportPath)
		if isInScope && p.scope.Shard.Has(dealt[pkg.hasTests()]) {
			chosen = append(chosen, pkg)
		}
		dealt[pkg.hasTests()]++
	}
	return chosen
}

// scopedUnits returns the packages that the scope names, itself or by its tests.
func (p *project) scopedUnits() []string {
	units := slices.Clone(p.scope.Units)
	for _, t := range p.scope.Tests {
		units = append(units, t.Unit)
	}
	return units
}

func (p *project) dependsOnFolders(pkg *goPackage) bool {
	return slices.ContainsFunc(append(p.needs(pkg), pkg.ImportPath), func(id string) bool {
		return p.all[id] != nil && slices.Contains(p.options.Folders, p.all[id].Dir)
	})
}

// inTree returns a tool's path as the workspace's, if it lies there.
func (p *project) inTree(name string) (string, bool) {
	return language.InTree(p.site, p.dir, name)
}

func (p *project) addUnit(pkg *goPackage, files []string, blockedAt int) {
	p.report.Units = append(p.report.Units, contracts.Unit{ID: pkg.ImportPath, Files: files, BlockedAt: blockedAt})
}
