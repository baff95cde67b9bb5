package cli

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func goalsIn(t *testing.T, name, content string) ([]entry, error) {
	return readGoals(filepath.Join(fixture.Dir(t, fixture.Files{name: content}), name))
}

func TestADateInAGoalFileStaysAsItWasWritten(t *testing.T) {
	const file = "\ufeffgoal: 2026-12-31\r\n" +
		"workspace: {git: 'https://git.example.com/a', ref: 2026-12-31}\r\n" +
		"input: {due: 2027-01-02}\r\n"
	goals, err := goalsIn(t, "goals.yaml", file)
	require.NoError(t, err)
	assert.Equal(t, "2026-12-31", goals[0].Goal)
	assert.Equal(t, "2026-12-31", goals[0].Workspace.Ref)
	assert.JSONEq(t, `{"due":"2027-01-02"}`, string(goals[0].Input))
}

func TestAFaultInAGoalFileIsNamedInTheFilesOwnWords(t *testing.T) {
	const good = `{"goal": "a"}` + "\n"
	for _, c := range []struct{ name, content, want string }{
		{"a.yaml", "goal: a\nworkspace:\n", "workspace: it is empty"},
		{"a.yaml", "goal: a\nworkspace: ''\n", "workspace: it is empty"},
		{"a.yaml", "goal: a\nhidden:\n", "hidden: it is empty"},
		{"a.yaml", "goal: a\nworkspace: 2026\n", "workspace: it must be a path, a URL or an object"},
		{"a.yaml", "goal: a\nworkspace: {git: x, ref: 1.10}\n", "workspace: ref: it must be text, and not a number. Put it in quotes"},
		{"a.yaml", "goal: a\naccept: make test\n", "goal 1: accept: it must be a list, and not text"},
		{"a.yaml", "goal: a\n---\ngoal: b\nmax_turns: many\n", "line 3: goal 2: max_turns: it must be a whole number, and not text"},
		{"a.yaml", "goal: a\ntimeout: 90\n", "timeout: it must be text"},
		{"a.jsonl", good + "\n" + `{"goal": "b",}` + "\n" + good, "line 3: invalid character '}'"},
		{"a.jsonl", good + `{"goal": "b"` + "\n" + good, "line 2: the value that starts there breaks off on line 3"},
		{"a.jsonl", good + `{"goal": "b"` + "\n", "line 2: unexpected end"},
		{"a.jsonl", good + good + `{"goal": "c", "review": "yes"}`, "line 3: goal 3: review: it must be true or false, and not text"},
	} {
		_, err := goalsIn(t, c.name, c.content)
		require.ErrorContains(t, err, c.want)
		assert.NotRegexp(t, `Go |struct|contracts\.`, err.Error())
	}
}

func TestAWorkspaceThatNamesNothingIsNotTheCurrentFolder(t *testing.T) {
	require.ErrorContains(t, place{}.check(), "names no folder")
	require.ErrorContains(t, place{Ref: "main"}.check(), "names no folder")
	require.ErrorContains(t, place{Path: "shop", Ref: "main"}.check(), "ref goes with a git URL")
	require.NoError(t, place{Path: "."}.check())
}
