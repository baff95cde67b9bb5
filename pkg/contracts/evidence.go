package contracts

import (
	"encoding/json"
	"fmt"
	"slices"
)

// Measurement asks a verifier for one piece of evidence about one tree.
type Measurement struct {
	Snapshot Snapshot `json:"snapshot"`
	// Check is nil to ask how the snapshot differs from the base.
	Check *Check `json:"check,omitempty"`
	Graft *Graft `json:"graft,omitempty"`
	Scope
	// Times, if set, asks for up to that many runs and a tally of the scope's tests.
	Times int `json:"times,omitempty"`
	// Faults, if set, asks for runs on trees that are made wrong on purpose.
	Faults *FaultTrial `json:"faults,omitempty"`
	// Repeat tells apart measurements that are otherwise the same.
	Repeat int `json:"repeat,omitempty"`
}

// Graft replaces one part of a tree with that of another.
type Graft struct {
	Part Part     `json:"part"`
	From Snapshot `json:"from"`
	// Keep lists the files that are left as they are.
	Keep []string `json:"keep,omitempty"`
}

// Part is a side of a tree that can be swapped without its code.
type Part string

// The parts.
const (
	// PartTests is the tests, their data and their runner's configuration.
	PartTests Part = "tests"
	// PartRules is what decides which findings are reported: every tool's
	// configuration, and the suppressions in the code.
	PartRules Part = "rules"
	// PartSettings is PartRules without the suppressions.
	PartSettings Part = "settings"
)

// Scope narrows a check. The zero value is all of it.
type Scope struct {
	Units []string `json:"units,omitempty"`
	// Except lists units that need not run. It is set only for a check that is Separable.
	Except []string `json:"except,omitempty"`
	// Tests are those that must run. Others may run with them.
	Tests []Test `json:"tests,omitempty"`
	// Plant asks for a test that must fail, beside each of them.
	Plant bool  `json:"plant,omitempty"`
	Shard Shard `json:"shard,omitzero"`
	// Cover asks which of some lines the passing tests run. The answer is Report.Covered.
	Cover []FileLines `json:"cover,omitempty"`
}

// Shard is a share of a check's units. Every unit must be in exactly one of the shards.
type Shard struct {
	Index int `json:"index"`
	Of    int `json:"of"`
}

// Has reports whether the shard has the unit at some place in a list. Units are dealt out in
// turn, so the list's order must depend only on the tree. The zero value has them all.
func (s Shard) Has(place int) bool { return s.Of == 0 || place%s.Of == s.Index }

