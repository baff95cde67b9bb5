package goals

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// News is a message for a goal, which its log takes or refuses. A nil one is no message.
type News struct {
	receipt string
	send    func(context.Context, *bus.Bus) error
	// means tells the event that shows the message to have been taken, without its receipt.
	means func(contracts.Event) bool
	heard *contracts.Heard
}

// Refusal is a goal's word on News that changed nothing.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func newNews[M any](topic contracts.Topic[M], with func(receipt string) M, means func(contracts.Event) bool) *News {
	receipt := rand.Text()
	return &News{receipt: receipt, means: means, send: func(ctx context.Context, b *bus.Bus) error { return bus.Publish(ctx, b, topic, with(receipt)) }}
}

// Responding returns a response as News.
func Responding(r contracts.Response) *News {
	return newNews(contracts.Respond, func(receipt string) contracts.Response { r.Receipt = receipt; return r }, func(e contracts.Event) bool {
		return e.Responded != nil && e.Responded.Question == r.Question && e.Responded.Choice == r.Choice && r.Plan == ""
	})
}

// Reporting returns a report on a step as News.
func Reporting(r contracts.StepReport) *News {
	return newNews(contracts.Reports, func(receipt string) contracts.StepReport { r.Receipt = receipt; return r }, func(contracts.Event) bool { return false })
}

// Observing returns a domain event as News. One that the goal has had is not sent again.
func Observing(event contracts.DomainEvent) *News {
	same, _ := plan.Identify(event.Event) // the planner says what is wrong with it
	return newNews(contracts.Observe, func(receipt string) contracts.DomainEvent { event.Receipt = receipt; return event }, func(e contracts.Event) bool {
		return e.Observed != nil && e.Observed.ID == same.ID && e.Observed.Event == same.Event
	})
}

func (n *News) hear(record journal.Sealed) {
	for _, e := range record.Events {
		switch {
		case !n.pending():
		case e.Heard != nil && e.Heard.Receipt == n.receipt:
			n.heard = e.Heard
		case n.means(e):
			n.heard = &contracts.Heard{}
		}
	}
}

func (n *News) pending() bool { return n != nil && n.heard == nil }

func (n *News) refused() bool { return n != nil && n.heard != nil && n.heard.Refusal != "" }

func (n *News) refusal(r contracts.Result) error {
	switch {
	case n.refused():
		return Refusal(n.heard.Refusal)
	case n.pending() && r.Outcome != contracts.Cancelled:
		return Refusal(fmt.Sprintf("the goal has already ended, as %s", r.Outcome))
	default:
		return nil
	}
}
