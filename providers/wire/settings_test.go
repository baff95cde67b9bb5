package wire

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/provider"
)

var task = contracts.Message{Role: contracts.RoleUser, Text: "Mend it."}

// round returns a reply with some calls, and their results.
func round(calls int, native string) []contracts.Message {
	reply := contracts.Message{Role: contracts.RoleAssistant, Calls: make([]contracts.ToolCall, calls), Native: native}
	results := slices.Repeat([]contracts.Message{{Role: contracts.RoleTool, Text: "Done."}}, calls)
	return append([]contracts.Message{reply}, results...)
}

func TestClaudeBehindARouterGetsABreakpointOnlyAfterManyCalls(t *testing.T) {
	second := func(model string, calls int) string {
		r := provider.Request{Model: model, Messages: slices.Concat([]contracts.Message{task}, round(1, ""), round(calls, ""))}
		return encoded(Chat{AskForCaching: true}.body(r)["messages"].([]object)[2]["content"])
	}
	assert.JSONEq(t, `[{"type":"text","text":"Done.","cache_control":{"type":"ephemeral"}}]`, second("anthropic/claude", 10))
	assert.JSONEq(t, `"Done."`, second("anthropic/claude", 2))
	assert.JSONEq(t, `"Done."`, second("openai/gpt", 10))
}

func TestThinkingByBudgetDoesNotBeginAmidAnotherModelsCalls(t *testing.T) {
	thought := encoded([]anthropicBlock{{Type: "thinking", Thinking: new("Hm."), Signature: "s"}})
	thinks := func(rounds ...[]contracts.Message) bool {
		known := provider.Model{Name: "old", Thinks: true, ThinksByBudget: true, DefaultEffort: provider.EffortHigh}
		r := provider.Request{Known: known, Messages: append([]contracts.Message{task}, slices.Concat(rounds...)...)}
		return anthropicBody(r)["thinking"] != nil
	}
	assert.True(t, thinks())
	assert.True(t, thinks(round(1, thought), round(1, "")), "such a model thinks only at the start of a run")
	assert.False(t, thinks(round(1, ""), round(1, "")))
	assert.True(t, thinks(round(1, ""), round(0, ""), []contracts.Message{task}))
}

func TestEachServerOfChatGetsTheEffortInItsOwnField(t *testing.T) {
	for _, c := range []struct {
		chat         Chat
		effort, want string
	}{
		{Chat{}, "", `{}`},
		{Chat{}, "none", `{"reasoning_effort":"none"}`},
		{Chat{NestedEffort: true}, "high", `{"reasoning":{"effort":"high"}}`},
		{Chat{ThinkingSwitch: true}, "max", `{"reasoning_effort":"max"}`},
		{Chat{ThinkingSwitch: true}, "none", `{"thinking":{"type":"disabled"}}`},
	} {
		body := object{}
		c.chat.addEffort(body, c.effort)
		assert.JSONEq(t, c.want, encoded(body))
	}
}
