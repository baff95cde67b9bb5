package contracts

import (
	"fmt"
	"strings"
)

// Measurement asks a verifier for one piece of evidence about one tree.
type Measurement struct {
	Snapshot Snapshot `json:"snapshot"`
	// Check is nil to ask how the snapshot differs from the base.
	Check *Check `json:"check,omitempty"`
	// TestsFrom, when set, is the snapshot whose test files replace this one's.
	TestsFrom *Snapshot `json:"tests_from,omitempty"`
	// Units narrows the check. Empty means all of them.
	Units []string `json:"units,omitempty"`
	// Repeat tells apart runs that are otherwise the same.
	Repeat int `json:"repeat,omitempty"`
}

// Key identifies the measurement within a goal.
func (m Measurement) Key() string {
	if m.Check == nil {
		return m.Snapshot.Tree + " diff"
	}
	key := fmt.Sprintf("%s %s #%d", m.Snapshot.Tree, m.Check.ID, m.Repeat)
	if m.TestsFrom != nil {
		key += " tests from " + m.TestsFrom.Tree
	}
	if len(m.Units) > 0 {
		key += " units " + DigestOf([]byte(strings.Join(m.Units, "\n"))).Hex()[:16]
	}
	return key
}

// Reading points to stored Evidence, with enough of it to show progress.
type Reading struct {
	Evidence    Digest   `json:"evidence"`
	Diagnostics int      `json:"diagnostics,omitempty"`
	Blocked     int      `json:"blocked_units,omitempty"`
	Tests       Counts   `json:"tests,omitzero"`
	Took        Duration `json:"took,omitempty"`
	Cached      bool     `json:"cached,omitempty"`
}

// Evidence is what one measurement found.
type Evidence struct {
	Format int `json:"format"`
	Report
	Diff *Diff `json:"diff,omitempty"`
	// Interrupted says why the check did not run to its end: a timeout, a crash or a limit.
	Interrupted string `json:"interrupted,omitempty"`
	// Unresolved says why the tree's dependencies cannot be had.
	Unresolved string `json:"unresolved,omitempty"`
	// Toolchain is the version of the tools that measured.
	Toolchain string `json:"toolchain,omitempty"`
	Sandbox   string `json:"sandbox,omitempty"`
}

// Report is what a sensor read from a check's output.
type Report struct {
	Units       []Unit       `json:"units,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	Tests       []Test       `json:"tests,omitempty"`
	// Dark says that the check could not even list its units.
	Dark bool `json:"dark,omitempty"`
}

// Unit is a part of a project that a check covers: a package, a crate, a file.
type Unit struct {
	ID string `json:"id"`
	// Files are the workspace paths that the check really took in.
	Files []string `json:"files,omitempty"`
	// BlockedAt is zero for a unit that was checked in full. Otherwise it is the
	// stage, counted from 1, that stopped it and hid the later ones.
	BlockedAt int `json:"blocked_at,omitempty"`
}

// Diagnostic is one finding of a compiler, linter or formatter.
type Diagnostic struct {
	Class string `json:"class"`
	Unit  string `json:"unit,omitempty"`
	Path  string `json:"path,omitempty"`
	Line  int    `json:"line,omitempty"`
	// Symbol is the declaration that holds the finding.
	Symbol string `json:"symbol,omitempty"`
	// Message is part of the residual's identity, so it holds no line number.
	Message string `json:"message"`
	Detail  string `json:"detail,omitempty"`
	// Magnitude is r. Zero stands for 1.
	Magnitude float64 `json:"magnitude,omitempty"`
}

// Test is one test's result.
type Test struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	Unit   string `json:"unit,omitempty"`
	// Parent is the id of the test that this one is a case of.
	Parent string `json:"parent,omitempty"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Symbol string `json:"symbol,omitempty"`
	// Body is a digest of the test's code, by which it is known under another name.
	Body string `json:"body,omitempty"`
	// Output is kept for failures only.
	Output string `json:"output,omitempty"`
	// Unreported marks a skipped test that the runner passed over without a word.
	Unreported bool `json:"unreported,omitempty"`
}

// Status is how a test ended.
type Status string

// The statuses. A blocked test exists but was not reached.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Blocked Status = "blocked"
)

// Counts tallies tests by status.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	Blocked int `json:"blocked"`
}

// Add counts one test.
func (c *Counts) Add(status Status) {
	switch status {
	case Passed:
		c.Passed++
	case Failed:
		c.Failed++
	case Skipped:
		c.Skipped++
	case Blocked:
		c.Blocked++
	}
}

// Diff is how a candidate differs from the base.
type Diff struct {
	Changes []Change `json:"changes,omitempty"`
	// Checks are the stock checks of the projects that the candidate adds.
	Checks   []Check  `json:"checks,omitempty"`
	Breaches []Breach `json:"breaches,omitempty"`
}

// Change is one file that differs.
type Change struct {
	Path  string `json:"path"`
	Added bool   `json:"added,omitempty"`
	// Test says that the file is a test, or belongs to one.
	Test bool `json:"test,omitempty"`
	Review
}

// Review is what a domain can tell from the two versions of a file.
type Review struct {
	// Removed lists the declarations that the file no longer has.
	Removed []string `json:"removed,omitempty"`
	// Cosmetic says that the edit touched only layout, comments, imports or brackets.
	Cosmetic bool `json:"cosmetic,omitempty"`
}

// Breach is a change that the domain's safety barrier forbids.
type Breach struct {
	Path   string `json:"path"`
	Detail string `json:"detail"`
	// Protected says that the path is the objection, which a waiver can lift.
	Protected bool `json:"protected,omitempty"`
}
