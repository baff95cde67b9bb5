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
	"github.com/pawl-dev/pawl/pkg/tool"
)

// draft asks for a stage's one call. Checking it is the core's work.
func (t *thinking) draft(ctx context.Context) (contracts.Message, error) {
	transcript, err := t.speaker.Transcript(ctx, t.Body.Transcript)
	if err != nil {
		return contracts.Message{}, err
	}
	c := *t.Body.Case
	planning := t.domain.Plans()
	values := caseValues(c, planning, t.spec)
	messages := slices.Concat(t.speaker.Render(string(c.Stage), values), transcript[:1], t.speaker.Render(prompt.World, values), transcript[1:])
	reply, err := t.callChain(ctx, messages, append(stageTools(c.Stage, planning),
		tool.Word(contracts.ToolGiveUp, "Stop, because this cannot be done honestly.", "reason", "what stands in the way")))
	// Every call would need an answer.
	if len(reply.Calls) > 1 {
		reply.Calls = reply.Calls[:1]
		reply.Native = ""
	}
	t.noteCalls(reply, err)
	if len(reply.Calls) > 0 {
		intent := &t.thought.Calls[0]
		if len(reply.Calls[0].Arguments) > 2*contracts.MaxPlanBytes || intent.Value.UnmarshalJSON([]byte(reply.Calls[0].Arguments)) != nil {
			intent.Malformed = true
		}
	}
	return reply, err
}

func caseValues(c contracts.PlanningCase, p domain.Planning, spec contracts.Spec) prompt.Values {
	values := prompt.Values{
		"instructions": map[contracts.Stage]string{
			contracts.StageInterpret: p.Interpretation, contracts.StagePlan: p.Instructions,
			contracts.StageAssess: p.Replanning.Instructions, contracts.StageReplan: strings.TrimSpace(p.Replanning.Instructions + "\n" + p.Instructions),
		}[c.Stage],
		"now": c.Time.Format(time.RFC3339), "later": prompt.Sources(c.Sources), "cause": c.Cause.Text,
	}
	if c.Stage == contracts.StageInterpret {
		return values
	}
	var capabilities []string
	for _, capability := range p.Capabilities {
		capabilities = append(capabilities, fmt.Sprintf("%s: %s Its input: %s", capability.ID, capability.Description, contracts.JSONOf(capability.Input.Object())))
	}
	values["objectives"] = prompt.List(p.Objectives)
	values["capabilities"] = prompt.List(capabilities)
	values["interpretation"] = string(c.World.Interpretation)
	values["executors"] = "An agent edits the project's files; use human only for what an agent cannot do."
	if spec.Graph.Unmeasured {
		values["executors"] = "There are no files to edit, so a step is a human's unless it waits or has a capability."
	}
	if c.World.Version > 0 {
		c.World.Interpretation = ""
		c.World.Replans = nil
		values["world"] = string(contracts.JSONOf(c.World))
	}
	if c.Stage == contracts.StageReplan {
		values["reach"] = "[" + strings.Join(slices.Sorted(maps.Keys(plan.Reach(c.World, c.Assessed))), ", ") + "]"
	}
	return values
}

func stageTools(stage contracts.Stage, p domain.Planning) []contracts.ToolSpec {
	spec := func(name, description string, schema map[string]any) contracts.ToolSpec {
		return contracts.ToolSpec{Name: name, Description: description, Schema: schema, Core: true}
	}
	switch stage {
	case contracts.StageInterpret:
		return []contracts.ToolSpec{
			spec(contracts.ToolInterpret, "Say what the sources ask for.", plan.InterpretationSchema(p).Object()),
			tool.Word(contracts.ToolClarify, "Ask the user one question. Work stops until they answer.", "question", "what is unclear, and changes the work"),
		}
	case contracts.StagePlan:
		return []contracts.ToolSpec{spec(contracts.ToolPlan, "Propose the whole plan.", withSteps(domain.SchemaFor[contracts.Plan](), p, "steps"))}
	case contracts.StageAssess:
		return []contracts.ToolSpec{spec(contracts.ToolAssess, "Say what the event means for the plan.", domain.SchemaFor[contracts.Assessment]().Object())}
	default:
		return []contracts.ToolSpec{spec(contracts.ToolPatch, "Propose a change to the plan.", withSteps(domain.SchemaFor[contracts.PlanPatch](), p, "add", "update"))}
	}
}

// withSteps gives the steps in some lists the domain's own data, and takes out what is not the model's to fill in.
func withSteps(schema domain.Schema, p domain.Planning, lists ...string) map[string]any {
	within := func(object map[string]any, keys ...string) map[string]any {
		for _, key := range keys {
			object = object[key].(map[string]any)
		}
		return object
	}
	object := schema.Object()
	delete(within(object, "properties"), "domain")
	for _, list := range lists {
		step := within(object, "properties", list, "items", "properties")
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