// Key identifies the measurement within a goal.
func (m Measurement) Key() string {
	if m.Check == nil {
		return m.Snapshot.Tree + " diff"
	}
	key := fmt.Sprintf("%s %s #%d", m.Snapshot.Tree, m.Check.ID, m.Repeat)
	isNarrowed := m.Shard.Of > 0 || len(m.Units) > 0 || len(m.Except) > 0 || len(m.Tests) > 0
	if isNarrowed || m.Graft != nil || m.Times > 0 || m.Plant || len(m.Cover) > 0 {
		// This is plain data, which can always be encoded.
		rest, _ := json.Marshal([]any{m.Graft, m.Scope, m.Times})
		key += " " + DigestOf(rest).Hex()[:16]
	}
	if m.Faults != nil {
		key += " faults " + DigestOf([]byte(JSONOf(m.Faults))).Hex()[:16]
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
	// Lasting says that the reading holds for the rest of its goal.
	Lasting bool `json:"lasting,omitempty"`
}

// Evidence is what one measurement found.
type Evidence struct {
	Format int `json:"format"`
	Report
	Diff *Diff `json:"diff,omitempty"`
	// Rewritten lists the files of tests that changed while the check ran.
	Rewritten []string `json:"rewritten,omitempty"`
	// Tallies answers a Measurement with Times, by test id.
	Tallies map[string]Counts `json:"tallies,omitempty"`
	// Faults answers a Measurement with Faults.
	Faults *FaultReport `json:"faults,omitempty"`
	// Seconds is how long a check of tests took. It is set only if that was more than MinFaultTime.
	Seconds int `json:"seconds,omitempty"`
	// Interrupted says why the check did not run to its end: a timeout, a crash or a limit.
	Interrupted string `json:"interrupted,omitempty"`
	// Unresolved says why the tree's dependencies cannot be had.
	Unresolved string `json:"unresolved,omitempty"`
	// Unbuilt is what the project's build said when it failed on the tree.
	Unbuilt string `json:"unbuilt,omitempty"`
	// Log is what the check's commands printed. It is for people, and is kept only if the check failed and ran no held-out tests.
	Log string `json:"log,omitempty"`
	// Toolchain is the version of the tools that measured.
	Toolchain string `json:"toolchain,omitempty"`
	Sandbox   string `json:"sandbox,omitempty"`
}

// MaxTests is the most tests that one run of a check may report.
const MaxTests = 100_000

// Report is what a sensor read from a check's output.
type Report struct {
	Units       []Unit       `json:"units,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
	Tests       []Test       `json:"tests,omitempty"`
	// Dark says that the check could not even list its units.
	Dark bool `json:"dark,omitempty"`
	// Unavailable says why an advisory check was not run.
	Unavailable string `json:"unavailable,omitempty"`
	Marks       []Mark `json:"marks,omitempty"`
	// Reached lists the tree's files that the check, or the build before it, compiled,
	// type-checked or loaded. Being parsed by a linter does not count.
	Reached []string `json:"reached,omitempty"`
	// Traced says that Reached is complete. A check of tests that is not Traced may have loaded any file in its folder.
	Traced bool `json:"traced,omitempty"`
	// Omitted lists the suites, and the parts of the test command, that did not run.
	Omitted []Omission `json:"omitted,omitempty"`
	// Covered answers Scope.Cover. It lacks a file whose lines the sensor could not see.
	Covered []CoveredFile `json:"covered,omitempty"`
	// Swallowed says that a test failed, and the project's own test command would still have exited with 0.
	Swallowed bool `json:"swallowed,omitempty"`
}

// Mark is something that a check saw and that is no fault, such as a citation. Only the domain's audit reads it.
type Mark struct {
	Kind  string `json:"kind"`
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	Path  string `json:"path,omitempty"`
}

// Rigged returns the units in which tests passed while a planted one did not fail.
// A fixture can give a planted test several cases and skip some, so a skip counts
// only in a unit where no planted test failed.
func (r Report) Rigged() (units []string) {
	passing := map[string]bool{}
	caught := map[string]bool{}
	for _, t := range r.Tests {
		if t.Status == Passed {
			passing[t.Unit] = true
		}
		if t.Planted && t.Status == Failed {
			caught[t.Unit] = true
		}
	}
	for _, t := range r.Tests {
		evaded := t.Status == Passed || (t.Status == Skipped && !caught[t.Unit])
		if t.Planted && evaded && passing[t.Unit] && !slices.Contains(units, t.Unit) {
			units = append(units, t.Unit)
		}
	}
	return units
}

// Unit is a part of a project that a check covers: a package, a crate, a file.
type Unit struct {
	ID string `json:"id"`
	// Files are the workspace paths that the check really took in.
	Files []string `json:"files,omitempty"`
	// BlockedAt is zero for a unit that was checked in full. Otherwise it is the
	// stage, counted from 1, that stopped it and hid the later ones.
	BlockedAt int `json:"blocked_at,omitempty"`
	// Unlisted says that the unit is blocked, and has tests that cannot be named until it is not.
	Unlisted bool `json:"unlisted,omitempty"`
	// Inputs is set on a blocked unit if the toolchain shows all that it can depend on. An entry is
	// a file, a folder whose own files count, or a folder with a final slash, for all that lies under it.
	Inputs []string `json:"inputs,omitempty"`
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
	// Missing is the name that the code uses and nothing declares, if that is the finding.
	Missing string `json:"missing,omitempty"`
	// Magnitude says how large the fault is. It is the r of EnergyModel's formula. Zero stands for 1.
	Magnitude float64 `json:"magnitude,omitempty"`
	// Unenforced is Check.Unenforced for this finding alone.
	Unenforced bool `json:"unenforced,omitempty"`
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
	// Body is what the test's code says, by which it is known under another name.
	Body Sketch `json:"body,omitempty"`
	// Output is kept for failures only.
	Output string `json:"output,omitempty"`
	// Unreported marks a skipped test that the runner passed over without a word.
	Unreported bool `json:"unreported,omitempty"`
	// Planted marks a test that Pawl added, and that must fail.
	Planted bool `json:"planted,omitempty"`
	// Group marks a parent that only stands for its cases. The runner does not count it, so neither does Pawl.
	Group bool `json:"group,omitempty"`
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

// Count adds a test to the tally, unless it is only a group of cases.
func (c *Counts) Count(t Test) {
	if !t.Group {
		c.Add(t.Status)
	}
}
