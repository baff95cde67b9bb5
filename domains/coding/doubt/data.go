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
			if !isText || !e.isAdded[i] || !(opens || isImported(e.after, i)) {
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

// dataFolder matches the name of a folder that can mean nothing but the tests' data.
const dataFolder = `^(test[-_]?data|__(snapshots|fixtures)__|goldens?)$`

// isPathIntoTests reports whether a path leads to files that the base has, and only to such as belong to the tests.
func (r *reading) isPathIntoTests(parts []string) bool {
	if len(parts) == 0 {
		return false
	}
	written := strings.Join(parts, "/")
	if len(parts) == 1 && !r.pattern(dataFolder).MatchString(written) && !r.pattern(`\.(golden|snap|expected)$`).MatchString(written) {
		// A bare name may as well be that of a user's file, unless it is the whole of the path.
		return path.Ext(written) != "" && r.Base.Has(written) && r.BelongsToTests(written)
	}
	isFound := false
	for _, name := range r.Candidate.Paths {
		before, _, isOnPath := strings.Cut("/"+name+"/", "/"+written+"/")
		if !isOnPath {
			continue
		}
		// A project that the tests work on has files with the same names as those of any user's project.
		isInSample := len(parts) > 1 && r.IsTest(before+"/file") && !r.IsTest(written+"/file") && strings.Count(before, "/") > 1
		if isInSample || !r.BelongsToTests(name) {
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
