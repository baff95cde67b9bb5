package planner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
	"github.com/pawl-dev/pawl/services/planner/internal/transcript"
)

var errCrash = errors.New("crash")

// crashing is a real bus that fails at one boundary: just before or just after a call.
type crashing struct {
	busPort
	fuse      int
	asked     map[int]bool
	announced *contracts.Result
}

func (c *crashing) around(call func() error) error {
	c.fuse--
	if c.fuse == 0 {
		return errCrash
	}
	err := call()
	c.fuse--
	if c.fuse == 0 {
		return errCrash
	}
	return err
}

func (c *crashing) Read(ctx context.Context, goal string, after eventlog.Position) ([]journal.Sealed, eventlog.Position, error) {
	var records []journal.Sealed
	var at eventlog.Position
	err := c.around(func() (err error) {
		records, at, err = c.busPort.Read(ctx, goal, after)
		return err
	})
	return records, at, err
}

func (c *crashing) Append(ctx context.Context, record journal.Sealed, after eventlog.Position) error {
	return c.around(func() error { return c.busPort.Append(ctx, record, after) })
}

func (c *crashing) Ask(ctx context.Context, r core.Request) error {
	return c.around(func() error {
		c.asked[r.Request] = true
		return c.busPort.Ask(ctx, r)
	})
}

func (c *crashing) Announce(ctx context.Context, result contracts.Result) error {
	return c.around(func() error {
		c.announced = &result
		return c.busPort.Announce(ctx, result)
	})
}

// book gives every goal the same rules.
type book struct{ rules plan.Rules }

func (b book) Rules(context.Context, contracts.Digest) (plan.Rules, error) { return b.rules, nil }

func (b book) Installed(contracts.Spec) contracts.DomainRef { return b.rules.Installed }

// In pass n, every input of the transcript meets a crash at its nth boundary,
// and is then delivered again to a planner that remembers nothing.
func TestTranscriptsHoldWithACrashAtEveryBoundary(t *testing.T) {
	paths, err := filepath.Glob("core/testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txt")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			b := bustest.New(t, bustest.Server(t))
			for boundary := 1; ; boundary++ {
				id := fmt.Sprint(name, "-", boundary)
				played, err := transcript.Play(string(text), id)
				require.NoError(t, err)
				if playWithCrashes(t, b, id, played, boundary) == 0 {
					require.Greater(t, boundary, 8, "reading, appending, reading and publishing each have two sides")
					return
				}
			}
		})
	}
}

func playWithCrashes(t *testing.T, b *bus.Bus, id string, played transcript.Played, boundary int) (crashes int) {
	p := &crashing{busPort: portOn(b), asked: map[int]bool{}}
	var now awake.Reading
	clock := func() awake.Reading { return now }
	d := newDriver(p, book{played.Rules}, clock)
	for _, in := range played.Inputs {
		if in.Answer != nil {
			require.True(t, p.asked[in.Answer.Request], "%s: request %d was never published", id, in.Answer.Request)
		}
		now = awake.Reading{Time: in.Now, Asleep: now.Asleep + in.Slept}
		p.fuse = boundary
		err := d.drive(t.Context(), id, in)
		if errors.Is(err, errCrash) {
			crashes++
			d = newDriver(p, book{played.Rules}, clock)
			// A new process knows of no sleep, but does know that nothing has run.
			in.Resume = in.Resume || in.Slept > 0
			err = d.drive(t.Context(), id, in)
		}
		require.NoError(t, err)
	}
	var replayed goal
	require.NoError(t, newDriver(portOn(b), book{played.Rules}, clock).catchUp(t.Context(), id, &replayed))
	requireSameJSON(t, played.Final, replayed.state)
	requireSameJSON(t, journal.Stamp(played.Final.Result, replayed.head.Digest), p.announced)
	return crashes
}

func requireSameJSON(t *testing.T, want, got any) {
	t.Helper()
	a, errA := json.Marshal(want)
	b, errB := json.Marshal(got)
	require.NoError(t, errors.Join(errA, errB))
	require.Equal(t, string(a), string(b))
}

func TestTwoPlannersThatRaceWriteOneLog(t *testing.T) {
	text, err := os.ReadFile("core/testdata/correction.txt")
	require.NoError(t, err)
	played, err := transcript.Play(string(text), "raced")
	require.NoError(t, err)
	b := bustest.New(t, bustest.Server(t))
	clock := func() awake.Reading { return awake.Reading{Time: played.Inputs[0].Now} }
	drivers := []*driver{newDriver(portOn(b), book{played.Rules}, clock), newDriver(portOn(b), book{played.Rules}, clock)}
	for _, in := range played.Inputs {
		var race errgroup.Group
		for _, d := range drivers {
			race.Go(func() error { return d.drive(t.Context(), "raced", in) })
		}
		require.NoError(t, race.Wait())
	}
	var replayed goal
	require.NoError(t, drivers[0].catchUp(t.Context(), "raced", &replayed))
	requireSameJSON(t, played.Final, replayed.state)

	clash := *played.Inputs[0].Open
	clash.Submission = "another"
	require.ErrorContains(t, drivers[0].drive(t.Context(), "raced", core.Input{Open: &clash}), "belongs to another goal")
}
