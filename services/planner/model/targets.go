package model

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// chooseTargets asks which of the base's failures the goal is about. The call has a
// conversation of its own and comes before any work, so that a model cannot shrink a task that it has found hard.
func (t *thinking) chooseTargets(ctx context.Context) (contracts.Message, error) {
	packet, err := blob.GetJSON[contracts.Packet](ctx, t.Blobs, t.Body.Transcript[0].Blob)
	if err != nil {
		return contracts.Message{}, err
	}
	reply, err := t.callChain(ctx, t.speaker.Failures(packet), []contracts.ToolSpec{prompt.ChooseTargetsTool()})
	if err != nil {
		return reply, err
	}
	t.thought.Targets = targetsIn(reply, slices.Concat(packet.Cluster, packet.Others))
	return reply, nil
}

// targetsIn returns the targets that a reply chooses from some failures, or nil if it holds no valid choice.
// Patterns that name nothing at all are none: the model meant some failure, and to tolerate them all would lose it.
func targetsIn(reply contracts.Message, failures []contracts.Residual) *contracts.Targets {
	call, found := lists.Find(reply.Calls, func(c contracts.ToolCall) bool { return c.Tool == contracts.ToolChooseTargets })
	if !found {
		return nil
	}
	var arguments struct{ Targets []string }
	err := json.Unmarshal([]byte(call.Arguments), &arguments)
	// An empty list is a choice, while a missing one is not.
	if err != nil || arguments.Targets == nil || len(arguments.Targets) > contracts.MaxTargets {
		return nil
	}
	patterns := []string{}
	for _, pattern := range arguments.Targets {
		if len(pattern) <= contracts.MaxTargetBytes {
			patterns = append(patterns, resolve(redact.Text(strings.TrimSpace(pattern)), failures)...)
		}
	}
	namesNothing := len(patterns) == 0 && len(arguments.Targets) > 0
	if namesNothing || len(patterns) > contracts.MaxTargets {
		return nil
	}
	slices.Sort(patterns)
	return &contracts.Targets{Patterns: slices.Compact(patterns), By: contracts.ChosenByModel}
}

// resolve returns a pattern as it is if the gate would match it to a failure, and otherwise the names that it is short for.
func resolve(pattern string, failures []contracts.Residual) []string {
	matches := plan.Matching(pattern)
	mentions := plan.Mentioning(pattern)
	var meant []string
	for _, r := range failures {
		switch {
		case matches(r.Subject) || matches(r.Path) || matches(r.Sensor):
			return []string{pattern}
		case mentions(r.Subject):
			meant = append(meant, r.Subject)
		case mentions(r.Path):
			meant = append(meant, r.Path)
		}
	}
	return lists.SortedSet(meant)
}
