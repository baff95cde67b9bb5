package ledger

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// chain returns the records of a goal that opens and makes two model calls.
func chain(t *testing.T, id, goal string, second int64) (records []journal.Sealed) {
	t.Helper()
	var head journal.Head
	thought := contracts.Event{Thought: &contracts.Thought{Usage: contracts.Usage{ModelCalls: 1}}}
	for _, e := range []contracts.Event{{Opened: &contracts.Opened{ID: id, Goal: goal}}, thought, thought} {
		record, err := head.Seal(id, time.Unix(second, 0).UTC(), []contracts.Event{e})
		require.NoError(t, err)
		records = append(records, record)
		head = record.Head()
	}
	return records
}

func newLedger(t *testing.T) Ledger { return Ledger(filepath.Join(t.TempDir(), "ledger.db")) }

func ask(t *testing.T, l Ledger, query contracts.Query) contracts.Answer {
	t.Helper()
	answer, err := l.Answer(query)
	require.NoError(t, err)
	return answer
}

func TestRedeliveryChangesNothing(t *testing.T) {
	l := newLedger(t)
	records := chain(t, "a", "mend", 1)
	require.NoError(t, l.Add(records[0]))
	require.ErrorIs(t, l.Add(records[2]), ErrBroken, "a gap")
	for _, i := range []int{0, 1, 1, 2, 0, 2} {
		require.NoError(t, l.Add(records[i]))
	}
	require.ErrorIs(t, l.Add(chain(t, "a", "something else", 1)[1]), ErrBroken, "another history")
	result := ask(t, l, contracts.Query{}).Results[0]
	assert.Equal(t, 2, result.Usage.ModelCalls)
	assert.Equal(t, records[2].Digest, result.Head)
	assert.Equal(t, &contracts.Audit{Goals: 1, Records: 3, Faults: []string{}}, ask(t, l, contracts.Query{Verify: true}).Audit)
}

func TestQueries(t *testing.T) {
	l := newLedger(t)
	assert.Empty(t, ask(t, l, contracts.Query{}).Results)
	assert.NoFileExists(t, string(l))
	for i, id := range []string{"ab", "abd", "abc", "x"} {
		require.NoError(t, l.Add(chain(t, id, strings.Repeat("g", pageBytes/4), int64(i+1))...))
	}
	ids := func(query contracts.Query) (found string) {
		answer := ask(t, l, query)
		for _, r := range answer.Results {
			found += r.ID + " "
		}
		return fmt.Sprint(found, answer.More)
	}
	assert.Equal(t, "x abc abd true", ids(contracts.Query{}))
	assert.Equal(t, "ab false", ids(contracts.Query{Skip: 3}))
	assert.Equal(t, "abc abd ab false", ids(contracts.Query{Prefix: "a"}))
	assert.Equal(t, "ab false", ids(contracts.Query{Prefix: "ab"}), "an exact id wins")
}

func TestTheAuditFindsDamage(t *testing.T) {
	rewrite := func(bucket, key []byte, old, replacement string) func(*bbolt.Tx) error {
		return func(tx *bbolt.Tx) error {
			return tx.Bucket(bucket).Put(key, bytes.Replace(tx.Bucket(bucket).Get(key), []byte(old), []byte(replacement), 1))
		}
	}
	remove := func(bucket, key []byte) func(*bbolt.Tx) error {
		return func(tx *bbolt.Tx) error { return tx.Bucket(bucket).Delete(key) }
	}
	for want, damage := range map[string]func(*bbolt.Tx) error{
		"record 2 does not carry the hash of record 1": rewrite(recordBucket, recordKey("a", 1), "mend", "bend"),
		"record 3 stands where record 2 belongs":       remove(recordBucket, recordKey("a", 2)),
		"does not end in record 3":                     remove(recordBucket, recordKey("a", 3)),
		"result does not follow from the records":      rewrite(goalBucket, []byte("a"), "running", "verified"),
		"3 records belong to no goal":                  remove(goalBucket, []byte("a")),
	} {
		l := newLedger(t)
		require.NoError(t, l.Add(chain(t, "a", "mend", 1)...))
		require.NoError(t, l.update(damage))
		assert.Contains(t, strings.Join(ask(t, l, contracts.Query{Verify: true}).Audit.Faults, "\n"), want)
	}
}

func TestAFileThatCannotBeReadIsLeftAlone(t *testing.T) {
	later := newLedger(t)
	require.NoError(t, later.update(func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }))
	require.ErrorContains(t, later.Add(chain(t, "a", "mend", 1)...), "has format 2 and this build reads format 1")

	garbage := newLedger(t)
	content := bytes.Repeat([]byte("not a ledger"), 1000)
	require.NoError(t, os.WriteFile(string(garbage), content, 0o600))
	require.ErrorContains(t, garbage.Add(chain(t, "a", "mend", 1)...), string(garbage))
	after, err := os.ReadFile(string(garbage))
	require.NoError(t, err)
	assert.Equal(t, content, after)
}
