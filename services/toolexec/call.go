package toolexec

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// maxCommand bounds a command, since Linux refuses an argument that is much longer.
const maxCommand = 100 << 10

// runCall finds and checks a model's call, and has it carried out. A call that is wrong is refused, and is no error.
func (a *action) runCall(ctx context.Context) (outcome, error) {
	message, err := blob.GetJSON[contracts.Message](ctx, a.Blobs, a.Message)
	if err != nil {
		return outcome{}, err
	}
	if a.Call < 0 || a.Call >= len(message.Calls) {
		return outcome{}, bus.Poison(fmt.Errorf("the message has no call %d", a.Call))
	}
	asked := tool.Unwrap(message.Calls[a.Call])
	a.callDigest = a.digest(asked.Tool, legible(asked.Arguments))
	t, err := a.Catalog.For(a.goal.Domain).Tool(ctx, asked.Tool)
	if err != nil {
		return refusal(err), nil
	}
	if err := a.goal.Withholds(t.Name); err != nil {
		return refusal(err), nil
	}
	asked.Arguments = a.withRelativePaths(t, asked.Arguments)
	call, err := a.prepare(ctx, t, asked.Arguments)
	if err != nil {
		return refusal(fmt.Errorf("%w%s", err, a.pathHint(call.Paths))), nil
	}

	ctx, span := telemetry.Start(ctx, "execute_tool "+t.Name, trace.SpanKindInternal,
		attribute.String("gen_ai.operation.name", "execute_tool"),
		attribute.String("gen_ai.tool.name", t.Name),
	)
	done, err := a.certifyAndExecute(ctx, t, call, asked.Arguments)
	telemetry.End(span, err)
	if done.refused {
		done.Text += a.pathHint(call.Paths)
	}
	return done, err
}

// prepare reads a call's arguments, and checks that it is valid and within the quota. With an error it returns as much as was read.
func (a *action) prepare(ctx context.Context, t tool.Tool, arguments string) (tool.Call, error) {
	call, err := t.Prepare([]byte(arguments))
	if err != nil {
		return call, err
	}
	if err := validate(call.Footprint); err != nil {
		return call, err
	}
	if t.Effect != tool.Writes {
		return call, nil
	}
	if strings.Contains(arguments, redact.Mask) {
		if err := a.checkNoMaskOverwritten(ctx, call.Paths); err != nil {
			return call, err
		}
	}
	if a.Stored+int64(len(arguments)) > MaxStored {
		return call, fmt.Errorf("the drafts have used up their quota of %d MiB", MaxStored>>20)
	}
	return call, nil
}

// checkNoMaskOverwritten refuses to write a mask into a file where the model has seen one in place of the real text.
func (a *action) checkNoMaskOverwritten(ctx context.Context, paths []string) error {
	for _, name := range paths {
		if text := a.draft.Files(ctx).Text(path.Clean(name)); redact.Text(text) != text {
			return fmt.Errorf("in %s, %s stands for a secret that you are not shown: edit the text around it", name, redact.Mask)
		}
	}
	return nil
}

// certifyAndExecute carries out a valid call if the policies allow that, or a person has approved it.
func (a *action) certifyAndExecute(ctx context.Context, t tool.Tool, call tool.Call, arguments string) (outcome, error) {
	shown := t.Name + " " + legible(arguments)
	verdict := a.certify(t, call.Footprint, arguments)
	needsApproval := verdict.Level == policy.Prompt && a.Approved != a.callDigest
	switch {
	case verdict.Level == policy.Deny:
		return refusal(fmt.Errorf("the operator's policy forbids this: %s", verdict.Reason)), nil
	case needsApproval && len(shown) > maxQuestion/2:
		return refusal(fmt.Errorf("this needs a person's approval, so it must be under %d bytes: %s", maxQuestion/2, verdict.Reason)), nil
	case needsApproval:
		return a.askToApprove(fmt.Sprintf("%s. Allow %s?", verdict.Reason, shown)), nil
	}
	if t.Effect == tool.Outside {
		// What a call does outside the draft cannot be undone, so a request that is delivered again must not simply run again.
		isFirstStart, err := a.Claim(ctx, a.ref)
		if err != nil {
			return outcome{}, err
		}
		if !isFirstStart {
			return a.askToApprove(fmt.Sprintf("Outcome unknown: this call was started and its result was lost. Run %s again?", shown)), nil
		}
	}
	return a.execute(ctx, t, call)
}

func (a *action) askToApprove(text string) outcome {
	return outcome{question: question(contracts.ApproveCall, a.callDigest, text)}
}

func (a *action) execute(ctx context.Context, t tool.Tool, call tool.Call) (outcome, error) {
	done, err := a.onDraft(ctx, t.Entry, call.Paths, func(site *worksite.Site) (tool.Result, error) {
		measure := func(ctx context.Context, check contracts.Check) (contracts.Report, error) {
			return site.Measure(ctx, check, contracts.Scope{})
		}
		return call.Run(ctx, tool.Draft{
			Site:       site.Site,
			Spec:       a.goal.Spec,
			Domain:     a.goal.Domain,
			Measure:    measure,
			ReadBeside: a.besideReader(site),
			Output:     a.loadOutput,
		})
	})
	if done.Ask {
		// The tool's text is a question for a person, and such a call changes nothing.
		done.tree = ""
		done.question = question(contracts.NeedAnswer, a.callDigest, strings.Join(strings.Fields(done.Text), " "))
	}
	return done, err
}

// validate refuses a path that leads out of the draft, and a command that cannot be run.
func validate(f tool.Footprint) error {
	for _, name := range f.Paths {
		if err := checkPath(name, f.Beside); err != nil {
			return err
		}
	}
	for _, command := range f.Commands {
		if len(command) > maxCommand || strings.Contains(command, "\x00") {
			return fmt.Errorf("a command must be text of at most %d KiB: put long content in a file with write_file", maxCommand>>10)
		}
	}
	return nil
}

// legible returns arguments without the escapes and repeated keys that could mislead a person.
func legible(arguments string) string {
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(arguments))
	decoder.UseNumber()
	// Arguments that cannot be read are refused before any person sees them.
	_ = decoder.Decode(&fields)

	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(&fields)
	return strings.TrimSpace(text.String())
}
