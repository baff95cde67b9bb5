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

func (t *thinking) turn(ctx context.Context) (contracts.Message, error) {
	transcript, err := t.speaker.Transcript(ctx, t.Body.Transcript)
	if err != nil {
		return contracts.Message{}, err
	}
	offered := lists.Without(t.spec.Tools, func(spec contracts.ToolSpec) bool { return !spec.Core })
	reply, err := t.callChain(ctx, slices.Concat(t.speaker.Render(prompt.Bootstrap, nil), transcript), offered)
	t.noteCalls(reply, err)
	return reply, err
}

// noteCalls notes what the planner needs of a reply.
func (t *thinking) noteCalls(reply contracts.Message, err error) {
	t.thought.Calls = intents(reply.Calls, t.Ref.Request)
	if err == nil && len(reply.Calls) == 0 {
		t.thought.Said = cmp.Or(clip.Line(redact.Text(reply.Text), 200), "(nothing)")
	}
}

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

// adjudicate fails if there is no verdict, because silence must not pass for one.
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
		if i := slices.IndexFunc(reply.Calls, func(c contracts.ToolCall) bool { return c.Tool == toolObject }); i >= 0 {
			t.thought.Objection = cmp.Or(words(reply.Calls[i], "reason"), "the adjudicator objects, and gives no reason")
			return reply, nil
		}
		if slices.ContainsFunc(reply.Calls, func(c contracts.ToolCall) bool { return c.Tool == toolNoObjection }) {
			return reply, nil
		}
	}
	return contracts.Message{}, contracts.Fail(contracts.ReasonProvider, fmt.Errorf("%s twice gave no verdict. The adjudicator must be a model that calls tools", t.thought.Model))
}

const (
	maxHistory = 192 << 10
	minHistory = 2 << 10
	maxSummary = 8 << 10
)

// summarize returns at most a quarter of what it stands for. A history that the
// model cannot take is cut shorter, and in the end only its calls are listed.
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
	var reply contracts.Message
	for size := min(history.Len()/2, maxHistory); size >= minHistory; size /= 4 {
		reply, err = t.callChain(ctx, t.speaker.Render(prompt.Summarize, prompt.Values{"text": clip.Middle(history.String(), size)}), nil)
		if !errors.Is(err, provider.ErrOverflow) {
			break
		}
		err = nil
	}
	return contracts.Message{Text: clip.Middle(reply.Text+"\nYour calls:\n"+calls.String(), min(history.Len()/4, maxSummary))}, err
}
