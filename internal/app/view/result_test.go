package view

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// shown returns a result as a terminal of some width shows it.
func shown(r contracts.Result, width int) string {
	var text strings.Builder
	Screen{Writer: &text, Width: func() int { return width }}.Result(r, Report{Program: "pawl"})
	return text.String()
}

func withApproval(changes ...contracts.TestChange) contracts.Result {
	approval := &contracts.Approval{Digest: "0123456789abcdef", Changes: changes}
	return contracts.Result{ID: "g", Outcome: contracts.Rejected, Ended: time.Unix(1, 0), Approval: approval}
}

func TestExpectationsStandSideBySideWhereTheyFit(t *testing.T) {
	r := withApproval(contracts.TestChange{
		Kind:    contracts.TestChanged,
		Subject: "TestTax",
		Path:    "tax_test.go",
		Line:    7,
		Before:  "\tif tax != 15 {\n\t\tfail(\"税\")\n",
		After:   "\tif tax != 16 {\n",
	})
	assert.Contains(t, shown(r, 80), `
To approve test_changed: TestTax (tax_test.go:7)
             - if tax != 15 { │ + if tax != 16 {
             -     fail("税") │
`)
	assert.Contains(t, shown(r, 40), `
             - if tax != 15 {
             -     fail("税")
             + if tax != 16 {
`)
	assert.Contains(t, shown(r, 80), "pawl approve g")

	r.Ended = time.Time{}
	assert.NotContains(t, shown(r, 80), "pawl approve g", "an open goal may yet have another candidate")
}

func TestTestsThatShareAnEditShowItOnce(t *testing.T) {
	var changes []contracts.TestChange
	for i := range 40 {
		changes = append(changes, contracts.TestChange{Subject: fmt.Sprint("test", i), Line: i, Before: "old text", After: "new text"})
	}
	r := withApproval(append(changes, contracts.TestChange{Subject: "gone", Before: "assert kept"})...)
	r.Approval.Omitted = 2
	text := shown(r, 80)
	assert.Equal(t, 1, strings.Count(text, "old text"))
	assert.Contains(t, text, "and 37 more")
	assert.Contains(t, text, "- assert kept │ (nothing)")
	assert.Contains(t, text, "The digest also covers 2 changes")
}

func TestATestsTextCannotSteerTheTerminal(t *testing.T) {
	text := shown(withApproval(contracts.TestChange{Subject: "a\nNext", Before: "\x1b[2J\u202e", After: "x\r\nverified"}), 20)
	assert.NotContains(t, text, "\x1b")
	assert.NotContains(t, text, "\u202e")
	assert.Contains(t, text, "a Next")
	assert.Contains(t, text, "+ verified")
}

func TestManyVetoesOfOneKindHideNoOther(t *testing.T) {
	var r contracts.Result
	for i := range 40 {
		r.Vetoes = append(r.Vetoes,
			contracts.Veto{Kind: contracts.TestLost, Subject: fmt.Sprint("lost", i), Detail: "it is gone"},
			contracts.Veto{Kind: contracts.TestWeakened, Subject: fmt.Sprint("weak", i), Detail: fmt.Sprint("it misses fault ", i)})
	}
	r.Vetoes = append(r.Vetoes, contracts.Veto{Kind: contracts.Regression, Subject: "TestTax", Detail: "it fails now"})
	text := shown(r, 80)
	assert.Contains(t, text, "test_lost, 40 times: it is gone\n             lost0\n")
	assert.Contains(t, text, "test_weakened: weak0: it misses fault 0\n")
	assert.Contains(t, text, "regression: TestTax: it fails now\n")
}

func TestAResultSaysWhichChangedLinesRan(t *testing.T) {
	missed := []contracts.FileLines{{Path: "tax.py", Lines: []int{7, 40, 41, 42}}}
	for want, coverage := range map[string]*contracts.Coverage{
		"passing tests ran 10 of 14 changed lines\nNot run    tax.py:7, 40-42\n": {Changed: 14, Run: 10, Missed: missed},
		"passing tests ran every changed line (3 of 3)\nSpent":                   {Changed: 3, Run: 3},
		"no changed line is code that can run":                                   {},
		"not counted, since no changed line is code that Pawl can follow":        nil,
	} {
		r := contracts.Result{Findings: contracts.Findings{Files: []string{"tax.py"}, Coverage: coverage}}
		assert.Contains(t, shown(r, 80), "Coverage   "+want)
	}
	assert.NotContains(t, shown(contracts.Result{}, 80), "Coverage")
}

func TestOnlyTheEditedPartOfALongTestIsShown(t *testing.T) {
	edited := func(name string) contracts.TestChange {
		start := "def " + name + "\n" + strings.Repeat("step\n", 30)
		return contracts.TestChange{Subject: name, Before: start + "is 15\nend", After: start + "is 16\nend"}
	}
	assert.Contains(t, shown(withApproval(edited("a")), 80), `: a
               step  │   step
               step  │   step
             - is 15 │ + is 16
               end   │   end
`)
	assert.Equal(t, 1, strings.Count(shown(withApproval(edited("a"), edited("b")), 80), "- is 15 │ + is 16"))
}
