package view

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestEachEndingThatCanGoOnHasItsCommand(t *testing.T) {
	limits := contracts.Limits{MaxTurns: 300, MaxTokens: 10, MaxCost: 0.004, MaxRounds: 5, Timeout: contracts.Duration(time.Hour)}
	ending := func(outcome contracts.Outcome, reason contracts.Reason, detail string, vetoes ...contracts.Veto) contracts.Result {
		return contracts.Result{
			ID: "g", Outcome: outcome, Reason: reason, Detail: detail, Vetoes: vetoes,
			Model: "a/b", Spec: "spec", Limits: limits, Ended: time.Unix(1, 0),
		}
	}
	outOf := func(flag string) contracts.Result {
		return ending(contracts.Rejected, contracts.ReasonBudget, "Raise it with "+flag+".")
	}
	atTheMost := outOf("--max-turns")
	atTheMost.Limits.MaxTurns = 2000
	neverStarted := ending(contracts.Errored, contracts.ReasonInvalidGoal, "")
	neverStarted.Spec = ""
	lost := contracts.Veto{Kind: contracts.TestLost, Subject: "it's $(gone)"}

	for name, c := range map[string]struct {
		result    contracts.Result
		onCluster bool
		want      string
	}{
		"turns are doubled":                 {result: outOf("--max-turns"), want: "pawl continue g --max-turns 600"},
		"a small budget gets the default":   {result: outOf("--max-tokens"), want: "pawl continue g --max-tokens 2000000"},
		"a cost is rounded up to cents":     {result: outOf("--max-cost"), want: "pawl continue g --max-cost 0.01"},
		"rounds":                            {result: outOf("--max-rounds"), want: "pawl continue g --max-rounds 10"},
		"time":                              {result: outOf("--timeout"), want: "pawl continue g --timeout 2h0m0s"},
		"a budget that cannot be raised":    {result: atTheMost, want: "pawl continue g"},
		"a cluster's limit may be the most": {result: outOf("--max-turns"), onCluster: true, want: "pawl continue g"},
		"a provider's fault":                {result: ending(contracts.Errored, contracts.ReasonProvider, ""), want: "pawl continue g"},
		"a cancellation":                    {result: ending(contracts.Cancelled, "", ""), want: "pawl continue g"},
		"a pass":                            {result: ending(contracts.Verified, "", "")},
		"a goal that never started":         {result: neverStarted},
		"a veto with a waiver": {
			result: ending(contracts.Rejected, contracts.ReasonVetoed, "", lost),
			want:   `pawl continue g --allow-test-change 'it'\''s $(gone)'; pawl continue g`,
		},
		"a veto with none": {
			result: ending(contracts.Rejected, contracts.ReasonVetoed, "", lost, contracts.Veto{Kind: contracts.Regression}),
			want:   "pawl continue g",
		},
	} {
		hints := Unfinished(c.result, Report{Program: "pawl", IsOnCluster: c.onCluster})
		assert.Equal(t, c.want, strings.Join(each(hints, func(h Hint) string { return h.Command }), "; "), name)
	}
}

func TestAWaitForAProviderIsToldAndShown(t *testing.T) {
	until := time.Date(2026, 1, 1, 9, 30, 5, 0, time.Local)
	s := newStory(Screen{})
	const line = "Waiting for the provider, and trying again at 09:30:05: it is overloaded"
	assert.Equal(t, line, s.tell(contracts.Event{Deferred: &contracts.Deferred{Until: until, Cause: "it is\noverloaded"}}, until))
	assert.Contains(t, s.status(), "waiting for the provider until 09:30:05")
	assert.Contains(t, shown(s.result, 80), line)

	assert.Empty(t, s.tell(contracts.Event{Deferred: &contracts.Deferred{}}, until))
	assert.NotContains(t, shown(s.result, 80), "provider")
}
