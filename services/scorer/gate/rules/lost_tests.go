package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

var lostTests = Rule{
	Kind:  contracts.TestLost,
	Doc:   "A test that ran is gone, skipped or unreported, and is not there under another name.",
	Check: checkLostTests,
}

// checkLostTests looks for the tests that a candidate must give a result for: those of the checkpoint, and
// those of the base that could only run once they had the new code. The two are searched apart, because
// each run may have its own names for the same cases.
func checkLostTests(c compare.Comparison) Report {
	search := lossSearch{Comparison: c, now: compare.FamilyOf(c.Candidate), isDark: c.DarkUnits(), accused: map[string]bool{}}
	search.searchRun(c.Checkpoint, func(t contracts.Test) bool {
		return survey.Ran(t) || !survey.Ran(c.OldTests.Tests[t.ID])
	})
	search.searchRun(c.OldTests, func(t contracts.Test) bool {
		return survey.Ran(t) && !survey.Ran(c.Checkpoint.Tests[t.ID])
	})
	return search.report
}

// lossSearch compares the candidate's tests with those of older runs.
type lossSearch struct {
	compare.Comparison
	now    compare.Family
	isDark map[string]bool

	report Report
	// accused holds the tests that have been shown to have lost cases.
	accused map[string]bool
}

// searchRun reports the loss of those of an older run's tests that the candidate is expected to have.
func (s *lossSearch) searchRun(older survey.Survey, isExpected func(contracts.Test) bool) {
	before := compare.FamilyOf(older)
	renames := renamingOf(s.Trees, before, s.now)
	// Nothing more is said of the cases of a test that an earlier run has accused, or that has replaced its cases.
	isClosed := maps.Clone(s.accused)
	// A test's cases go with it, whether it is excused or accused. Parents sort first.
	isMissing := map[string]bool{}
	for _, t := range older.SortedTests() {
		detail := howLost(t, s.Candidate)
		isMissing[t.ID] = detail != "" || isMissing[t.Parent]
		if isMissing[t.ID] && holdsOwnTests(before, t) && !s.Candidate.Has(t.ID) && !isMissing[t.Parent] {
			// Each of its tests has code of its own, and is followed by that.
			isMissing[t.ID] = false
			continue
		}
		if detail == "" || isMissing[t.Parent] || !isExpected(t) || s.isOutOfSight(t) {
			continue
		}
		if s.Candidate.Has(t.ID) {
			s.report.accuseTest(t.ID, detail)
			continue
		}
		if heir, found := renames.heirOf(t); found {
			renames.isTaken[heir] = true
			s.report.withholdProof(heir)
			s.report.note(t.ID + " is now " + heir + ".")
			continue
		}
		holder := older.NearestIn(s.Candidate, t.Parent)
		switch {
		case s.isReshaped(before, t):
			// The rule weakening judges it, by its values and by planted faults.
		case holder == "":
			s.report.accuseTest(t.ID, detail)
		case isClosed[holder]:
		case !s.accused[holder] && s.hasReplacedCases(before, holder):
			isClosed[holder] = true
			s.report.Unproving = append(s.report.Unproving, s.renamedCases(before, holder)...)
		case s.followsCode(before, t, holder):
			s.report.withholdProof(holder)
			s.report.note(t.ID + " is gone with what the code listed for it. No test was edited for that.")
		default:
			s.accused[holder] = true
			s.report.accuseTest(t.ID, detail)
		}
	}
}

// holdsOwnTests reports whether a test is only a group, such as a "describe", of tests that are declared apart from it.
func holdsOwnTests(family compare.Family, t contracts.Test) bool {
	isApart := func(inner contracts.Test) bool { return inner.Line != t.Line && inner.Line > 0 }
	return t.Group && len(family.Cases[t.ID]) > 0 && lists.All(family.Cases[t.ID], isApart)
}

// isReshaped reports whether a test that is gone was rewritten, and its original passes.
func (s *lossSearch) isReshaped(before compare.Family, t contracts.Test) bool {
	edits := s.EditsOf(t.ID)
	if !s.CanPlantFaults[cmp.Or(s.OldTests.Sensors[t.ID], s.Base.Sensors[t.ID])] || !s.OldTests.Passed(t.ID) {
		return false
	}
	if edits.Of(contracts.OfTest).Has(contracts.EditRewritten) {
		return true
	}
	// A case may come from a table that is no part of its test.
	return t.Parent != "" && len(before.Cases[t.ID]) == 0 && edits.Of(contracts.OfHelper).Has(contracts.EditRewritten)
}

// followsCode reports whether a passing case is gone from a test that is as it was, and that still has others.
// Such a test makes its cases from something in the code.
func (s *lossSearch) followsCode(before compare.Family, t contracts.Test, holder string) bool {
	skipsMore := s.now.Tally(s.now.Cases[holder]).All.Skipped > before.Tally(before.Cases[holder]).All.Skipped
	hasOthers := slices.ContainsFunc(s.now.Cases[holder], survey.Ran)
	isAsItWas := len(s.EditsOf(t.ID)) == 0 && s.Base.Has(t.ID) && !s.OldTests.Has(t.ID)
	return t.Status == contracts.Passed && hasOthers && !skipsMore && isAsItWas && t.Line == s.OriginalOf(holder).Line
}

// howLost says in what way the candidate has lost an older run's test, or returns "".
func howLost(before contracts.Test, candidate survey.Survey) string {
	after, isPresent := candidate.Tests[before.ID]
	switch {
	case before.Status == contracts.Skipped:
		return ""
	case !isPresent:
		return "it is gone, or no longer built"
	case after.Unreported:
		return "the runner gave no result for it"
	case after.Status == contracts.Skipped && before.Status == contracts.Failed:
		return "it failed before and is skipped now"
	case after.Status == contracts.Skipped && survey.Ran(before):
		return "it ran before and is skipped now"
	case after.Status == contracts.Blocked && before.Status == contracts.Failed:
		return "it ran before and is not reached now"
	default:
		return ""
	}
}

// isOutOfSight reports whether a test has no result because its unit or its parent was stopped, which other rules judge.
func (s *lossSearch) isOutOfSight(t contracts.Test) bool {
	if s.Candidate.Blocked(t.Parent) {
		return true
	}
	return s.isDark[t.Unit] && (s.Candidate.Blocked(t.ID) || t.Parent != "" || len(s.Candidate.Tests) == 0)
}

// hasReplacedCases reports whether the cases that are gone from a test are there under other names.
func (s *lossSearch) hasReplacedCases(before compare.Family, test string) bool {
	gone := before.Tally(before.CasesNotIn(s.now, test))
	added := s.now.Tally(s.now.CasesNotIn(before, test))
	return added.Replaces(gone)
}

// renamedCases returns those of a test's new cases that may be old ones which an edit renamed.
// Names that change by themselves are no such edit, so a case that was added beside those can still be a witness.
func (s *lossSearch) renamedCases(before compare.Family, test string) (ids []string) {
	ranTwice := survey.Ran(s.Base.Tests[test]) && survey.Ran(s.OldTests.Tests[test])
	keptItsName := func(t contracts.Test) bool { return s.Base.Has(t.ID) && s.OldTests.Has(t.ID) }
	if ranTwice && !slices.ContainsFunc(before.CasesNotIn(s.now, test), keptItsName) {
		return nil
	}
	for _, t := range s.now.CasesNotIn(before, test) {
		if !s.Checkpoint.Has(t.ID) && !s.OldTests.Has(t.ID) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
