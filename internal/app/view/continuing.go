package view

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Hint is a command line that a person might type next, and what it is for.
type Hint struct {
	Command, Purpose string
}

// Unfinished returns the commands with which to read a goal's unaccepted work, and to go on with a goal that fell short.
func Unfinished(r contracts.Result, report Report) (hints []Hint) {
	command := func(verb string, arguments ...string) string {
		return strings.Join(append([]string{report.Program, verb, r.ID}, arguments...), " ")
	}
	if (r.Draft != nil || report.HasDraft) && !isOnlyAPatch(r) {
		hints = append(hints, Hint{command("diff", "--draft"), "read the last draft, which is not accepted"})
	}
	if !fellShort(r) {
		return hints
	}
	if r.Attempts > 1 || (r.Attempts == 1 && r.Delivered == nil && !isOnlyAPatch(r)) {
		purpose := fmt.Sprint("read candidate ", r.Attempts, " of ", r.Attempts, ", as the gate judged it")
		hints = append(hints, Hint{command("diff", "--attempt", fmt.Sprint(r.Attempts)), purpose})
	}
	if waivers := waiversFor(r); len(waivers) > 0 {
		hints = append(hints, Hint{command("continue", waivers...), "go on, if what was vetoed is meant"})
	}
	if arguments, purpose := wayOn(r, report); purpose != "" {
		hints = append(hints, Hint{command("continue", arguments...), purpose})
	}
	return hints
}

// fellShort reports whether a goal has ended without passing, and has kept what it takes to go on from there.
func fellShort(r contracts.Result) bool {
	isPlanWithNoFiles := r.World != nil && r.Workspace.Path == "" && r.Workspace.Git == ""
	return !r.Ended.IsZero() && r.Outcome.ExitCode(false) != 0 && r.Spec != "" && r.Removed.IsZero() && !isPlanWithNoFiles
}

// isOnlyAPatch reports whether all that a goal did was to turn down a change which its user has already.
func isOnlyAPatch(r contracts.Result) bool {
	return r.Certificate != nil && len(r.Certificate.Attempts) == 1 && r.Certificate.Attempts[0].Actuator == contracts.Patch
}

// hadReader reports whether a model or an outside agent was to work on a goal.
func hadReader(r contracts.Result) bool { return r.Model != "" || r.Usage.Unknown }

// wayOn returns what to give pawl continue after the id, and why. The purpose is empty if that command would not help.
func wayOn(r contracts.Result, report Report) (arguments []string, purpose string) {
	switch {
	case r.Reason == contracts.ReasonBudget:
		// On a cluster, the limit that ran out may be the most that the operator allows.
		if larger := largerBudget(r); larger != nil && !report.IsOnCluster {
			return larger, "go on, with a larger budget"
		}
		return nil, "go on, with a fresh budget"
	case r.Reason == contracts.ReasonNeedsModel:
		return []string{"--model", "PROVIDER/NAME"}, "go on, with a model of your choice"
	case r.Reason == contracts.ReasonProvider:
		return nil, "go on once the provider answers, or name another with --model"
	case r.Outcome == contracts.Errored:
		return nil, "go on once the cause is mended, with any flag that is named above"
	case r.Outcome == contracts.Cancelled:
		return nil, "go on from where it stopped"
	case hadReader(r):
		return nil, "try again from the last draft; add advice in quotes, or another --model"
	default:
		return nil, ""
	}
}

var budgetFlag = regexp.MustCompile(`--(max-turns|max-tokens|max-cost|max-rounds|timeout)\b`)

// largerBudget returns the flag that a result's detail names, with twice the value that it had and at least its default.
// It returns nil if the result does not say which budget ran out, or if that cannot be raised.
func largerBudget(r contracts.Result) []string {
	found := budgetFlag.FindStringSubmatch(r.Detail)
	if found == nil || r.Limits == (contracts.Limits{}) {
		return nil
	}
	had := r.Limits
	usual := option.Defaults().Limits
	values := map[string]any{
		"max-turns":  max(2*had.MaxTurns, usual.MaxTurns),
		"max-tokens": max(2*had.MaxTokens, usual.MaxTokens),
		"max-cost":   number(math.Ceil(200*had.MaxCost) / 100),
		"max-rounds": max(2*had.MaxRounds, usual.MaxRounds),
		"timeout":    max(2*had.Timeout, usual.Timeout),
	}
	value := fmt.Sprint(values[found[1]])
	row, _ := lists.Find(option.Table, func(row option.Option) bool { return row.Name == found[1] })
	var raised contracts.Options
	if row.Set(&raised, value) != nil || option.Validate(raised) != nil {
		return nil
	}
	return []string{found[0], value}
}

// maxWaivers is as many as a person would read in one command.
const maxWaivers = 4

// waiversFor returns the flags that would lift the vetoes of a result's last candidate.
// It returns none if some veto has no waiver, or if an approval does the same more exactly.
func waiversFor(r contracts.Result) (arguments []string) {
	if r.Approval != nil || len(r.Vetoes) > maxWaivers {
		return nil
	}
	for _, veto := range r.Vetoes {
		var flag string
		switch veto.Kind {
		case contracts.TestLost, contracts.TestChanged, contracts.TestWeakened:
			flag = "--allow-test-change"
		case contracts.Barrier:
			flag = "--allow-path"
		default:
			return nil
		}
		// A name that would have to be altered in order to be shown would then name something else.
		if oneLine(veto.Subject) != veto.Subject {
			return nil
		}
		if word := shellWord(veto.Subject); !slices.Contains(arguments, word) {
			arguments = append(arguments, flag, word)
		}
	}
	return arguments
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_./:@+-]+$`)

// shellWord quotes a text, so that a shell takes it for one word and runs no part of it.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
