package contracts

import (
	"slices"
	"time"
)

// MinFaultTime is the least time that a FaultTrial is given by default.
const MinFaultTime = 30 * time.Second

// FaultTrial asks a verifier to make a tree wrong on purpose, in one way after another, and to say which tests notice.
// The domain chooses the faults, and chooses the same ones every time.
type FaultTrial struct {
	Aim FaultAim `json:"aim"`
	// Subjects are the tests that the faults are chosen for.
	Subjects []Subject `json:"subjects"`
	// Failing lists the candidate's tests that fail with no fault.
	Failing []string `json:"failing,omitempty"`
	// Time bounds the trial. A run that has begun may end after it.
	Time Duration `json:"time"`
}

// Subject is a test that faults are chosen for.
type Subject struct {
	Test
	// Failure is what the test printed when it failed without the change, and FailedLine is the line that it started on then.
	Failure    string `json:"failure,omitempty"`
	FailedLine int    `json:"failed_line,omitempty"`
}

// FaultAim says what a trial is to show.
type FaultAim string

// The aims.
const (
	// AtOldTests plants faults in the code that some of the base's tests use. The measurement's scope
	// names the candidate's tests that should catch them. What those miss, the base's are tried on.
	AtOldTests FaultAim = "old_tests"
	// AtNewAPI plants faults in the new declarations that some new tests name.
	AtNewAPI FaultAim = "new_api"
	// AtExpectations gives a wrong expected value to the assertions that failed without the change.
	AtExpectations FaultAim = "expectations"
	// AtAssertions plants a trap before each of those assertions.
	AtAssertions FaultAim = "assertions"
)

// FaultReport is what came of a FaultTrial.
type FaultReport struct {
	Tried []TriedFault `json:"tried,omitempty"`
	// Untried counts the faults for which there was no time.
	Untried int `json:"untried,omitempty"`
	// Exempt lists the subjects for which the trial can show nothing.
	Exempt []string `json:"exempt,omitempty"`
}

// WasCaughtBy reports whether a test noticed any of the faults.
func (r FaultReport) WasCaughtBy(test string) bool {
	return slices.ContainsFunc(r.Tried, func(f TriedFault) bool { return slices.Contains(f.CaughtBy, test) })
}

// WasMissedBy reports whether a test passed with every fault that was tried for it, and there was one.
func (r FaultReport) WasMissedBy(test string) bool {
	return !r.WasCaughtBy(test) && slices.ContainsFunc(r.Tried, func(f TriedFault) bool { return slices.Contains(f.For, test) })
}

// TriedFault is one fault with which the code still built.
type TriedFault struct {
	// Detail says where the fault is and what it is, as in "tax.py:7 has - for +".
	Detail string `json:"detail"`
	// For lists the subjects that the fault was chosen for.
	For []string `json:"for,omitempty"`
	// CaughtBy lists the candidate's tests that did not pass with the fault. If there are none, OldCaughtBy lists the base's.
	CaughtBy    []string `json:"caught_by,omitempty"`
	OldCaughtBy []string `json:"old_caught_by,omitempty"`
}
