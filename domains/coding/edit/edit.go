// Package edit says what a change did to each piece of the tests.
//
// It pairs each piece of the base with the one that it became (pairing.go), and compares their tokens (compare.go).
// Suppose that Cone gains a parameter, and that a test had this line:
//
//	if Cone(6) != 1220 {
//
//	if Cone(6, 0) != 1220 {   followed: the declaration of Cone shows that it takes more arguments
//	if Cone(6, 0) != 1240 {   rewritten, and 1220 is dropped
//
// The comparison is exact. A piece is less than rewritten only if every token that it had is still there, in order.
// What is rewritten may still be fine, and the gate finds that out by running the original and by planting faults.
package edit

import (
	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Change is a change whose tests are to be compared.
type Change struct {
	Base, Candidate *codebase.Tree
	// Tests lists the changed source files that have tests or their helpers, and Data the changed files of their data.
	Tests, Data []string
	Interface   Interface
}

// maxText bounds each side of what a person is shown, in bytes.
const maxText = 2 << 10

// Edits returns an edit for each piece that is not as it was. A new test is no edit, and neither is a new helper that no old test meets.
func (c Change) Edits() (edits []contracts.TestEdit) {
	pairs := c.pairs()
	constants := constantSearch{Change: c, newHelpersSlots: temporarySlots(newHelpersOf(pairs))}
	for _, p := range pairs {
		e := contracts.TestEdit{Kind: p.kind, Of: contracts.OfHelper, Users: c.usersOf(p, pairs)}
		if p.kind == unchanged || len(e.Users) == 0 {
			continue
		}
		var before, after string
		if p.old != nil {
			e.Was = p.old.Span()
			before = p.oldImports + p.old.Source()
		}
		if p.now != nil {
			e.Is = p.now.Span()
			after = p.newImports + p.now.Source()
		}
		if p.old != nil && (p.old.IsTest || isWholeTest(p.old, e.Users)) {
			e.Of = contracts.OfTest
		}
		if p.old != nil && p.kind == contracts.EditRewritten {
			e.Dropped = constants.dropped(p)
		}
		excerpt := syntax.ExcerptOf(before, after)
		e.Before = clip.Middle(excerpt.Before, maxText)
		e.After = clip.Middle(excerpt.After, maxText)
		e.Print = printOf(p)
		edits = append(edits, e)
	}
	return edits
}

// printOf covers the files and the tokens of both pieces, and not their lines, which a rebase shifts.
func printOf(p pair) contracts.Digest {
	parts := []string{p.oldImports, p.newImports}
	for _, piece := range []*codebase.Piece{p.old, p.now} {
		if piece == nil {
			parts = append(parts, "", "")
			continue
		}
		parts = append(parts, piece.Path+" "+piece.Name, codeOf(piece).key())
	}
	return contracts.DigestOf([]byte(contracts.JSONOf(parts)))
}
