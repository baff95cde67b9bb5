// Package sense helps a sensor to read output that it cannot trust, in bounded memory.
//
// A sensor is the code that runs a check's command and turns its output into a report. That command runs a candidate's code,
// so it may print anything, and any amount. [Lines] and [Document] take the output in, and a [Report] collects what it says:
//
//	var report sense.Report
//	lines := &sense.Lines{Take: func(line []byte) { /* Call report.Find or report.Record. */ }}
//	out, err := site.Run(ctx, domain.Command{Argv: check.Command, Dir: check.Dir, Stdout: lines})
//	lines.Flush()
//	report.Explain(out, check.FailureClass)
//	return report.Done(err)
//
// Output that is past a limit, or that cannot be read, is a failure of the tree and never a pass.
package sense

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// The limits on what one check may report.
const (
	MaxLine        = 4 << 20
	MaxDocument    = 32 << 20
	MaxDiagnostics = 10_000
	MaxTests       = contracts.MaxTests
	MaxText        = 4 << 10
)

// ErrTooMuch ends a check whose findings are past a limit. It is the tree's failure.
const ErrTooMuch = domain.Interruption("reported more than can be read: the limits are 10,000 findings, 100,000 tests and 32 MiB")

// Report gathers a check's findings within the limits.
type Report struct {
	contracts.Report

	// testIndex maps a test's id to its place in Tests.
	testIndex map[string]int
	// size counts the bytes of text that the report has been offered.
	size int
	// full says that a limit has been passed.
	full bool
}

// escape matches what a program says to a terminal: a colour or a move of the cursor, a title or a link, and a choice of character set.
var escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(\x07|\x1b\\)|[()][0-9A-B])`)

// Plain returns a program's output without the codes that are meant for a terminal.
func Plain(output string) string { return escape.ReplaceAllString(output, "") }

// Text returns a tool's words without colours, cut to MaxText.
func Text(text string) string {
	return strings.TrimSpace(Plain(clip.Middle(text, MaxText)))
}

// charge counts the texts of one more entry, for a list that has count of its limit, and marks the report as full if they do not fit.
func (r *Report) charge(count, limit int, texts ...string) {
	for _, text := range texts {
		r.size += len(text)
	}
	if count >= limit || r.size > MaxDocument {
		r.full = true
	}
}

// Full reports whether the report is past its limits, and takes no more.
func (r *Report) Full() bool { return r.full }

// Find adds a diagnostic.
func (r *Report) Find(d contracts.Diagnostic) {
	d.Message = Text(d.Message)
	d.Detail = Text(d.Detail)
	r.charge(len(r.Diagnostics), MaxDiagnostics, d.Message, d.Detail, d.Path, d.Unit)
	if !r.full {
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

// Test returns the test with an id, or nil. The pointer is valid only until the next test is added.
func (r *Report) Test(id string) *contracts.Test {
	if i, known := r.testIndex[id]; known {
		return &r.Tests[i]
	}
	return nil
}

// precedence says which status stands when one test has several results. The higher one does.
var precedence = map[contracts.Status]int{contracts.Blocked: 1, contracts.Skipped: 2, contracts.Passed: 3, contracts.Failed: 4}

// Record adds a test's result. If the test has one already, a failure outweighs a pass, and a pass outweighs a skip.
// Only a failure keeps its output.
func (r *Report) Record(t contracts.Test) {
	t.Output = Text(t.Output)
	if t.Status != contracts.Failed {
		t.Output = ""
	}
	known := r.Test(t.ID)
	if known != nil && precedence[t.Status] <= precedence[known.Status] {
		return
	}
	r.charge(len(r.Tests), MaxTests, t.ID, t.Output, t.Parent, t.Path)
	if r.full {
		return
	}
	if known != nil {
		*known = t
		return
	}
	if r.testIndex == nil {
		r.testIndex = map[string]int{}
	}
	r.testIndex[t.ID] = len(r.Tests)
	r.Tests = append(r.Tests, t)
}

// Unreadable adds a finding and marks the report as Dark: the check saw nothing. Output that cannot be read must never pass.
func (r *Report) Unreadable(class, why, output string) {
	r.Dark = true
	r.Find(contracts.Diagnostic{Class: class, Message: why, Detail: output})
}

// Explain makes sure that a command which failed leaves a finding. If the report shows no cause, it adds one of the given class.
func (r *Report) Explain(out domain.Output, class string) {
	if out.ExitCode == 0 || r.showsFailure() {
		return
	}
	// The tests that did report still count.
	r.Dark = len(r.Tests) == 0
	message := fmt.Sprint("the command exited with status ", out.ExitCode)
	r.Find(contracts.Diagnostic{Class: class, Message: message, Detail: out.Stdout + out.Stderr})
}

// showsFailure reports whether the report has a diagnostic, a blocked unit or a failed test.
func (r *Report) showsFailure() bool {
	hasBlockedUnit := slices.ContainsFunc(r.Units, func(unit contracts.Unit) bool { return unit.BlockedAt > 0 })
	hasFailedTest := slices.ContainsFunc(r.Tests, func(test contracts.Test) bool { return test.Status == contracts.Failed })
	return len(r.Diagnostics) > 0 || hasBlockedUnit || hasFailedTest
}

// Done returns the report and the check's error, as Measure must. A report that is full gets ErrTooMuch, unless there is an error already.
func (r *Report) Done(err error) (contracts.Report, error) {
	if r.full && err == nil {
		err = ErrTooMuch
	}
	return r.Report, err
}

// Plant is a test that Pawl adds to a unit, and that must fail. If it does not, the
// candidate has rigged the runner. Its name is random, so that no code can make an exception for it.
type Plant struct{ Name, Unit string }

// NewPlant returns a plant whose name is an identifier in lower case.
func NewPlant(unit string) Plant {
	return Plant{Name: "z" + strings.ToLower(rand.Text()[:12]), Unit: unit}
}

// Mark marks the tests that have a plant's name, and adds those that did not report.
func (r *Report) Mark(plants []Plant) {
	for _, plant := range plants {
		found := false
		for i, t := range r.Tests {
			if strings.Contains(t.ID, plant.Name) {
				r.Tests[i].Planted = true
				found = true
			}
		}
		if !found {
			r.Record(contracts.Test{ID: plant.Name, Unit: plant.Unit, Status: contracts.Skipped, Unreported: true, Planted: true})
		}
	}
}

// Missing returns the error of a check whose tool is not there. A linter or an advisory
// check is passed over, and the gate lists it among what was not measured.
func (r *Report) Missing(check contracts.Check, remedy string) error {
	if check.Required && !check.Linter {
		return fmt.Errorf("%s cannot run: %s", check.ID, remedy)
	}
	r.Report = contracts.Report{Unavailable: remedy}
	return nil
}

// Omit says that a suite, or a part of the test command, did not run.
func (r *Report) Omit(subject, detail string) {
	omission := contracts.Omission{Subject: Text(subject), Detail: Text(detail)}
	if slices.Contains(r.Omitted, omission) {
		return
	}
	r.charge(len(r.Omitted), MaxDiagnostics, omission.Subject, omission.Detail)
	if !r.full {
		r.Omitted = append(r.Omitted, omission)
	}
}
