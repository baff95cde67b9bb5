package verifier

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// tryAnswers makes the project's answer wrong in two ways, and returns what came of that for its one test.
func tryAnswers(t *testing.T, changes fixture.Files, aim contracts.FaultAim, limit time.Duration) *contracts.FaultReport {
	t.Helper()
	test := contracts.Test{ID: "t/answer.sh"}
	d := scripts()
	d.Faults = func(domain.Files, domain.Files, []string, contracts.FaultTrial) (plan domain.FaultPlan) {
		for _, answer := range []string{"41", "7"} {
			fault := domain.Fault{Detail: answer, For: []string{test.ID}, Files: map[string][]byte{"answer": []byte(answer)}}
			plan.Faults = append(plan.Faults, fault)
		}
		return plan
	}
	r := newRig(t, d, project)
	return r.evidence(contracts.Measurement{
		Snapshot: r.candidate(changes),
		Check:    &testCheck,
		Graft:    &contracts.Graft{Part: contracts.PartTests, From: r.base},
		Scope:    contracts.Scope{Tests: []contracts.Test{test}},
		Faults:   &contracts.FaultTrial{Aim: aim, Subjects: []contracts.Subject{{Test: test}}, Time: contracts.Duration(limit)},
	}).Faults
}

func TestAFaultCountsAgainstTheNewTestsOnlyIfAllOfThemMissIt(t *testing.T) {
	own := []string{"t/answer.sh"}
	loosened := fixture.Files{"t/answer.sh": "grep -q 4 answer\n"}
	assert.Equal(t, []contracts.TriedFault{
		{Detail: "41", For: own, OldCaughtBy: own},
		{Detail: "7", For: own, CaughtBy: own},
	}, tryAnswers(t, loosened, contracts.AtOldTests, time.Minute).Tried)

	withTwin := loosened.With(fixture.Files{"t/twin.sh": "grep -q 42 answer\n"})
	first := tryAnswers(t, withTwin, contracts.AtOldTests, time.Minute).Tried[0]
	assert.Equal(t, contracts.TriedFault{Detail: "41", For: own, CaughtBy: []string{"t/twin.sh"}}, first)
}

func TestATrialEndsWithItsTimeOrOnceEachSubjectHasCaughtAFault(t *testing.T) {
	unchanged := fixture.Files{"notes": "x"}
	assert.Equal(t, 2, tryAnswers(t, unchanged, contracts.AtOldTests, time.Nanosecond).Untried)
	assert.Len(t, tryAnswers(t, unchanged, contracts.AtNewAPI, time.Minute).Tried, 1)
}
