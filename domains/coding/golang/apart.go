package golang

import (
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A package is apart from a change if its tests cannot tell the old tree from the new one. This file finds such packages from the
// source alone. It reads every file whatever its build tags say, and leaves out any package about which there is a doubt.

// folder is what the Go files of one folder import and do.
type folder struct {
	// imports and testImports hold the folders of the tree that its code and its tests import.
	imports, testImports []string
	embeds               bool
	// codeLooksOutside and testsLookOutside say that these may find other parts of the tree without an import.
	codeLooksOutside, testsLookOutside bool
}

// looksOutside matches the ways in which a test can get at files above its own folder, or start a program that can.
var looksOutside = regexp.MustCompile(`[^.]\.\.[/"\x60]|"(os/exec|go/build|go/importer|PWD)"|x/tools/|/(testscript|gexec|icmd)"|` +
	`\.(Caller|Callers|Getwd|Chdir|Abs|EvalSymlinks|StartProcess)\(`)

// importGraph reads the folders of a tree as they are asked for.
type importGraph struct {
	files domain.Files
	// modules maps the path of each of the tree's modules to its folder, and sources each folder to its Go files.
	modules map[string]string
	sources map[string][]string
	folders map[string]*folder
}

// apart implements language.Language.Apart.
func apart(base domain.Files, check contracts.Check, changed []string) (units []string) {
	module := modfile.ModulePath([]byte(base.Text(path.Join(check.Dir, "go.mod"))))
	// A module that is in its own sums has a dependency which imports it, and that way back is not seen here.
	isOwnDependency := strings.Contains("\n"+base.Text(path.Join(check.Dir, "go.sum")), "\n"+module+" ")
	if module == "" || isOwnDependency || !lists.All(changed, isSourceOrProse) {
		return nil
	}
	graph := newImportGraph(base)
	for _, dir := range testedFolders(base, check.Dir) {
		if graph.isApart(dir, changed) {
			units = append(units, path.Join(module, language.Relative(dir, check.Dir)))
		}
	}
	return units
}

// isSourceOrProse reports whether a file is plain Go code or Markdown. Any other may be data, or may change how all packages are built.
func isSourceOrProse(name string) bool {
	return !ignoredByGo(name) && slices.Contains([]string{".go", ".md"}, path.Ext(name))
}

// testedFolders returns the folders of a module's packages that have tests.
func testedFolders(files domain.Files, module string) (dirs []string) {
	for _, name := range files.Paths {
		if strings.HasSuffix(name, "_test.go") && !ignoredByGo(name) && moduleOf(files, path.Dir(name)) == module {
			dirs = append(dirs, path.Dir(name))
		}
	}
	return lists.SortedSet(dirs)
}

func newImportGraph(files domain.Files) importGraph {
	g := importGraph{files: files, modules: map[string]string{}, sources: map[string][]string{}, folders: map[string]*folder{}}
	for _, name := range files.Paths {
		dir := path.Dir(name)
		switch {
		case path.Ext(name) == ".go":
			g.sources[dir] = append(g.sources[dir], name)
		case path.Base(name) == "go.mod" && !ignoredByGo(name):
			g.modules[modfile.ModulePath([]byte(files.Text(name)))] = dir
		}
	}
	return g
}

// isApart reports whether the tests in a folder cannot meet any of the changed files.
func (g importGraph) isApart(dir string, changed []string) bool {
	tested := g.read(dir)
	// Tests run in their own folder, so they can read all that lies under it.
	holdsChange := slices.ContainsFunc(changed, func(name string) bool { return language.Within(name, dir) })
	if holdsChange || tested.testsLookOutside || tested.codeLooksOutside {
		return false
	}
	ofCode := g.closure([]string{dir})
	for _, imported := range g.closure(slices.Concat(ofCode, tested.testImports)) {
		isHelper := !slices.Contains(ofCode, imported)
		isChanged := slices.ContainsFunc(changed, func(name string) bool { return g.isBuiltInto(name, imported) })
		if isChanged || (isHelper && g.read(imported).codeLooksOutside) {
			return false
		}
	}
	return true
}

// isBuiltInto reports whether a file may be a part of a folder's package, as another package imports it.
func (g importGraph) isBuiltInto(name, dir string) bool {
	isCode := path.Dir(name) == dir && path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
	return isCode || (g.read(dir).embeds && language.Within(name, dir))
}

// closure returns some folders, and all that their code imports, directly or not.
func (g importGraph) closure(start []string) (dirs []string) {
	isSeen := map[string]bool{}
	waiting := slices.Clone(start)
	for len(waiting) > 0 {
		dir := waiting[0]
		waiting = waiting[1:]
		if !isSeen[dir] {
			isSeen[dir] = true
			dirs = append(dirs, dir)
			waiting = append(waiting, g.read(dir).imports...)
		}
	}
	return dirs
}

func (g importGraph) read(dir string) *folder {
	if f, isRead := g.folders[dir]; isRead {
		return f
	}
	f := &folder{}
	for _, name := range g.sources[dir] {
		text := g.files.Text(name)
		imports, isRead := g.importsOf(text)
		if !isRead {
			// A file that does not parse, such as a link to one elsewhere, could import anything.
			imports = slices.Sorted(maps.Keys(g.sources))
		}
		if strings.HasSuffix(name, "_test.go") {
			f.testImports = append(f.testImports, imports...)
			f.testsLookOutside = f.testsLookOutside || !isRead || looksOutside.MatchString(text)
			continue
		}
		f.imports = append(f.imports, imports...)
		f.embeds = f.embeds || strings.Contains(text, "//go:embed")
		f.codeLooksOutside = f.codeLooksOutside || looksOutside.MatchString(text)
	}
	g.folders[dir] = f
	return f
}

// importsOf returns the folders that a file may import. A path may lead into any of the tree's modules whose own path it starts with.
func (g importGraph) importsOf(text string) (dirs []string, isRead bool) {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly)
	if err != nil {
		return nil, false
	}
	for _, spec := range file.Imports {
		// The parser has accepted the string.
		imported, _ := strconv.Unquote(spec.Path.Value)
		for module, dir := range g.modules {
			if rest, isInModule := strings.CutPrefix(imported+"/", module+"/"); isInModule {
				dirs = append(dirs, path.Join(dir, rest))
			}
		}
	}
	return dirs, true
}
