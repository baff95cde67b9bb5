package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// coverScene is a candidate on which the test T newly passes. Its sensor sees only a.go, where the lines below 10 are executable.
type coverScene struct {
	changes []contracts.Change
	// byTest are the lines that T runs, and bySuite those that the whole check runs.
	byTest, bySuite []int
	failedOnBase    bool
	withoutTests    bool
	alterCheck      func(*contracts.Check)
	alterEvidence   func(*contracts.Evidence)
}

func (s coverScene) answer(m contracts.Measurement) (e contracts.Evidence) {
	e.Tests = []contracts.Test{{ID: "T", Status: contracts.Passed}}
	run := s.bySuite
	if len(m.Tests) > 0 {
		run = s.byTest
	}
	for _, file := range m.Cover {
		if file.Path == "a.go" {
			executable := lists.Only(file.Lines, func(line int) bool { return line < 10 })
			e.Covered = append(e.Covered, contracts.CoveredFile{Path: file.Path, Executable: executable, Run: run})
		}
	}
	if s.alterEvidence != nil {
		s.alterEvidence(&e)
	}
	return e
}

// gather returns the coverage, and a description of each run that it took.
func (s coverScene) gather() (found coverage, runs []string) {
	check := contracts.Check{ID: "test", Dir: ".", Tests: true}
	if s.alterCheck != nil {
		s.alterCheck(&check)
	}
	trees := compare.Trees{Diff: contracts.Diff{Changes: s.changes}}
	tests := []contracts.Test{{ID: "T", Status: contracts.Passed}}
	trees.Candidate.Add(check, contracts.Evidence{Report: contracts.Report{Tests: tests}})
	if s.failedOnBase {
		trees.Standing = survey.Standing{Base: ran("!T")}
	}
	if s.withoutTests {
		tests = nil
	}
	have := map[string]contracts.Evidence{}
	for {
		evidence := &supply{have: have}
		found = gatherCoverage(Case{}, trees, tests, evidence)
		if !evidence.isShort() {
			return found, runs
		}
		for _, m := range evidence.needs() {
			have[m.Key()] = s.answer(m)
			runs = append(runs, fmt.Sprint(len(m.Tests), " named ", m.Cover))
		}
	}
}

func sourceChange(path string, lines ...int) []contracts.Change {
	return []contracts.Change{{Path: path, Review: contracts.Review{Source: true, Lines: lines}}}
}

func TestWhichTestsAreIdle(t *testing.T) {
	code := sourceChange("a.go", 1, 2)
	with := func(other contracts.Change) []contracts.Change { return lists.Plus(code, other) }
	deletion := []contracts.Change{{Path: "a.go", Review: contracts.Review{Source: true, Beside: []int{3}}}}
	imports := contracts.Change{Path: "b.go", Review: contracts.Review{Source: true, Reimported: true}}
	comments := []contracts.Change{{Path: "a.go", Review: contracts.Review{Source: true, Reimported: true, Cosmetic: true}}}
	const ranNone, cannotSee = "ran none", "cannot see"
	for _, c := range []struct {
		name   string
		scene  coverScene
		isIdle bool
		note   string
	}{
		{"it runs a changed line", coverScene{changes: code, byTest: []int{2}}, false, ""},
		{"only other tests do", coverScene{changes: code, bySuite: []int{1, 2}}, true, ranNone},
		{"a fix that runs none", coverScene{changes: code, failedOnBase: true}, true, ranNone},
		{"only comments changed", coverScene{changes: comments}, true, "No production code"},
		{"a mended test", coverScene{changes: comments, failedOnBase: true}, false, ""},
		{"it runs beside a deletion", coverScene{changes: deletion, byTest: []int{3}}, false, ""},
		{"it runs far from a deletion", coverScene{changes: deletion}, true, ranNone},
		{"a constant changed too", coverScene{changes: sourceChange("a.go", 1, 11)}, false, cannotSee},
		{"another language", coverScene{changes: slices.Concat(code, sourceChange("b.py", 1))}, false, cannotSee},
		{"data", coverScene{changes: with(contracts.Change{Path: "rates.json"})}, false, cannotSee},
		{"a template", coverScene{changes: with(contracts.Change{Path: "mail/welcome.md"})}, false, cannotSee},
		{"a changelog", coverScene{changes: with(contracts.Change{Path: "CHANGELOG.md"})}, true, ranNone},
		{"the test's data", coverScene{changes: with(contracts.Change{Path: "testdata/in.json", Tests: true})}, true, ranNone},
		{"only imports", coverScene{changes: []contracts.Change{imports}}, false, cannotSee},
		{"imports beside code", coverScene{changes: with(imports)}, true, ranNone},
		{"a reader", coverScene{changes: code, alterCheck: func(c *contracts.Check) { c.Reader = &contracts.Reader{} }}, false, cannotSee},
		{"a timeout", coverScene{changes: code, alterEvidence: func(e *contracts.Evidence) { e.Interrupted = "slow" }}, false, cannotSee},
		{"it did not pass alone", coverScene{changes: code, alterEvidence: func(e *contracts.Evidence) { e.Tests = nil }}, false, "could not"},
	} {
		t.Run(c.name, func(t *testing.T) {
			found, _ := c.scene.gather()
			assert.Equal(t, c.isIdle, slices.Contains(found.idle, "T"))
			assert.Contains(t, strings.Join(found.notes, "\n"), c.note)
			assert.Equal(t, c.note == "", len(found.notes) == 0)
		})
	}
}

