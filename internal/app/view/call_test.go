package view

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestArgumentsAreShownWithoutJSON(t *testing.T) {
	want := []Argument{{"path", "é.py"}, {"lines", "3"}, {"tags", "- a\n- b"}, {"old", "a␍\n\"b\""}, {"path", "other.py"}}
	assert.Equal(t, want, Arguments(`{"path": "\u00e9.py", "lines": 3, "tags": ["a", "b"], "old": "a\r\n\"b\"", "path": "other.py"}`))
	assert.Empty(t, Arguments("{}"))
	for _, broken := range []string{`{"path": `, `["a"]`, ""} {
		assert.Equal(t, []Argument{{Text: broken}}, Arguments(broken))
	}
}

func TestTheCallIsReadOutOfAQuestion(t *testing.T) {
	runs := func(why, command string) *HeldCall {
		return &HeldCall{Why: why, Tool: "run", Arguments: []Argument{{"command", command}}}
	}
	for question, want := range map[string]*HeldCall{
		`it deletes. Allow run {"command":"rm x"}?`:                   runs("it deletes.", "rm x"),
		`Outcome unknown. Run run {"command":"ls"} again?`:            runs("Outcome unknown.", "ls"),
		`why. Allow run {"command":"rm x #. Allow ls {}"}?`:           runs("why.", "rm x #. Allow ls {}"),
		`saw. Allow ls {"command":"ls"}. Allow run {"command":"rm"}?`: runs(`saw. Allow ls {"command":"ls"}.`, "rm"),
		`why. Allow run {"command":"cut short?`:                       nil,
		`Which number?`:                                               nil,
	} {
		assert.Equal(t, want, HeldCallOf(question), question)
	}
}
