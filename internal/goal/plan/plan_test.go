package plan_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func rules() plan.Rules {
	return plan.Rules{Spec: contracts.Spec{Goal: "Book a hall."}, Domain: domain.Domain{Planning: new(domain.StockPlanning())}}
}

func TestEachFaultIsNamed(t *testing.T) {
	const cycleWithATail = `{"id": "a", "after": ["c"]}, {"id": "b", "after": ["a"]}, {"id": "c", "after": ["b"]}, {"id": "d", "after": ["c"]}`
	for steps, finding := range map[string]string{
		``:                                     "the plan has no steps",
		`{"id": "a"}, {"id": "A"}`:             "more than one step is called A",
		`{"id": "a.b"}`:                        `the step id "a.b"`,
		`{"id": "pawl-x"}`:                     "kept for Pawl's own steps",
		`{"id": "a", "need": []}`:              `unknown field "need"`,
		`{"id": "a", "after": ["z"]}`:          "step a is after z, and there is no such step",
		`{"id": "a", "after": ["a"]}`:          "among them: a",
		cycleWithATail:                         "among them: a, b, c",
		`{"id": "a", "resources": {"van": 2}}`: "needs 2 of the resource \"van\", whose capacity is 1",
		`{"id": "a", "resources": {"car": 1}}`: "give its capacity",
		`{"id": "a", "executor": "robot"}`:     "not one of agent, human, wait",
		`{"id": "a", "executor": "agent", "writes": ["../x"]}`:              "within the workspace",
		`{"id": "a", "wait": {"for": "1h", "event": "x"}}`:                  "exactly one of for, until and event",
		`{"id": "a", "capability": "fly"}`:                                  `no capability "fly"`,
		`{"id": "a", "refs": [{"source": "request", "quote": "a castle"}]}`: "does not occur in the source request",
		`{"id": "a", "refs": [{"source": "mail", "quote": "a hall"}]}`:      `there is no source "mail"`,
	} {
		_, err := rules().First(contracts.JSON(`{"resources": {"van": 1}, "steps": [`+steps+`]}`), contracts.World{})
		require.ErrorContains(t, err, finding, steps)
	}
}

func TestWhatAPatchMayTouch(t *testing.T) {
	world := plan.Under(contracts.World{Version: 1}, &contracts.Plan{Steps: []contracts.Step{
		{ID: "done"}, {ID: "busy"}, {ID: "next", After: []string{"done"}}, {ID: "last", After: []string{"next"}}, {ID: "apart"},
	}}, nil)
	for i := range world.Steps {
		world.Steps[i].Executor = contracts.ByHuman
	}
	world.Steps[0].State = contracts.StepCompleted
	world.Steps[1].State = contracts.StepActive
	propose := func(patch contracts.PlanPatch) (contracts.Proposal, error) {
		return rules().Patch(patch, world, contracts.Cause{}, []string{"done", "busy"})
	}
	for finding, patch := range map[string]contracts.PlanPatch{
		"is completed, and never changes": {Update: []contracts.Step{{ID: "done"}}},
		"apart is not affected":           {Remove: []string{"apart"}},
		"more than one operation":         {Remove: []string{"last"}, Update: []contracts.Step{{ID: "last"}}},
		"already in the plan":             {Add: []contracts.Step{{ID: "last"}}},
		"last is after next":              {Remove: []string{"next"}},
		"changes nothing":                 {},
	} {
		_, err := propose(patch)
		require.ErrorContains(t, err, finding)
	}
	active, err := propose(contracts.PlanPatch{Remove: []string{"busy"}})
	require.NoError(t, err)
	require.Equal(t, contracts.Confirm, active.Mode)

	dependent, err := propose(contracts.PlanPatch{Remove: []string{"last"}})
	require.NoError(t, err)
	require.Equal(t, contracts.Automatic, dependent.Mode)
	skip := func(id string) contracts.World {
		return plan.After(world, []contracts.Move{{Step: id, Progress: contracts.Progress{State: contracts.StepSkipped}}})
	}
	require.NoError(t, plan.Stale(dependent, skip("apart")))
	require.ErrorContains(t, plan.Stale(dependent, skip("last")), "is now skipped")
}

// ladder has a path for every choice of its rungs, so a walk that forgets where it has been never ends.
func ladder(n int) (p contracts.Plan) {
	id := func(i int) string { return strconv.FormatInt(int64(i), 36) }
	for i := range n {
		step := contracts.Step{ID: id(i), Executor: contracts.ByHuman}
		for j := i + 1; j < min(n, i+3); j++ {
			step.After = append(step.After, id(j))
		}
		p.Steps = append(p.Steps, step)
	}
	return p
}

// Allocations stand in for time, which a busy machine would blur. BenchmarkValidate has the times.
func TestValidationIsLinear(t *testing.T) {
	cost := func(n int) float64 {
		p := ladder(n)
		r := rules()
		return testing.AllocsPerRun(1, func() {
			_, err := r.Adopt(contracts.Proposal{Plan: &p}, contracts.World{})
			require.NoError(t, err)
		})
	}
	require.Less(t, cost(contracts.MaxSteps), 11*cost(contracts.MaxSteps/10))
	_, err := rules().Adopt(contracts.Proposal{Plan: new(ladder(contracts.MaxSteps + 1))}, contracts.World{})
	require.ErrorContains(t, err, "the limits are 5000")
}

func BenchmarkValidate(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			p := ladder(n)
			r := rules()
			for b.Loop() {
				require.Empty(b, r.Validate(p))
			}
		})
	}
}
