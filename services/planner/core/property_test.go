package core_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

// dice writes a goal's next input at random, in the transcripts' language.
type dice struct {
	*rand.Rand
	people bool
	// measures has the scorer ask for evidence before each decision, so that the planner can answer from memory.
	measures bool
}

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

func (d dice) id() string { return fmt.Sprint("s", d.IntN(7)) }

func (d dice) step(n int) contracts.Step {
	step := contracts.Step{ID: fmt.Sprint("s", n), Title: fmt.Sprint(d.Int())}
	step.Executor = pick(d, contracts.ByHuman, contracts.ByHuman, contracts.ByWaiting)
	if !d.people && d.IntN(3) > 0 {
		step.Executor = contracts.ByAgent
	}
	if step.Executor == contracts.ByWaiting {
		step.Wait = pick(d, &contracts.Wait{For: 6e10}, &contracts.Wait{Event: "news"})
	}
	if n > 0 && d.IntN(2) == 0 {
		step.After = []string{fmt.Sprint("s", d.IntN(min(n, 5)))}
	}
	if d.IntN(2) == 0 {
		step.Resources = map[string]int{"van": 1 + d.IntN(2)}
	}
	return step
}

func (d dice) proposal(stage contracts.Stage) string {
	switch stage {
	case contracts.StageInterpret:
		return `interpret {"title": "t", "tasks": []}`
	case contracts.StagePlan:
		steps := []contracts.Step{d.step(0), d.step(1), d.step(2), d.step(3), d.step(4)}
		return "propose_plan " + string(contracts.JSONOf(contracts.Plan{Steps: steps, Resources: map[string]int{"van": 2}}))
	case contracts.StageAssess:
		return `assess {"replan": true, "affected": ["s0", "s1", "s2", "s3", "s4"]}`
	default:
		return "propose_patch " + string(contracts.JSONOf(pick(d,
			contracts.PlanPatch{Update: []contracts.Step{d.step(d.IntN(5))}}, contracts.PlanPatch{Remove: []string{d.id()}},
			contracts.PlanPatch{Add: []contracts.Step{d.step(5 + d.IntN(2))}}, contracts.PlanPatch{Resources: map[string]int{"van": 1 + d.IntN(3)}},
		)))
	}
}

func (d dice) reply(s core.State) string {
	i := d.IntN(len(s.Outstanding))
	ask := s.Outstanding[i]
	request := core.Pending(s)[i]
	at := fmt.Sprint(" at=", ask.Step, "/", ask.Branch)
	switch {
	case request.Prompt != nil && request.Prompt.Case != nil:
		return "propose " + d.proposal(request.Prompt.Case.Stage)
	case request.Prompt != nil:
		return "model " + pick(d, "edit_file submit", "edit_file submit", "submit", "give_up") + at
	case request.Action != nil:
		return fmt.Sprint("tool tree", ask.ID, at)
	case request.Measurement != nil:
		return "verify " + request.Measurement.Check.ID + pick(d, " lasting", " lasting", " lasting", "") + at
	case d.measures && len(request.Case.Evidence) == 0:
		return "score needs build test" + at
	case slices.Contains([]contracts.Purpose{contracts.ForBaseline, contracts.ForStep}, request.Case.Purpose):
		return "score measured energy=9 targets=1" + at
	default:
		return "score " + pick(d, "hard_pass", "hard_pass", "hard_pass", "no_descent", "vetoed") + at
	}
}

func (d dice) next(s core.State) string {
	roll := d.IntN(10)
	switch {
	case roll < 7 && len(s.Outstanding) > 0:
		return d.reply(s)
	case roll < 3 && s.Result.Question != nil:
		return "respond " + pick(d, "approve", "approve", "reject", "answer go")
	case roll == 8:
		return pick(d, "tick 40s", "again", fmt.Sprintf(`event {"id": "e%d", "type": "news"}`, d.IntN(4)), `event {"type": "other"}`)
	default:
		return "step " + d.id() + " " + pick(d, "start", "start", "done", "done", "fail", "pause", "retry", "skip")
	}
}

// awaited reports whether a person, an event or a timer can still move a goal on.
func awaited(s core.State) bool {
	return s.Result.Question != nil || slices.ContainsFunc(s.Result.World.Steps, func(step contracts.LiveStep) bool {
		isOpen := step.State != contracts.StepBlocked && !step.State.Final()
		mayBeRetried := s.Terms.Ask && step.State == contracts.StepFailed
		return isOpen && (step.Executor != contracts.ByAgent || mayBeRetried)
	})
}