func TestWhatCoverageRunsAndCounts(t *testing.T) {
	code := sourceChange("a.go", 1, 2, 3, 11)
	const first = "1 named [{a.go [1 2 3 11]}]"
	for _, c := range []struct {
		name    string
		scene   coverScene
		runs    []string
		summary *contracts.Coverage
	}{
		{name: "no changed lines", scene: coverScene{changes: sourceChange("a.go")}},
		{
			name:    "the new test runs every line",
			scene:   coverScene{changes: code, byTest: []int{1, 2, 3}},
			runs:    []string{first},
			summary: &contracts.Coverage{Changed: 3, Run: 3, Missed: []contracts.FileLines{}},
		},
		{
			name:    "the suite runs for what is left",
			scene:   coverScene{changes: code, byTest: []int{1}, bySuite: []int{2}},
			runs:    []string{first, "0 named [{a.go [2 3]}]"},
			summary: &contracts.Coverage{Changed: 3, Run: 2, Missed: []contracts.FileLines{{Path: "a.go", Lines: []int{3}}}},
		},
		{
			name:    "a refactoring",
			scene:   coverScene{changes: code, withoutTests: true, bySuite: []int{1, 2, 3}},
			runs:    []string{"0 named [{a.go [1 2 3 11]}]"},
			summary: &contracts.Coverage{Changed: 3, Run: 3, Missed: []contracts.FileLines{}},
		},
		{
			name:  "a dark run is not tried again",
			scene: coverScene{changes: code, alterEvidence: func(e *contracts.Evidence) { e.Dark = true }},
			runs:  []string{first},
		},
		{name: "another project's check", scene: coverScene{changes: code, alterCheck: func(c *contracts.Check) { c.Dir = "web" }}},
	} {
		t.Run(c.name, func(t *testing.T) {
			found, runs := c.scene.gather()
			assert.Equal(t, c.runs, runs)
			assert.Equal(t, c.summary, found.summary)
		})
	}
}

func TestTheUsersOwnMeasuresAreNeverCovered(t *testing.T) {
	for name, alter := range map[string]func(*contracts.Check){
		"held out":   func(c *contracts.Check) { c.Hidden = true },
		"acceptance": func(c *contracts.Check) { c.Acceptance = true },
	} {
		found, runs := coverScene{changes: sourceChange("a.go", 1), alterCheck: alter}.gather()
		assert.Empty(t, runs, name)
		assert.Zero(t, found, name)
	}
}
