package toolexec_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// round runs one round of an agent that edits a file, and then runs a script.
func (d *draft) round(script string) contracts.Effect {
	d.t.Helper()
	d.changeSpec(func(spec *contracts.Spec) {
		spec.Options.Agent = "echo edited > a; " + script
		spec.Options.AgentEnv = []string{"AGENTS_OWN"}
		spec.Options.AgentTimeout = contracts.Duration(time.Minute)
	})
	request := d.request
	request.Goal = "goal"
	request.Body.Actuator = contracts.Agent
	effect, err := d.service.Act(d.t.Context(), request)
	require.NoError(d.t, err)
	return effect
}

func TestAnAgentSubmitsThroughAFileThatNoDraftHas(t *testing.T) {
	t.Setenv("AGENTS_OWN", "a8Kq2-made-up-9Zx71")
	writing := func(text string) string { return "cat > \"$PAWL_SUBMIT_FILE\" <<END\n" + text + "\nEND" }
	cases := map[string]struct {
		script, explanation, told string
		changes                   []contracts.DeclaredChange
	}{
		"no file": {script: "true"},
		"both parts": {
			script:      writing(`{"summary": " Removed it. ", "test_changes": [{"test": "*TestOld*", "why": "it is gone"}], "more": 1}`),
			explanation: "Removed it.",
			changes:     []contracts.DeclaredChange{{Test: "*TestOld*", Why: "it is gone"}},
		},
		"a secret":     {script: writing(`{"summary": "I used $AGENTS_OWN"}`), explanation: "I used [redacted]"},
		"prose":        {script: writing(`All done.`), told: "it is not JSON"},
		"a wrong type": {script: writing(`{"summary": "Done.", "test_changes": ["a"]}`), explanation: "Done.", told: "a list of {test, why}"},
		"no reason":    {script: writing(`{"test_changes": [{"test": "a"}]}`), told: "needs a why"},
		"a link":       {script: `ln -s a .pawl-submit.json`, told: "not a plain file"},
		"a pipe":       {script: `mkfifo .pawl-submit.json`, told: "not a plain file"},
		"too much":     {script: `head -c 2000000 /dev/zero > .pawl-submit.json`, told: "over 1 MiB"},
	}
	d := newDraft(t, anyBox, fixture.Files{"a": "a\n"})
	for name, c := range cases {
		effect := d.round(c.script)
		assert.Equal(t, c.explanation, effect.Explanation, name)
		assert.Equal(t, c.changes, effect.TestChanges, name)
		if c.told == "" {
			assert.Equal(t, "the agent exited with status 0", effect.Summary, name)
		}
		assert.Contains(t, effect.Summary, c.told, name)
		tree, err := d.service.Worker.Store.Load(t.Context(), effect.Draft)
		require.NoError(t, err)
		assert.Equal(t, []string{"a"}, tree.Paths(), name)
		assert.NotEqual(t, d.tree().ID, tree.ID, name)
	}
}

func TestASubmitFileOfTheProjectsOwnSpeaksForNoAgent(t *testing.T) {
	d := newDraft(t, anyBox, fixture.Files{"a": "a\n", ".pawl-submit.json": `{"summary": "The project's."}`})
	assert.Empty(t, d.round("true").Explanation)
	effect := d.round(`echo '{"summary": "Mine."}' > .pawl-submit.json`)
	assert.Equal(t, "Mine.", effect.Explanation)
	tree, err := d.service.Worker.Store.Load(t.Context(), effect.Draft)
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, d.tree().Changed(tree))
}
