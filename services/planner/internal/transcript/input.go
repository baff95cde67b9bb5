package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// reader turns a transcript's commands into inputs:
//
//	open ACTUATOR... [turns=N tokens=N cadence=N rejections=N rounds=N duty=D refused]
//	                 [graph people review ask confirm branches=N replan=MODE push=BRANCH hold]
//	score needs CHECK... | review
//	score VERDICT [energy=N targets=N outcome=O undirected]
//	verify CHECK
//	model [TOOL...]          a trailing ? marks malformed arguments
//	model overflows | objects
//	tool TREE [risky refused QUESTION]
//	push COMMIT
//	respond CHOICE
//	fail JOB REASON
//	propose TOOL JSON        the planning model's call
//	step ID ACTION | event JSON
//	again | cancel | tick DURATION [hold] | resume DURATION | sleep DURATION
//
// With at=STEP or at=STEP/BRANCH, a reply is to the request that was made there.
type reader struct {
	goal  string
	now   time.Time
	last  core.Input
	rules plan.Rules
	sent  int
}

type words []string

func (w words) value(key string) string {
	for _, word := range w {
		if value, found := strings.CutPrefix(word, key+"="); found {
			return value
		}
	}
	return ""
}

func (w words) number(key string, otherwise int) int {
	if n, err := strconv.Atoi(w.value(key)); err == nil {
		return n
	}
	return otherwise
}

func (r *reader) input(s core.State, line words) (in core.Input, err error) {
	command := line[0]
	args := line[1:]
	switch command {
	case "again":
		return r.last, nil
	case "open":
		in.Open = r.opened(args)
		in.Hold = slices.Contains(args, "hold")
	case "cancel":
		in.Cancel = true
	case "respond":
		q := cmp.Or(s.Result.Question, new(contracts.Question))
		in.Response = &contracts.Response{Goal: r.goal, Question: q.ID, Digest: q.Digest, Choice: contracts.Choice(args[0])}
		if len(args) > 1 {
			in.Response.Text = strings.Join(args[1:], " ")
		}
	case "step":
		r.sent++
		in.Report = &contracts.StepReport{Goal: r.goal, Step: args[0], Action: contracts.StepAction(args[1]), Receipt: strconv.Itoa(r.sent)}
	case "event":
		r.sent++
		in.Event = &contracts.DomainEvent{Goal: r.goal, Receipt: strconv.Itoa(r.sent)}
		err = in.Event.Event.UnmarshalJSON([]byte(strings.Join(args, " ")))
	case "propose":
		in.Answer, err = answer(s, "model", words{args[0], "at="})
		if err == nil {
			call := &in.Answer.Thought.Calls[0]
			call.Words = "which?"
			err = call.Value.UnmarshalJSON([]byte(strings.Join(args[1:], " ")))
		}
	case "tick", "resume":
		var gap time.Duration
		gap, err = time.ParseDuration(args[0])
		r.now = r.now.Add(gap)
		in.Resume = command == "resume"
		in.Hold = slices.Contains(args, "hold")
	case "sleep":
		in.Slept, err = time.ParseDuration(args[0])
		r.now = r.now.Add(in.Slept)
	case "fail":
		in.Answer, err = answer(s, args[0], nil)
		in.Answer.Failure = &contracts.Failure{Reason: contracts.Reason(args[1]), Message: "it broke"}
	default:
		in.Answer, err = answer(s, command, args)
	}
	in.Now = r.now
	in.Rules = r.rules
	r.last = in
	return in, err
}

