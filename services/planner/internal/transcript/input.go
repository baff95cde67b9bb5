package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// reader turns a transcript's commands into inputs:
//
//	open ACTUATOR... [turns=N tokens=N cadence=N rejections=N rounds=N duty=D refused]
//	                 [graph people review ask confirm branches=N replan=MODE push=BRANCH pr hold]
//	                 [plan=KIND target=A,B tolerate=A,B continues=TREE more]
//	score needs CHECK... | review
//	score VERDICT [energy=N targets=N outcome=O undirected missed tolerates changed=A,B approvable]
//	verify CHECK
//	model [TOOL... declares=A,B]    a trailing ? marks malformed arguments
//	model overflows | objects | cut_off | outage [seconds=N] | chooses [PATTERN...]
//	tool TREE [declares=A,B risky refused QUESTION]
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

// words is what follows a command.
type words []string

func (w words) has(word string) bool { return slices.Contains(w, word) }

// value returns what follows "key=" in the first word that starts so, or "".
func (w words) value(key string) string {
	for _, word := range w {
		if value, found := strings.CutPrefix(word, key+"="); found {
			return value
		}
	}
	return ""
}

// list returns a value that is split at its commas.
func (w words) list(key string) []string {
	return strings.FieldsFunc(w.value(key), func(r rune) bool { return r == ',' })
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
		in.Open = opened(r.goal, args)
		in.Hold = args.has("hold")
		r.rules = rulesFor(in.Open.Goal, args)
	case "cancel":
		in.Cancel = true
	case "respond":
		q := cmp.Or(s.Result.Question, new(contracts.Question))
		in.Response = &contracts.Response{Goal: r.goal, Question: q.ID, Digest: q.Digest, Choice: contracts.Choice(args[0])}
		in.Response.Text = strings.Join(args[1:], " ")
	case "step":
		r.sent++
		in.Report = &contracts.StepReport{Goal: r.goal, Step: args[0], Action: contracts.StepAction(args[1]), Receipt: strconv.Itoa(r.sent)}
	case "event":
		r.sent++
		in.Event = &contracts.DomainEvent{Goal: r.goal, Receipt: strconv.Itoa(r.sent)}
		err = in.Event.Event.UnmarshalJSON([]byte(strings.Join(args, " ")))
	case "propose":
		in.Answer, err = proposal(s, args[0], strings.Join(args[1:], " "))
	case "tick", "resume":
		var gap time.Duration
		gap, err = time.ParseDuration(args[0])
		r.now = r.now.Add(gap)
		in.Resume = command == "resume"
		in.Hold = args.has("hold")
	case "sleep":
		in.Slept, err = time.ParseDuration(args[0])
		r.now = r.now.Add(in.Slept)
	case "fail":
		in.Answer, err = failure(s, args[0], contracts.Reason(args[1]))
	default:
		in.Answer, err = answer(s, command, args)
	}
	in.Now = r.now
	in.Rules = r.rules
	r.last = in
	return in, err
}

// opened returns the terms that an open command sets.
func opened(goal string, args words) *contracts.Opened {
	o := &contracts.Opened{
		ID:         goal,
		Goal:       "mend it",
		Spec:       "spec",
		Submission: "submission",
		Workspace:  contracts.Workspace{Snapshot: &contracts.Snapshot{Tree: "base"}},
		Rejections: args.number("rejections", 4),
		Cadence:    args.number("cadence", 0),
		Limits: contracts.Limits{
			MaxTurns:        args.number("turns", 20),
			MaxTokens:       int64(args.number("tokens", 1000)),
			Timeout:         contracts.Duration(time.Hour),
			ApprovalTimeout: contracts.Duration(24 * time.Hour),
			MaxRounds:       args.number("rounds", 0),
			MaxBranches:     args.number("branches", 0),
			MaxParallel:     4,
			MaxReplans:      2,
		},
		Ask:     args.has("ask"),
		Confirm: args.has("confirm"),
		Push:    args.value("push"),
		PR:      args.has("pr"),
	}
	if args.has("people") || args.has("graph") {
		o.Graph = &contracts.Graph{Review: args.has("review"), Unmeasured: args.has("people")}
		o.Duties = []contracts.Duty{contracts.Planning}
	}
	if args.has("refused") {
		o.Refusal = &contracts.Failure{Reason: contracts.ReasonInvalidGoal, Message: "goal: it is empty"}
	}
	if args.value("continues") != "" {
		o.Continues = continuation(args)
	}
	actuators := words{"mechanical", "model", "agent", "patch"}
	for _, word := range args {
		if duty, isDuty := strings.CutPrefix(word, "duty="); isDuty {
			o.Duties = append(o.Duties, contracts.Duty(duty))
		}
		if actuators.has(word) {
			o.Actuators = append(o.Actuators, contracts.Actuator(word))
		}
	}
	return o
}

// continuation returns an earlier goal whose model made one call, and was then warned of its budget.
func continuation(args words) *contracts.Continuation {
	earlier := &contracts.Continuation{
		Goal:    "earlier",
		Draft:   &contracts.Snapshot{Tree: args.value("continues")},
		Targets: &contracts.Targets{Patterns: []string{"TestEarlier"}, By: contracts.ChosenByModel},
		Transcript: []contracts.Entry{
			{Kind: contracts.EntryBrief},
			{Kind: contracts.EntryModel},
			{Kind: contracts.EntryAnswer, Call: "-earlier", Text: "Which?", Reply: "That one."},
			{Kind: contracts.EntryBudget},
		},
	}
	if args.has("more") {
		earlier.More = "and more"
	}
	return earlier
}

// rulesFor returns the domain of an open command, which always has three strategies for a stuck step.
func rulesFor(goal string, args words) plan.Rules {
	options := contracts.Options{
		Replan:   contracts.ReplanMode(args.value("replan")),
		Plan:     args.value("plan"),
		Target:   args.list("target"),
		Tolerate: args.list("tolerate"),
	}
	rules := plan.Rules{Spec: contracts.Spec{Goal: goal, Options: options}}
	rules.Domain.Search.Strategies = func(domain.Stuck) []contracts.Strategy {
		return []contracts.Strategy{{Name: "a"}, {Name: "b"}, {Name: "c"}}
	}
	if args.has("people") {
		rules.Domain.Planning = new(domain.StockPlanning())
	}
	return rules
}
