package toolexec

import (
	"context"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// maxQuestion bounds a question's text. A longer call is refused, since a person must be able to read all that they approve.
const maxQuestion = 8 << 10

// certify judges a call by what it says it will do.
func (a *action) certify(t tool.Tool, footprint tool.Footprint, arguments string) policy.Verdict {
	verdict := a.policies.Tool(t.Name, arguments)
	if t.Risk == tool.High {
		verdict = verdict.And(policy.Verdict{Level: policy.Prompt, Reason: "Each call of this tool needs approval"})
	}
	for _, command := range footprint.Commands {
		verdict = verdict.And(a.policies.Command(command))
	}
	return verdict
}

// recertify judges an action by what it did. The reason starts with the file's name.
func (a *action) recertify(ctx context.Context, next snapshot.Tree) (strictest policy.Verdict, err error) {
	if len(a.goal.Spec.Policies) == 0 {
		return strictest, nil
	}
	files := next.Files(ctx)
	for _, name := range a.draft.Changed(next) {
		content, err := files.Read(name)
		if err != nil {
			return strictest, err
		}
		verdict := a.policies.FileWrite(name, content)
		verdict.Reason = name + ": " + verdict.Reason
		strictest = strictest.And(verdict)
	}
	return strictest, nil
}

// outOfScope lists the changed files that are not the step's to change.
// No plan foresees every file that a step needs, so a step may also write those that it has added itself.
func (a *action) outOfScope(ctx context.Context, next snapshot.Tree) ([]string, error) {
	if a.goal.Scope == nil {
		return nil, nil
	}
	stray := lists.Without(a.draft.Changed(next), func(name string) bool { return plan.Covers(a.goal.Scope.Writes, name) })
	if len(stray) == 0 || a.From == nil {
		return stray, nil
	}
	from, err := a.Worker.Store.Load(ctx, *a.From)
	return lists.Only(stray, from.Files(ctx).Has), err
}

// deniedLeftovers returns a line for each ignored file that a call left and a policy denies.
// No draft keeps an ignored file, but without this the model would think that its write had been allowed.
func (a *action) deniedLeftovers(ctx context.Context, site *worksite.Site) (text string) {
	if len(a.goal.Spec.Policies) == 0 {
		return ""
	}
	// If this fails, the model is only not told.
	names, _ := site.Slot.Leftovers(ctx)
	for _, name := range lists.Only(names, a.isDenied) {
		text += fmt.Sprintf("\n%s was not kept: %s", name, a.policies.FileWrite(name, nil).Reason)
	}
	return text
}

// isDenied reports whether a policy forbids an ignored file. A folder that is ignored as a whole is not looked into.
func (a *action) isDenied(leftover string) bool {
	return !strings.HasSuffix(leftover, "/") && a.policies.FileWrite(leftover, nil).Level == policy.Deny
}

// digest names an action on this very draft, so that an approval of it holds for no other.
func (a *action) digest(parts ...string) contracts.Digest {
	return contracts.DigestOf([]byte(a.draft.ID + "\x00" + strings.Join(parts, "\x00")))
}

func question(kind contracts.QuestionKind, digest contracts.Digest, text string) *contracts.Question {
	return &contracts.Question{Kind: kind, Digest: digest, Text: clip.Middle(redact.Text(text), maxQuestion)}
}
