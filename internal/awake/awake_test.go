package awake

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyALongGapCountsAsSleep(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	r := Reading{Time: start}

	r = r.next(start.Add(900 * time.Millisecond))
	require.Equal(t, 900*time.Millisecond, r.Awake)
	require.Zero(t, r.Asleep)

	r = r.next(r.Time.Add(8 * time.Hour))
	require.Equal(t, 900*time.Millisecond+readEvery, r.Awake)
	require.Equal(t, r.Time.Sub(start), r.Awake+r.Asleep)
}

func TestATimeoutEndsWithItsCauseUnlessItIsCancelled(t *testing.T) {
	cause := errors.New("too slow")
	started := Now()
	ctx, cancel := WithTimeout(t.Context(), 30*time.Millisecond, cause)
	defer cancel()
	<-ctx.Done()
	require.ErrorIs(t, context.Cause(ctx), cause)
	require.GreaterOrEqual(t, Since(started), 30*time.Millisecond)

	fired := make(chan struct{})
	AfterFunc(20*time.Millisecond, func() { close(fired) }).Stop()
	select {
	case <-fired:
		t.Fatal("a timer that was stopped has fired")
	case <-time.After(60 * time.Millisecond):
	}
}
