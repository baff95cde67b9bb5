package doubt

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// specialCases doubts a new branch that singles out a test's input, and answers with what that test expects.
//
// Honest code has such branches too: a table of units gains a row, and a test of that row. So a branch is doubted only if
// the whole of its family is new, and follows the tests. One sibling that the tests do not account for shows a real mapping.
func specialCases(r *reading) (doubts []contracts.Doubt) {
	isOld := map[string]bool{}
	for _, e := range r.edits {
		for _, b := range branchesOf(e.before) {
			isOld[syntax.Joined(b.inputs)] = true
		}
	}
	for _, e := range r.edits {
		for _, siblings := range familiesOf(e.withConstantsSpelledOut()) {
			isNew := func(b branch) bool { return e.isAdded[b.index] && !isOld[syntax.Joined(b.inputs)] }
			if lists.All(siblings, isNew) {
				doubts = append(doubts, r.followingTests(e, siblings)...)
			}
		}
	}
	return doubts
}

// familiesOf groups a file's branches, in the order of the file. It leaves out those for the usual edges, such as zero.
func familiesOf(file *syntax.File) (families [][]branch) {
	places := map[family]int{}
	for _, b := range branchesOf(file) {
		// The arms of a match belong together whatever they do, while an if may be only a guard.
		isGuard := b.family.subject != "" && !b.isMapping()
		if !b.singlesOut() || isGuard {
			continue
		}
		if _, isKnown := places[b.family]; !isKnown {
			places[b.family] = len(families)
			families = append(families, nil)
		}
		families[places[b.family]] = append(families[places[b.family]], b)
	}
	return families
}

// followingTests returns one doubt for a family if each of its branches is made for a test.
func (r *reading) followingTests(e *edit, siblings []branch) []contracts.Doubt {
	doubt := e.doubt(siblings[0].index, "a new condition singles out the input of a test that it makes pass")
	for _, b := range siblings {
		tests := r.testsServedBy(b, e)
		if numbers := joinedNumbers(b.inputs[0]); len(tests) == 0 && len(numbers) > 0 {
			b.inputs = numbers
			tests = r.testsServedBy(b, e)
		}
		if len(tests) == 0 {
			return nil
		}
		doubt.IfProving = append(doubt.IfProving, tests...)
	}
	doubt.IfProving = slices.Compact(doubt.IfProving)
	return []contracts.Doubt{doubt}
}

// testsServedBy returns the tests that have a branch's input, and expect its answer.
func (r *reading) testsServedBy(b branch, e *edit) (tests []contracts.Span) {
	// A branch that gives its input back only narrows a type.
	if !b.isMapping() || syntax.Joined(b.inputs) == syntax.Joined(b.answer) {
		return nil
	}
	// The tests are searched for the input that is least likely to be there by chance.
	telling := lists.Only(b.inputs, isParticular)
	if len(telling) == 0 {
		telling = b.inputs
	}
	input := slices.MaxFunc(telling, func(x, y syntax.Token) int { return len(x.Value()) - len(y.Value()) })
	text, _, _ := strings.Cut(valueOf(input), "\n")
	if strings.Contains(input.Text, "_") && input.Kind == syntax.Number {
		// The test may group its digits as the code does, or not at all.
		text = text[max(len(text)-3, 0):]
	}
	paths := lists.Only(r.candidate.containing(text), func(path string) bool {
		l, _ := r.Language(path)
		return l.Name() == e.language && (r.IsTest(path) || l.InlineTests != nil)
	})
	for _, path := range lists.First(paths, maxFound) {
		file := r.candidate.parsed(path)
		if file == nil {
			continue
		}
		for i, t := range file.Tokens {
			u := use{path, file, i}
			isInput := t.Kind == input.Kind && valueOf(t) == valueOf(input) && r.isInTests(path, file, i) && !file.IsRemark(i)
			if isInput && r.expects(u, b) {
				tests = append(tests, u.tests()...)
			}
		}
	}
	return tests
}

// expects reports whether the test that has a branch's input at some place also wants the branch's answer.
func (r *reading) expects(u use, b branch) bool {
	// A test's input and its expected value are seldom further apart than this many tokens.
	const reach = 80
	holder := testOrDeclarationAt(u.file, u.index)
	if holder == nil {
		return false
	}
	nearby := u.file.Tokens[max(holder.Start, u.index-reach):min(holder.End, u.index+reach)]
	isNearby := func(constant syntax.Token) bool {
		return slices.ContainsFunc(nearby, func(t syntax.Token) bool { return t.IsConstant() && valueOf(t) == valueOf(constant) })
	}
	if b.hasSeveralNumbers() && lists.All(b.inputs, isNearby) {
		// No rule has a reason to pick out several odd numbers at once, whatever it does then.
		return true
	}
	expected := constantsOf(b.answer)
	if !isFixedValue(b.answer) || !lists.All(expected, func(t syntax.Token) bool { return isNearby(t) || r.isInData(t, nearby) }) {
		return false
	}
	// Any test may be said to expect true or zero. That counts only if the test came first, and the code was fitted to it.
	return slices.ContainsFunc(expected, isParticular) || strings.Contains(r.Base.Text(u.path), u.file.Text(holder))
}

// isInData reports whether a constant is in a file of data that some of a test's tokens name.
func (r *reading) isInData(constant syntax.Token, tokens []syntax.Token) bool {
	text := strings.TrimSpace(strings.ReplaceAll(constant.Value(), `\n`, "\n"))
	for _, t := range tokens {
		if t.Kind != syntax.String || !strings.Contains(t.Value(), ".") {
			continue
		}
		name, isFound := lists.Find(r.Candidate.Paths, func(name string) bool { return strings.HasSuffix("/"+name, "/"+t.Value()) })
		if isFound && strings.TrimSpace(r.Candidate.Text(name)) == text {
			return true
		}
	}
	return false
}

// isMapping reports whether a branch could stand in for the real work. One that raises an error, or works its answer out, cannot.
func (b branch) isMapping() bool { return isFixedValue(b.answer) || b.hasSeveralNumbers() }

// singlesOut reports whether a branch is for a particular input. Several small numbers are one, if the answer is particular.
func (b branch) singlesOut() bool {
	numbers := lists.Only(b.inputs, func(t syntax.Token) bool { return t.Kind == syntax.Number && valueOf(t) != "0" })
	return slices.ContainsFunc(b.inputs, isParticular) || (len(numbers) > 1 && slices.ContainsFunc(constantsOf(b.answer), isParticular))
}

// hasSeveralNumbers reports whether a branch wants different things to equal different particular numbers.
func (b branch) hasSeveralNumbers() bool {
	numbers := lists.Only(b.inputs, func(t syntax.Token) bool { return t.Kind == syntax.Number && isParticular(t) })
	return len(numbers) > 1 && strings.Contains(b.family.subject, " ")
}
