package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/provider"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// turn asks the acting model for its next tool calls.
func (t *thinking) turn(ctx context.Context) (contracts.Message, error) {
	transcript, err := t.speaker.Transcript(ctx, t.Body.Transcript)
	if err != nil {
		return contracts.Message{}, err
	}
	offered := lists.Only(t.spec.Tools, func(spec contracts.ToolSpec) bool { return spec.Core })
	reply, err := t.callChain(ctx, slices.Concat(t.speaker.Render(prompt.Bootstrap, nil), transcript), offered)
	if err != nil {
		return reply, err
	}
	return t.noteCalls(reply), nil
}

// noteCalls puts what the planner needs of a reply into the thought. It returns the reply with its calls made fit to store.
func (t *thinking) noteCalls(reply contracts.Message) contracts.Message {
	reply.Calls = repaired(reply.Calls, t.Ref.Request)
	for _, call := range reply.Calls {
		t.thought.Calls = append(t.thought.Calls, intentOf(call))
	}
	if len(reply.Calls) == 0 {
		t.thought.Said = cmp.Or(clip.Line(redact.Text(reply.Text), 200), "(nothing)")
	}
	return reply
}

// advise asks the planning model how the acting model should go about a goal of one step.
func (t *thinking) advise(ctx context.Context) (contracts.Message, error) {
	brief, err := t.speaker.Transcript(ctx, t.Body.Transcript)
	if err != nil {
		return contracts.Message{}, err
	}
	return t.callChain(ctx, slices.Concat(t.speaker.Render(prompt.Plan, nil), brief), nil)
}

const (
	toolObject      = "object"
	toolNoObjection = "no_objection"
)

// adjudicate asks for an opinion on a patch. It fails if the model twice gives none, because silence must not pass for consent.
func (t *thinking) adjudicate(ctx context.Context) (contracts.Message, error) {
	patch, err := t.Blobs.Get(ctx, t.Body.Transcript[0].Blob)
	if err != nil {
		return contracts.Message{}, err
	}
	verdicts := []contracts.ToolSpec{
		tool.Word(toolObject, "Veto the change.", "reason", "what is wrong, and where"),
		tool.Word(toolNoObjection, "Let the change stand.", "reason", "why, in a sentence"),
	}
	for range 2 {
		reply, err := t.callChain(ctx, t.speaker.Render(prompt.Adjudicate, prompt.Values{"text": string(patch)}), verdicts)
		if err != nil {
			return reply, err
		}
		if objection, found := lists.Find(reply.Calls, func(c contracts.ToolCall) bool { return c.Tool == toolObject }); found {
			t.thought.Objection = cmp.Or(textArgument(objection, "reason"), "the adjudicator objects, and gives no reason")
			return reply, nil
		}
		if slices.ContainsFunc(reply.Calls, func(c contracts.ToolCall) bool { return c.Tool == toolNoObjection }) {
			return reply, nil
		}
	}
	silence := fmt.Errorf("%s twice gave no verdict. The adjudicator must be a model that calls tools", t.thought.Model)
	return contracts.Message{}, contracts.Fail(contracts.ReasonProvider, silence)
}

// These bound, in bytes, the history that a model is asked to sum up, and the summary.
const (
	maxHistory = 384 << 10
	minHistory = 2 << 10
	maxSummary = 15 << 10
)

// summarize returns a message that stands for all of the transcript but its brief, in at most a quarter of the room.
// It has the model's own summary, if the model can give one, and then a list of the calls that were made.
func (t *thinking) summarize(ctx context.Context) (contracts.Message, error) {
	transcript, err := t.speaker.Transcript(ctx, t.Body.Transcript[1:])
	if err != nil {
		return contracts.Message{}, err
	}
	var history, calls strings.Builder
	for _, m := range transcript {
		fmt.Fprintf(&history, "%s: %s\n", m.Role, m.Text)
		for _, call := range m.Calls {
			fmt.Fprintf(&history, "calls %s %s\n", call.Tool, call.Arguments)
			fmt.Fprintf(&calls, "- %s %s\n", call.Tool, clip.Line(call.Arguments, 100))
		}
	}
	summary, err := t.summaryOf(ctx, history.String())
	if err != nil {
		return contracts.Message{}, err
	}
	room := min(history.Len()/4, maxSummary)
	return contracts.Message{Text: clip.Middle(summary+"\nYour calls:\n"+calls.String(), room)}, nil
}

// summaryOf shows the model less and less of a history until that fits in its context window. It returns "" if none does.
func (t *thinking) summaryOf(ctx context.Context, history string) (string, error) {
	for size := min(len(history)/2, maxHistory); size >= minHistory; size /= 4 {
		reply, err := t.callChain(ctx, t.speaker.Render(prompt.Summarize, prompt.Values{"text": clip.Middle(history, size)}), nil)
		if !errors.Is(err, provider.ErrOverflow) {
			return reply.Text, err
		}
	}
	return "", nil
}
