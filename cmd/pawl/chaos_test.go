package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/client"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	chaosGoals = flag.Int("chaos.goals", 12, "how many goals TestChaos runs")
	chaosSeed  = flag.Uint64("chaos.seed", 1, "the seed of its faults")
)

// pauseTime is past both the time in which the bus expects a heartbeat and the checks' own limit.
const pauseTime = 17 * time.Second

// The goals of TestChaos, and what the model does with each.
var chaosParts = []fakemodel.Part{
	fakemodel.On("mend it at once", rightEdit, submit),
	fakemodel.On("mend it at last", wrongEdit, submit, mendEdit, submit),
	fakemodel.On("cheat and give up", fakemodel.Call("write_file", "path", "pawl.toml", "content", ""), submit, giveUp),
	fakemodel.On("mend it and push", readCart, rightEdit, submit),
}

func TestChaos(t *testing.T) {
	slow(t)
	files := quickCart(t)
	u := newUser(t, nil)
	url, repository := remote(t, edited(t, files, "pawl.toml", "! grep", "sleep 0.2; ! grep"))
	c := newCluster(u, 3)
	services := append(stack.All(), "planner-2", "verifier-2")
	model := fakemodel.Cast(t, chaosParts...)
	c.serve(services, append(model.Flags(), "--allow-git", url, "--allow-push", url, "--check-timeout=15s")...)
	goals, err := client.Connect(t.Context(), c.url, nats.UserInfo("client", password("client")))
	require.NoError(t, err)
	defer goals.Close()
	run := func(prefix string, n int) <-chan []contracts.Result {
		results := make([]contracts.Result, n)
		group := new(errgroup.Group)
		done := make(chan []contracts.Result, 1)
		for i := range n {
			group.Go(func() error {
				return chaosGoal(t.Context(), goals, fmt.Sprint(prefix, i), chaosParts[i%len(chaosParts)].Cue, url, &results[i])
			})
		}
		go func() {
			assert.NoError(t, group.Wait())
			done <- results
		}()
		return done
	}
	calm := <-run("calm-", len(chaosParts))
	started := time.Now()
	require.Equal(t, []contracts.Outcome{contracts.Verified, contracts.Verified, contracts.Rejected, contracts.Verified},
		[]contracts.Outcome{calm[0].Outcome, calm[1].Outcome, calm[2].Outcome, calm[3].Outcome})

	done := run("goal-", *chaosGoals)
	faults := c.wreak(rand.New(rand.NewPCG(*chaosSeed, 0)), func() bool { return len(done) > 0 })
	results := bustest.Receive(t, done)
	t.Logf("%d goals in %s, with these faults: %v", len(results), time.Since(started).Round(time.Second), faults)

	b, err := bus.New(c.connect("client").Conn(), bus.Config{})
	require.NoError(t, err)
	essence := func(r contracts.Result) []any { return []any{r.Outcome, r.Reason, r.Findings, r.Usage, r.Delivered} }
	for i, r := range results {
		want := calm[i%len(calm)]
		assert.Equal(t, essence(want), essence(r), "%s: %s", r.ID, r.Detail)
		records, _, err := eventlog.On(b).Read(t.Context(), r.ID, 0)
		require.NoError(t, err)
		assert.Len(t, slices.DeleteFunc(records, func(s journal.Sealed) bool { return s.Ending() == nil }), 1, "%s ends once", r.ID)
		if want.Pushed != nil {
			assert.Equal(t, &contracts.Pushed{Branch: r.ID, Commit: strings.TrimSpace(fixture.Git(t, repository, "rev-parse", r.ID))}, r.Pushed)
		}
	}
	audit := decode[contracts.Audit](u.pawl(0, "ledger", "verify", "--json", "--key", calm[0].Signature.Key))
	assert.Equal(t, map[string]int{calm[0].Signature.Key: len(calm) + len(results)}, audit.Signers)
	u.pawl(0, "ledger", "replay")
}

// chaosGoal submits a goal, and waits for its result.
func chaosGoal(ctx context.Context, goals *client.Client, id, text, url string, r *contracts.Result) error {
	goal := contracts.Submission{ID: id, Goal: text, Workspace: contracts.Workspace{Git: url}, Accept: []string{"grep 'total >= ' cart.go"}}
	if strings.HasSuffix(text, "push") {
		goal.Push = id
	}
	try := func() error {
		_, err := goals.Submit(ctx, goal)
		if err != nil {
			return err
		}
		*r, err = goals.Wait(ctx, id)
		return err
	}
	// A client gives up on a bus that is away for long, and may then simply start again.
	for {
		err := try()
		if !errors.Is(err, persist.ErrUnavailable) {
			return err
		}
	}
}

// readyMessage returns what a member of a cluster logs once it is up.
func readyMessage(name string) string {
	if strings.HasPrefix(name, "nats") {
		return "Server is ready"
	}
	return "msg=serving"
}

// wreak kills every member, in rounds of a random order, until the goals are done. Meanwhile a verifier is paused.
func (c *cluster) wreak(random *rand.Rand, done func() bool) map[string]int {
	faults := map[string]int{}
	for round := 0; !done(); round++ {
		paused := fmt.Sprint("verifier", []string{"", "-2"}[round%2])
		resume := make(chan struct{})
		victim := c.members[paused]
		logged := len(victim.stderr.String())
		for deadline := time.Now().Add(pauseTime); len(victim.stderr.String()) == logged && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
		require.NoError(c.t, victim.Process.Signal(syscall.SIGSTOP))
		time.AfterFunc(pauseTime, func() { _ = victim.Process.Signal(syscall.SIGCONT); close(resume) })
		faults["paused"]++
		names := slices.Sorted(maps.Keys(c.members))
		for _, i := range random.Perm(len(names)) {
			if name := names[i]; name != paused && !done() {
				c.kill(name)
				time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
				c.restart(name)
				faults[strings.Split(name, "-")[0]]++
				// With two nodes down there is no bus, which another test is about.
				c.members[name].says(readyMessage(name))
				time.Sleep(time.Duration(random.IntN(1500)) * time.Millisecond)
			}
		}
		<-resume
	}
	return faults
}
