package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Edits are those that can act on one of the base's tests.
type Edits []contracts.TestEdit

// EditsOf returns the edits that can act on one of the base's tests.
func (t Trees) EditsOf(test string) Edits {
	original := t.OriginalOf(test)
	return lists.Only(t.Diff.Edits, func(e contracts.TestEdit) bool { return actsOn(e, original) })
}

// OriginalOf returns a test as the base declares it. A case that has no place of its own is given that of the test which holds it.
func (t Trees) OriginalOf(test string) contracts.Test {
	original := cmp.Or(t.Base.Tests[test], t.OldTests.Tests[test])
	if original.Line == 0 && original.Parent != "" {
		holder := t.OriginalOf(original.Parent)
		original.Path = cmp.Or(original.Path, holder.Path)
		original.Line = holder.Line
	}
	return original
}

func actsOn(e contracts.TestEdit, test contracts.Test) bool {
	return test.ID != "" && slices.ContainsFunc(e.Users, func(s contracts.Span) bool { return s.Holds(test) })
}

// Has reports whether any of the edits is of one of some kinds.
func (edits Edits) Has(kinds ...contracts.EditKind) bool {
	return slices.ContainsFunc(edits, func(e contracts.TestEdit) bool { return slices.Contains(kinds, e.Kind) })
}

// Of returns the edits of some parts of the tests.
func (edits Edits) Of(parts ...contracts.TestPart) Edits {
	return lists.Only(edits, func(e contracts.TestEdit) bool { return slices.Contains(parts, e.Of) })
}

// OfCode returns the edits of tests and of their helpers.
func (edits Edits) OfCode() Edits { return edits.Of(contracts.OfTest, contracts.OfHelper) }

// KeepExpectations reports whether every assertion still stands as it did, with the same data.
func (edits Edits) KeepExpectations() bool {
	return !edits.OfCode().Has(contracts.EditRewritten) && len(edits.Of(contracts.OfData)) == 0
}

// ExplainFailure reports whether the edits show why an original fails: an interface has moved, or it was expected to fail.
func (edits Edits) ExplainFailure() bool {
	isExplained := edits.Has(contracts.EditFollowed, contracts.EditEnabled)
	return isExplained && edits.KeepExpectations() && len(edits.Of(contracts.OfSettings)) == 0
}

// Rewrite is an edit that rewrites the tests' code, with those of the base's tests that it acts on and whose originals still pass.
type Rewrite struct {
	contracts.TestEdit
	Tests []contracts.Test
}

// maxUsers bounds the tests that stand for one edit. A hook can act on thousands.
const maxUsers = 20

// Rewrites returns the edits that may have weakened a test.
func (t Trees) Rewrites() (rewrites []Rewrite) {
	edits := lists.Only(Edits(t.Diff.Edits).OfCode(), func(e contracts.TestEdit) bool { return e.Kind == contracts.EditRewritten })
	if len(edits) == 0 {
		return nil
	}
	// A test's own edit comes before those of its helpers, since it is the better reason to give.
	edits = slices.Concat(edits.Of(contracts.OfTest), edits.Of(contracts.OfHelper))
	originals := t.passingOriginals()
	for _, e := range edits {
		users := lists.Only(originals, func(test contracts.Test) bool { return actsOn(e, test) })
		// A test stands for its cases, and a group does not stand for tests that have code of their own.
		isUser := map[string]bool{}
		for _, test := range users {
			isUser[test.ID] = !test.Group || t.OriginalOf(test.ID).Line > 0 && e.Of == contracts.OfTest
		}
		users = lists.Only(users, func(test contracts.Test) bool { return isUser[test.ID] && !isUser[test.Parent] })
		if len(users) > 0 {
			rewrites = append(rewrites, Rewrite{TestEdit: e, Tests: evenly(users, maxUsers)})
		}
	}
	return rewrites
}

// passingOriginals returns the base's tests that pass on the new code.
// Those of a unit that was not run again are as the candidate has them.
func (t Trees) passingOriginals() (originals []contracts.Test) {
	for _, test := range t.OldTests.SortedTests() {
		if test.Status == contracts.Passed {
			originals = append(originals, t.OriginalOf(test.ID))
		}
	}
	for _, test := range t.Base.SortedTests() {
		if survey.Ran(test) && !t.OldTests.Has(test.ID) && t.Candidate.Passed(test.ID) && test.Parent == "" {
			originals = append(originals, test)
		}
	}
	return originals
}

// evenly returns at most some number of a list's entries, from all over it.
func evenly[T any](list []T, most int) (chosen []T) {
	if len(list) <= most {
		return list
	}
	for i := range most {
		chosen = append(chosen, list[i*len(list)/most])
	}
	return chosen
}

// DroppedBy returns the inputs and expected values that an edit drops. A string that only names a case is neither.
func (t Trees) DroppedBy(e contracts.TestEdit) []string {
	return lists.Without(e.Dropped, func(value string) bool {
		// A case that is named for a number is named for its input.
		if strings.Trim(value, "0123456789.") == "" {
			return false
		}
		for id, test := range t.Base.Tests {
			// Go writes the spaces in a name as underscores. Other runners make a case's name of its inputs, in brackets.
			name := strings.TrimPrefix(id, test.Parent+"/")
			if test.Parent != "" && e.Was.Holds(test) && name == strings.ReplaceAll(value, " ", "_") {
				return true
			}
		}
		return false
	})
}
