package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// Result is what some rules together make of a candidate.
type Result struct {
	Vetoes []contracts.Veto
	// Approvable lists those of the Vetoes that are about changes to tests, which a person may mean.
	Approvable []contracts.Veto
	// Waivers describes each veto that the user has lifted.
	Waivers []string
	// Waived lists the base's tests whose vetoes the user has lifted.
	Waived []contracts.Test
	// Unproving and Notes are those of the rules' reports. A waived test proves nothing either.
	Unproving []string
	Notes     []string
}

// Plus returns the sum of two results.
func (r Result) Plus(later Result) Result {
	return Result{
		Vetoes:     slices.Concat(r.Vetoes, later.Vetoes),
		Approvable: slices.Concat(r.Approvable, later.Approvable),
		Waivers:    slices.Concat(r.Waivers, later.Waivers),
		Waived:     slices.Concat(r.Waived, later.Waived),
		Unproving:  slices.Concat(r.Unproving, later.Unproving),
		Notes:      slices.Concat(r.Notes, later.Notes),
	}
}

var aboutTests = []contracts.VetoKind{contracts.TestLost, contracts.TestChanged, contracts.TestWeakened}

// IsApprovable reports whether an approval would lift every veto. It would if there is none.
func (r Result) IsApprovable() bool { return len(r.Vetoes) == len(r.Approvable) }

// Approved returns the result with a waiver in place of each veto that an approval lifts.
func (r Result) Approved(c compare.Comparison) Result {
	var lifted Result
	for _, veto := range r.Approvable {
		lifted.waiveTest(c, veto.Kind, veto.Subject)
	}
	r.Vetoes = lists.Without(r.Vetoes, func(veto contracts.Veto) bool { return slices.Contains(r.Approvable, veto) })
	r.Approvable = nil
	return r.Plus(lifted)
}

// waiveTest records a waiver. Neither the test nor what it has become proves anything then.
func (r *Result) waiveTest(c compare.Comparison, kind contracts.VetoKind, subject string) {
	r.Waivers = append(r.Waivers, fmt.Sprintf("%s: %s", kind, subject))
	r.Waived = append(r.Waived, c.Base.Tests[subject])
	r.Unproving = append(r.Unproving, subject)
	if c.Candidate.Has(subject) {
		return
	}
	for _, e := range c.EditsOf(subject).Of(contracts.OfTest) {
		for id, t := range c.Candidate.Tests {
			if e.Is.Holds(t) {
				r.Unproving = append(r.Unproving, id)
			}
		}
	}
}

// Apply checks some rules, and turns each fault into a veto or a waiver.
func Apply(rules []Rule, c compare.Comparison) (result Result) {
	mayChange := survey.Matching(c.Spec.Options.AllowTestChange)
	for _, rule := range rules {
		report := rule.Check(c)
		result.Vetoes = append(result.Vetoes, report.Vetoes...)
		result.Unproving = append(result.Unproving, report.Unproving...)
		result.Notes = append(result.Notes, report.Notes...)
		for _, fault := range report.Faults {
			fault.Kind = cmp.Or(fault.Kind, rule.Kind)
			switch {
			case fault.Waiver == AllowTestChange && fault.Kind != contracts.TestLost && c.IsFlaky(fault.Subject):
				// A flaky test's result shows nothing. Only its loss can be held against a candidate.
			case fault.Waiver == AllowTestChange && isUnderOnAnyTree(c, fault.Subject, mayChange):
				result.waiveTest(c, fault.Kind, fault.Subject)
			case fault.Waiver == AllowPath && isAllowedPath(c.Spec, fault.Subject):
				result.Waivers = append(result.Waivers, fmt.Sprintf("%s: %s", fault.Kind, fault.Subject))
			case fault.Waiver == AllowTestChange && slices.Contains(aboutTests, fault.Kind):
				result.Vetoes = append(result.Vetoes, vetoFor(c, fault))
				result.Approvable = append(result.Approvable, vetoFor(c, fault))
			default:
				result.Vetoes = append(result.Vetoes, vetoFor(c, fault))
			}
		}
	}
	return result
}

func isUnderOnAnyTree(c compare.Comparison, test string, matches survey.Matcher) bool {
	return c.Candidate.IsUnder(test, matches) || c.Checkpoint.IsUnder(test, matches) || c.OldTests.IsUnder(test, matches)
}

func isAllowedPath(spec contracts.Spec, path string) bool {
	return slices.ContainsFunc(spec.Options.AllowPath, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// vetoFor gives a fault the place of its subject, if that is a test or a changed file.
func vetoFor(c compare.Comparison, fault Fault) contracts.Veto {
	veto := contracts.Veto{Kind: fault.Kind, Subject: fault.Subject, Detail: fault.Detail}
	test := cmp.Or(c.Candidate.Tests[fault.Subject], c.Checkpoint.Tests[fault.Subject], c.OldTests.Tests[fault.Subject])
	veto.Path = test.Path
	veto.Line = test.Line
	if c.Changed(fault.Subject) {
		veto.Path = fault.Subject
	}
	return veto
}
