// Package rules holds the reasons for which the gate rejects a candidate whatever its energy.
//
// A rule is a Rule value in a file of its own, with a table test beside it. It reads a
// compare.Comparison, and returns a Report of what it found. To add a veto, copy rewriting.go
// and its test, and add the new rule to FirstRun below. Waivers, flaky tests, places in
// files and the advice to the author are handled here, once for all rules.
//
// Then make two choices. The Kind decides what the author is advised to do, so take the one whose advice fits (advice.go).
// The Waiver decides what lifts the veto: accuseTest is for a fault in the tests, and add takes any other Fault.
// A rule about files reads c.Diff.Changes. One about results reads the surveys, such as c.Candidate.
package rules

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
)

// FirstRun lists the rules that one run of each check settles, in the order in which their vetoes are shown.
// A candidate that breaks one of them is not worth the time that trials take.
var FirstRun = []Rule{
	barrier,
	darkness,
	lostTests,
	unreadTests,
	silencing,
	loosening,
	rewriting,
	audit,
}

// AfterTrials lists the rules that must wait for the trials, because they read them or must not accuse a flaky test.
var AfterTrials = []Rule{
	rigging,
	disarming,
	instability,
	regression,
	changedTests,
	changedCases,
	weakening,
	newFields,
	darkOriginals,
	objection,
}

// Rule is one reason to veto a candidate.
type Rule struct {
	// Kind is that of the rule's vetoes. A rule that only withholds proof has none.
	Kind contracts.VetoKind
	// Doc says what the rule forbids, in sentences for a user. From it, make docs writes the manual's table of vetoes.
	Doc string
	// Check must be pure.
	Check func(compare.Comparison) Report
}

// Report is what one rule found. The zero value has nothing against the candidate.
type Report struct {
	Faults []Fault
	// Vetoes is for those that come ready-made, as a domain's own do. Nothing waives them.
	Vetoes []contracts.Veto
	// Unproving lists the tests and the residuals whose passing or mending must earn the candidate no credit.
	Unproving []string
	// Notes go into the result.
	Notes []string
}

// Fault becomes a veto, unless the user has waived it.
type Fault struct {
	// Subject is a test, a file, a unit or a check, and Detail finishes the sentence that starts with it.
	Subject, Detail string
	// Waiver says which of the user's options can lift the veto. With the zero value, none can.
	Waiver Waiver
	// Kind is set only where it differs from the rule's.
	Kind contracts.VetoKind
}

// Waiver is an option with which a user lets a fault stand.
type Waiver int

// The waivers.
const (
	NoWaiver Waiver = iota
	// AllowTestChange lifts the veto if one of its patterns matches the subject, or a test that holds it.
	AllowTestChange
	// AllowPath lifts the veto if one of its globs matches the subject.
	AllowPath
)

func (r *Report) add(fault Fault) { r.Faults = append(r.Faults, fault) }

// accuseTest adds a fault that is about a test, which --allow-test-change can waive.
func (r *Report) accuseTest(subject, detail string) {
	r.add(Fault{Subject: subject, Detail: detail, Waiver: AllowTestChange})
}

func (r *Report) note(text string) { r.Notes = append(r.Notes, text) }

// withholdProof keeps a test or a residual from counting as a fix or a witness.
func (r *Report) withholdProof(id string) { r.Unproving = append(r.Unproving, id) }
