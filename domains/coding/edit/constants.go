package edit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

const (
	maxDropped = 20
	maxValue   = 80
	emptyList  = "[]"
)

// constantSearch looks among the candidate's tests for what an old piece put in and expected.
type constantSearch struct {
	Change
	// newHelpersSlots counts the places into which the new helpers put a temporary folder.
	newHelpersSlots map[string]int
	// contexts holds, by file, the values of each test together with those of its helpers.
	contexts map[string][]map[string]bool
	// helpers holds those of the changed files, by their names.
	helpers map[string][]*codebase.Piece
}

// dropped returns the constants of an old piece that the tests no longer have. Those of one line must still be in one test,
// so that a number which some other test happens to have is not taken for the same expectation.
// For a piece that is gone, the functions that it called count too.
func (s *constantSearch) dropped(p pair) (missing []string) {
	groups := s.constantsByLine(p)
	if p.old.IsTest || isProgram(p.old) {
		for _, name := range codebase.Called(p.old.File, p.old.Indexes) {
			if !codebase.IsChecking(name) && name != p.old.Name && (p.now == nil || !p.now.Words[name]) {
				groups = append(groups, s.callOf(name, p.old.Path))
			}
		}
	}
	for _, group := range groups {
		for i := range group {
			group[i] = s.Interface.renamed(group[i])
		}
		for _, value := range s.missingOf(group, p.old.Path) {
			value = clip.Line(value, maxValue)
			if !slices.Contains(missing, value) && len(missing) < maxDropped {
				missing = append(missing, value)
			}
		}
	}
	return missing
}

// callOf returns a name as a group of its own, if the code under test declares it.
func (s *constantSearch) callOf(name, near string) []string {
	if len(s.Candidate.Declaring(s.Interface.renamed(name), near)) == 0 {
		return nil
	}
	return []string{name}
}

// missingOf returns those of some values that are not in the test which has most of them.
func (s *constantSearch) missingOf(values []string, near string) []string {
	values = lists.Without(values, func(value string) bool {
		return slices.ContainsFunc(s.Data, func(file string) bool { return strings.Contains(s.Candidate.Text(file), value) })
	})
	missing := s.fewestMissing(values, s.Tests)
	if len(missing) == 0 {
		return nil
	}
	// A test that was dropped as a duplicate may have its twin in a file that has not changed.
	longest := slices.MaxFunc(values, func(a, b string) int { return len(a) - len(b) })
	elsewhere := s.fewestMissing(values, s.Candidate.Mentioning(longest, near, true))
	if len(elsewhere) < len(missing) {
		return elsewhere
	}
	return missing
}

func (s *constantSearch) fewestMissing(values, files []string) []string {
	fewest := values
	for _, file := range files {
		for _, context := range s.contextsOf(file) {
			missing := lists.Without(values, func(value string) bool { return context[value] })
			if len(missing) < len(fewest) {
				fewest = missing
			}
		}
	}
	return fewest
}

func (s *constantSearch) contextsOf(file string) []map[string]bool {
	contexts, isKnown := s.contexts[file]
	if isKnown {
		return contexts
	}
	pieces := s.Candidate.Pieces(file)
	// A helper of a file that has no tests serves those of other files.
	servesOthers := !hasTests(s.Candidate, file)
	for _, piece := range pieces {
		if piece.IsTest || servesOthers || piece.Name == "" || piece.IsGroup {
			whole := s.withAllHelpers(piece)
			context := valuesOf(whole...)
			addAll(context, joinedStringsOf(whole))
			contexts = append(contexts, context)
		}
	}
	if s.contexts == nil {
		s.contexts = map[string][]map[string]bool{}
	}
	s.contexts[file] = contexts
	return contexts
}

// withAllHelpers returns a piece with its file's helpers, and with those that they name in the other changed files of the tests.
// That is where an input lies once it has been moved into a shared fixture.
func (s *constantSearch) withAllHelpers(piece *codebase.Piece) []*codebase.Piece {
	if s.helpers == nil {
		s.helpers = map[string][]*codebase.Piece{}
		for _, file := range s.Tests {
			for _, p := range s.Candidate.Pieces(file) {
				if !p.IsTest && !p.IsGroup && p.Name != "" {
					s.helpers[p.Name] = append(s.helpers[p.Name], p)
				}
			}
		}
	}
	own := s.Candidate.WithHelpers(piece)
	all := slices.Clone(own)
	for _, user := range own {
		for word := range user.Words {
			for _, helper := range s.helpers[word] {
				if helper.Path != piece.Path {
					all = append(all, s.Candidate.WithHelpers(helper)...)
				}
			}
		}
	}
	return all
}

// valuesOf returns the set of the words and the constants of some pieces.
func valuesOf(pieces ...*codebase.Piece) map[string]bool {
	values := map[string]bool{}
	for _, p := range pieces {
		for _, i := range p.Indexes {
			if value := valueAt(p.File, i); value != "" {
				values[value] = true
			}
		}
	}
	return values
}

