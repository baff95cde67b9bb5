package bench

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/model"
	"github.com/pawl-dev/pawl/services/toolexec"
)

// These give the same advice as the stock prompts, and say nothing of a gate.
var (
	//go:embed ungoverned/bootstrap.md
	modelRole string
	//go:embed ungoverned/agent.md
	agentRole string
)

// mostIdle is how many replies in a row may hold no call, as in a goal.
const mostIdle = 2

// loop is a plain agent. It has a goal's tools, sandbox and budgets, but nothing measures its work, and its word is taken.
type loop struct {
	*Trial
	pool       model.Pool
	tools      toolexec.Service
	limits     contracts.Limits
	spec       contracts.Digest
	ref        contracts.Ref
	draft      contracts.Snapshot
	transcript []contracts.Entry
}

func (b Bench) ungoverned(ctx context.Context, s setting, trial *Trial) (contracts.Snapshot, error) {
	c := b.client
	spec := unchecked(s.goal.Spec)
	l := &loop{
		Trial: trial, limits: spec.Options.Limits, draft: s.goal.Base(), ref: contracts.Ref{Goal: journal.NewID()}, pool: model.Pool{Catalog: c.Catalog, Blobs: c.Blobs},
		tools: toolexec.Service{Catalog: c.Catalog, Blobs: c.Blobs, Worker: b.worker, Claim: func(context.Context, contracts.Ref) (bool, error) { return true, nil }},
	}
	brief, errBrief := c.Blobs.PutJSON(ctx, contracts.Packet{Format: contracts.Format})
	digest, errSpec := c.Blobs.PutJSON(ctx, spec)
	if err := cmp.Or(errBrief, errSpec); err != nil {
		return l.draft, err
	}
	l.spec = digest
	l.transcript = []contracts.Entry{{Kind: contracts.EntryBrief, Blob: brief}}
	work := l.converse
	if spec.Options.Agent != "" {
		work = l.delegate
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(l.limits.Timeout))
	defer cancel()
	err := work(ctx)
	if failure, failed := errors.AsType[*contracts.Failure](err); ctx.Err() != nil || (failed && failure.Reason == contracts.ReasonBudget) {
		err = nil
	}
	return l.draft, err
}

func unchecked(spec contracts.Spec) contracts.Spec {
	spec.Prompts = maps.Clone(spec.Prompts)
	spec.Tools = slices.Clone(spec.Tools)
	maps.DeleteFunc(spec.Prompts, func(file, _ string) bool {
		return strings.HasPrefix(file, prompt.Bootstrap+"/") || strings.HasPrefix(file, prompt.Agent+"/")
	})
	spec.Prompts[prompt.Bootstrap+"/role.md"] = modelRole
	spec.Prompts[prompt.Agent+"/role.md"] = agentRole
	for i, t := range spec.Tools {
		if t.Name == contracts.ToolSubmit {
			spec.Tools[i].Description = "Finish, once the goal is met."
		}
	}
	return spec
}

// delegate takes an outside agent's exit status for its word.
func (l *loop) delegate(ctx context.Context) error {
	effect, err := l.act(ctx, contracts.Action{Actuator: contracts.Agent, Transcript: l.transcript})
	l.Done = err == nil && !effect.Failed
	l.Usage.Unknown = true
	return err
}

func (l *loop) converse(ctx context.Context) error {
	for idle, full := 0, false; idle <= mostIdle && l.Usage.ModelCalls < l.limits.MaxTurns; {
		thought, err := l.think(ctx, full)
		switch {
		case err != nil || (thought.Overflow && (full || len(l.transcript) <= 2)):
			return err
		case thought.Overflow:
			full = true
			continue
		case full:
			full = false
			l.transcript = append(l.transcript[:1], contracts.Entry{Kind: contracts.EntrySummary, Blob: thought.Message})
			continue
		}
		l.transcript = append(l.transcript, contracts.Entry{Kind: contracts.EntryModel, Blob: thought.Message})
		idle++
		if len(thought.Calls) > 0 {
			idle = 0
		} else {
			l.transcript = append(l.transcript, contracts.Entry{Kind: contracts.EntryNudge})
		}
		if ended, err := l.answer(ctx, thought); ended || err != nil {
			return err
		}
	}
	return nil
}

func (l *loop) think(ctx context.Context, compact bool) (contracts.Thought, error) {
	left := contracts.Reserve{Tokens: l.limits.MaxTokens - l.Usage.Tokens()}
	if l.limits.MaxCost > 0 {
		left.Cost = max(l.limits.MaxCost-l.Usage.Cost, math.SmallestNonzeroFloat64)
	}
	l.ref.Request++
	thought, err := l.pool.Think(ctx, contracts.Request[contracts.Prompt]{
		Ref: l.ref, Spec: l.spec, Body: contracts.Prompt{Duty: contracts.Acting, Compact: compact, Transcript: l.transcript, Reserved: left},
	})
	l.Usage = l.Usage.Plus(thought.Usage)
	if thought.Failure != nil {
		err = thought.Failure
	}
	return thought, err
}

func (l *loop) answer(ctx context.Context, thought contracts.Thought) (ended bool, _ error) {
	for i, call := range thought.Calls {
		entry := contracts.Entry{Kind: contracts.EntryMalformed, Call: call.ID}
		switch {
		case call.Malformed:
		case call.Tool == contracts.ToolSubmit || call.Tool == contracts.ToolGiveUp:
			l.Done = call.Tool == contracts.ToolSubmit
			return true, nil
		default:
			effect, err := l.act(ctx, contracts.Action{Actuator: contracts.Model, Message: thought.Message, Call: i})
			if err != nil {
				return true, err
			}
			entry.Kind = contracts.EntryOutput
			entry.Blob = effect.Output
			if effect.Question != nil {
				entry.Kind = contracts.EntryDeclined
				entry.Text = effect.Question.Text
			}
		}
		l.transcript = append(l.transcript, entry)
	}
	return false, nil
}

// act drops a change that a policy wants approved, since nobody is there.
func (l *loop) act(ctx context.Context, action contracts.Action) (contracts.Effect, error) {
	action.Draft = l.draft
	effect, err := l.tools.Act(ctx, contracts.Request[contracts.Action]{Ref: l.ref, Spec: l.spec, Body: action})
	if err == nil && effect.Question == nil {
		l.draft = effect.Draft
	}
	return effect, err
}
