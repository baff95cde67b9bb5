package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// findRequest returns the first outstanding request that matches.
func findRequest(s core.State, matches func(core.Ask) bool) (core.Request, error) {
	i := slices.IndexFunc(s.Outstanding, matches)
	if i < 0 {
		return core.Request{}, errors.New("no such request is outstanding")
	}
	return core.Pending(s)[i], nil
}

// failure answers the first outstanding request of a job with a failure.
func failure(s core.State, job string, reason contracts.Reason) (*core.Answer, error) {
	request, err := findRequest(s, func(ask core.Ask) bool { return ask.Job == job })
	if err != nil {
		return nil, err
	}
	return &core.Answer{Request: request.Request, Failure: &contracts.Failure{Reason: reason, Message: "it broke"}}, nil
}

// proposal answers the planning model's request with one call.
func proposal(s core.State, tool, arguments string) (*core.Answer, error) {
	a, err := answer(s, contracts.Think.Name, words{tool, "at="})
	if err != nil {
		return nil, err
	}
	call := &a.Thought.Calls[0]
	call.Words = "which?"
	return a, call.Value.UnmarshalJSON([]byte(arguments))
}

func isPlace(word string) bool { return strings.HasPrefix(word, "at=") }

// answer replies to the first outstanding request of a job that fits the command's place and check.
func answer(s core.State, job string, line words) (*core.Answer, error) {
	anywhere := !slices.ContainsFunc(line, isPlace)
	at := line.value("at")
	args := lists.Without(line, isPlace)
	request, err := findRequest(s, func(ask core.Ask) bool {
		isThere := anywhere || at == ask.Step || at == fmt.Sprint(ask.Step, "/", ask.Branch)
		return ask.Job == job && isThere && (ask.Measurement == nil || ask.Measurement.Check.ID == args[0])
	})
	if err != nil {
		return nil, err
	}

	a := &core.Answer{Request: request.Request}
	blob := contracts.Digest(fmt.Sprint("blob", request.Request))
	switch {
	case request.Measurement != nil:
		a.Reading = &contracts.Reading{Evidence: blob, Lasting: args.has("lasting")}
	case request.Delivery != nil:
		a.Pushed = &contracts.Pushed{Commit: args[0]}
	case request.Action != nil:
		a.Effect = effect(blob, args)
	case request.Prompt != nil:
		a.Thought = thought(request.Request, blob, args)
	default:
		a.Ruling = ruling(request.Case.Candidate, blob, args)
	}
	return a, nil
}

func effect(blob contracts.Digest, args words) *contracts.Effect {
	e := &contracts.Effect{Draft: contracts.Snapshot{Tree: args[0]}, Output: blob, Risky: args.has("risky"), Refused: args.has("refused")}
	e.TestChanges = declared(args)
	kind := contracts.QuestionKind(args[len(args)-1])
	if kind == contracts.ApproveCall || kind == contracts.ApproveChange || kind == contracts.NeedAnswer {
		e.Question = &contracts.Question{Kind: kind, Digest: blob}
	}
	return e
}

func declared(args words) (changes []contracts.DeclaredChange) {
	for _, test := range args.list("declares") {
		changes = append(changes, contracts.DeclaredChange{Test: test, Why: "the goal says so"})
	}
	return changes
}

func thought(request int, blob contracts.Digest, args words) *contracts.Thought {
	if args.has("overflows") {
		return &contracts.Thought{Overflow: true}
	}
	if args.has("objects") {
		return &contracts.Thought{Message: blob, Objection: "no"}
	}
	t := &contracts.Thought{Message: blob, Usage: contracts.Usage{ModelCalls: 1, InputTokens: 90, OutputTokens: 10}}
	switch {
	case args.has("outage"):
		outage := &contracts.Outage{RetryAfter: contracts.Duration(time.Duration(args.number("seconds", 0)) * time.Second)}
		return &contracts.Thought{Failure: &contracts.Failure{Reason: contracts.ReasonProvider, Message: "overloaded"}, Outage: outage}
	case args.has("chooses"):
		t.Targets = &contracts.Targets{Patterns: args[1:], By: contracts.ChosenByModel}
		return t
	case args.has("cut_off"):
		t.CutOff = true
		return t
	}
	tools := lists.Without(args, func(word string) bool { return strings.Contains(word, "=") })
	for n, tool := range tools {
		name, isMalformed := strings.CutSuffix(tool, "?")
		id := fmt.Sprintf("call-%d.%d", request, n)
		t.Calls = append(t.Calls, contracts.Intent{ID: id, Tool: name, Malformed: isMalformed, TestChanges: declared(args)})
	}
	return t
}

func ruling(candidate contracts.Snapshot, blob contracts.Digest, args words) *contracts.Ruling {
	if args[0] == "review" {
		return &contracts.Ruling{Review: blob}
	}
	if args[0] == "needs" {
		var needs []contracts.Measurement
		for _, check := range args[1:] {
			needs = append(needs, contracts.Measurement{Snapshot: candidate, Check: &contracts.Check{ID: check}})
		}
		return &contracts.Ruling{Needs: needs}
	}
	var account *contracts.Account
	if args.has("missed") {
		account = &contracts.Account{}
		missed := []contracts.FileLines{{Path: "tax.py", Lines: []int{4, 7, 8, 9}}, {Path: "cart.py", Lines: []int{2}}}
		account.Coverage = &contracts.Coverage{Changed: 6, Run: 1, Missed: missed}
	}
	if args.has("tolerates") {
		account = &contracts.Account{Findings: contracts.Findings{Tolerated: []string{"TestOther"}}}
	}
	var vetoes []contracts.Veto
	for _, test := range args.list("changed") {
		vetoes = append(vetoes, contracts.Veto{Kind: contracts.TestChanged, Subject: test})
	}
	var approval *contracts.Approval
	if args.has("approvable") {
		approval = &contracts.Approval{Digest: "digest of " + args.value("changed")}
	}
	return &contracts.Ruling{Decision: &contracts.Decision{
		Vetoes:   vetoes,
		Approval: approval,
		Account:  account,
		Verdict:  contracts.Verdict(args[0]),
		Energy:   float64(args.number("energy", 0)),
		Targets:  args.number("targets", 0),
		Outcome:  contracts.Outcome(cmp.Or(args.value("outcome"), "verified")),
		Packet:   blob,
		Standing: blob,
		Directed: !args.has("undirected"),
	}}
}
