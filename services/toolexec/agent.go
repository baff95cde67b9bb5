package toolexec

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/sense"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// runAgent runs one round of an outside agent. It may remember nothing, so each prompt has the goal and all that it was told since.
func (a *action) runAgent(ctx context.Context) (outcome, error) {
	speaker, err := prompt.NewSpeaker(a.goal.Spec, a.Blobs)
	if err != nil {
		return outcome{}, err
	}
	told, err := speaker.Transcript(ctx, a.Transcript)
	if err != nil {
		return outcome{}, err
	}
	task := prompt.Text(slices.Concat(speaker.Render(prompt.Agent, nil), told)) + "\n"
	var submitted submission
	done, err := a.onDraft(ctx, tool.Entry{Effect: tool.Writes}, nil, func(site *worksite.Site) (tool.Result, error) {
		out, err := site.RunAgent(ctx, a.ref.Goal, task, a.Catalog.Providers)
		ending := fmt.Sprint("exited with status ", out.ExitCode)
		if errors.As(err, new(domain.Interruption)) {
			// What an agent edited before it ran out of time is still judged.
			ending = err.Error()
			err = nil
		}
		var unreadable error
		submitted, unreadable = a.takeSubmission(ctx, site)
		if unreadable != nil {
			// The work is judged all the same. A change to a test then counts as not declared, and the agent is told of that.
			ending += fmt.Sprintf(", and its %s was not read: %s", worksite.SubmitFile, unreadable)
		}
		return tool.Result{Text: sense.Plain(out.Stdout + out.Stderr), Summary: "the agent " + ending, Failed: out.ExitCode != 0}, err
	})
	if err != nil {
		return done, err
	}
	if done.Failed && done.tree == a.draft.ID {
		return done, idleAgentFailure(done.Result)
	}
	done.submitted = submitted
	return done, nil
}

// idleAgentFailure ends a goal whose agent failed without editing anything. That is nearly always for want of something in its sandbox.
func idleAgentFailure(r tool.Result) error {
	const maxLastWords = 2000
	lastWords := strings.ToValidUTF8(r.Text[max(0, len(r.Text)-maxLastWords):], "")
	cause := fmt.Errorf("%s and edited nothing. It said:\n%s\nAn agent sees only what --agent-env and --agent-path name, "+
		"reaches only its provider and what --allow-host names, and may take --agent-timeout", r.Summary, strings.TrimSpace(lastWords))
	return contracts.Fail(contracts.ReasonEnvironment, cause)
}
