package client

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	ledgerPatience = 10 * time.Second
	// A timer that is all a goal waits for is waited out, if it is this near.
	timerPatience = time.Minute
)

var errHolderGone = errors.New("the process that ran the goal has gone")

// ErrUnattended from a Responder leaves the goal waiting.
var ErrUnattended = errors.New("nobody is there to respond")

// Responder returns a person's response to a result's question. Its context ends when that no longer needs one.
type Responder func(context.Context, contracts.Result) (contracts.Response, error)

// Attention says how a goal is followed. Each field is optional.
type Attention struct {
	Observe Observer
	Respond Responder
	// News is sent once the log has been read to its end.
	News *News
	// Stay follows the goal while it waits, however long that is.
	Stay bool

	// glance starts no work, and leaves at the log's end.
	glance bool
}

// Attend follows a goal until it ends or is left waiting, and runs it if it is local
// and nothing else does. When ctx ends the goal is cancelled, and that end is waited for too.
func (c *Client) Attend(ctx context.Context, id string, how Attention) (contracts.Result, error) {
	a := &attendance{id: id, Attention: how}
	for {
		s, err := c.host.join(context.WithoutCancel(ctx), id, ctx.Err() != nil || how.glance)
		if err != nil {
			return a.result, err
		}
		if err = a.follow(ctx, s); err == nil {
			c.awaitLedger(s, a.result)
		}
		s.close()
		if err == nil {
			return a.result, a.News.refusal(a.result)
		}
		if !errors.Is(err, errHolderGone) {
			return a.result, err
		}
	}
}

// Cancel ends a goal, unless it ends by itself first.
func (c *Client) Cancel(ctx context.Context, id string) (contracts.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	return c.Attend(ctx, id, Attention{})
}

// Wake fires the overdue timers of a goal that no process runs.
func (c *Client) Wake(ctx context.Context, r contracts.Result) (contracts.Result, error) {
	if r.Until.IsZero() || time.Now().Before(r.Until) || !c.Unheld(r.ID) {
		return r, nil
	}
	return c.Attend(context.WithoutCancel(ctx), r.ID, Attention{glance: true})
}

// attendance is how far a goal has been followed, over one session or several.
type attendance struct {
	Attention
	id     string
	seq    int
	result contracts.Result
	// sent says that the news has gone out in this session, and unattended names a question that nobody here takes.
	sent       bool
	unattended int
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
	a.sent = false
	for record, broken := range s.bus.Follow(alive, a.id) {
		if err = broken; err != nil {
			break
		}
		allowCancel()
		a.take(record)
		leave := !a.result.Ended.IsZero()
		if !leave && record.Seq == a.seq && ctx.Err() == nil {
			leave, err = a.react(ctx, alive, s, record)
		}
		if err != nil {
			break
		}
		if leave {
			return nil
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

func (a *attendance) take(record journal.Sealed) {
	if record.Seq <= a.seq {
		return
	}
	a.seq, a.result = record.Seq, journal.FoldRecord(a.result, record)
	if a.News.hear(record); a.Observe != nil {
		a.Observe(record)
	}
}

// react does what the goal's state calls for, unless the log has moved on, and says whether to leave.
func (a *attendance) react(ctx, alive context.Context, s *session, record journal.Sealed) (leave bool, err error) {
	pending, q := a.News.pending(), a.result.Question
	switch {
	case a.News.refused():
		return true, nil
	case (pending && a.sent) || (!pending && !a.glance && q == nil && a.result.Outcome != contracts.Waiting):
		return false, nil
	}
	switch latest, err := s.bus.IsLatest(alive, record); {
	case err != nil || !latest:
		return false, err
	case a.glance:
		return true, nil
	case pending:
		a.sent = true
		return false, a.News.send(alive, s.bus)
	case q != nil && q.ID != a.unattended && a.Respond != nil:
		if err := a.consult(ctx, alive, s); !errors.Is(err, ErrUnattended) {
			return false, err
		}
		a.unattended = q.ID
	}
	return a.result.Outcome == contracts.Waiting && !a.Stay && !onlyATimer(a.result), nil
}

func onlyATimer(r contracts.Result) bool {
	return r.Question == nil && !r.Until.IsZero() && time.Until(r.Until) < timerPatience &&
		!slices.ContainsFunc(r.World.Steps, func(step contracts.LiveStep) bool {
			return step.Executor == contracts.ByHuman && step.State != contracts.StepBlocked && !step.State.Final()
		})
}

// consult puts the question to the responder, until it is settled some other way.
func (a *attendance) consult(ctx, alive context.Context, s *session) error {
	open, settle := context.WithCancel(ctx)
	defer settle()
	go func(asked int) {
		defer settle()
		for record := range s.bus.Follow(open, a.id) {
			if slices.ContainsFunc(record.Events, func(e contracts.Event) bool {
				return e.Ended != nil || (e.Responded != nil && e.Responded.Question == asked)
			}) {
				return
			}
		}
	}(a.result.Question.ID)
	stop := context.AfterFunc(alive, settle)
	defer stop()
	response, err := a.Respond(open, a.result)
	switch {
	case err != nil && open.Err() != nil:
		return nil
	case err != nil:
		return err
	}
	// It is sent as news, so that one which is refused is not waited on for ever.
	response.Goal = a.id
	a.News, a.sent = Responding(response), true
	return a.News.send(alive, s.bus)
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
