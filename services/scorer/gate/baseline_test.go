package gate_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/scorer/gate"
)

func TestASuiteOverTheLimitIsRefusedAfterOneRun(t *testing.T) {
	first := contracts.Measurement{Snapshot: baseTree, Check: &testCheck}
	judge := func(tests int) (gate.Ruling, error) {
		e := contracts.Evidence{Report: suite(tests, 0), Interrupted: "reported more than can be read"}
		return gate.Judge(gate.Case{
			Goal:      gate.Goal{Spec: scene{}.spec()},
			Purpose:   contracts.ForBaseline,
			Candidate: baseTree,
			Evidence:  map[string]contracts.Evidence{first.Key(): e},
		})
	}
	_, err := judge(contracts.MaxTests)
	require.ErrorContains(t, err, "test has more than 100,000 tests")

	ruling, err := judge(3)
	require.NoError(t, err)
	require.Len(t, ruling.Needs, 1, "a few tests that flood the output may be a fault to mend, so they run again")
}
