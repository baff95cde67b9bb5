package edit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Some strings only prepare the place where a test runs. They are neither its inputs nor its expected values:
//
//	os.Setenv("HOME", dir)   The string names a variable, whose value is not a constant.
//	Open("/tmp/cart.db")     The string is a scratch path, if the test now has Open(t.TempDir()).
//
// A test may lose such a string. Planted faults must then still show that it is no weaker.

// environmentSetter matches the functions that set a variable of the environment, and the tables that hold those variables.
var environmentSetter = regexp.MustCompile(`^(?i:set_var|setenv|putenv|stubEnv|environ|env)$`)

// namesVariable reports whether a string is the name of an environment variable that its statement sets to a computed value.
func namesVariable(file *syntax.File, index int) bool {
	if index < 2 || !file.Tokens[index-1].Opens() || !environmentSetter.MatchString(file.Tokens[index-2].Text) {
		return false
	}
	statement := file.Holding(index)
	isGivenValue := index+2 < statement.End && (file.Tokens[index+1].Text == "," || file.Tokens[index+2].Text == "=")
	if !isGivenValue || statement.Is(syntax.Assertion) {
		return false
	}
	for i := index + 1; i < statement.End; i++ {
		if file.Tokens[i].IsConstant() && !isBareTemplate(file, i) {
			return false
		}
	}
	return true
}

// scratchPathsOf returns a test for the tokens of an old piece. It holds for the strings that have given way to a temporary folder.
// A path in the repository is the test's data, and so an input.
func (s *constantSearch) scratchPathsOf(p pair) func(index int) bool {
	file := p.old.File
	before := temporarySlots(s.Base.WithHelpers(p.old))
	after := map[string]int{}
	if !p.old.IsTest {
		// Any new helper may have taken over an old helper's work.
		maps.Copy(after, s.newHelpersSlots)
	}
	if p.now != nil {
		maps.Copy(after, temporarySlots(s.withAllHelpers(p.now)))
	}
	return func(index int) bool {
		token := file.Tokens[index]
		if len(after) == 0 || token.Kind != syntax.String || file.Holding(index).Is(syntax.Assertion) {
			return false
		}
		slot := slotOf(file, index)
		return slot != "" && after[slot] > before[slot] && !s.isInRepository(token.Value())
	}
}

// newHelpersOf returns the helpers that only the candidate has.
func newHelpersOf(pairs []pair) (helpers []*codebase.Piece) {
	for _, p := range pairs {
		if p.old == nil && !p.now.IsTest {
			helpers = append(helpers, p.now)
		}
	}
	return helpers
}

func (s *constantSearch) isInRepository(name string) bool {
	part := "/" + strings.TrimLeft(path.Clean(name), "./") + "/"
	return slices.ContainsFunc(s.Base.Paths, func(file string) bool { return strings.Contains("/"+file+"/", part) })
}

// pathMaker matches the functions that only make a path of what they are given.
var pathMaker = regexp.MustCompile(`(^| )(Path|Path :: new|PathBuf :: from|[jJ]oin|str|env !)$`)

// slotOf says where the value with a token goes: into a variable or a field, as in "dir", or into an argument, as in "Open(0)".
// It returns "" if the value goes anywhere else.
func slotOf(file *syntax.File, index int) string {
	bracket := file.Enclosing(index)
	start := max(bracket+1, file.Holding(index).Start)
	name := ""
	position := 0
	for at := start; at < index; at = max(at, file.Partner(at)) + 1 {
		switch text := file.Tokens[at].Text; {
		case text == ",":
			name = ""
			position++
		case name == "" && at > start && slices.Contains([]string{"=", ":=", ":"}, text):
			name = file.Tokens[at-1].Text
		}
	}
	if name != "" || start != bracket+1 || bracket < 0 || file.Tokens[bracket].Text != "(" {
		return name
	}
	callee := file.Callee(bracket)
	switch {
	case len(callee) == 0:
		return ""
	case pathMaker.MatchString(syntax.Joined(callee)):
		return slotOf(file, bracket-1)
	default:
		return callee[len(callee)-1].Text + "(" + strconv.Itoa(position) + ")"
	}
}

// temporary matches the names with which tests ask for a temporary folder or file.
var temporary = regexp.MustCompile(`(?i)te?mp(orary)?_?(dir|path|file)|mk[ds]temp|CreateTemp|MkdirTemp`)

// isTemporary reports whether a token asks for a temporary folder or file. Cargo names its folder in a variable.
func isTemporary(t syntax.Token) bool {
	return (t.Kind == syntax.Word && temporary.MatchString(t.Text)) || t.Text == `"CARGO_TARGET_TMPDIR"`
}

// temporarySlots counts how often some pieces put a temporary folder into each slot, directly or through a variable or a helper.
func temporarySlots(pieces []*codebase.Piece) map[string]int {
	holdsTemporary := map[string]bool{}
	for _, p := range pieces {
		if !p.IsTest && slices.ContainsFunc(p.Indexes, func(i int) bool { return isTemporary(p.File.Tokens[i]) }) {
			holdsTemporary[p.Name] = true
		}
	}
	counts := map[string]int{}
	isCounted := map[*codebase.Piece]bool{}
	for _, p := range pieces {
		if isCounted[p] {
			continue
		}
		isCounted[p] = true
		for _, i := range p.Indexes {
			token := p.File.Tokens[i]
			if !isTemporary(token) && !holdsTemporary[token.Text] {
				continue
			}
			slot := slotOf(p.File, i)
			counts[slot]++
			holdsTemporary[slot] = true
		}
	}
	return counts
}
