package goals

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// If a goal waits only for a timer that is due within this time, Attend waits too. Otherwise it returns, and the goal keeps waiting.
const timerPatience = time.Minute

// ErrUnattended from a Responder leaves the goal waiting.
var ErrUnattended = errors.New("nobody is there to respond")

// Observer is shown each of a goal's records once, in order.
type Observer func(journal.Sealed)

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

	// onHeard is told when the log has taken or refused the news.
	onHeard func(error)
	// onlyCatchUp starts no work, and leaves at the log's end.
	onlyCatchUp bool
}

// Attend follows a goal until it ends or is left waiting, and runs it if it is local
// and nothing else does. When ctx ends the goal is cancelled, and that end is waited for too.
func (c *Client) Attend(ctx context.Context, id string, how Attention) (contracts.Result, error) {
	a := &attendance{id: id, Attention: how}
	for {
		session, err := c.Host.Join(context.WithoutCancel(ctx), id, ctx.Err() != nil || how.onlyCatchUp)
		if err != nil {
			return a.result, err
		}
		err = a.attendOn(ctx, session)
		if err == nil && c.IsLocal() {
			// The ledger catches up before it answers, so the next command finds the result.
			_, _ = session.Bus.Query(session.Alive, contracts.Query{Prefix: id})
		}
		session.Close()
		switch {
		case err == nil:
			return a.result, a.News.refusal(a.result)
		case !errors.Is(err, ErrHolderGone):
			return a.result, err
		}
	}
}

// attendance is how far a goal has been followed, over one session or several.
type attendance struct {
	Attention
	id string
	// result is folded from the records up to seen.
	result contracts.Result
	seen   int
	// isSent says that the news has gone out in this session.
	isSent bool
	// unattended is the id of a question that nobody here takes.
	unattended int
}

// Two contexts pass through these methods. The caller's, ctx, cancels the goal when it ends, and
// that must still be followed. So the reading is done in alive, which ends only with the session.

// attendOn follows the goal in one session. It returns nil when it is time to leave.
func (a *attendance) attendOn(ctx context.Context, session *Session) error {
	alive, fail := context.WithCancelCause(session.Alive)
	defer fail(nil)
	if a.Detach {
		stop := context.AfterFunc(ctx, func() { fail(ctx.Err()) })
		defer stop()
	}
	cancelWithCaller := sync.OnceFunc(func() {
		stop := context.AfterFunc(ctx, func() {
			if err := askToCancel(alive, session, a.id); err != nil {
				fail(fmt.Errorf("cancel %s: %w", a.id, err))
			}
		})
		context.AfterFunc(alive, func() { stop() })
	})

	a.isSent = false
	for record, err := range eventlog.On(session.Bus).Follow(alive, a.id) {
		if err != nil {
			return a.causeOf(ctx, alive, session, err)
		}
		// The planner drops a cancellation that overtakes its goal, so none is sent before the first record.
		if !a.Detach {
			cancelWithCaller()
		}
		a.take(record)
		if !a.result.Ended.IsZero() {
			return nil
		}
		if record.Seq != a.seen || ctx.Err() != nil {
			continue
		}
		leave, err := a.react(ctx, alive, session, record)
		if err != nil {
			return a.causeOf(ctx, alive, session, err)
		}
		if leave {
			return nil
		}
	}
	return nil
}

// causeOf returns what really lies behind an error in following a goal.
func (a *attendance) causeOf(ctx, alive context.Context, session *Session, err error) error {
	if a.Detach && ctx.Err() != nil {
		return ctx.Err()
	}
	if alive.Err() != nil {
		err = context.Cause(alive)
	}
	// A request can fail a moment before its connection is known to be closed.
	select {
	case <-session.Alive.Done():
		return context.Cause(session.Alive)
	case <-time.After(time.Second):
		return err
	}
}

// take folds a record in, unless an earlier session has.
func (a *attendance) take(record journal.Sealed) {
	if record.Seq <= a.seen {
		return
	}
	a.seen = record.Seq
	a.result = journal.FoldRecord(a.result, record)
	a.News.listen(record)
	if a.Observe != nil {
		a.Observe(record)
	}
	if a.onHeard != nil && !a.News.isPending() {
		a.onHeard(a.News.refusal(a.result))
	}
}

// react does what the goal's state calls for, unless the log has moved on, and says whether to leave.
func (a *attendance) react(ctx, alive context.Context, session *Session, record journal.Sealed) (leave bool, err error) {
	if a.News.isRefused() {
		return true, nil
	}
	if !a.hasSomethingToDo() {
		return false, nil
	}
	isLatest, err := eventlog.On(session.Bus).IsLatest(alive, record)
	if err != nil || !isLatest {
		return false, err
	}
	q := a.result.Question
	switch {
	case a.onlyCatchUp:
		return true, nil
	case a.News.isPending():
		return false, a.sendNews(alive, session)
	case q != nil && q.ID != a.unattended && a.Respond != nil:
		err := a.consult(ctx, alive, session)
		if !errors.Is(err, ErrUnattended) {
			return false, err
		}
		a.unattended = q.ID
	}
	return a.result.Outcome == contracts.Waiting && !a.Stay && !waitsOnlyForNearTimer(a.result), nil
}

func (a *attendance) hasSomethingToDo() bool {
	if a.News.isPending() {
		return !a.isSent
	}
	return a.onlyCatchUp || a.result.Question != nil || a.result.Outcome == contracts.Waiting
}

func (a *attendance) sendNews(alive context.Context, session *Session) error {
	a.isSent = true
	return a.News.send(alive, session.Bus)
}

func waitsOnlyForNearTimer(r contracts.Result) bool {
	if r.Question != nil || r.Until.IsZero() || time.Until(r.Until) >= timerPatience {
		return false
	}
	awaitsPerson := func(step contracts.LiveStep) bool {
		return step.Executor == contracts.ByHuman && step.State != contracts.StepBlocked && !step.State.Final()
	}
	return !slices.ContainsFunc(r.World.Steps, awaitsPerson)
}

// consult puts the question to the responder, until it is settled some other way.
func (a *attendance) consult(ctx, alive context.Context, session *Session) error {
	whileOpen, settle := context.WithCancel(ctx)
	defer settle()
	stop := context.AfterFunc(alive, settle)
	defer stop()
	question := a.result.Question.ID
	go func() {
		defer settle()
		awaitSettled(whileOpen, eventlog.On(session.Bus), a.id, question)
	}()

	response, err := a.Respond(whileOpen, a.result)
	if err != nil && whileOpen.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	// It is sent as news, so that one which is refused is not waited on for ever.
	response.Goal = a.id
	a.News = Responding(response)
	return a.sendNews(alive, session)
}

// awaitSettled returns once a question has a response, its goal has ended, or ctx has.
func awaitSettled(ctx context.Context, log eventlog.Log, goal string, question int) {
	settles := func(e contracts.Event) bool {
		return e.Ended != nil || (e.Responded != nil && e.Responded.Question == question)
	}
	for record := range log.Follow(ctx, goal) {
		if slices.ContainsFunc(record.Events, settles) {
			return
		}
	}
}

// Kept adds to an error from Attend that the goal is not lost, and how to go on with it. A refusal needs no such word.
func (c *Client) Kept(id string, err error) error {
	if BlameOf(err) == Refusal {
		return err
	}
	return fmt.Errorf("%w\nThe goal is kept: %s resume %s", err, c.User.Program, id)
}
