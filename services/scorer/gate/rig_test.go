package gate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

// reports holds what each check finds on one tree, by the check's id.
type reports map[string]contracts.Report

// scene is a goal whose evidence is written down, so that the gate can judge it with no toolchain.
type scene struct {
	checks          []contracts.Check
	options         contracts.Options
	base, candidate reports
	diff            contracts.Diff
	// working makes it a goal that works on the tree, in place of a patch.
	working bool
}

var (
	baseTree      = contracts.Snapshot{Tree: "base"}
	candidateTree = contracts.Snapshot{Tree: "candidate"}

	testCheck = contracts.Check{ID: "test", Dir: ".", Required: true, Tests: true, FailureClass: "runtime", TestClass: "test_failure"}
	lintCheck = contracts.Check{ID: "lint", Dir: ".", Required: true, Linter: true, FailureClass: "runtime"}
)

func (s scene) spec() contracts.Spec {
	spec := contracts.Spec{Checks: s.checks, Options: s.options, Workspace: contracts.Workspace{Snapshot: &baseTree}}
	if s.checks == nil {
		spec.Checks = []contracts.Check{testCheck}
	}
	if !s.working {
		spec.Patch = "a patch"
	}
	spec.Energy = contracts.EnergyModel{Rho: 0.5, Weights: []contracts.Weight{
		{Class: "type", Weight: 3, HardThreshold: new(float64)},
		{Class: "lint", Weight: 0.5},
		{Class: "runtime", Weight: 2},
		{Class: "test_failure", Weight: 2},
		{Class: contracts.AcceptanceClass, Weight: 4},
	}}
	return spec
}

// evidence answers a measurement. Every test is steady, so a repeat agrees with its first run.
func (s scene) evidence(m contracts.Measurement) contracts.Evidence {
	if m.Check == nil {
		return contracts.Evidence{Diff: &s.diff}
	}
	report := s.candidate[m.Check.ID]
	if m.Snapshot.Tree == baseTree.Tree {
		report = s.base[m.Check.ID]
	}
	tallies := map[string]contracts.Counts{}
	for _, test := range report.Tests {
		var tally contracts.Counts
		tally.Add(test.Status)
		tallies[test.ID] = tally
	}
	return contracts.Evidence{Report: report, Tallies: tallies}
}

// settle has the gate decide by the scene's evidence.
func (s scene) settle(c gate.Case) (gate.Ruling, error) {
	c.Spec = s.spec()
	return settle(c, s.evidence)
}

// settle gives the gate what it asks for until it decides.
func settle(c gate.Case, measure func(contracts.Measurement) contracts.Evidence) (gate.Ruling, error) {
	c.Evidence = map[string]contracts.Evidence{}
	for {
		ruling, err := gate.Judge(c)
		if len(ruling.Needs) == 0 {
			return ruling, err
		}
		for _, m := range ruling.Needs {
			c.Evidence[m.Key()] = measure(m)
		}
	}
}

func (s scene) baseline() (gate.Ruling, error) {
	return s.settle(gate.Case{Purpose: contracts.ForBaseline, Candidate: baseTree})
}

func (s scene) judge(t *testing.T) (contracts.Decision, error) {
	t.Helper()
	first, err := s.baseline()
	require.NoError(t, err)
	if s.diff.Changes == nil {
		s.diff.Changes = []contracts.Change{{Path: "notes.txt"}}
	}
	ruling, err := s.settle(gate.Case{Purpose: contracts.ForGate, Candidate: candidateTree, Standing: *first.Standing})
	return ruling.Decision, err
}

func (s scene) decide(t *testing.T) contracts.Decision {
	t.Helper()
	decision, err := s.judge(t)
	require.NoError(t, err)
	return decision
}

// suite returns the report of one file with so many passing and failing tests.
func suite(passed, failed int) contracts.Report {
	report := contracts.Report{Units: []contracts.Unit{{ID: "a_test", Files: []string{"a_test"}}}, Traced: true}
	for i := range passed + failed {
		test := contracts.Test{ID: fmt.Sprint("t", i), Unit: "a_test", Path: "a_test", Status: contracts.Passed}
		if i >= passed {
			test.Status = contracts.Failed
			test.Output = "in a_test:\nE   fixture 'mocker' not found"
		}
		report.Tests = append(report.Tests, test)
	}
	return report
}

// withUnloaded adds a test file that cannot be loaded.
func withUnloaded(report contracts.Report, inputs ...string) contracts.Report {
	unit := contracts.Unit{ID: "b_test", Files: []string{"b_test"}, BlockedAt: 1, Unlisted: true, Inputs: inputs}
	report.Units = append(report.Units, unit)
	report.Diagnostics = []contracts.Diagnostic{{Class: "runtime", Unit: "b_test", Path: "b_test", Message: "No module named 'yaml'"}}
	return report
}

// unchanged returns a scene in which the tests give one report on both trees.
func unchanged(report contracts.Report) scene {
	return scene{base: reports{"test": report}, candidate: reports{"test": report}}
}
