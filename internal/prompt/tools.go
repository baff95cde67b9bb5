package prompt

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// SubmitTool describes the tool with which the acting model hands its draft to the gate.
func SubmitTool() contracts.ToolSpec {
	spec := tool.Word(contracts.ToolSubmit, "Hand the draft to the checks, once the goal is met.",
		"summary", "for the user: what you changed and why, and anything that they should know or check. "+
			"It replaces any earlier summary, so cover the whole change")
	declaration := map[string]any{
		"type":     "object",
		"required": []string{"test", "why"},
		"properties": map[string]any{
			"test": map[string]any{"type": "string", "description": "the test's id or its file, in which * matches anything"},
			"why":  map[string]any{"type": "string", "description": "what in the goal calls for the change"},
		},
	}
	properties := spec.Schema["properties"].(map[string]any)
	properties["test_changes"] = map[string]any{
		"type":  "array",
		"items": declaration,
		"description": "the existing tests that you removed, or whose expectations you changed, because the goal calls for it. " +
			"A person then approves them. Tests that you only added need no entry",
	}
	return spec
}

// ChooseTargetsTool describes the tool with which a model says which of the base's failures the goal is about.
func ChooseTargetsTool() contracts.ToolSpec {
	targets := map[string]any{
		"type":  "array",
		"items": map[string]any{"type": "string"},
		"description": `patterns over the failures' names or files, in which * matches anything. ` +
			`["*"] is all of them, and [] is none`,
	}
	return contracts.ToolSpec{
		Name:        contracts.ToolChooseTargets,
		Description: "Say which of the failures the goal asks to remove.",
		Core:        true,
		Schema:      map[string]any{"type": "object", "required": []string{"targets"}, "properties": map[string]any{"targets": targets}},
	}
}