// valueAt returns a word or a constant, with its spacing evened out. It returns "" for an operator.
func valueAt(file *syntax.File, index int) string {
	token := file.Tokens[index]
	switch {
	case token.Text == "[" && file.Partner(index) == index+1:
		return emptyList
	case token.Kind == syntax.Operator:
		return ""
	case token.Kind == syntax.String && strings.TrimSpace(token.Value()) == "":
		return `"` + token.Value() + `"`
	default:
		return strings.Join(strings.Fields(token.Value()), " ")
	}
}

// plain lists the constants that an assertion can do without, as "is empty" does without 0. They count only as inputs.
var plain = []string{"0", "1", `""`, emptyList, "nil", "None", "null", "undefined"}

// constantsByLine returns the inputs and the expected values on each line of an old piece.
func (s *constantSearch) constantsByLine(p pair) (groups [][]string) {
	file := p.old.File
	isScratch := s.scratchPathsOf(p)
	line := 0
	for _, i := range p.old.Indexes {
		token := file.Tokens[i]
		value := valueAt(file, i)
		var found []string
		switch {
		case slices.Contains(plain, value):
			found = withSoleCallee(file, i)
		case !token.IsConstant(), isProse(file, i), isBareTemplate(file, i), namesVariable(file, i), isScratch(i):
			// It is neither an input nor an expected value.
		default:
			found = []string{value}
		}
		if len(found) == 0 {
			continue
		}
		if token.Line != line {
			line = token.Line
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], found...)
	}
	return groups
}

// withSoleCallee returns the constant at an index with the function that is given nothing else, unless that is an assertion.
// In width(character(0)) the function is width, since the inner call is only a way to spell its input.
func withSoleCallee(file *syntax.File, index int) []string {
	after := file.Partner(index) + 1
	if index < 2 || file.Tokens[index-1].Text != "(" || file.Partner(index-1) != after {
		return nil
	}
	callee := file.Tokens[index-2]
	if callee.Kind != syntax.Word || codebase.IsChecking(callee.Text) {
		return nil
	}
	if outer := file.Enclosing(index - 1); outer > 1 && isLastArgument(file, outer, after) {
		callee = file.Tokens[outer-1]
	}
	return []string{valueAt(file, index), callee.Text}
}

// isLastArgument reports whether what ends at an index is the last thing in the brackets of a call that checks nothing.
func isLastArgument(file *syntax.File, bracket, end int) bool {
	callee := file.Tokens[bracket-1]
	isCall := file.Tokens[bracket].Text == "(" && callee.Kind == syntax.Word && !codebase.IsChecking(callee.Text)
	return isCall && file.Partner(bracket) == end+1
}

var (
	// label matches the fields and the functions whose strings only name a test or a module.
	label = regexp.MustCompile(`^(?i:name|desc\w*|title|ids?|reason|msg|require|import|parametrize)$`)
	// unary matches the assertions that take one value, so that a second is a message.
	unary = regexp.MustCompile(`(?i)(^assert!?|ok|true|false|nil|none|error|empty|truthy|falsy)f?$`)
)

// isProse reports whether a string is there for people: a title, a docstring or an assertion's message.
func isProse(file *syntax.File, index int) bool {
	if file.Tokens[index].Kind != syntax.String {
		return false
	}
	statement := file.Holding(index)
	before := file.Tokens[max(index-1, 0)].Text
	isLabel := index >= 2 && slices.Contains([]string{":", "=", "("}, before) && label.MatchString(file.Tokens[index-2].Text)
	if isLabel || file.IsRemark(index) || statement.End == statement.Start+1 {
		return true
	}
	return statement.Is(syntax.Assertion) && before == "," && isMessage(file, statement, index)
}

// placeholder matches a template that has nothing but the place for one value.
var placeholder = regexp.MustCompile(`^(\{\}|%[sdv])$`)

// isBareTemplate reports whether a string only turns a value into text, as in format!("{}", path) and Sprintf("%d", count).
func isBareTemplate(file *syntax.File, index int) bool {
	if index == 0 || file.Tokens[index-1].Text != "(" || !placeholder.MatchString(file.Tokens[index].Value()) {
		return false
	}
	callee := syntax.Joined(file.Callee(index - 1))
	return callee == "format !" || callee == "fmt . Sprintf"
}

// isMessage reports whether a string comes after all the values that an assertion compares.
func isMessage(file *syntax.File, assertion *syntax.Statement, index int) bool {
	bracket := file.Enclosing(index)
	if bracket < assertion.Start {
		// It follows the comma of an assert statement.
		return true
	}
	callee := file.Callee(bracket)
	if file.Tokens[bracket].Text != "(" || len(callee) == 0 || callee[0] != file.Tokens[assertion.Head] {
		return false
	}
	position := 0
	for at := bracket + 1; at < index; at = max(at, file.Partner(at)) + 1 {
		if file.Tokens[at].Text == "," && file.Tokens[at-1].Text != "t" {
			position++
		}
	}
	name := strings.ReplaceAll(syntax.Joined(callee), " ", "")
	return position >= 2 || (position == 1 && unary.MatchString(name))
}
