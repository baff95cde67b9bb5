package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/bench"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// smallCorpus has one task, whose oracle wants more than its visible check does.
func smallCorpus(t *testing.T) fixture.Files {
	t.Helper()
	const task = `{
		"goal": "mend the bound", "expectation": "e", "hidden_check": ["grep", "-qFf", "wanted", "cart.go"],
		"language": "go", "scale": "small", "capabilities": ["algorithm"]
	}`
	files := fixture.Files{
		"bench/cart/task.json":        task,
		"bench/cart/hidden/wanted":    "total >= free\n",
		"bench/cart/solution/cart.go": mendedCart(t)["cart.go"],
	}
	for name, text := range quickCart(t) {
		files["bench/cart/fixture/"+name] = text
	}
	return files
}

func TestBenchValidate(t *testing.T) {
	u := newUser(t, smallCorpus(t))
	assert.Contains(t, u.pawl(1, "bench", "validate").stdout.String(), "has 1 tasks, and needs 30")
	u.pawl(0, "bench", "validate", "--task=CART")
	fixture.Write(t, u.dir, fixture.Files{"bench/cart/hidden/wanted": "total > free\n"})
	assert.Regexp(t, "(?s)fixture already passes.*solution fails its oracle", u.pawl(1, "bench", "validate", "--task=go").stdout.String())
}

func TestBenchRunSetsTheArmsSideBySideAndResumes(t *testing.T) {
	u := newUser(t, smallCorpus(t))
	type report struct{ Arms []bench.Summary }
	look := fakemodel.Call("run", "command", "ls . .. "+u.dir+"/bench/cart/*; cat wanted")
	model := fakemodel.Start(t, look, wrongEdit, submit, mendEdit, submit)
	run := append([]string{"bench", "run", "--json", "--out=trials.jsonl"}, model.Flags()...)

	u.pawl(0, append(run, "--arm=ungoverned")...)
	assert.NotContains(t, model.Requests()[0].Opening(), "reject")
	arms := decode[report](u.pawl(0, run...)).Arms
	require.Len(t, model.Requests(), 3+5, "the first arm is not run again")
	assert.Equal(t, []string{"1/1 (21–100%)", "0/1 (0–79%)"}, []string{arms[0].Solved.String(), arms[0].FalseDone.String()})
	assert.Equal(t, []string{"0/1 (0–79%)", "1/1 (21–100%)"}, []string{arms[1].Solved.String(), arms[1].FalseDone.String()})
	assert.Equal(t, []float64{660, 330}, []float64{arms[0].Tokens.Value, arms[1].Tokens.Value}, "choosing the targets is a call too")
	for _, seen := range []fakemodel.Request{model.Requests()[1], model.Requests()[4]} {
		assert.Contains(t, seen.Last(), "pawl.toml")
		assert.NotRegexp(t, "(?m)^wanted$|>= free", seen.Last())
	}
	assert.Contains(t, u.pawl(2, append(run, "--max-turns=9")...).stderr.String(), "under other settings")

	scores := u.pawl(0, "bench", "run", "--agent", "echo >> cart.go", "--max-rounds=1").stdout.String()
	assert.Regexp(t, `\ngoverned +0/1 \S+ +0/0 +0/0 +unknown.*\nungoverned +0/1 \S+ +1/1`, scores)
	assert.Contains(t, u.pawl(3, "bench", "run", "--agent", "false").stderr.String(), "2 of the 2 trials have no result")
	assert.Contains(t, u.pawl(2, "bench", "run", "--agent", "true", "--agent-path=.").stderr.String(), "would show the agent")
}
