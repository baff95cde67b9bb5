package core_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

// troubled writes the next input of a goal that meets outages, changes to tests, questions and short budgets.
func (d dice) troubled(s core.State) string {
	switch {
	case s.Result.Question != nil && d.IntN(2) == 0:
		return "respond " + pick(d, "approve", "approve", "reject no", "answer yes")
	case len(s.Outstanding) == 0 || d.IntN(20) == 0:
		return "tick " + pick(d, "30s", "30s", "8m")
	}
	i := d.IntN(len(s.Outstanding))
	ask := s.Outstanding[i]
	request := core.Pending(s)[i]
	at := fmt.Sprint(" at=", ask.Step, "/", ask.Branch)
	switch {
	case request.Prompt != nil && d.IntN(5) == 0:
		return "model " + pick(d, "outage", "cut_off", "read_file") + at
	case ask.Targeting:
		return "model " + pick(d, "chooses", "chooses T", "submit")
	case request.Prompt != nil && request.Prompt.Case != nil:
		return "propose " + d.proposal(request.Prompt.Case.Stage)
	case request.Prompt != nil:
		return "model " + pick(d, "edit_file", "edit_file submit", "edit_file submit declares=T", "submit declares=T") + at
	case request.Action != nil:
		return fmt.Sprint("tool tree", ask.ID, pick(d, "", "", "", " answer"), at)
	case request.Case.Purpose == contracts.ForBaseline || request.Case.Purpose == contracts.ForStep:
		return "score measured energy=9 targets=1" + at
	default:
		return "score " + pick(d, "hard_pass", "hard_pass", "descent", "vetoed changed=T", "vetoed changed=T approvable") + at
	}
}

func TestNoTroubleStallsAGoalOrLosesItsDraft(t *testing.T) {
	t.Parallel()
	outcomes := map[contracts.Outcome]int{}
	for seed := range uint64(300) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 2))}
		played := transcript.Start("goal")
		command := "open model duty=act plan=auto tokens=999999 branches=2" + pick(d, " turns=6", " turns=30") + pick(d, "", "", " graph")
		for !played.Final.Ended() && len(played.Inputs) < 100 {
			require.NoError(t, played.Step(command, func(core.State) {}))
			s := played.Final
			if s.Ended() {
				break
			}
			isAwaited := s.Result.Question != nil || (s.Result.World != nil && awaited(s))
			require.True(t, !s.Resting() || isAwaited, "an open goal has nothing pending:\n%s", played.Text)
			command = d.troubled(s)
		}
		require.NoError(t, played.Step("cancel", func(core.State) {}))

		s := played.Final
		outcomes[s.Result.Outcome]++
		isKept := s.Result.Draft != nil || s.Result.Delivered != nil
		require.True(t, isKept || s.LastDraft.Tree == "", "the draft was lost:\n%s", played.Text)
		require.True(t, s.Result.Delivered == nil || len(s.Waived) == 0, "a change to a test was delivered unseen:\n%s", played.Text)
	}
	require.Greater(t, min(outcomes[contracts.Verified], outcomes[contracts.Partial], outcomes[contracts.Rejected]), 5, outcomes)
}
