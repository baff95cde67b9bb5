// Package planner is the only service that knows what happens next. Its logic
// is in package core; this package connects that to the bus.
package planner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

const (
	tickEvery  = 250 * time.Millisecond
	sweepEvery = 30 * time.Second
)

// Service is one planner.
type Service struct {
	// Alone says that goals stand still while this planner is down, as they do
	// in a local run. That time is then not counted against them.
	Alone    bool
	Rulebook *Rulebook
}

// Serve adds the planner to a bus, and takes up the goals that are open.
func (s Service) Serve(ctx context.Context, b *bus.Bus) error {
	d := newDriver(busPort{b}, s.Rulebook, time.Now)
	// The planner is what ends a goal, so it never gives a message up.
	group := bus.Group{Name: "planner", Concurrency: 4}
	bus.Handle(b, group, contracts.Open, func(ctx context.Context, o contracts.Opened) error {
		if o.Refusal == nil && (o.Workspace.Snapshot == nil || len(o.Actuators) == 0) {
			return bus.Poison(fmt.Errorf("goal %q was opened with no snapshot or no actuator", o.ID))
		}
		return d.drive(ctx, o.ID, core.Input{Open: &o})
	})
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
	handleReplies(b, group, d, contracts.Think, func(t *contracts.Thought) core.Answer { return core.Answer{Thought: t} })
	handleReplies(b, group, d, contracts.Act, func(e *contracts.Effect) core.Answer { return core.Answer{Effect: e} })
	handleReplies(b, group, d, contracts.Verify, func(r *contracts.Reading) core.Answer { return core.Answer{Reading: r} })
	handleReplies(b, group, d, contracts.Score, func(r *contracts.Ruling) core.Answer { return core.Answer{Ruling: r} })
	b.HandleDeadWork(group, func(ctx context.Context, ref contracts.Ref, why string) error {
		failure := contracts.Fail(contracts.ReasonEnvironment, fmt.Errorf("a worker kept failing: %s", why))
		return d.drive(ctx, ref.Goal, core.Input{Answer: &core.Answer{Request: ref.Request, Failure: failure}})
	})
	b.Go(func(ctx context.Context) { keepTime(ctx, b, d) })
	// This comes before any handler runs, so that no reply meets a deadline that has yet to be moved.
	return sweep(ctx, b, d, core.Input{Resume: s.Alone})
}

// handleNews passes on each message's stamp, by which one that has no receipt is known when it is delivered again.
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
		a.Request, a.Failure = reply.Request, reply.Failure
		return d.drive(ctx, reply.Goal, core.Input{Answer: &a})
	})
}

// sweep drives every open goal, which publishes again whatever it waits for.
// One goal that cannot be read does not hold up the others.
func sweep(ctx context.Context, b *bus.Bus, d *driver, in core.Input) error {
	goals, err := b.OpenGoals(ctx)
	for _, id := range goals {
		if err := d.drive(ctx, id, in); err != nil && ctx.Err() == nil {
			b.Log().Error("cannot drive a goal", "goal", id, "error", err)
		}
	}
	return err
}

func keepTime(ctx context.Context, b *bus.Bus, d *driver) {
	ticks, sweeps := time.Tick(tickEvery), time.Tick(sweepEvery)
	for {
		var err error
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			err = d.endOverdue(ctx)
		case <-sweeps:
			err = sweep(ctx, b, d, core.Input{})
		}
		if err != nil && ctx.Err() == nil {
			b.Log().Warn("cannot sweep the open goals", "error", err)
		}
	}
}

// busPort is the driver's port on a real bus.
type busPort struct{ *bus.Bus }

func (p busPort) Ask(ctx context.Context, r core.Request) error {
	switch {
	case r.Prompt != nil:
		return ask(ctx, p.Bus, contracts.Think, r, r.Prompt)
	case r.Action != nil:
		return ask(ctx, p.Bus, contracts.Act, r, r.Action)
	case r.Measurement != nil:
		return ask(ctx, p.Bus, contracts.Verify, r, r.Measurement)
	default:
		return ask(ctx, p.Bus, contracts.Score, r, r.Case)
	}
}

func ask[Q, R any](ctx context.Context, b *bus.Bus, job contracts.Job[Q, R], r core.Request, body *Q) error {
	return bus.Ask(ctx, b, job, contracts.Request[Q]{Ref: r.Ref, Spec: r.Spec, Scope: r.Scope, Body: *body})
}

func (p busPort) Announce(ctx context.Context, result contracts.Result) error {
	err := bus.Publish(ctx, p.Bus, contracts.Results, result)
	if errors.Is(err, nats.ErrMaxPayload) && result.World != nil {
		// The goal's log has it.
		result.World = nil
		return p.Announce(ctx, result)
	}
	return err
}
