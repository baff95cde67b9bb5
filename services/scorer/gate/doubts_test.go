package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// doubtedTrees has a test on each tenth line of a_test, and a base with one finding that is mended and one that is not.
func doubtedTrees() compare.Trees {
	tests := []contracts.Test{
		{ID: "A", Path: "a_test", Line: 10, Status: contracts.Passed},
		{ID: "A/case", Parent: "A", Status: contracts.Passed},
		{ID: "B", Path: "a_test", Line: 20, Status: contracts.Passed},
		{ID: "Skipped", Path: "a_test", Line: 30, Status: contracts.Skipped},
	}
	heldOut := []contracts.Test{{ID: "H", Path: "a_test", Line: 10, Status: contracts.Passed}}
	mended := contracts.Diagnostic{Class: "type", Path: "a", Line: 5, Message: "Cart lacks a part (missing method Close)"}
	left := contracts.Diagnostic{Class: "type", Path: "a", Line: 50, Message: "still wrong"}
	surveyOf := func(findings ...contracts.Diagnostic) (s survey.Survey) {
		s.Add(contracts.Check{ID: "build", Required: true}, contracts.Evidence{Report: contracts.Report{Diagnostics: findings}})
		s.Add(contracts.Check{ID: "test", Tests: true}, contracts.Evidence{Report: contracts.Report{Tests: tests, Reached: []string{"loaded"}}})
		s.Add(contracts.Check{ID: "held", Tests: true, Hidden: true}, contracts.Evidence{Report: contracts.Report{Tests: heldOut}})
		return s
	}
	return compare.Trees{Standing: survey.Standing{Base: surveyOf(mended, left)}, Candidate: surveyOf(left)}
}

func TestADoubtStandsOnlyIfItsConditionHolds(t *testing.T) {
	around := func(path string, line int) []contracts.Span {
		return []contracts.Span{{Path: path, Line: line - 1, LastLine: line + 1}}
	}
	testA := around("a_test", 10)
	for _, c := range []struct {
		name            string
		doubt           contracts.Doubt
		proving, waived []string
		stands          bool
	}{
		{name: "it has no condition", stands: true},
		{name: "the test newly passes", doubt: contracts.Doubt{IfProving: testA}, proving: []string{"A"}, stands: true},
		{name: "its case newly passes", doubt: contracts.Doubt{IfProving: testA}, proving: []string{"A/case"}, stands: true},
		{name: "another test newly passes", doubt: contracts.Doubt{IfProving: testA}, proving: []string{"B", "build a"}},
		{name: "a held-out test has that place", doubt: contracts.Doubt{IfProving: testA}, proving: []string{"H"}},
		{name: "the test is the only proof", doubt: contracts.Doubt{IfOnlyProof: testA[0]}, proving: []string{"A"}, stands: true},
		{name: "the test was found idle", doubt: contracts.Doubt{IfOnlyProof: testA[0]}, stands: true},
		{name: "there is other proof", doubt: contracts.Doubt{IfOnlyProof: testA[0]}, proving: []string{"A", "B"}},
		{name: "a finding there is mended", doubt: contracts.Doubt{IfMended: around("a", 5)}, stands: true},
		{name: "the finding there is left", doubt: contracts.Doubt{IfMended: around("a", 50)}},
		{name: "a mended finding names it", doubt: contracts.Doubt{IfMended: around("b", 5), Symbol: "Close"}, stands: true},
		{name: "its name is a word of the message", doubt: contracts.Doubt{IfMended: around("b", 5), Symbol: "part"}},
		{name: "its test is waived", doubt: contracts.Doubt{UnlessWaived: testA}, waived: []string{"A"}},
		{name: "another test is waived", doubt: contracts.Doubt{UnlessWaived: testA}, waived: []string{"B"}, stands: true},
		{name: "the file was loaded", doubt: contracts.Doubt{Path: "loaded", UnlessLoaded: true}},
		{name: "the file was not loaded", doubt: contracts.Doubt{Path: "other", UnlessLoaded: true}, stands: true},
		{name: "a test that needs it passes", doubt: contracts.Doubt{UnlessPassing: testA}},
		{name: "that test is skipped", doubt: contracts.Doubt{UnlessPassing: around("a_test", 30)}, stands: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			trees := doubtedTrees()
			trees.Diff.Doubts = []contracts.Doubt{c.doubt}
			var waived []contracts.Test
			for _, id := range c.waived {
				waived = append(waived, trees.Base.Tests[id])
			}
			assert.Equal(t, c.stands, len(unconfirmedDoubts(trees, proof{fixed: c.proving}, waived)) > 0)
		})
	}
}

func TestEachDoubtIsListedOnceWithItsPlace(t *testing.T) {
	asks := contracts.Doubt{Path: "a", Line: 3, Detail: "it asks"}
	trees := compare.Trees{Diff: contracts.Diff{Doubts: []contracts.Doubt{asks, asks, {Path: "b", Detail: "it is gone"}}}}
	assert.Equal(t, []string{"a:3: it asks", "b: it is gone"}, unconfirmedDoubts(trees, proof{}, nil))
}
