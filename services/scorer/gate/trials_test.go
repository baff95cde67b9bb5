package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

func TestAnOriginalThatFailsByChanceIsNotHeldAgainstItsEdit(t *testing.T) {
	always := contracts.Counts{Passed: 28}
	seldomFails := contracts.Counts{Passed: 25, Failed: 3}
	for _, c := range []struct {
		name string
		// original is the tally of the original's repeats on the new code, and onBase that of the repeats before a veto.
		original, onBase contracts.Counts
		isVetoed         bool
	}{
		{name: "it was always flaky", original: contracts.Counts{Passed: 2}, onBase: seldomFails},
		{name: "the change has made it flaky", original: contracts.Counts{Passed: 2}, onBase: always, isVetoed: true},
		{name: "it always fails on the new code", original: contracts.Counts{Failed: 2}, onBase: seldomFails, isVetoed: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := unchanged(suite(1, 0))
			s.diff.Changes = []contracts.Change{{Path: "a_test", Tests: true}}
			measure := func(m contracts.Measurement) contracts.Evidence {
				e := s.evidence(m)
				switch {
				case m.Graft != nil && m.Snapshot.Tree == candidateTree.Tree:
					e.Report = suite(0, 1)
					e.Tallies["t0"] = c.original
				case m.Snapshot.Tree == baseTree.Tree && m.Times > 2:
					e.Tallies["t0"] = c.onBase
				}
				return e
			}

			decision := s.decideWith(t, measure)
			if c.isVetoed {
				require.Len(t, decision.Vetoes, 1)
				assert.Equal(t, contracts.TestChanged, decision.Vetoes[0].Kind)
				return
			}
			assert.Empty(t, decision.Vetoes)
			assert.Equal(t, []string{"t0"}, decision.Flaky)
		})
	}
}

// decideWith judges the scene's candidate by other evidence than the scene's own.
func (s scene) decideWith(t *testing.T, measure func(contracts.Measurement) contracts.Evidence) contracts.Decision {
	t.Helper()
	first, err := s.baseline()
	require.NoError(t, err)
	c := gate.Case{Purpose: contracts.ForGate, Candidate: candidateTree, Standing: *first.Standing}
	c.Spec = s.spec()
	ruling, err := settle(c, measure)
	require.NoError(t, err)
	return ruling.Decision
}
