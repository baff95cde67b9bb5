package goals

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// News is a message for a goal, which its log takes or refuses. It is good for one use. A nil one is no message.
type News struct {
	// receipt is a unique text, with which the log answers.
	receipt string
	send    func(context.Context, *bus.Bus) error
	// isTakenBy, if set, tells an event which shows that the same message was taken earlier, under another receipt.
	isTakenBy func(contracts.Event) bool
	// needsNoModel says that nothing which follows from the news can call a model.
	needsNoModel bool
	// heard is the log's answer, once there is one.
	heard *contracts.Heard
}

func sending[M any](topic contracts.Topic[M], message M) func(context.Context, *bus.Bus) error {
	return func(ctx context.Context, b *bus.Bus) error { return bus.Publish(ctx, b, topic, message) }
}

// Responding returns a response to a goal's question as News.
func Responding(r contracts.Response) *News {
	r.Receipt = cmp.Or(r.Receipt, rand.Text())
	isTakenBy := func(e contracts.Event) bool {
		return e.Responded != nil && e.Responded.Question == r.Question && e.Responded.Choice == r.Choice && r.Plan == ""
	}
	return &News{receipt: r.Receipt, send: sending(contracts.Respond, r), isTakenBy: isTakenBy}
}

// Observing returns a domain event as News. One that the goal has had is not sent again.
func Observing(event contracts.DomainEvent) *News {
	event.Receipt = cmp.Or(event.Receipt, rand.Text())
	// If the event is not valid, the planner says why.
	same, _ := plan.Identify(event.Event)
	isTakenBy := func(e contracts.Event) bool {
		return e.Observed != nil && e.Observed.ID == same.ID && e.Observed.Event == same.Event
	}
	return &News{receipt: event.Receipt, send: sending(contracts.Observe, event), isTakenBy: isTakenBy}
}

// Reporting returns a person's word on a step as News, with the workspace as they have left it if that is to be measured.
func (c *Client) Reporting(ctx context.Context, r contracts.Result, report contracts.StepReport) (*News, error) {
	spec, err := c.specOf(ctx, r)
	if err != nil {
		return nil, err
	}
	measuresNoFiles := spec.Graph != nil && spec.Graph.Unmeasured
	// Acceptance commands are then all that can measure what a person did.
	if measuresNoFiles && len(spec.Checks) > 0 && !c.User.IsElsewhere {
		report.Snapshot, err = c.captureAgain(ctx, r.Workspace)
		if err != nil {
			return nil, err
		}
	}
	report.Receipt = cmp.Or(report.Receipt, rand.Text())
	return &News{
		receipt:      report.Receipt,
		send:         sending(contracts.Reports, report),
		needsNoModel: measuresNoFiles && report.Action != contracts.ActionFail && r.Question == nil && hasNoAgentStep(r.World),
	}, nil
}

func (c *Client) captureAgain(ctx context.Context, w contracts.Workspace) (*contracts.Snapshot, error) {
	dir, err := c.Folder(w)
	if err != nil {
		return nil, err
	}
	now, err := c.Capture(ctx, Folders{Workspace: dir})
	return now.Snapshot, err
}

func hasNoAgentStep(world *contracts.World) bool {
	isAgents := func(step contracts.LiveStep) bool { return step.Executor == contracts.ByAgent }
	return world.Version > 0 && !slices.ContainsFunc(world.Steps, isAgents)
}

// listen looks in a record for the log's answer.
func (n *News) listen(record journal.Sealed) {
	for _, e := range record.Events {
		switch {
		case !n.isPending():
			return
		case e.Heard != nil && e.Heard.Receipt == n.receipt:
			n.heard = e.Heard
		case n.isTakenBy != nil && n.isTakenBy(e):
			n.heard = &contracts.Heard{}
		}
	}
}

func (n *News) isPending() bool { return n != nil && n.heard == nil }

func (n *News) isRefused() bool { return n != nil && n.heard != nil && n.heard.Refusal != "" }

// refusal says why the news changed nothing, once the goal has been followed as far as it goes. It is nil if the news was taken.
func (n *News) refusal(r contracts.Result) error {
	switch {
	case n.isRefused():
		return Refused(errors.New(n.heard.Refusal))
	case n.isPending() && r.Outcome != contracts.Cancelled:
		return refuse("the goal has already ended, as %s", r.Outcome)
	default:
		return nil
	}
}
