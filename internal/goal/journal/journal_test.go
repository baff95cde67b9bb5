package journal_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	key = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
)

// endedGoal returns the signed records of a goal that opens, calls a model and ends.
func endedGoal(t *testing.T) (records []journal.Sealed) {
	t.Helper()
	var head journal.Head
	for _, e := range []contracts.Event{
		{Opened: &contracts.Opened{ID: "g", Goal: "mend it", Submission: "asked"}},
		{Thought: &contracts.Thought{Usage: contracts.Usage{ModelCalls: 1}}},
		{Ended: &contracts.Result{ID: "g", Outcome: contracts.Rejected, Detail: "no luck", Ended: now}},
	} {
		record, err := head.Seal("g", now, []contracts.Event{e})
		require.NoError(t, err)
		record, err = journal.Sign(record, key)
		require.NoError(t, err)
		records = append(records, record)
		head = record.Head()
	}
	return records
}

func TestAnEditOfAnyRecordIsFound(t *testing.T) {
	result, err := journal.Check("g", endedGoal(t))
	require.NoError(t, err)
	assert.Equal(t, journal.PublicKey(key), result.Signature.Key)

	for i, c := range []struct{ old, replacement, fault string }{
		{"mend", "bend", "record 2 does not carry the hash of record 1"},
		{`"model_calls":1`, `"model_calls":0`, "record 3 does not carry the hash of record 2"},
		{"no luck", "all done", "record 3 is not the one that was signed"},
	} {
		records := endedGoal(t)
		records[i], err = journal.Parse(bytes.Replace(records[i].Bytes, []byte(c.old), []byte(c.replacement), 1))
		require.NoError(t, err)
		_, err = journal.Check("g", records)
		require.EqualError(t, err, c.fault)
	}

	result.Outcome = contracts.Verified
	require.EqualError(t, journal.Verify(result), "the signature does not hold for the result")
}

func TestATombstoneKeepsTheOutcomeAndItsSignature(t *testing.T) {
	records := endedGoal(t)
	_, err := journal.TombstoneFor(records[:2], now)
	require.EqualError(t, err, "it has not ended")

	tombstone, err := journal.TombstoneFor(records, now)
	require.NoError(t, err)
	result, err := journal.Check("g", []journal.Sealed{tombstone})
	require.NoError(t, err)
	assert.Equal(t, contracts.Rejected, result.Outcome)
	assert.Equal(t, records[2].Signature, result.Signature)
	assert.Equal(t, contracts.Digest("asked"), tombstone.Submission())
}

func TestOfARoundsDecisionsOnlyTheChosenOneCounts(t *testing.T) {
	decision := contracts.Decision{Verdict: contracts.Vetoed, Vetoes: []contracts.Veto{{Kind: contracts.TestLost}}}
	result := journal.Begin(contracts.Opened{ID: "g"}, now)

	result = journal.Fold(result, contracts.Event{Place: contracts.Place{Step: "main", Branch: 2}, Judged: &decision}, now)
	assert.Empty(t, result.Vetoes)
	result = journal.Fold(result, contracts.Event{Chose: &contracts.Chose{Decision: &decision}}, now)
	assert.Equal(t, decision.Vetoes, result.Vetoes)
}

func TestTheApprovalIsThatOfTheLastCandidate(t *testing.T) {
	approval := &contracts.Approval{Digest: "0123456789abcdef", Changes: []contracts.TestChange{{Subject: "a", Before: "1", After: "2"}}}
	result := journal.Begin(contracts.Opened{ID: "g"}, now)
	for _, c := range []struct {
		decision contracts.Decision
		want     *contracts.Approval
	}{
		{contracts.Decision{Verdict: contracts.Vetoed, Approval: approval}, approval},
		{contracts.Decision{Verdict: contracts.Measured}, approval},
		{contracts.Decision{Verdict: contracts.NoDescent}, nil},
	} {
		result = journal.Fold(result, contracts.Event{Judged: &c.decision}, now)
		assert.Equal(t, c.want, result.Approval, c.decision.Verdict)
	}
}

