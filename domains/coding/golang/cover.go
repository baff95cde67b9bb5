package golang

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// coveredFile is a file that the scope asks about.
type coveredFile struct {
	path string
	pkg  *goPackage
	// statements has, for each of the wanted lines that can run, the start of the statement that it belongs to.
	statements map[int]point
}

// profileName is what a profile calls the file.
func (f coveredFile) profileName() string { return f.pkg.ImportPath + "/" + path.Base(f.path) }

// cover answers Scope.Cover from a profile of go test.
func (p *project) cover(ctx context.Context) error {
	files := p.filesToCover()
	tested := p.selected
	if slices.ContainsFunc(files, func(f coveredFile) bool { return len(f.statements) > 0 }) {
		p.profile = newProfile(files)
		if err := p.profilePassingTests(ctx, files); err != nil {
			return err
		}
	}
	for _, file := range files {
		covered := contracts.CoveredFile{Path: file.path, Executable: slices.Sorted(maps.Keys(file.statements))}
		covered.Run = lists.Only(covered.Executable, func(line int) bool { return p.profile.hasRun(file, line) })
		if len(covered.Run) == len(covered.Executable) || p.sawEveryRunOf(file, tested) {
			p.report.Covered = append(p.report.Covered, covered)
		}
	}
	return nil
}

// filesToCover returns those of the scope's files that are built into the module's packages.
func (p *project) filesToCover() (files []coveredFile) {
	packageOfFile := map[string]*goPackage{}
	for _, pkg := range p.all {
		for _, name := range pkg.paths(pkg.GoFiles, pkg.CgoFiles) {
			packageOfFile[name] = pkg
		}
	}
	for _, wanted := range p.scope.Cover {
		pkg := packageOfFile[wanted.Path]
		if pkg == nil || !pkg.loads() {
			continue
		}
		if s := p.source(wanted.Path); !s.broken && !s.renumbersLines() {
			files = append(files, coveredFile{path: wanted.Path, pkg: pkg, statements: s.statementsOn(wanted.Lines)})
		}
	}
	return files
}

// profilePassingTests runs the tests that can reach some files. A profile does not say which test ran what,
// so if some tests fail, the others run once more without them.
func (p *project) profilePassingTests(ctx context.Context, files []coveredFile) error {
	if len(p.scope.Tests) == 0 && !hasScript(p.check) {
		p.selected = lists.Only(p.selected, func(pkg *goPackage) bool {
			return slices.ContainsFunc(files, func(f coveredFile) bool { return p.testsImport(pkg, f.pkg) })
		})
	}
	if _, err := p.runTests(ctx); err != nil {
		return err
	}
	failing := whollyFailing(p.report.Tests)
	if len(failing) == 0 || hasScript(p.check) {
		return nil
	}
	p.report = sense.Report{}
	p.profile = newProfile(files)
	p.profile.skipped = failing
	_, err := p.runTests(ctx)
	return err
}

// whollyFailing returns the names of the tests that failed, and that can be skipped without the loss of
// a case that passes, or of a namesake in another package.
func whollyFailing(tests []contracts.Test) (names []string) {
	passes := map[string]bool{}
	for _, t := range tests {
		top, _, _ := strings.Cut(strings.TrimPrefix(t.ID, t.Unit+"."), "/")
		passes[top] = passes[top] || t.Status == contracts.Passed
		if t.Status == contracts.Failed {
			names = append(names, top)
		}
	}
	return lists.Without(lists.SortedSet(names), func(name string) bool { return passes[name] })
}

// coveringScript runs go test with a profile, which it then prints.
const coveringScript = `profile=$PAWL_GO_TESTS/cover.out; rm -f "$profile"
"$@" "-coverprofile=$profile"; status=$?
cat "$profile" 2> /dev/null; exit "$status"`

func (p *project) coveringCommand(narrowing, ids []string) domain.Command {
	flags := []string{p.profile.flag()}
	if len(p.profile.skipped) > 0 {
		var names []string
		for _, name := range p.profile.skipped {
			names = append(names, regexp.QuoteMeta(name))
		}
		flags = append(flags, "-skip=^("+strings.Join(names, "|")+")$")
	}
	command := p.command([]string{"sh", "-c", coveringScript, "sh"}, p.check.Command, p.flags, narrowing, flags, ids)
	command.Sidecars = true
	return command
}

// testsImport reports whether a package has tests, and another is built into them.
func (p *project) testsImport(tested, imported *goPackage) bool {
	return tested.hasTests() && (tested == imported || slices.Contains(p.needs(tested), imported.ImportPath))
}

// sawEveryRunOf reports whether the profile would show it if one of some packages' tests had run a line of a file.
func (p *project) sawEveryRunOf(file coveredFile, tested []*goPackage) bool {
	// A program that is cut short writes no profile, and a script that fails may not have come to all of its tests.
	isBlocked := func(u contracts.Unit) bool { return u.BlockedAt > 0 }
	if slices.ContainsFunc(p.report.Units, isBlocked) || len(p.report.Diagnostics) > 0 || (hasScript(p.check) && p.exitCode != 0) {
		return false
	}
	isLinked := slices.ContainsFunc(tested, func(pkg *goPackage) bool { return p.testsImport(pkg, file.pkg) })
	if isLinked && !p.profile.has(file) {
		return false
	}
	return !slices.ContainsFunc(tested, func(pkg *goPackage) bool { return p.mayStartProgramWith(pkg, file.pkg) })
}
