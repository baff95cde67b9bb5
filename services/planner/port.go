package planner

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// busPort is the driver's port on a real bus.
type busPort struct {
	eventlog.Log
	bus *bus.Bus
}

func portOn(b *bus.Bus) busPort { return busPort{Log: eventlog.On(b), bus: b} }

func (p busPort) Ask(ctx context.Context, r core.Request) error {
	switch {
	case r.Prompt != nil:
		return ask(ctx, p.bus, contracts.Think, r, r.Prompt)
	case r.Action != nil:
		return ask(ctx, p.bus, contracts.Act, r, r.Action)
	case r.Measurement != nil:
		return ask(ctx, p.bus, contracts.Verify, r, r.Measurement)
	case r.Delivery != nil:
		return ask(ctx, p.bus, contracts.Push, r, r.Delivery)
	default:
		return ask(ctx, p.bus, contracts.Score, r, r.Case)
	}
}

func ask[Q, R any](ctx context.Context, b *bus.Bus, job contracts.Job[Q, R], r core.Request, body *Q) error {
	return bus.Ask(ctx, b, job, contracts.Request[Q]{Ref: r.Ref, Spec: r.Spec, Scope: r.Scope, Body: *body})
}

// Announce publishes a result. If that is too large for one message, it goes without its world, which the goal's log still has.
func (p busPort) Announce(ctx context.Context, result contracts.Result) error {
	err := bus.Publish(ctx, p.bus, contracts.Results, result)
	if errors.Is(err, nats.ErrMaxPayload) && result.World != nil {
		result.World = nil
		return p.Announce(ctx, result)
	}
	return err
}