func TestALargeApprovalFitsAndKeepsEachEdit(t *testing.T) {
	approval := &contracts.Approval{Digest: "0123456789abcdef"}
	for i := range 2000 {
		shared := contracts.TestChange{Subject: fmt.Sprint("test ", i), Before: strings.Repeat("<", 9000), After: "2"}
		approval.Changes = append(approval.Changes, shared)
	}
	other := contracts.TestChange{Subject: "last", Before: "3", After: "4"}
	approval.Changes = append(approval.Changes, other)

	decision := contracts.Decision{Verdict: contracts.Vetoed, Approval: approval}
	fitted := journal.Fold(contracts.Result{}, contracts.Event{Judged: &decision}, now).Approval
	assert.Less(t, len(contracts.JSONOf(fitted)), 65<<10)
	assert.Contains(t, fitted.Changes, other)
	assert.Equal(t, 2001, len(fitted.Changes)+fitted.Omitted)
	assert.Equal(t, fitted, fitted.Fitted())
}

func TestTheSummaryOfARoundIsItsWinners(t *testing.T) {
	result := journal.Begin(contracts.Opened{ID: "g"}, now)
	for i, words := range []string{"first try", "the winner", "the loser"} {
		offered := contracts.Offered{Purpose: contracts.ForGate, Summary: words, By: contracts.Model}
		result = journal.Fold(result, contracts.Event{Place: contracts.Place{Step: "main", Branch: i + 1}, Offered: &offered}, now)
	}
	assert.Equal(t, "first try", result.Summary)

	search := contracts.Search{Step: "main", Branches: []contracts.BranchResult{{Branch: 2}, {Branch: 3}}, Winner: 2}
	result = journal.Fold(result, contracts.Event{Chose: &contracts.Chose{Search: search}}, now)
	assert.Equal(t, "the winner", result.Summary)
	assert.Nil(t, result.BranchSummaries)
}

func TestNoExplanationIsLostToAFixerOrToAnotherStep(t *testing.T) {
	offer := func(r contracts.Result, step, words string, by contracts.Actuator) contracts.Result {
		offered := contracts.Offered{Purpose: contracts.ForGate, Summary: words, By: by}
		return journal.Fold(r, contracts.Event{Place: contracts.Place{Step: step, Branch: 1}, Offered: &offered}, now)
	}
	result := offer(journal.Begin(contracts.Opened{ID: "g"}, now), "main", "gofmt", "")
	assert.Empty(t, journal.OwnWords(result))
	result = offer(result, "main", "beware", contracts.Model)
	result = offer(result, "main", "gofmt", "")
	assert.Equal(t, "beware", journal.OwnWords(result))
	assert.Equal(t, 3, result.Attempts)

	result.World = &contracts.World{Steps: []contracts.LiveStep{{Step: contracts.Step{ID: "a"}}, {Step: contracts.Step{ID: "b"}}}}
	result = offer(result, "b", "of b", contracts.Model)
	result = offer(result, "a", "a first try", contracts.Model)
	result = offer(result, "a", "of a", contracts.Model)
	assert.Equal(t, "a: of a\n\nb: of b", journal.OwnWords(result))
}

func TestTheLastCandidateIsTheOneWhoseDecisionCounted(t *testing.T) {
	judging := func(branch int, tree string, d contracts.Decision) []contracts.Event {
		at := contracts.Place{Step: "main", Branch: branch}
		return []contracts.Event{{Place: at, Offered: &contracts.Offered{Candidate: contracts.Snapshot{Tree: tree}}}, {Place: at, Judged: &d}}
	}
	best := contracts.Decision{Verdict: contracts.Vetoed, Energy: 1}
	worst := contracts.Decision{Verdict: contracts.Vetoed, Energy: 2}
	var records []journal.Sealed
	for i, c := range []struct {
		events []contracts.Event
		want   string
	}{
		{judging(0, "base", contracts.Decision{Verdict: contracts.Measured}), ""},
		{judging(1, "first", worst), "first"},
		{judging(1, "draft", contracts.Decision{Verdict: contracts.Measured}), "first"},
		{judging(2, "best", best), "first"},
		{judging(3, "worst", worst), "first"},
		{[]contracts.Event{{Chose: &contracts.Chose{Decision: &best}}}, "best"},
	} {
		records = append(records, journal.Sealed{Record: contracts.Record{Events: c.events}})
		candidate, found := journal.LastCandidate(records)
		assert.Equal(t, c.want, candidate.Tree, i)
		assert.Equal(t, c.want != "", found, i)
	}
}
