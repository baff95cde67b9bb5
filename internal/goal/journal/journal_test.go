package journal_test

import (
	"bytes"
	"crypto/ed25519"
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