func (r *reader) opened(args words) *contracts.Opened {
	o := &contracts.Opened{
		ID: r.goal, Goal: "mend it", Spec: "spec", Submission: "submission",
		Workspace:  contracts.Workspace{Snapshot: &contracts.Snapshot{Tree: "base"}},
		Rejections: args.number("rejections", 4), Cadence: args.number("cadence", 0),
		Limits: contracts.Limits{
			MaxTurns: args.number("turns", 20), MaxTokens: int64(args.number("tokens", 1000)),
			Timeout: contracts.Duration(time.Hour), ApprovalTimeout: contracts.Duration(24 * time.Hour), MaxRounds: args.number("rounds", 0),
			MaxBranches: args.number("branches", 0), MaxParallel: 4, MaxReplans: 2,
		},
		Ask: slices.Contains(args, "ask"), Confirm: slices.Contains(args, "confirm"), Push: args.value("push"),
	}
	r.rules = plan.Rules{Spec: contracts.Spec{Goal: o.Goal, Options: contracts.Options{Replan: contracts.ReplanMode(args.value("replan"))}}}
	r.rules.Domain.Search.Strategies = func(domain.Stuck) []contracts.Strategy {
		return []contracts.Strategy{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	}
	if people := slices.Contains(args, "people"); people || slices.Contains(args, "graph") {
		o.Graph = &contracts.Graph{Review: slices.Contains(args, "review"), Unmeasured: people}
		o.Duties = []contracts.Duty{contracts.Planning}
		if people {
			r.rules.Domain.Planning = new(domain.StockPlanning())
		}
	}
	for _, word := range args {
		if duty, is := strings.CutPrefix(word, "duty="); is {
			o.Duties = append(o.Duties, contracts.Duty(duty))
		} else if word == "refused" {
			o.Refusal = &contracts.Failure{Reason: contracts.ReasonInvalidGoal, Message: "goal: it is empty"}
		} else if slices.Contains([]string{"mechanical", "model", "agent", "patch"}, word) {
			o.Actuators = append(o.Actuators, contracts.Actuator(word))
		}
	}
	return o
}

func isPlace(word string) bool { return strings.HasPrefix(word, "at=") }

// answer replies to the first outstanding request of a job, or only names it when args is nil.
func answer(s core.State, job string, args words) (*core.Answer, error) {
	anywhere := !slices.ContainsFunc(args, isPlace)
	at := args.value("at")
	args = lists.Without(args, isPlace)
	i := slices.IndexFunc(s.Outstanding, func(ask core.Ask) bool {
		return ask.Job == job && (anywhere || at == ask.Step || at == fmt.Sprint(ask.Step, "/", ask.Branch)) && (ask.Measurement == nil || args == nil || ask.Measurement.Check.ID == args[0])
	})
	if i < 0 {
		return &core.Answer{}, fmt.Errorf("no such request is outstanding")
	}
	request := core.Pending(s)[i]
	a := &core.Answer{Request: request.Request}
	blob := contracts.Digest(fmt.Sprint("blob", request.Request))
	switch {
	case args == nil:
	case request.Measurement != nil:
		a.Reading = &contracts.Reading{Evidence: blob, Lasting: slices.Contains(args, "lasting")}
	case request.Delivery != nil:
		a.Pushed = &contracts.Pushed{Commit: args[0]}
	case request.Action != nil:
		a.Effect = &contracts.Effect{Draft: contracts.Snapshot{Tree: args[0]}, Output: blob, Risky: slices.Contains(args, "risky"), Refused: slices.Contains(args, "refused")}
		if kind := contracts.QuestionKind(args[len(args)-1]); slices.Contains([]contracts.QuestionKind{contracts.ApproveCall, contracts.ApproveChange, contracts.NeedAnswer}, kind) {
			a.Effect.Question = &contracts.Question{Kind: kind, Digest: blob}
		}
	case request.Prompt != nil && slices.Contains(args, "overflows"):
		a.Thought = &contracts.Thought{Overflow: true}
	case request.Prompt != nil && slices.Contains(args, "objects"):
		a.Thought = &contracts.Thought{Message: blob, Objection: "no"}
	case request.Prompt != nil:
		a.Thought = &contracts.Thought{Message: blob, Usage: contracts.Usage{ModelCalls: 1, InputTokens: 90, OutputTokens: 10}}
		for n, tool := range args {
			name, malformed := strings.CutSuffix(tool, "?")
			a.Thought.Calls = append(a.Thought.Calls, contracts.Intent{ID: fmt.Sprintf("call-%d.%d", request.Request, n), Tool: name, Malformed: malformed})
		}
	default:
		a.Ruling = ruling(*request.Case, blob, args)
	}
	return a, nil
}

func ruling(put contracts.Case, blob contracts.Digest, args words) *contracts.Ruling {
	if args[0] == "review" {
		return &contracts.Ruling{Review: blob}
	}
	if args[0] == "needs" {
		var needs []contracts.Measurement
		for _, check := range args[1:] {
			needs = append(needs, contracts.Measurement{Snapshot: put.Candidate, Check: &contracts.Check{ID: check}})
		}
		return &contracts.Ruling{Needs: needs}
	}
	return &contracts.Ruling{Decision: &contracts.Decision{
		Verdict: contracts.Verdict(args[0]), Energy: float64(args.number("energy", 0)), Targets: args.number("targets", 0),
		Outcome: contracts.Outcome(cmp.Or(args.value("outcome"), "verified")),
		Packet:  blob, Standing: blob, Directed: !slices.Contains(args, "undirected"),
	}}
}
