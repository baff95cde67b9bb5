package gate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

func TestAPatchIsMeasuredBesideItsBase(t *testing.T) {
	s := unchanged(suite(2, 0))
	s.checks = []contracts.Check{lintCheck, testCheck}
	c := gate.Case{Goal: gate.Goal{Spec: s.spec()}, Purpose: contracts.ForBaseline, Candidate: baseTree}
	c.Spec.Patched = &candidateTree

	ruling, err := gate.Judge(c)
	require.NoError(t, err)
	var order []string
	c.Evidence = map[string]contracts.Evidence{}
	for _, m := range ruling.Needs {
		order = append(order, m.Check.ID+" on "+m.Snapshot.Tree)
		if m.Snapshot.Tree == baseTree.Tree {
			c.Evidence[m.Key()] = s.evidence(m)
		}
	}
	require.Equal(t, []string{"test on base", "test on candidate", "lint on base", "lint on candidate"}, order)

	ruling, err = gate.Judge(c)
	require.NoError(t, err)
	require.Equal(t, contracts.Measured, ruling.Decision.Verdict, "the base's verdict needs nothing of the patch")
}

func TestCoverageIsAskedForWithTheRepeatsOnlyIfTheCandidateMayPass(t *testing.T) {
	asksForBoth := func(s scene) bool {
		change := contracts.Change{Path: "a"}
		change.Source = true
		change.Lines = []int{1}
		s.diff.Changes = []contracts.Change{change}
		first, err := s.baseline()
		require.NoError(t, err)
		c := gate.Case{Goal: gate.Goal{Spec: s.spec()}, Purpose: contracts.ForGate, Candidate: candidateTree, Standing: *first.Standing}
		c.Evidence = map[string]contracts.Evidence{}
		for {
			ruling, err := gate.Judge(c)
			require.NoError(t, err)
			require.NotEmpty(t, ruling.Needs, "the gate decided with no repeats")
			var repeats, covers bool
			for _, m := range ruling.Needs {
				repeats = repeats || m.Times > 0
				covers = covers || len(m.Cover) > 0
				c.Evidence[m.Key()] = s.evidence(m)
			}
			if repeats {
				return covers
			}
		}
	}
	require.True(t, asksForBoth(scene{base: reports{"test": suite(1, 1)}, candidate: reports{"test": suite(2, 0)}}), "a fix")
	require.False(t, asksForBoth(scene{base: reports{"test": suite(2, 0)}, candidate: reports{"test": suite(1, 1)}}), "a regression")
}
