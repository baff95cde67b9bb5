package client

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const ledgerPatience = 10 * time.Second

var errHolderGone = errors.New("the process that ran the goal has gone")

// ErrUnattended from a Responder leaves the goal waiting.
var ErrUnattended = errors.New("nobody is there to respond")

// Responder returns a person's response. Its context ends when the question no longer needs one.
type Responder func(context.Context, contracts.Question) (contracts.Response, error)

// Attend follows a goal until it ends or is left waiting, and runs it if it is local
// and nothing else does. When ctx ends the goal is cancelled, and that end is waited for too.
func (c *Client) Attend(ctx context.Context, id string, observe Observer, respond Responder) (contracts.Result, error) {
	a := &attendance{id: id, observe: observe, respond: respond}
	for {
		s, err := c.host.join(context.WithoutCancel(ctx), id, ctx.Err() != nil)
		if err != nil {
			return a.result, err
		}
		if err = a.follow(ctx, s); err == nil {
			c.awaitLedger(s, a.result)
		}
		s.close()
		if !errors.Is(err, errHolderGone) {
			return a.result, err
		}
	}
}

// Cancel ends a goal, unless it ends by itself first.
func (c *Client) Cancel(ctx context.Context, id string) (contracts.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return c.Attend(ctx, id, func(journal.Sealed) {}, nil)
}

// attendance is how far a goal has been followed, over one session or several.
type attendance struct {
	id      string
	observe Observer
	respond Responder
	seq     int
	result  contracts.Result
}

func (a *attendance) follow(ctx context.Context, s *session) error {
	alive, fail := context.WithCancelCause(s.alive)
	defer fail(nil)
	// The planner drops a cancellation that overtakes its goal.
	allowCancel := sync.OnceFunc(func() {
		stop := context.AfterFunc(ctx, func() {
			if err := bus.Publish(alive, s.bus, contracts.Cancel, contracts.Cancellation{Goal: a.id}); err != nil {
				fail(fmt.Errorf("cancel %s: %w", a.id, err))
			}
		})
		context.AfterFunc(alive, func() { stop() })
	})
	var err error
	for record, broken := range s.bus.Follow(alive, a.id) {
		if err = broken; err != nil {
			break
		}
		if allowCancel(); record.Seq > a.seq {
			a.seq, a.result = record.Seq, journal.FoldRecord(a.result, record)
			a.observe(record)
		}
		if !a.result.Ended.IsZero() {
			return nil
		}
		if a.result.Question != nil && record.Seq == a.seq && ctx.Err() == nil {
			if err = a.consult(ctx, alive, s, record); errors.Is(err, ErrUnattended) {
				return nil
			} else if err != nil {
				break
			}
		}
	}
	if alive.Err() != nil {
		err = context.Cause(alive)
	}
	// A request can fail a moment before its connection is known to be closed.
	select {
	case <-s.alive.Done():
		return context.Cause(s.alive)
	case <-time.After(time.Second):
		return err
	}
}

// consult puts the question to the responder, unless the log has moved on or does so meanwhile.
func (a *attendance) consult(ctx, alive context.Context, s *session, asked journal.Sealed) error {
	if latest, err := s.bus.IsLatest(alive, asked); err != nil || !latest {
		return err
	}
	open, settle := context.WithCancel(ctx)
	defer settle()
	go func() {
		defer settle()
		for open.Err() == nil {
			time.Sleep(200 * time.Millisecond)
			if latest, _ := s.bus.IsLatest(open, asked); !latest {
				return
			}
		}
	}()
	response, err := a.respond(open, *a.result.Question)
	if err != nil {
		if open.Err() != nil {
			return nil
		}
		return err
	}
	response.Goal = a.id
	return bus.Publish(alive, s.bus, contracts.Respond, response)
}

// awaitLedger lets the next command find the result. A ledger that is down catches up later.
func (c *Client) awaitLedger(s *session, result contracts.Result) {
	ctx, cancel := context.WithTimeout(s.alive, ledgerPatience)
	defer cancel()
	for ctx.Err() == nil {
		answer, err := c.host.query(ctx, contracts.Query{Prefix: result.ID})
		if err != nil || (len(answer.Results) == 1 && answer.Results[0].Head == result.Head) {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
