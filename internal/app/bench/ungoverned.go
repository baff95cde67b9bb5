package bench

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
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

// ungoverned is a plain agent. It is the planner's own turn loop, with a goal's tools, sandbox and budgets,
// and with a gate that measures nothing and takes the model's word. It returns the last draft, submitted or not.
func (b Bench) ungoverned(ctx context.Context, s setting, trial *Trial) (contracts.Snapshot, error) {
	run, err := b.newPlainRun(ctx, s)
	if err != nil {
		return s.goal.Base(), err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(run.terms.Limits.Timeout))
	defer cancel()

	run.feed(core.Input{Open: &run.terms})
	for !run.state.Ended() && ctx.Err() == nil && err == nil {
		var input core.Input
		input, err = run.work(ctx)
		run.feed(input)
	}

	result := run.state.Result
	trial.Done = result.Outcome == contracts.Unproven && !run.hasAgentFailed
	trial.Usage = result.Usage
	switch {
	case ctx.Err() != nil:
		// To run out of time is a result.
		err = nil
	case result.Outcome == contracts.Errored:
		err = errors.New(result.Detail)
	}
	return run.draft(), err
}

// plainRun drives the planner's core by hand, with no bus and no log.
type plainRun struct {
	terms contracts.Opened
	state core.State
	pool  model.Pool
	tools toolexec.Service
	// brief is a packet that tells of no fault.
	brief contracts.Digest
	// hasAgentFailed is an outside agent's exit status, which is taken for its word.
	hasAgentFailed bool
}

func (b Bench) newPlainRun(ctx context.Context, s setting) (*plainRun, error) {
	c := b.client
	spec := unchecked(s.goal.Spec)
	brief, errBrief := c.Blobs.PutJSON(ctx, contracts.Packet{Format: contracts.Format})
	digest, errSpec := c.Blobs.PutJSON(ctx, spec)
	terms := contracts.Opened{
		ID:         journal.NewID(),
		Spec:       digest,
		Workspace:  spec.Workspace,
		Actuators:  []contracts.Actuator{contracts.Model},
		Limits:     spec.Options.Limits,
		Rejections: 1,
	}
	if spec.Options.Agent != "" {
		// With nothing to tell it, an outside agent gets one run.
		terms.Actuators = []contracts.Actuator{contracts.Agent}
		terms.Limits.MaxRounds = 1
	}
	isFirstTime := func(context.Context, contracts.Ref) (bool, error) { return true, nil }
	return &plainRun{
		terms: terms,
		pool:  model.Pool{Catalog: c.Catalog, Blobs: c.Blobs},
		tools: toolexec.Service{Catalog: c.Catalog, Blobs: c.Blobs, Worker: b.worker, Claim: isFirstTime},
		brief: brief,
	}, errors.Join(errBrief, errSpec)
}

// feed gives the core an input, and applies what it decides.
func (r *plainRun) feed(input core.Input) {
	input.Now = time.Now()
	for _, event := range core.Decide(r.state, input) {
		r.state = core.Apply(r.state, event, input.Now)
	}
}

// work does the next thing that the core waits for. Nobody is there, so a question is answered no.
func (r *plainRun) work(ctx context.Context) (core.Input, error) {
	if q := r.state.Result.Question; q != nil {
		return core.Input{Response: new(rejection(*q))}, nil
	}
	request := core.Pending(r.state)[0]
	answer, err := r.answer(ctx, request)
	if failure, isFailure := errors.AsType[*contracts.Failure](err); isFailure {
		answer = core.Answer{Failure: failure}
	} else if err != nil {
		return core.Input{}, err
	}
	answer.Request = request.Request
	return core.Input{Answer: &answer}, nil
}

func (r *plainRun) answer(ctx context.Context, request core.Request) (core.Answer, error) {
	switch {
	case request.Prompt != nil:
		thought, err := r.pool.Think(ctx, contracts.Request[contracts.Prompt]{Ref: request.Ref, Spec: request.Spec, Body: *request.Prompt})
		return core.Answer{Thought: &thought}, err
	case request.Action != nil:
		effect, err := r.tools.Act(ctx, contracts.Request[contracts.Action]{Ref: request.Ref, Spec: request.Spec, Body: *request.Action})
		r.hasAgentFailed = request.Action.Actuator == contracts.Agent && effect.Failed
		return core.Answer{Effect: &effect}, err
	case request.Case.Purpose == contracts.ForBaseline:
		return core.Answer{Ruling: &contracts.Ruling{Decision: &contracts.Decision{Verdict: contracts.Measured, Packet: r.brief}}}, nil
	default:
		trusting := contracts.Decision{Verdict: contracts.HardPass, Outcome: contracts.Unproven}
		return core.Answer{Ruling: &contracts.Ruling{Decision: &trusting}}, nil
	}
}

func (r *plainRun) draft() contracts.Snapshot {
	if len(r.state.Steps) == 0 {
		return *r.terms.Workspace.Snapshot
	}
	return r.state.Steps[0].Branches[0].Draft
}

// unchecked returns a spec whose prompts and tools say nothing of a gate.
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