func TestNoSequenceOfEventsAndPatchesBreaksAPlan(t *testing.T) {
	t.Parallel()
	patched := 0
	ended := 0
	for seed := range uint64(120) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 0)), people: seed%2 == 0}
		played := transcript.Start("goal")
		final := map[string]contracts.LiveStep{}
		holds := func(s core.State) {
			if s.Result.World == nil {
				return
			}
			world := *s.Result.World
			used := 0
			for id, was := range final {
				now, _ := plan.Find(world, id)
				require.Equal(t, was, now, "a finished step changed:\n%s", played.Text)
			}
			for _, step := range world.Steps {
				if step.State.Final() {
					final[step.ID] = step
				} else if step.State == contracts.StepActive {
					used += step.Resources["van"]
				}
			}
			require.LessOrEqual(t, used, world.Resources["van"].Capacity, "a resource is over its capacity:\n%s", played.Text)
		}
		kind := "graph"
		if d.people {
			kind = "people"
		}
		open := "open model turns=999 tokens=999999 branches=2 " + kind + pick(d, "", " ask", " replan=confirm", " replan=suggest")
		for command := open; !played.Final.Ended() && len(played.Inputs) < 80; command = d.next(played.Final) {
			require.NoError(t, played.Step(command, holds))
			if s := played.Final; !s.Ended() && len(core.Pending(s)) == 0 {
				require.True(t, s.Result.Outcome == contracts.Waiting && awaited(s), "an open goal has nothing pending:\n%s", played.Text)
			}
		}
		if world := played.Final.Result.World; world != nil && world.Version > 1 {
			patched++
		}
		if played.Final.Ended() {
			ended++
		}
	}
	require.Greater(t, min(patched, ended), 15, "too few goals were patched or ended for this to show much")
}

// The workers always answer, and nobody else does. The budgets then bound the work, whatever the answers are.
func TestEveryGoalComesToRestWithinABoundedNumberOfDecisions(t *testing.T) {
	t.Parallel()
	const turns = 30
	// Each turn can submit once, and a submission is judged, merged and judged again in a few requests each.
	const mostInputs = 20 * turns
	recalled := 0
	for seed := range uint64(150) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 1)), measures: true}
		played := transcript.Start("goal")
		step := func(command string) { require.NoError(t, played.Step(command, func(core.State) {})) }
		step(fmt.Sprint("open model tokens=999999 branches=2 turns=", turns, pick(d, " graph", " graph", " graph", "")))
		for !played.Final.Ended() && len(played.Inputs) < mostInputs {
			if played.Final.Resting() {
				if !finishAStep(played.Final, step) {
					break
				}
				continue
			}
			step(d.reply(played.Final))
		}
		require.True(t, played.Final.Ended() || played.Final.Resting(), "the goal does not come to rest:\n%s", played.Text)
		// A tree is offered once for each decision, and at most one offer for each step and branch is left open.
		require.LessOrEqual(t, strings.Count(played.Text, "offered "), strings.Count(played.Text, "judged #")+10, played.Text)
		recalled += strings.Count(played.Text, "measured #") - strings.Count(played.Text, "> verify ")
	}
	require.Greater(t, recalled, 500, "too few readings came from memory for this to show much")
}

// finishAStep skips a step that waits for a person, an event or a timer, and reports whether there was one.
func finishAStep(s core.State, step func(command string)) bool {
	for _, live := range s.Result.World.Steps {
		if live.Executor != contracts.ByAgent && !live.State.Final() {
			step("step " + live.ID + " skip")
			return true
		}
	}
	return false
}

func TestTheSameBranchWinsInAnyOrderOfArrival(t *testing.T) {
	const stuck = `> open model branches=3 tokens=10000
> score measured energy=4 targets=2
> model submit submit
> score no_descent energy=4
> score no_descent energy=4
`
	for _, c := range []struct {
		verdicts [3]string
		winner   int
	}{
		{[3]string{"descent energy=1", "hard_pass energy=3", "vetoed"}, 3},
		{[3]string{"descent energy=3", "descent energy=3", "descent energy=2"}, 4},
		{[3]string{"descent energy=2 targets=2", "descent energy=2 targets=1", "descent energy=2 targets=1"}, 3},
	} {
		for seed := range uint64(30) {
			var queues [][]string
			for i, verdict := range c.verdicts {
				at := fmt.Sprint(" at=main/", i+2, "\n")
				queues = append(queues, []string{"> model edit_file submit" + at, fmt.Sprint("> tool tree", i+2, at), "> score " + verdict + at})
			}
			var text strings.Builder
			random := rand.New(rand.NewPCG(seed, 0))
			for len(queues) > 0 {
				i := random.IntN(len(queues))
				text.WriteString(queues[i][0])
				queues[i] = queues[i][1:]
				queues = slices.DeleteFunc(queues, func(q []string) bool { return len(q) == 0 })
			}
			played, err := transcript.Play(stuck+text.String()+"> cancel\n", "goal")
			require.NoError(t, err)
			r := played.Final.Result
			require.Equal(t, c.winner, r.Searches[0].Winner, played.Text)
			require.Equal(t, fmt.Sprint("tree", c.winner), r.Delivered.Tree)
			require.Equal(t, int64(400), r.Usage.Tokens(), "the losers' spend counts")
		}
	}
}
