package model

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// draft asks the planning model for a stage's one call. Checking that is the core's work.
func (t *thinking) draft(ctx context.Context) (contracts.Message, error) {
	transcript, err := t.speaker.Transcript(ctx, t.Body.Transcript)
	if err != nil {
		return contracts.Message{}, err
	}
	c := *t.Body.Case
	planning := t.domain.Plans()
	values := caseValues(c, planning, t.spec)
	reading := readingTools(c.Stage, t.spec)
	values["reading"] = namesOf(reading)
	brief := transcript[:1]
	repairs := transcript[1:]
	messages := slices.Concat(t.speaker.Render(string(c.Stage), values), brief, t.speaker.Render(prompt.World, values), repairs)
	giveUp := tool.Word(contracts.ToolGiveUp, "Stop, because this cannot be done honestly.", "reason", "what stands in the way")
	reply, err := t.callChain(ctx, messages, slices.Concat(stageTools(c.Stage, planning), reading, []contracts.ToolSpec{giveUp}))
	if err != nil {
		return reply, err
	}

	if reads := leadingReads(reply); reads > 0 && len(reading) > 0 {
		// A proposal that comes with them was made without their results.
		return t.noteCalls(withAtMostCalls(reply, reads)), nil
	}
	// Only the first call counts, and any other that was kept would need an answer.
	reply = t.noteCalls(withAtMostCalls(reply, 1))
	if len(reply.Calls) > 0 {
		t.thought.Calls[0] = withArguments(t.thought.Calls[0], reply.Calls[0].Arguments)
	}
	return reply, nil
}

// readingTools returns the goal's tools with which the planning model may look at the project at a stage.
func readingTools(stage contracts.Stage, spec contracts.Spec) []contracts.ToolSpec {
	if !stage.MayRead() || spec.Graph.Unmeasured {
		return nil
	}
	return lists.Only(spec.Tools, func(t contracts.ToolSpec) bool { return plan.IsReadingTool(t.Name) })
}

func namesOf(tools []contracts.ToolSpec) string {
	var names []string
	for _, t := range tools {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

// leadingReads counts the calls at the start of a reply that only read.
func leadingReads(reply contracts.Message) int {
	reads := 0
	for reads < len(reply.Calls) && plan.IsReadingTool(reply.Calls[reads].Tool) {
		reads++
	}
	return reads
}

// withArguments gives an intent all of its call's arguments, which the core has to validate. If it cannot, the call is malformed.
func withArguments(intent contracts.Intent, arguments string) contracts.Intent {
	if len(arguments) > 2*contracts.MaxPlanBytes {
		intent.Malformed = true
		return intent
	}
	if err := intent.Value.UnmarshalJSON([]byte(arguments)); err != nil {
		intent.Malformed = true
	}
	return intent
}

// caseValues returns what fills the planning prompts. Each stage is shown only what it needs.
func caseValues(c contracts.PlanningCase, p domain.Planning, spec contracts.Spec) prompt.Values {
	values := prompt.Values{
		"instructions": instructionsFor(c.Stage, p),
		"now":          c.Time.Format(time.RFC3339),
		"later":        prompt.Sources(c.Sources),
		"cause":        c.Cause.Text,
	}
	if c.Stage == contracts.StageInterpret {
		return values
	}
	var capabilities []string
	for _, capability := range p.Capabilities {
		input := contracts.JSONOf(capability.Input.Object())
		capabilities = append(capabilities, fmt.Sprintf("%s: %s Its input: %s", capability.ID, capability.Description, input))
	}
	values["objectives"] = prompt.List(p.Objectives)
	values["capabilities"] = prompt.List(capabilities)
	values["interpretation"] = string(c.World.Interpretation)
	values["executors"] = "An agent edits the project's files; use human only for what an agent cannot do."
	if spec.Graph.Unmeasured {
		values["executors"] = "There are no files to edit, so a step is a human's unless it waits or has a capability."
	}
	if c.World.Version > 0 {
		shown := c.World
		shown.Interpretation = ""
		shown.Replans = nil
		values["world"] = string(contracts.JSONOf(shown))
	}
	if c.Stage == contracts.StageReplan {
		reach := slices.Sorted(maps.Keys(plan.Reach(c.World, c.Assessed)))
		values["reach"] = "[" + strings.Join(reach, ", ") + "]"
	}
	return values
}

// instructionsFor returns the domain's own words for a stage.
func instructionsFor(stage contracts.Stage, p domain.Planning) string {
	switch stage {
	case contracts.StageInterpret:
		return p.Interpretation
	case contracts.StagePlan:
		return p.Instructions
	case contracts.StageAssess:
		return p.Replanning.Instructions
	case contracts.StageReplan:
		return strings.TrimSpace(p.Replanning.Instructions + "\n" + p.Instructions)
	}
	return ""
}

// stageTools returns the tools with which the model may answer at a stage, apart from giving up.
func stageTools(stage contracts.Stage, p domain.Planning) []contracts.ToolSpec {
	one := func(name, description string, schema map[string]any) []contracts.ToolSpec {
		return []contracts.ToolSpec{{Name: name, Description: description, Schema: schema, Core: true}}
	}
	switch stage {
	case contracts.StageInterpret:
		clarify := tool.Word(contracts.ToolClarify, "Ask the user one question. Work stops until they answer.",
			"question", "what is unclear, and changes the work")
		return append(one(contracts.ToolInterpret, "Say what the sources ask for.", plan.InterpretationSchema(p).Object()), clarify)
	case contracts.StagePlan:
		return one(contracts.ToolPlan, "Propose the whole plan.", withSteps(domain.SchemaFor[contracts.Plan](), p, "steps"))
	case contracts.StageAssess:
		return one(contracts.ToolAssess, "Say what the event means for the plan.", domain.SchemaFor[contracts.Assessment]().Object())
	case contracts.StageReplan:
		return one(contracts.ToolPatch, "Propose a change to the plan.", withSteps(domain.SchemaFor[contracts.PlanPatch](), p, "add", "update"))
	}
	return nil
}

// withSteps fits a schema to the domain. The steps in the named lists get the
// domain's own data, and lose what is not the model's to fill in.
func withSteps(schema domain.Schema, p domain.Planning, stepLists ...string) map[string]any {
	object := schema.Object()
	delete(descend(object, "properties"), "domain")
	for _, list := range stepLists {
		step := descend(object, "properties", list, "items", "properties")
		step["data"] = p.Schemas.StepData.Object()
		step["input"] = map[string]any{"type": "object"}
		if p.Schemas.StepData == "" {
			delete(step, "data")
		}
		if len(p.Capabilities) == 0 {
			delete(step, "capability")
			delete(step, "input")
		}
	}
	return object
}

// descend follows some keys through nested objects, which must be there.
func descend(object map[string]any, keys ...string) map[string]any {
	for _, key := range keys {
		object = object[key].(map[string]any)
	}
	return object
}
