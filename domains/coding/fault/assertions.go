package fault

import (
	"path"
	"regexp"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// failedAssertion is the statement at which a test failed without the change.
type failedAssertion struct {
	test  string
	piece *codebase.Piece
	*syntax.Statement
	// expected is the index of a constant that the statement compares a result with, or 0.
	expected int
}

// wrongExpectations gives each failed assertion a wrong value to expect, all in one fault.
func (c Change) wrongExpectations(subjects []contracts.Subject) domain.FaultPlan {
	found := lists.Only(c.failedAssertions(subjects), func(a failedAssertion) bool { return a.expected > 0 })
	return oneFault("each assertion expects a wrong value", subjects, found, func(file *syntax.File, inFile []failedAssertion) string {
		text := file.Source
		last := len(file.Tokens)
		for _, a := range slices.Backward(inFile) {
			if token := file.Tokens[a.expected]; a.expected < last {
				text = text[:token.Start] + farFrom(token) + text[token.End:]
				last = a.expected
			}
		}
		return text
	})
}

// farFrom returns a constant that no comparison for equality takes for another.
func farFrom(token syntax.Token) string {
	if token.Kind == syntax.String {
		return altered(token)
	}
	if n, err := strconv.Atoi(token.Text); err == nil {
		return strconv.Itoa(2*n + 77)
	}
	return "77" + token.Text
}

// trapsAtAssertions plants a trap before each failed assertion that may no longer run, all in one fault.
// That is one which a wrong value did not disturb, or one in a loop.
func (c Change) trapsAtAssertions(subjects []contracts.Subject) domain.FaultPlan {
	var found []failedAssertion
	for _, a := range c.failedAssertions(subjects) {
		if a.expected == 0 {
			a.Statement = stepOfLoop(a)
		}
		if a.Statement != nil && a.Statement != a.piece.Statement {
			found = append(found, a)
		}
	}
	slices.SortStableFunc(found, func(a, b failedAssertion) int { return a.Start - b.Start })
	return oneFault("each assertion has a trap before it", subjects, found, func(file *syntax.File, inFile []failedAssertion) string {
		var statements []*syntax.Statement
		for _, a := range inFile {
			statements = append(statements, a.Statement)
		}
		return file.Trapped(slices.Compact(statements)...)
	})
}

// stepOfLoop returns the statement of a loop's body that holds an assertion, or nil if the assertion is in no loop.
// A loop that only reports its elements as failures is meant to be empty, so it does not count.
func stepOfLoop(a failedAssertion) *syntax.Statement {
	file := a.piece.File
	for s := a.Statement; s != a.piece.Statement; s = s.Parent {
		outline := file.Outline(s.Parent)
		if loop.MatchString(outline) && !reportsFailure.MatchString(file.Outline(s)) {
			return s
		}
	}
	return nil
}

var (
	loop           = regexp.MustCompile(`^(async )?for |\. forEach \(`)
	reportsFailure = regexp.MustCompile(`^(\w+ \. )?(Error|Fatal|Fail|fail)\w* \(|^(panic|raise|throw|assert False)\b`)
)

// oneFault returns a plan of one fault, which rewrites each file that has some of the assertions. The other subjects are exempt.
func oneFault(
	detail string, subjects []contracts.Subject, found []failedAssertion, rewrite func(*syntax.File, []failedAssertion) string,
) (plan domain.FaultPlan) {
	fault := domain.Fault{Detail: detail, Files: map[string][]byte{}}
	for _, a := range found {
		fault.For = append(fault.For, a.test)
		if fault.Files[a.piece.Path] == nil {
			inFile := lists.Only(found, func(other failedAssertion) bool { return other.piece.Path == a.piece.Path })
			fault.Files[a.piece.Path] = []byte(rewrite(a.piece.File, inFile))
		}
	}
	plan.Exempt = lists.Without(idsOf(subjects), func(id string) bool { return slices.Contains(fault.For, id) })
	if len(found) > 0 {
		plan.Faults = []domain.Fault{fault}
	}
	return plan
}

// failedAssertions returns those that can be found from the tests' output, in the order of their places in a file.
func (c Change) failedAssertions(subjects []contracts.Subject) (found []failedAssertion) {
	for _, subject := range subjects {
		piece := c.Candidate.PieceOf(subject.Test)
		if piece == nil {
			continue
		}
		s := failedStatement(piece, subject)
		if s == nil {
			continue
		}
		// In Go, the comparison is in the if around the statement that reports the failure.
		isReport := s != piece.Statement && reportsFailure.MatchString(piece.File.Outline(s))
		if isReport && piece.File.Tokens[s.Parent.Head].Text == "if" && s.Parent.Children[0] == s {
			s = s.Parent
		}
		found = append(found, failedAssertion{test: subject.ID, piece: piece, Statement: s, expected: expectedValue(piece.File, s)})
	}
	slices.SortStableFunc(found, func(a, b failedAssertion) int { return a.Start - b.Start })
	return found
}

// failedStatement returns the first statement of a test that its failure names by file and line, or else its only one.
func failedStatement(piece *codebase.Piece, subject contracts.Subject) *syntax.Statement {
	place := regexp.MustCompile(regexp.QuoteMeta(path.Base(piece.Path)) + `(?::|", line )(\d+)`)
	for _, match := range place.FindAllStringSubmatch(subject.Failure, -1) {
		line, _ := strconv.Atoi(match[1])
		line += subject.Line - subject.FailedLine
		if line < piece.Line || line > piece.LastLine {
			continue
		}
		s := piece.File.At(line)
		if s != piece.Statement && s != nil && s.Start > piece.Start {
			return s
		}
	}
	switch len(piece.Children) {
	case 0:
		return piece.Statement
	case 1:
		return piece.Children[0]
	default:
		return nil
	}
}
