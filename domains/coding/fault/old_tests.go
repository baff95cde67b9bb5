package fault

import (
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

const (
	// A trial has faultsForAny, and faultsForEach more for each test, up to mostFaults.
	faultsForAny  = 8
	faultsForEach = 2
	mostFaults    = 20
	// maxReached bounds the declarations that are found from one test.
	maxReached = 6
)

// againstOldTests plants slips in what some of the base's tests call, and in what that calls in turn.
// To find that by name is a guess. Whether an old test notices a slip is a fact, and only that counts.
func (c Change) againstOldTests(subjects []contracts.Subject) (plan domain.FaultPlan) {
	type place struct {
		path  string
		token int
		text  string
	}
	var ofEach [][]slip
	users := map[place][]string{}
	placeOf := func(s slip) place { return place{s.in.Path, max(s.token, s.in.Start), s.text} }
	for _, subject := range subjects {
		var ofDeclarations [][]slip
		for _, d := range c.reachedFrom(subject.Test) {
			ofDeclarations = append(ofDeclarations, slipsIn(d))
		}
		var fresh []slip
		for _, s := range inTurn(ofDeclarations, mostFaults) {
			if users[placeOf(s)] == nil {
				fresh = append(fresh, s)
			}
			users[placeOf(s)] = append(users[placeOf(s)], subject.ID)
		}
		ofEach = append(ofEach, fresh)
	}
	for _, s := range inTurn(ofEach, min(faultsForAny+faultsForEach*len(subjects), mostFaults)) {
		plan.Faults = append(plan.Faults, s.fault(users[placeOf(s)]))
	}
	return plan
}

// reachedFrom returns the candidate's declarations that one of the base's tests leads to, with the nearest first.
func (c Change) reachedFrom(test contracts.Test) (reached []codebase.Declaration) {
	var names []string
	for _, piece := range c.piecesOf(test) {
		names = append(names, codebase.Called(piece.File, piece.Indexes)...)
		names = append(names, importedBy(piece)...)
	}
	isTried := map[string]bool{}
	for i := 0; i < len(names) && len(reached) < maxReached; i++ {
		name := names[i]
		if isTried[name] || codebase.IsChecking(name) {
			continue
		}
		isTried[name] = true
		for _, d := range lists.First(c.Candidate.Declaring(name, test.Path), 2) {
			reached = append(reached, d)
			names = append(names, namesUsedBy(c.Candidate, d)...)
		}
	}
	return reached
}

// piecesOf returns the code of one of the base's tests, with its helpers. For a test that cannot be told apart, that is its whole file.
func (c Change) piecesOf(test contracts.Test) []*codebase.Piece {
	if piece := c.Base.PieceOf(test); piece != nil {
		return c.Base.WithHelpers(piece)
	}
	return c.Base.Pieces(test.Path)
}

// importedBy returns the imported names that a piece has. It may pass a function on, or read a constant, and never call it.
func importedBy(p *codebase.Piece) (names []string) {
	for _, s := range p.File.Statements {
		if !s.Is(syntax.Import) || p.File.Grammar.Bindings == nil {
			continue
		}
		for name := range p.File.Grammar.Bindings(p.File.Tokens[s.Head:s.End]) {
			if p.Words[name] {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// namesUsedBy returns the names in a declaration that its own file declares, and then the others that it calls.
func namesUsedBy(tree *codebase.Tree, d codebase.Declaration) (names []string) {
	var indexes []int
	has := map[string]bool{}
	for i := d.Head; i < d.End; i++ {
		indexes = append(indexes, i)
		has[d.File.Tokens[i].Text] = true
	}
	for _, neighbour := range tree.Declarations(d.Path) {
		if has[neighbour.Name] {
			names = append(names, neighbour.Name)
		}
	}
	return append(names, codebase.Called(d.File, indexes)...)
}
