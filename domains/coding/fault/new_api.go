package fault

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// maxAPISlips bounds the slips that come after the traps.
const maxAPISlips = 4

// inNewAPI first traps every new function that the tests call, all at once. Any test that runs one notices that, so it counts only
// for a test that asserts something. Slips come after it, for the other tests and for those that expect an error anyway.
func (c Change) inNewAPI(subjects []contracts.Subject) (plan domain.FaultPlan) {
	added := c.newDeclarations()
	var named []codebase.Declaration
	var asserting, all []string
	for _, subject := range subjects {
		piece := c.Candidate.PieceOf(subject.Test)
		if piece == nil {
			plan.Exempt = append(plan.Exempt, subject.ID)
			continue
		}
		pieces := c.Candidate.WithHelpers(piece)
		own := lists.Only(added, func(d codebase.Declaration) bool { return isUsedBy(pieces, d) && len(slipsIn(d)) > 0 })
		asserts := slices.ContainsFunc(pieces, assertsSomething)
		if len(own) == 0 && asserts {
			// It names only a type or a field, in which no fault can be planted.
			plan.Exempt = append(plan.Exempt, subject.ID)
			continue
		}
		named = append(named, lists.Without(own, func(d codebase.Declaration) bool { return slices.Contains(named, d) })...)
		all = append(all, subject.ID)
		if asserts {
			asserting = append(asserting, subject.ID)
		}
	}

	if traps := trapsIn(lists.Only(named, canBeTrapped)); len(traps) > 0 && len(asserting) > 0 {
		plan.Faults = append(plan.Faults, domain.Fault{Detail: "each new function fails at its start", For: asserting, Files: traps})
	}
	var slips [][]slip
	for _, d := range named {
		slips = append(slips, lists.Only(slipsIn(d), func(s slip) bool { return s.text != "" }))
	}
	for _, s := range inTurn(slips, maxAPISlips) {
		plan.Faults = append(plan.Faults, s.fault(all))
	}
	return plan
}

// newDeclarations returns what the changed files declare now, and did not before.
func (c Change) newDeclarations() (added []codebase.Declaration) {
	qualified := func(d codebase.Declaration) string {
		if d.Parent == nil {
			return d.Name
		}
		return d.Parent.Name + "." + d.Name
	}
	isOld := map[string]bool{}
	for _, name := range c.Changed {
		for _, d := range c.Base.Declarations(name) {
			isOld[qualified(d)] = true
		}
	}
	for _, name := range c.Changed {
		added = append(added, lists.Without(c.Candidate.Declarations(name), func(d codebase.Declaration) bool { return isOld[qualified(d)] })...)
	}
	return added
}

// isUsedBy reports whether some pieces name a declaration, or the class that it is a member of.
func isUsedBy(pieces []*codebase.Piece, d codebase.Declaration) bool {
	return slices.ContainsFunc(pieces, func(p *codebase.Piece) bool {
		return p.Words[d.Name] || (d.Parent != nil && p.Words[d.Parent.Name])
	})
}

// trapsIn returns the files in which each of some functions fails at its start.
func trapsIn(functions []codebase.Declaration) map[string][]byte {
	files := map[string][]byte{}
	for _, d := range functions {
		if files[d.Path] != nil {
			continue
		}
		var starts []*syntax.Statement
		for _, other := range lists.Only(functions, func(other codebase.Declaration) bool { return other.Path == d.Path }) {
			starts = append(starts, other.Body[0])
		}
		slices.SortFunc(starts, func(a, b *syntax.Statement) int { return a.Start - b.Start })
		files[d.Path] = []byte(d.File.Trapped(starts...))
	}
	return files
}

var (
	// checkingHelper matches the names of a project's own assertions, and other ways to check that are no statement of their own.
	checkingHelper = regexp.MustCompile(`(?i)check|test|compare|match|snapshot|golden|unwrap|must|panic|valid|ensure`)
	constantWords  = []string{"assert", "self", "t", "true", "True", "false", "False", "not", "ok"}
)

// assertsSomething reports whether a piece checks anything but constants. Where that is in doubt, it does.
func assertsSomething(p *codebase.Piece) bool {
	for s := range syntax.Walk(p.Statement) {
		tokens := p.File.Of(s)
		isOfValue := func(t syntax.Token) bool {
			return t.Kind == syntax.Word && !codebase.IsChecking(t.Text) && !slices.Contains(constantWords, t.Text)
		}
		if s.Is(syntax.Assertion) && (s.Parent.Within(syntax.Control) != nil || slices.ContainsFunc(tokens, isOfValue)) {
			return true
		}
	}
	hasAssertion := codebase.Has(p.Statement, syntax.Assertion)
	return slices.ContainsFunc(p.Indexes, func(i int) bool { return mayCheck(p, i, hasAssertion) })
}

// mayCheck reports whether a token may check something, though no assertion statement holds it.
func mayCheck(p *codebase.Piece, index int, hasAssertion bool) bool {
	token := p.File.Tokens[index]
	isInHead := len(p.Body) > 0 && p.Head <= index && index < p.Body[0].Start
	isOwnName := index == p.Head || token.Text == p.Name
	switch {
	case token.Kind == syntax.Directive:
		// An example says what it prints.
		return true
	case token.Kind != syntax.Word || isInHead || isOwnName || token.Text == "test":
		return false
	case token.Text == "t":
		// The test hands itself to a helper.
		return p.File.Tokens[index-1].Text == "(" && p.File.Tokens[index+1].Text == ","
	default:
		return checkingHelper.MatchString(token.Text) || (codebase.IsChecking(token.Text) && !hasAssertion)
	}
}
