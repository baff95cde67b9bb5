package goals

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Follow yields a goal's records on a cluster from the first, and waits for more until ctx ends.
// It waits for a goal that has yet to open, too. It has no say in the goal.
func (c *Client) Follow(ctx context.Context, id string) iter.Seq2[journal.Sealed, error] {
	return func(yield func(journal.Sealed, error) bool) {
		session, err := c.joinIdle(ctx, id)
		if err != nil {
			yield(journal.Sealed{}, err)
			return
		}
		defer session.Close()
		eventlog.On(session.Bus).Follow(ctx, id)(yield)
	}
}

// Watch follows a goal to its end without having any say in it. It leaves a local one once no process runs that.
func (c *Client) Watch(ctx context.Context, id string, observe Observer) (r contracts.Result, err error) {
	if !c.IsLocal() {
		return c.Attend(ctx, id, Attention{Observe: observe, Detach: true, Stay: true})
	}
	// To join a local goal could start it, so this reads the ledger's copy of its log.
	ticks := time.Tick(100 * time.Millisecond)
	seen := 0
	for ctx.Err() == nil {
		isUnheld := c.Host.IsUnheld(id)
		records, err := c.Host.Records(ctx, id, seen)
		for _, record := range records {
			seen = record.Seq
			r = journal.FoldRecord(r, record)
			observe(record)
		}
		if err != nil || isUnheld || !r.Ended.IsZero() {
			return r, err
		}
		<-ticks
	}
	return r, ctx.Err()
}

// Settle waits until a goal has ended or is left waiting, and runs it if it is local. The end of ctx does not cancel it.
func (c *Client) Settle(ctx context.Context, id string) (contracts.Result, error) {
	if c.IsLocal() {
		// A goal that has ended needs no services started for it.
		r, err := c.Find(ctx, id)
		if err != nil || !r.Ended.IsZero() || ctx.Err() != nil {
			return r, cmp.Or(err, ctx.Err())
		}
	}
	return c.Attend(ctx, id, Attention{Detach: true})
}

// Cancel ends a goal, unless it ends by itself first, and returns its result.
func (c *Client) Cancel(ctx context.Context, id string) (contracts.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return c.Attend(ctx, id, Attention{})
}

// AskToCancel asks for the end of a goal that has opened, and does not wait for it.
func (c *Client) AskToCancel(ctx context.Context, id string) error {
	session, err := c.joinIdle(ctx, id)
	if err != nil {
		return err
	}
	defer session.Close()
	return askToCancel(ctx, session, id)
}

func askToCancel(ctx context.Context, session *Session, id string) error {
	return bus.Publish(ctx, session.Bus, contracts.Cancel, contracts.Cancellation{Goal: id})
}

func (c *Client) joinIdle(ctx context.Context, id string) (*Session, error) {
	if !contracts.ValidID(id) {
		return nil, mistake("%q is not a goal's id", id)
	}
	return c.Host.Join(ctx, id, true)
}
