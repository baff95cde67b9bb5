// Package sense helps a sensor to read output that it cannot trust, in bounded memory.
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
	MaxTests       = 100_000
	MaxText        = 4 << 10
)

// ErrTooMuch ends a check whose findings are past a limit. It is the tree's failure.
const ErrTooMuch = domain.Interruption("reported more than can be read: the limits are 10,000 findings, 100,000 tests and 32 MiB")

// Report gathers a check's findings within the limits.
type Report struct {
	contracts.Report

	tests map[string]int
	size  int
	over  bool
}

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// Text returns a tool's words without colours, cut to MaxText.
func Text(text string) string {
	return strings.TrimSpace(colour.ReplaceAllString(clip.Middle(text, MaxText), ""))
}

func (r *Report) admits(count, limit int, texts ...string) bool {
	for _, text := range texts {
		r.size += len(text)
	}
	r.over = r.over || count >= limit || r.size > MaxDocument
	return !r.over
}

// Full reports whether the report is past its limits, and takes no more.
func (r *Report) Full() bool { return r.over }

// Find adds a diagnostic.
func (r *Report) Find(d contracts.Diagnostic) {
	d.Message = Text(d.Message)
	d.Detail = Text(d.Detail)
	if r.admits(len(r.Diagnostics), MaxDiagnostics, d.Message, d.Detail, d.Path, d.Unit) {
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

// Test returns the test with an id, or nil. It is good until the next one is added.
func (r *Report) Test(id string) *contracts.Test {
	if i, known := r.tests[id]; known {
		return &r.Tests[i]
	}
	return nil
}

var precedence = map[contracts.Status]int{contracts.Blocked: 1, contracts.Skipped: 2, contracts.Passed: 3, contracts.Failed: 4}

// Record adds a test's result. If the test has one already, a failure stands, and else a pass.
func (r *Report) Record(t contracts.Test) {
	t.Output = Text(t.Output)
	if t.Status != contracts.Failed {
		t.Output = ""
	}
	known := r.Test(t.ID)
	switch {
	case known != nil && precedence[t.Status] <= precedence[known.Status]:
	case !r.admits(len(r.Tests), MaxTests, t.ID, t.Output, t.Parent, t.Path):
	case known != nil:
		*known = t
	default:
		if r.tests == nil {
			r.tests = map[string]int{}
		}
		r.tests[t.ID] = len(r.Tests)
		r.Tests = append(r.Tests, t)
	}
}

// Unreadable makes the check dark, so that output which cannot be read never passes.
func (r *Report) Unreadable(class, why, output string) {
	r.Dark = true
	r.Find(contracts.Diagnostic{Class: class, Message: why, Detail: output})
}

// Explain makes sure that a command which failed leaves a finding.
func (r *Report) Explain(out domain.Output, class string) {
	explained := out.ExitCode == 0 || len(r.Diagnostics) > 0
	for _, unit := range r.Units {
		explained = explained || unit.BlockedAt > 0
	}
	for _, test := range r.Tests {
		explained = explained || test.Status == contracts.Failed
	}
	if !explained {
		// The tests that did report still count.
		r.Dark = len(r.Tests) == 0
		r.Find(contracts.Diagnostic{Class: class, Message: fmt.Sprint("the command exited with status ", out.ExitCode), Detail: out.Stdout + out.Stderr})
	}
}

// Done returns the report and the check's error.
func (r *Report) Done(err error) (contracts.Report, error) {
	if r.over && err == nil {
		err = ErrTooMuch
	}
	return r.Report, err
}

// Plant is a test that was added to a unit and must fail. Its name cannot be foreseen.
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
	if r.admits(len(r.Omitted), MaxDiagnostics, omission.Subject, omission.Detail) {
		r.Omitted = append(r.Omitted, omission)
	}
}
