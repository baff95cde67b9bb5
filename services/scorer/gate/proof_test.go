package gate

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// ran reads a run such as "T T/a !T/b", in which ! marks a failure.
func ran(run string) (s survey.Survey) {
	var report contracts.Report
	for word := range strings.FieldsSeq(run) {
		test := contracts.Test{ID: strings.TrimPrefix(word, "!"), Status: contracts.Passed}
		if test.ID != word {
			test.Status = contracts.Failed
		}
		if strings.Contains(test.ID, "/") {
			test.Parent = path.Dir(test.ID)
		}
		report.Tests = append(report.Tests, test)
	}
	s.Add(contracts.Check{ID: "test", Tests: true, Required: true}, contracts.Evidence{Report: report})
	return s
}

// Numbers in these names stand for pointers, which differ in every run.
func TestWhatCountsAsProof(t *testing.T) {
	for _, c := range []struct {
		name                      string
		base, candidate, newTests string
		unproving, flaky          []string
		fixed, witnesses          []string
	}{
		{name: "a failing test passes", base: "!T", candidate: "T", fixed: []string{"T"}},
		{name: "it was edited under a waiver", base: "!T", candidate: "T", unproving: []string{"T"}},
		{name: "it is flaky", base: "!T", candidate: "T", flaky: []string{"T"}},
		{name: "a new test fails on the base", base: "S", candidate: "S T", newTests: "S !T", witnesses: []string{"T"}},
		{name: "a new test passes on the base", base: "S", candidate: "S T", newTests: "S T"},
		{name: "a new case fails on the base", base: "T T/1", candidate: "T T/3 T/a", newTests: "!T T/4 !T/a", witnesses: []string{"T/a"}},
		{
			name:      "its holder speaks for a case with no lasting name",
			base:      "T T/1",
			candidate: "T T/3 T/4 T/4/a",
			newTests:  "!T T/5 !T/6 !T/6/a",
			witnesses: []string{"T"},
		},
		{name: "an edit renamed the case", base: "T T/a", candidate: "T T/b", newTests: "!T !T/b", unproving: []string{"T/b"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			trees := compare.Trees{
				Standing:  survey.Standing{Base: ran(c.base), Flaky: c.flaky},
				Candidate: ran(c.candidate),
				NewTests:  ran(c.newTests),
			}
			found := proofOf(contracts.Spec{}, trees, c.unproving)
			assert.Equal(t, c.fixed, found.fixed)
			assert.Equal(t, c.witnesses, found.witnesses)
		})
	}
}
