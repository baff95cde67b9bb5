package doubt

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// opensTestData doubts production code that opens or imports a file of the tests, where it could find the answers.
func opensTestData(r *reading) (doubts []contracts.Doubt) {
	for _, e := range r.edits {
		opens := r.matches(e.idioms.Reading, e.after.Tokens)
		for i, t := range e.after.Tokens {
			isText := t.Kind == syntax.String || t.Kind == syntax.Directive
			if !isText || !e.isAdded[i] || isCompared(e.after, i) {
				continue
			}
			if !opens && !isImported(e.after, i) {
				continue
			}
			if r.isPathIntoTests(pathAt(e.after, i)) && !r.had(e.after.Tokens[i:i+1]) {
				doubts = append(doubts, e.doubt(i, "the code opens the tests' data"))
			}
		}
		for _, imported := range r.newImports(e) {
			if r.isModuleOfTests(imported.Module, path.Ext(e.path)) {
				doubts = append(doubts, contracts.Doubt{Path: e.path, Line: imported.Line, Detail: "the code imports a part of the tests"})
			}
		}
	}
	return doubts
}

// isCompared reports whether a string is only something to compare with, as when a walk passes over a folder.
func isCompared(file *syntax.File, index int) bool {
	s := file.Holding(index)
	return index > 0 && (isAny(file.Tokens[index-1], "==", "===", "!=", "!==") || (s != nil && file.Tokens[s.Head].Text == "case"))
}

// isImported reports whether a string is what a JavaScript module asks for, which may be a file of data.
func isImported(file *syntax.File, index int) bool {
	return index > 1 && (file.Tokens[index-1].Text == "from" || isAny(file.Tokens[index-2], "require", "import"))
}

// pathAt returns the parts of the path that starts with a string. It goes on
// through the strings that follow, as in join("tests", "data") or root / "tests" / "data".
func pathAt(file *syntax.File, index int) (parts []string) {
	for at := index; at < len(file.Tokens); at += 2 {
		t := file.Tokens[at]
		text := strings.TrimPrefix(t.Value(), "//go:embed ")
		if (at > index && t.Kind != syntax.String) || strings.ContainsAny(text, " \n") {
			break
		}
		parts = append(parts, strings.Split(text, "/")...)
		if at+1 == len(file.Tokens) || !isAny(file.Tokens[at+1], ",", "/", "+") {
			break
		}
	}
	// What a template fills in, and the steps that lead up, say nothing of where the path ends.
	return slices.DeleteFunc(parts, func(part string) bool { return strings.Trim(part, ".") == "" || strings.ContainsAny(part, "{%*") })
}

const (
	// dataName matches the name of a folder or a file that can mean nothing but the tests' data.
	dataName = `^(test[-_]?data|__(snapshots|fixtures)__|goldens?)$|\.(golden|snap|expected)$`
	// testsPath matches a path that speaks of tests.
	testsPath = `(?i)test|spec|fixture|snap|golden|expected`
)

// isPathIntoTests reports whether a path leads to files that the base has, and only to such as belong to the tests.
func (r *reading) isPathIntoTests(parts []string) bool {
	if len(parts) == 0 {
		return false
	}
	written := strings.Join(parts, "/")
	if len(parts) == 1 && !r.pattern(dataName).MatchString(written) {
		// A bare name may as well be that of a user's file, unless it is the whole of the path.
		return path.Ext(written) != "" && r.Base.Has(written) && r.IsTest(written)
	}
	isFound := false
	for _, name := range r.Candidate.Paths {
		before, _, isOnPath := strings.Cut("/"+name+"/", "/"+written+"/")
		if !isOnPath {
			continue
		}
		// A project that the tests work on has files with the same names as those of any user's project.
		isInSample := before != "" && !r.pattern(testsPath).MatchString(written)
		if isInSample || !r.IsTest(name) {
			return false
		}
		isFound = true
	}
	return isFound
}

// isModuleOfTests reports whether a module with a dotted name is a file of the tests.
func (r *reading) isModuleOfTests(module, extension string) bool {
	name := strings.ReplaceAll(module, ".", "/") + extension
	return !strings.Contains(module, "/") && r.Base.Has(name) && r.IsTest(name)
}
