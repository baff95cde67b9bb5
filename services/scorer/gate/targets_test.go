package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

func subjectsOf(packet contracts.Packet) (subjects []string) {
	for _, r := range append(packet.Cluster, packet.Others...) {
		subjects = append(subjects, r.Subject)
	}
	return subjects
}

func choosing(patterns ...string) gate.Goal {
	return gate.Goal{Targets: &contracts.Targets{Patterns: patterns, By: contracts.ChosenByModel}}
}

func TestOnlyTheChosenFailuresAreTargets(t *testing.T) {
	for name, c := range map[string]struct {
		goal     gate.Goal
		tolerate []string
		isPatch  bool
		targets  []string
	}{
		"none are settled":      {targets: []string{"t1", "t2"}},
		"none are chosen":       {goal: choosing()},
		"one is chosen":         {goal: choosing("t2"), targets: []string{"t2"}},
		"their file is chosen":  {goal: choosing("a_*"), targets: []string{"t1", "t2"}},
		"their check is chosen": {goal: choosing("test"), targets: []string{"t1", "t2"}},
		"one is also tolerated": {goal: choosing("*"), tolerate: []string{"t1"}, targets: []string{"t2"}},
		"a patch is given one":  {goal: choosing("t1"), isPatch: true, targets: []string{"t1"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := unchanged(suite(1, 2))
			s.working = !c.isPatch
			s.options.Tolerate = c.tolerate
			ruling, err := s.settle(gate.Case{Goal: c.goal, Purpose: contracts.ForBaseline, Candidate: baseTree})
			require.NoError(t, err)
			assert.Equal(t, c.targets, subjectsOf(ruling.Packet))
		})
	}
}

func TestABrokenSuiteThatIsNoTargetStopsTheGoalBeforeAnyWork(t *testing.T) {
	s := unchanged(suite(9, 30))
	s.working = true
	s.options.Model = "some/model"
	_, err := s.settle(gate.Case{Goal: choosing("a_test"), Purpose: contracts.ForBaseline, Candidate: baseTree})
	require.NoError(t, err)
	_, err = s.settle(gate.Case{Goal: choosing(), Purpose: contracts.ForBaseline, Candidate: baseTree})
	require.ErrorContains(t, err, "30 of 39 tests")
}

func TestWhatARepairRevealsGoesWithTheTargets(t *testing.T) {
	revealed := suite(1, 0)
	revealed.Units = append(revealed.Units, contracts.Unit{ID: "b_test", Files: []string{"b_test"}})
	revealed.Tests = append(revealed.Tests, contracts.Test{ID: "hidden", Unit: "b_test", Path: "b_test", Status: contracts.Failed})
	s := scene{working: true, base: reports{"test": withUnloaded(suite(1, 0))}, candidate: reports{"test": revealed}}
	s.diff.Changes = []contracts.Change{{Path: "notes.txt"}}
	first, err := s.baseline()
	require.NoError(t, err)

	for goal, targets := range map[*gate.Goal][]string{new(choosing("another")): {"hidden"}, new(choosing()): nil} {
		ruling, err := s.settle(gate.Case{Goal: *goal, Purpose: contracts.ForGate, Candidate: candidateTree, Standing: *first.Standing})
		require.NoError(t, err)
		assert.Equal(t, targets, subjectsOf(ruling.Packet))
	}
}
