package compare

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// A case's name can differ from one run to the next, because it holds a pointer or the time,
// or because it was tidied. So the cases that only an older run has are set against those that
// only the candidate has, under the same test, and none is lost if as many still run and pass.

// Family is a survey with the cases of each test at hand.
type Family struct {
	survey.Survey
	// Cases holds each test's own cases, by the test's id.
	Cases map[string][]contracts.Test
}

// FamilyOf sorts a survey's cases under their tests.
func FamilyOf(s survey.Survey) Family {
	f := Family{Survey: s, Cases: map[string][]contracts.Test{}}
	for _, t := range s.SortedTests() {
		if t.Parent != "" {
			f.Cases[t.Parent] = append(f.Cases[t.Parent], t)
		}
	}
	return f
}

// CasesNotIn returns those of a test's own cases that another run lacks.
func (f Family) CasesNotIn(other Family, test string) []contracts.Test {
	return lists.Without(f.Cases[test], func(t contracts.Test) bool { return other.Has(t.ID) })
}

// Tally counts some cases, and all that is nested in them.
type Tally struct {
	// Outermost counts the cases themselves.
	Outermost contracts.Counts
	// Innermost counts those at any depth that have no cases of their own.
	Innermost contracts.Counts
	// All counts every one.
	All contracts.Counts
}

// Tally counts some of the family's cases.
func (f Family) Tally(cases []contracts.Test) (tally Tally) {
	for _, t := range cases {
		tally.Outermost.Add(t.Status)
		f.count(t, &tally)
	}
	return tally
}

func (f Family) count(t contracts.Test, tally *Tally) {
	tally.All.Add(t.Status)
	if len(f.Cases[t.ID]) == 0 {
		tally.Innermost.Add(t.Status)
	}
	for _, inner := range f.Cases[t.ID] {
		f.count(inner, tally)
	}
}

// Replaces reports whether some new cases can be some old ones under other names.
func (now Tally) Replaces(before Tally) bool {
	// A case that loses its last inner case becomes an innermost one itself, which only the count of all
	// shows. That count also falls when inner cases are moved out of their group, and then none is lost.
	isFlattened := ranCount(now.Outermost) > ranCount(before.Outermost)
	// A new skip could be any of the old cases, whatever was added beside it.
	skipsMore := now.All.Skipped > before.All.Skipped
	return KeepsAsMany(before.Innermost, now.Innermost) && (isFlattened || KeepsAsMany(before.All, now.All)) && !skipsMore
}

// KeepsAsMany reports whether at least as many tests run as before, and at least as many pass.
func KeepsAsMany(before, now contracts.Counts) bool {
	return now.Passed >= before.Passed && ranCount(now) >= ranCount(before)
}

func ranCount(c contracts.Counts) int { return c.Passed + c.Failed }
