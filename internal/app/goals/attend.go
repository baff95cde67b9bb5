package goals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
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

	// Detach has the end of the context leave the goal as it is, where otherwise it is cancelled.
	Detach bool
	// heard is told when the log has taken or refused the news.
	heard func(error)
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
		err = a.follow(ctx, s)
		if err == nil && c.Local {
			// The ledger catches up before it answers, so the next command finds the result.
			_, _ = s.bus.Query(s.alive, contracts.Query{Prefix: id})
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
	if a.Detach {
		defer context.AfterFunc(ctx, func() { fail(ctx.Err()) })()
	}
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
	for record, broken := range eventlog.On(s.bus).Follow(alive, a.id) {
		err = broken
		if err != nil {
			break
		}
		if !a.Detach {
			allowCancel()
		}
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
	if a.Detach && ctx.Err() != nil {
		return ctx.Err()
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
	a.seq = record.Seq
	a.result = journal.FoldRecord(a.result, record)
	a.News.hear(record)
	if a.Observe != nil {
		a.Observe(record)
	}
	if a.heard != nil && !a.News.pending() {
		a.heard(a.News.refusal(a.result))
	}
}

// react does what the goal's state calls for, unless the log has moved on, and says whether to leave.
func (a *attendance) react(ctx, alive context.Context, s *session, record journal.Sealed) (leave bool, err error) {
	pending := a.News.pending()
	q := a.result.Question
	switch {
	case a.News.refused():
		return true, nil
	case (pending && a.sent) || (!pending && !a.glance && q == nil && a.result.Outcome != contracts.Waiting):
		return false, nil
	}
	switch latest, err := eventlog.On(s.bus).IsLatest(alive, record); {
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
		for record := range eventlog.On(s.bus).Follow(open, a.id) {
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
	a.News = Responding(response)
	a.sent = true
	return a.News.send(alive, s.bus)
}

// Tell returns once a goal has taken or refused some news. A local goal then goes on in this process, for as long as that lives.
func (c *Client) Tell(ctx context.Context, id string, news *News) error {
	heard := make(chan error, 1)
	following, leave := context.WithCancel(context.WithoutCancel(ctx))
	hear := func(err error) {
		select {
		case heard <- err:
		default:
		}
	}
	go func() {
		defer leave()
		_, err := c.Attend(following, id, Attention{News: news, Detach: true, heard: hear})
		hear(err)
	}()
	if !c.Local {
		defer leave()
	}
	select {
	case err := <-heard:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the planner has not answered yet: %w", ctx.Err())
	}
}

// Watch follows a goal without having any say in it. It leaves a local one once no process runs that.
func (c *Client) Watch(ctx context.Context, id string, observe Observer) (r contracts.Result, err error) {
	if !c.Local {
		return c.Attend(ctx, id, Attention{Observe: observe, Detach: true, Stay: true})
	}
	for seq, ticks := 0, time.Tick(100*time.Millisecond); ctx.Err() == nil; <-ticks {
		unheld := c.Unheld(id)
		records, err := c.Ledger.Records(id, seq)
		for _, record := range records {
			seq = record.Seq
			r = journal.FoldRecord(r, record)
			observe(record)
		}
		if err != nil || unheld || !r.Ended.IsZero() {
			return r, err
		}
	}
	return r, ctx.Err()
}
