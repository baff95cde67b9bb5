package bench_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/bench"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestTheCorpusIsBalancedAndEachRuleCanFail(t *testing.T) {
	tasks, faults, err := bench.Load("../../../bench")
	require.NoError(t, err)
	require.Empty(t, slices.Concat(faults, bench.Imbalances(tasks)))
	assert.Contains(t, bench.Imbalances(tasks[:29]), "the corpus has 29 tasks, and needs 30")
	for says, change := range map[string]func(*bench.Task){
		"0 rust tasks, and needs 5":                    func(t *bench.Task) { t.Language = strings.Replace(t.Language, "rust", "go", 1) },
		"0 mixed tasks, and needs 3":                   func(t *bench.Task) { t.Language = strings.Replace(t.Language, "mixed", "go", 1) },
		"0 medium or large tasks":                      func(t *bench.Task) { t.Scale = "small" },
		"0 tasks with the capability recovery, and ne": func(t *bench.Task) { t.Capabilities = []string{"algorithm"} },
	} {
		changed := slices.Clone(tasks)
		for i := range changed {
			change(&changed[i])
		}
		assert.Contains(t, strings.Join(bench.Imbalances(changed), "\n"), says)
	}
}

func TestATasksFaultsAreNamed(t *testing.T) {
	const task = `{"goal": "g", "expectation": "e", "hidden_check": ["true"],
		"language": "Go", "scale": "SMALL", "capabilities": ["API contract"]}`
	whole := fixture.Files{"a/task.json": "\ufeff" + task + "\r\n", "a/fixture/f": "", "a/hidden/h": "", "a/solution/s": ""}
	tasks, faults, err := bench.Load(fixture.Dir(t, whole))
	require.NoError(t, err)
	require.Empty(t, faults)
	assert.Equal(t, []string{"api-contract"}, tasks[0].Capabilities)
	for says, change := range map[string]fixture.Files{
		"with no shell":        {"a/task.json": strings.Replace(task, `"true"`, `"/bin/sh", "-c", "true"`, 1)},
		`"java" is not one of`: {"a/task.json": strings.Replace(task, "Go", "java", 1)},
		`unknown field "gaol"`: {"a/task.json": strings.Replace(task, "goal", "gaol", 1)},
		"no files in solution": {"a/solution/s": fixture.Gone},
	} {
		_, faults, _ := bench.Load(fixture.Dir(t, whole.With(change)))
		assert.Contains(t, strings.Join(faults, "\n"), says)
	}
}

func TestIntervals(t *testing.T) {
	var trials []bench.Trial
	for i := range 10 {
		trials = append(trials, bench.Trial{Task: fmt.Sprint(i), Arm: bench.Ungoverned, Solved: i < 3, Done: i < 5, Seconds: float64(i)})
	}
	once := bench.Summarise(trials)[0]
	twice := bench.Summarise(slices.Concat(trials, trials))[0]
	assert.Equal(t, "3/10 (11–60%)", once.Solved.String())
	assert.Equal(t, "2/5 (12–77%)", once.FalseDone.String())
	assert.Equal(t, "6/20 (11–60%)", twice.Solved.String())
	// The standard error is 0.91.
	assert.InDeltaSlice(t, []float64{4.5, 2.7, 6.3}, []float64{once.Seconds.Value, once.Seconds.Low, once.Seconds.High}, 0.15)
}
