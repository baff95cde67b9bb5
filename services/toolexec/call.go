package toolexec

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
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

// Linux refuses a longer argument.
const maxCommand = 100 << 10

// runCall takes a model's call as far as executing it.
func (a *action) runCall(ctx context.Context) (outcome, error) {
	message, err := blob.GetJSON[contracts.Message](ctx, a.Blobs, a.Message)
	if err != nil {
		return outcome{}, err
	}
	if a.Call < 0 || a.Call >= len(message.Calls) {
		return outcome{}, bus.Poison(fmt.Errorf("the message has no call %d", a.Call))
	}
	asked := tool.Unwrap(message.Calls[a.Call])
	a.called = a.digest(asked.Tool, legible(asked.Arguments))
	t, err := a.Catalog.For(a.goal.Domain).Tool(ctx, asked.Tool)
	err = cmp.Or(err, a.goal.Withholds(t.Name))
	if err != nil {
		return refusal(err), nil
	}
	call, err := t.Prepare([]byte(asked.Arguments))
	if err == nil {
		err = validate(call.Footprint)
	}
	if err == nil && t.Effect == tool.Writes && strings.Contains(asked.Arguments, redact.Mask) {
		err = a.checkNoMaskOverwritten(ctx, call.Paths)
	}
	if err == nil && t.Effect == tool.Writes && a.Stored+int64(len(asked.Arguments)) > MaxStored {
		err = fmt.Errorf("the drafts have used up their quota of %d MiB", MaxStored>>20)
	}
	if err != nil {
		return refusal(fmt.Errorf("%w%s", err, a.pathHint(call.Paths))), nil
	}
	ctx, span := telemetry.Start(ctx, "execute_tool "+t.Name, trace.SpanKindInternal,
		attribute.String("gen_ai.operation.name", "execute_tool"), attribute.String("gen_ai.tool.name", t.Name))
	done, err := a.govern(ctx, t, call, asked.Arguments)
	telemetry.End(span, err)
	if done.refused {
		done.Text += a.pathHint(call.Paths)
	}
	return done, err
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

// pathHint names the draft's file that a wrong path ends in. Models guess at where the draft is.
func (a *action) pathHint(paths []string) string {
	for _, name := range paths {
		for rest, more := name, true; more; _, rest, more = strings.Cut(rest, "/") {
			if _, exists := a.draft.Entries[rest]; exists && rest != name {
				return fmt.Sprintf(". Did you mean the path %q?", rest)
			} else if exists {
				break
			}
		}
	}
	return ""
}

// govern certifies a valid call, and executes it if it may.
func (a *action) govern(ctx context.Context, t tool.Tool, call tool.Call, arguments string) (outcome, error) {
	digest := a.called
	shown := t.Name + " " + legible(arguments)
	switch verdict := a.certify(t, call.Footprint, arguments); {
	case verdict.Level == policy.Deny:
		return refusal(fmt.Errorf("the operator's policy forbids this: %s", verdict.Reason)), nil
	case verdict.Level == policy.Prompt && a.Approved != digest && len(shown) > maxQuestion/2:
		return refusal(fmt.Errorf("this needs a person's approval, so it must be under %d bytes: %s", maxQuestion/2, verdict.Reason)), nil
	case verdict.Level == policy.Prompt && a.Approved != digest:
		return outcome{question: question(contracts.ApproveCall, digest, fmt.Sprintf("%s. Allow %s?", verdict.Reason, shown))}, nil
	}
	if t.Effect == tool.Outside {
		if first, err := a.Claim(ctx, a.ref); err != nil || !first {
			return outcome{question: question(contracts.ApproveCall, digest, fmt.Sprintf("Outcome unknown: this call was started and its result was lost. Run %s again?", shown))}, err
		}
	}
	done, err := a.onDraft(ctx, t.Entry, call.Paths, func(site *worksite.Site) (tool.Result, error) {
		measure := func(ctx context.Context, check contracts.Check) (contracts.Report, error) {
			return site.Measure(ctx, check, contracts.Scope{})
		}
		return call.Run(ctx, tool.Draft{Site: site.Site, Spec: a.goal.Spec, Domain: a.goal.Domain, Measure: measure, Output: a.loadOutput})
	})
	if done.Ask {
		done.tree = ""
		done.question = question(contracts.NeedAnswer, digest, strings.Join(strings.Fields(done.Text), " "))
	}
	return done, err
}

// validate leaves links to Site.Files, which follows none out of the draft.
func validate(f tool.Footprint) error {
	for _, name := range f.Paths {
		if parts := strings.Split(strings.ToLower(name), "/"); path.IsAbs(name) || slices.Contains(parts, "..") || slices.Contains(parts, ".git") {
			return fmt.Errorf("%q is outside the draft: use a relative path, without .. or .git", name)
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
	var text strings.Builder
	decoder := json.NewDecoder(strings.NewReader(arguments))
	encoder := json.NewEncoder(&text)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	_ = decoder.Decode(&fields)
	_ = encoder.Encode(&fields) // broken ones are refused
	return strings.TrimSpace(text.String())
}
