package eventlog_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func firstRecord(t *testing.T, goal string) journal.Sealed {
	t.Helper()
	record, err := journal.Head{}.Seal(goal, time.Now(), nil)
	require.NoError(t, err)
	return record
}

func TestAppendNeedsTheLogsTrueEnd(t *testing.T) {
	log := eventlog.On(bustest.New(t, bustest.Server(t)))
	for _, goal := range []string{"one", "two"} {
		record := firstRecord(t, goal)
		require.NoError(t, log.Append(t.Context(), record, 0))
		require.ErrorIs(t, log.Append(t.Context(), record, 0), eventlog.ErrConflict)
	}
}

func TestAGoalIsOpenUntilItHasAResult(t *testing.T) {
	b := bustest.New(t, bustest.Server(t))
	log := eventlog.On(b)
	for _, goal := range []string{"one", "two"} {
		require.NoError(t, log.Append(t.Context(), firstRecord(t, goal), 0))
	}
	require.NoError(t, bus.Publish(t.Context(), b, contracts.Results, contracts.Result{ID: "one"}))
	open, err := log.OpenGoals(t.Context())
	require.NoError(t, err)
	require.Equal(t, []string{"two"}, open)
}

func TestAStrayMessageMovesTheEndButIsNoRecord(t *testing.T) {
	b := bustest.New(t, bustest.Server(t))
	log := eventlog.On(b)
	record := firstRecord(t, "one")
	require.NoError(t, log.Append(t.Context(), record, 0))
	_, err := b.JetStream().Publish(t.Context(), contracts.Events.Subject(contracts.Record{Goal: "one"}), []byte("stray"))
	require.NoError(t, err)

	records, end, err := log.Read(t.Context(), "one", 0)
	require.NoError(t, err)
	require.Len(t, records, 1)
	require.Equal(t, record.Digest, records[0].Digest)
	require.Equal(t, eventlog.Position(2), end)

	isLatest, err := log.IsLatest(t.Context(), record)
	require.NoError(t, err)
	require.True(t, isLatest)
}
