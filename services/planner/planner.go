// Package planner is the only service that knows what happens next. Its logic
// is in package core, and this package connects that to the bus.
//
// Every message becomes a core.Input, and goes the same way through the driver:
//
//	read the goal's log → core.Decide → append the events → publish what is pending → acknowledge
//
// A planner that crashes on that way gets the message again, so there is no separate path for recovery.
// Two planners may take the same goal at once. Only one of them can append, and the other decides again.
package planner

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
)

const (
	// tickEvery is how often deadlines are looked at, and waiting goals are started.
	tickEvery = 250 * time.Millisecond
	// sweepEvery is how often every open goal is driven, in case a message about it was lost.
	sweepEvery = 30 * time.Second
)

// Service is one planner.
type Service struct {
	// Local says that goals stand still while this planner is down, as they do
	// in a local run. That time is then not counted against them.
	Local    bool
	Rulebook Rulebook
	// Key signs the results.
	Key ed25519.PrivateKey
}

// Serve adds the planner to a bus, and takes up the goals that are open.
func (s Service) Serve(ctx context.Context, b *bus.Bus) error {
	d := newDriver(portOn(b), s.Rulebook, awake.Now)
	d.key = s.Key
	d.wrote = newMeters(b, d).wrote
	queue := &admission{driver: d, backlog: b.Backlog, arrived: make(chan struct{}, 1)}
	// The planner is what ends a goal, so it never gives a message up.
	group := bus.Group{Name: "planner", Concurrency: 4}
	bus.Handle(b, group, contracts.Open, func(ctx context.Context, o contracts.Opened) error {
		if o.Refusal == nil && (o.Workspace.Snapshot == nil || len(o.Actuators) == 0) {
			return bus.Poison(fmt.Errorf("goal %q was opened with no snapshot or no actuator", o.ID))
		}
		defer queue.notify()
		return d.drive(ctx, o.ID, core.Input{Open: &o, Hold: !s.Local})
	})
	handleClients(b, group, d)
	handleWorkers(b, group, d)
	b.Go(func(ctx context.Context) { runTimers(ctx, b, d, queue) })

	// This comes before any handler runs, so that no reply meets a deadline that has yet to be moved.
	return sweep(ctx, b, d, core.Input{Resume: s.Local, Hold: !s.Local})
}

// handleClients takes what people say about a goal that is open.
func handleClients(b *bus.Bus, group bus.Group, d *driver) {
	bus.Handle(b, group, contracts.Cancel, func(ctx context.Context, c contracts.Cancellation) error {
		return d.drive(ctx, c.Goal, core.Input{Cancel: true})
	})
	bus.Handle(b, group, contracts.Respond, func(ctx context.Context, r contracts.Response) error {
		return d.drive(ctx, r.Goal, core.Input{Response: &r})
	})
	handleNews(b, group, contracts.Reports, func(ctx context.Context, r contracts.StepReport, stamp string) error {
		r.Receipt = cmp.Or(r.Receipt, stamp)
		return d.drive(ctx, r.Goal, core.Input{Report: &r})
	})
	handleNews(b, group, contracts.Observe, func(ctx context.Context, e contracts.DomainEvent, stamp string) error {
		e.Receipt = cmp.Or(e.Receipt, stamp)
		return d.drive(ctx, e.Goal, core.Input{Event: &e})
	})
}

// handleWorkers takes the replies to the planner's requests. A request that the bus has given up counts as a failure.
func handleWorkers(b *bus.Bus, group bus.Group, d *driver) {
	handleReplies(b, group, d, contracts.Think, func(t *contracts.Thought) core.Answer { return core.Answer{Thought: t} })
	handleReplies(b, group, d, contracts.Act, func(e *contracts.Effect) core.Answer { return core.Answer{Effect: e} })
	handleReplies(b, group, d, contracts.Verify, func(r *contracts.Reading) core.Answer { return core.Answer{Reading: r} })
	handleReplies(b, group, d, contracts.Score, func(r *contracts.Ruling) core.Answer { return core.Answer{Ruling: r} })
	handleReplies(b, group, d, contracts.Push, func(p *contracts.Pushed) core.Answer { return core.Answer{Pushed: p} })
	b.HandleDeadWork(group, func(ctx context.Context, ref contracts.Ref, why string) error {
		failure := contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("a worker kept failing: %s", why))
		return d.drive(ctx, ref.Goal, core.Input{Answer: &core.Answer{Request: ref.Request, Failure: failure}})
	})
}

// handleNews gives each message a stamp that stays the same when it is delivered again. That stands in for a receipt that is missing.
func handleNews[M any](b *bus.Bus, group bus.Group, topic contracts.Topic[M], handle func(context.Context, M, string) error) {
	bus.HandleBytes(b, group, topic, func(ctx context.Context, data []byte, stamp string) error {
		m, err := bus.Decode[M](data)
		if err != nil {
			return err
		}
		return handle(ctx, m, contracts.DigestOf([]byte(stamp)).Hex()[:16])
	})
}

func handleReplies[Q, R any](b *bus.Bus, group bus.Group, d *driver, job contracts.Job[Q, R], answer func(*R) core.Answer) {
	bus.Handle(b, group, job.Replies, func(ctx context.Context, reply contracts.Reply[R]) error {
		a := answer(reply.Result)
		a.Request = reply.Request
		a.Failure = reply.Failure
		return d.drive(ctx, reply.Goal, core.Input{Answer: &a})
	})
}

// sweep drives every open goal, which publishes again whatever it waits for. It also drives those in
// memory, which another planner may have finished. One that cannot be read does not hold up the others.
func sweep(ctx context.Context, b *bus.Bus, d *driver, in core.Input) error {
	goals, errListing := eventlog.On(b).OpenGoals(ctx)
	for id := range d.states {
		goals = append(goals, id)
	}
	for _, id := range lists.SortedSet(goals) {
		err := d.drive(ctx, id, in)
		if errors.Is(err, persist.ErrUnavailable) || ctx.Err() != nil {
			return err
		}
		if err != nil {
			b.Log().Error("cannot drive a goal", "goal", id, "error", err)
		}
	}
	return errListing
}

// runTimers does all that no message sets off, until the context ends.
func runTimers(ctx context.Context, b *bus.Bus, d *driver, queue *admission) {
	ticks := time.Tick(tickEvery)
	sweeps := time.Tick(sweepEvery)
	lastError := ""
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-queue.arrived:
			err = queue.admit(ctx)
		case <-ticks:
			queue.startedSinceTick = 0
			errOverdue := d.tickOverdue(ctx)
			errAdmitting := queue.admit(ctx)
			err = errors.Join(errOverdue, errAdmitting)
		case <-sweeps:
			err = sweep(ctx, b, d, core.Input{Hold: true})
		}
		// One cause is logged once, however long it lasts.
		isNew := fmt.Sprint(err) != lastError
		lastError = fmt.Sprint(err)
		if err != nil && isNew && ctx.Err() == nil {
			b.Log().Warn("cannot move the open goals on", "error", err)
		}
	}
}
