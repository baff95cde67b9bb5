package gate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

// twoUnits returns the evidence of the units "near" and "far", or of as much of them as a measurement asks for. Each has one test.
func twoUnits(m contracts.Measurement, far contracts.Status) (e contracts.Evidence) {
	statuses := map[string]contracts.Status{"near": contracts.Passed, "far": far}
	for _, unit := range []string{"near", "far"} {
		isLeftOut := slices.Contains(m.Except, unit) || (len(m.Units) > 0 && !slices.Contains(m.Units, unit))
		if !isLeftOut {
			e.Units = append(e.Units, contracts.Unit{ID: unit})
			e.Tests = append(e.Tests, contracts.Test{ID: unit + ".Test", Unit: unit, Status: statuses[unit]})
		}
	}
	return e
}

func TestTheBaseIsSparedWhatAPatchCannotReach(t *testing.T) {
	const reached = "except [far], only []"
	for _, c := range []struct {
		name            string
		onBase, onPatch contracts.Status
		// alter changes what a measurement of the patch or of the base finds.
		alter    func(e *contracts.Evidence, isOfBase bool)
		wantRuns []string
		want     contracts.Counts
		spared   int
	}{
		{name: "it passes", onPatch: contracts.Passed, wantRuns: []string{reached}, want: contracts.Counts{Passed: 2}, spared: 1},
		{
			name: "it fails with the patch alone", onBase: contracts.Passed, onPatch: contracts.Failed,
			wantRuns: []string{reached, "except [], only [far]"}, want: contracts.Counts{Passed: 2},
		},
		{
			name: "it fails on both", onBase: contracts.Failed, onPatch: contracts.Failed,
			wantRuns: []string{reached, "except [], only [far]"}, want: contracts.Counts{Passed: 1, Failed: 1},
		},
		{
			name: "the patch times out", onBase: contracts.Passed, onPatch: contracts.Passed,
			alter: func(e *contracts.Evidence, isOfBase bool) {
				if !isOfBase {
					e.Interrupted = "timed out"
				}
			},
			wantRuns: []string{reached, "except [], only []"}, want: contracts.Counts{Passed: 2},
		},
		{
			name: "the patch rewrites tests as it runs", onBase: contracts.Passed, onPatch: contracts.Passed,
			alter: func(e *contracts.Evidence, isOfBase bool) {
				if !isOfBase {
					e.Rewritten = []string{"far/testdata/cases"}
				}
			},
			wantRuns: []string{reached, "except [], only [far]"}, want: contracts.Counts{Passed: 2},
		},
		{
			name: "the whole base was measured before", onPatch: contracts.Passed,
			alter: func(e *contracts.Evidence, isOfBase bool) {
				if isOfBase {
					*e = twoUnits(contracts.Measurement{}, contracts.Skipped)
				}
			},
			wantRuns: []string{reached}, want: contracts.Counts{Passed: 1, Skipped: 1},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var runs []string
			base := settleBase(t, func(m contracts.Measurement) contracts.Evidence {
				isOfBase := m.Snapshot.Tree == baseTree.Tree
				e := twoUnits(m, c.onPatch)
				if isOfBase {
					runs = append(runs, fmt.Sprintf("except %v, only %v", m.Except, m.Units))
					e = twoUnits(m, c.onBase)
				}
				if c.alter != nil {
					c.alter(&e, isOfBase)
				}
				return e
			}).Standing.Base

			assert.Equal(t, c.wantRuns, runs)
			assert.Equal(t, c.want, base.Counts())
			assert.Equal(t, c.spared, base.Run("test").Spared)
		})
	}
}

// settleBase has the gate measure the base of a patch that cannot reach the unit "far".
func settleBase(t *testing.T, measure func(contracts.Measurement) contracts.Evidence) gate.Ruling {
	t.Helper()
	check := testCheck
	check.Separable = true
	c := gate.Case{Purpose: contracts.ForBaseline, Candidate: baseTree}
	c.Spec = scene{checks: []contracts.Check{check}}.spec()
	c.Spec.Patched = &candidateTree
	ruling, err := settle(c, func(m contracts.Measurement) contracts.Evidence {
		if m.Check == nil {
			return contracts.Evidence{Diff: &contracts.Diff{Apart: map[string][]string{"test": {"far"}}}}
		}
		return measure(m)
	})
	require.NoError(t, err)
	return ruling
}
