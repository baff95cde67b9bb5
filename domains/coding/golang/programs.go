package golang

import (
	"go/ast"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// A profile counts only what runs in the test's own process. A test that builds the project's program and starts
// it runs lines that no profile shows, so those lines must not be called missed. This file guesses where that can be.

// mayStartProgramWith reports whether a package's tests may start a program that has another package in it.
func (p *project) mayStartProgramWith(tested, wanted *goPackage) bool {
	var sources []*source
	for _, name := range p.testCodeOf(tested) {
		sources = append(sources, p.source(name))
	}
	if !slices.ContainsFunc(sources, (*source).startsUnknownProgram) {
		return false
	}
	// The test program may start itself, or build one of its own from its data.
	if p.testsImport(tested, wanted) {
		return true
	}
	for _, pkg := range p.all {
		if pkg.Name == "main" && (pkg == wanted || slices.Contains(pkg.Deps, wanted.ImportPath)) {
			return true
		}
	}
	return false
}

// testCodeOf returns a package's test files, and the files of the module's packages that only those import.
func (p *project) testCodeOf(tested *goPackage) []string {
	files := tested.paths(tested.TestGoFiles, tested.XTestGoFiles)
	for _, id := range lists.SortedSet(p.closure(tested.TestImports, tested.XTestImports)) {
		if helper := p.all[id]; helper != nil && helper != tested && !slices.Contains(tested.Deps, id) {
			files = append(files, helper.code()...)
		}
	}
	return files
}

var (
	// programArguments has the functions that start a program, with the place of the argument that names it.
	programArguments = map[string]int{
		"exec.Command": 0, "exec.CommandContext": 1, "os.StartProcess": 0,
		"gexec.Build": 0, "icmd.Command": 0, "icmd.RunCommand": 0,
	}
	// launchers are the programs that can lead on to the project's own.
	launchers = []string{"go", "sh", "bash", "env", "make"}
)

// startsUnknownProgram reports whether a file starts any program but one that it names plainly, such as "git".
func (s *source) startsUnknownProgram() bool {
	for node := range ast.Preorder(s.file) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall {
			continue
		}
		function, isQualified := call.Fun.(*ast.SelectorExpr)
		if !isQualified {
			continue
		}
		place, starts := programArguments[types.ExprString(function)]
		if !starts || place >= len(call.Args) {
			continue
		}
		literal, isLiteral := call.Args[place].(*ast.BasicLit)
		if !isLiteral {
			return true
		}
		name := strings.Trim(literal.Value, "\"`")
		if name != path.Base(name) || slices.Contains(launchers, name) {
			return true
		}
	}
	return false
}
