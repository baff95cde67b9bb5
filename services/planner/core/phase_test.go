package core_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

// phasesOf plays some inputs, and returns the phases that the first step and its last branch go through.
func phasesOf(t *testing.T, inputs ...string) (steps []core.StepPhase, branches []core.BranchPhase) {
	t.Helper()
	played := transcript.Start("goal")
	for _, input := range inputs {
		require.NoError(t, played.Step(input, func(s core.State) {
			if len(s.Steps) == 0 {
				return
			}
			step := s.Steps[0]
			steps = append(steps, step.Phase())
			if n := len(step.Branches); n > 0 {
				branches = append(branches, step.Branches[n-1].Phase())
			}
		}))
	}
	return slices.Compact(steps), slices.Compact(branches)
}

func TestAStepOfAGraphStartsWorksAndMerges(t *testing.T) {
	steps, _ := phasesOf(t,
		"open model graph",
		"score measured energy=4 targets=2",
		`propose interpret {"title": "t", "tasks": []}`,
		`propose propose_plan {"steps": [{"id": "a", "title": "A", "executor": "agent"}]}`,
		"score measured energy=4 targets=2",
		"model submit",
		"score hard_pass",
	)
	assert.Equal(t, []core.StepPhase{core.StepWorking, core.StepStarting, core.StepWorking, core.StepQueued, core.StepMerging}, steps,
		"a step exists for the one event before its start is offered")
}

func TestAStuckStepTriesARoundAndThenAsksForAdvice(t *testing.T) {
	steps, branches := phasesOf(t,
		"open model branches=2 ask",
		"score measured energy=4 targets=2",
		"model submit",
		"score no_descent undirected",
		"model give_up at=main/3",
		"model give_up at=main/2",
	)
	assert.Equal(t, []core.StepPhase{core.StepWorking, core.StepInRound, core.StepWorking, core.StepAwaitingAdvice}, steps)
	want := []core.BranchPhase{core.BranchActing, core.BranchJudging, core.BranchActing, core.BranchParked, core.BranchActing}
	assert.Equal(t, want, branches)
}

func TestABranchIsHeldUntilAPersonResponds(t *testing.T) {
	_, branches := phasesOf(t, "open model", "score measured targets=1", "model edit_file", "tool new approve_change", "respond approve")
	assert.Equal(t, []core.BranchPhase{core.BranchActing, core.BranchHeld, core.BranchActing}, branches)
}
