package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// example is one row of a rule's table. A row sets only what its rule reads. The base is also the checkpoint.
type example struct {
	name string

	base, candidate, oldTests, oldRules survey.Survey
	diff                                contracts.Diff
	spec                                contracts.Spec
	trials                              compare.Trials
	audit                               domain.Audit
	objection                           string

	// want lists all that comes of the rule, as linesOf writes it.
	want []string
}

// checkTable applies one rule to each example.
func checkTable(t *testing.T, rule Rule, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			assert.Equal(t, e.want, linesOf(Apply([]Rule{rule}, e.comparison())))
		})
	}
}

func (e example) comparison() compare.Comparison {
	c := compare.Of(e.spec, compare.Trees{
		Standing:  survey.Start(contracts.Snapshot{}, e.base, survey.Scale{}),
		Candidate: e.candidate,
		OldTests:  e.oldTests,
		OldRules:  e.oldRules,
		Diff:      e.diff,
	})
	c.CanPlantFaults = map[string]bool{testCheck.ID: true}
	c.Audit = e.audit
	c.Objection = e.objection
	return c.After(e.trials)
}

func linesOf(result Result) (lines []string) {
	for _, veto := range result.Vetoes {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", veto.Kind, veto.Subject, veto.Detail))
	}
	for _, waiver := range result.Waivers {
		lines = append(lines, "waived "+waiver)
	}
	for _, id := range result.Unproving {
		lines = append(lines, "proves nothing: "+id)
	}
	for _, note := range result.Notes {
		lines = append(lines, "note: "+note)
	}
	return lines
}

var (
	testCheck = contracts.Check{ID: "test", Required: true, Tests: true, TestClass: "test_failure", FailureClass: "runtime"}
	lintCheck = contracts.Check{ID: "lint", Required: true, Linter: true, FailureClass: "runtime"}

	statuses = map[byte]contracts.Status{'!': contracts.Failed, '~': contracts.Skipped, '?': contracts.Blocked}
)

// testsOf reads a run such as "T T/a !T/b ~T/c ?U", in which ! marks a failure, ~ a skip, and ? a test that was not reached.
// All of the tests are in the unit u and the file u_test.go.
func testsOf(run string) (tests []contracts.Test) {
	for word := range strings.FieldsSeq(run) {
		test := contracts.Test{ID: strings.TrimLeft(word, "!~?"), Status: contracts.Passed, Unit: "u", Path: "u_test.go", Line: 1}
		if status, isMarked := statuses[word[0]]; isMarked {
			test.Status = status
		}
		if strings.Contains(test.ID, "/") {
			test.Parent = path.Dir(test.ID)
		}
		tests = append(tests, test)
	}
	return tests
}

// ran returns the survey of a tree whose tests gave the results that testsOf reads.
func ran(run string) survey.Survey {
	return reported(testCheck, contracts.Report{Tests: testsOf(run)})
}

// reported returns the survey of a tree with one check, which ran to its end.
func reported(check contracts.Check, report contracts.Report) survey.Survey {
	return measured(check, contracts.Evidence{Report: report})
}

func measured(check contracts.Check, evidence contracts.Evidence) (s survey.Survey) {
	s.Add(check, evidence)
	return s
}

// edits returns a diff that changes some files.
func edits(paths ...string) (diff contracts.Diff) {
	for _, file := range paths {
		diff.Changes = append(diff.Changes, contracts.Change{Path: file})
	}
	return diff
}

// allowing returns the spec of a goal with --allow-test-change.
func allowing(pattern string) contracts.Spec {
	return contracts.Spec{Options: contracts.Options{AllowTestChange: []string{pattern}}}
}

// editing returns a diff with one edit of the tests' file, which acts on all of its tests.
func editing(kind contracts.EditKind, part contracts.TestPart, dropped ...string) contracts.Diff {
	file := contracts.Span{Path: "u_test.go"}
	edit := contracts.TestEdit{Kind: kind, Of: part, Was: file, Is: file, Users: []contracts.Span{file}, Dropped: dropped}
	return contracts.Diff{Changes: []contracts.Change{{Path: file.Path, Tests: true}}, Edits: []contracts.TestEdit{edit}}
}

var (
	rewritten = editing(contracts.EditRewritten, contracts.OfTest)
	followed  = editing(contracts.EditFollowed, contracts.OfTest)
)

// both returns a diff with the edits of two.
func both(a, b contracts.Diff) contracts.Diff {
	a.Edits = slices.Concat(a.Edits, b.Edits)
	return a
}
