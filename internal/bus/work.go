package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/bus/pubsub"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// workDeliveries is how often a request is tried before it becomes a dead letter.
const workDeliveries = 5

var errGoalEnded = errors.New("the goal has ended")

// Ask queues a request, unless it is already waiting or running.
func Ask[Q, R any](ctx context.Context, b *Bus, job contracts.Job[Q, R], request contracts.Request[Q]) error {
	// The id also drops a copy that is sent between a reply and its handling.
	err := b.publishJSON(ctx, job.Requests.Subject(request), request, map[string]string{jetstream.MsgIDHeader: request.String()})
	if persist.Occupied(err) {
		return nil
	}
	return err
}

// Work serves a job. A *contracts.Failure from do is sent as the reply, and any
// other error has the request tried again. Work for an ended goal is dropped.
func Work[Q, R any](b *Bus, job contracts.Job[Q, R], concurrency int, do func(context.Context, contracts.Request[Q]) (R, error)) {
	WorkWhile(b, job, concurrency, nil, do)
}

// WorkWhile is Work for a worker that can become unfit, as by a full disk. While fit returns
// an error the worker takes no request, and what it makes of those in hand is not used.
func WorkWhile[Q, R any](
	b *Bus, job contracts.Job[Q, R], concurrency int, fit func() error, do func(context.Context, contracts.Request[Q]) (R, error),
) {
	group := Group{Name: job.Name, Concurrency: concurrency, MaxDeliveries: workDeliveries, Fit: fit}
	Handle(b, group, job.Requests, func(ctx context.Context, request contracts.Request[Q]) error {
		if !contracts.ValidID(request.Goal) {
			return Poison(fmt.Errorf("%q is not a goal id", request.Goal))
		}
		telemetry.About(ctx, request.Goal)
		var result R
		started := time.Now()
		err := b.whileOpen(ctx, request.Goal, func(ctx context.Context) (err error) {
			result, err = do(ctx, request)
			if fit != nil {
				if unfit := fit(); unfit != nil {
					return unfit
				}
			}
			return err
		})
		if errors.Is(err, errGoalEnded) {
			return nil
		}
		reply, err := replyFor(request.Ref, result, err)
		if err != nil {
			return err
		}
		took := time.Since(started).Round(time.Millisecond)
		b.config.Log.InfoContext(ctx, "did a job", "job", job.Name, "request", request.Request, "took", took, "failed", reply.Failure != nil)
		return Publish(ctx, b, job.Replies, reply)
	})
}

// replyFor makes a reply of a worker's result or failure. It returns any other error, so that the request is tried again.
func replyFor[R any](ref contracts.Ref, result R, err error) (contracts.Reply[R], error) {
	reply := contracts.Reply[R]{Ref: ref}
	if failure, failed := errors.AsType[*contracts.Failure](err); failed {
		reply.Failure = &contracts.Failure{Reason: failure.Reason, Message: redact.Text(failure.Message), Findings: failure.Findings}
		return reply, nil
	}
	if err != nil {
		return reply, err
	}
	reply.Result = &result
	return reply, nil
}

// whileOpen runs do in a context that ends with the goal.
func (b *Bus) whileOpen(ctx context.Context, goal string, do func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	subject := contracts.Results.Subject(contracts.Result{ID: goal})
	watch, err := b.js.Conn().Subscribe(subject, func(m *nats.Msg) {
		if IsOurs(m.Header, m.Data) {
			cancel(errGoalEnded)
		}
	})
	if err != nil {
		return fmt.Errorf("watch %s: %w", subject, err)
	}
	// Unsubscribing fails only on a closed connection.
	defer func() { _ = watch.Unsubscribe() }()

	// The goal may have ended before the watch began.
	result, err := b.Last(ctx, ResultStream, subject)
	if result != nil && IsOurs(result.Header, result.Data) {
		return errGoalEnded
	}
	if err == nil {
		err = do(ctx)
	}
	if ctx.Err() != nil {
		// Whatever an interrupted worker saw is not a result.
		return context.Cause(ctx)
	}
	return err
}

// HandleDeadWork adds a handler for the requests that became dead letters.
func (b *Bus) HandleDeadWork(group Group, handle func(ctx context.Context, ref contracts.Ref, why string) error) {
	b.subscribe(group, contracts.DeadLetters+workSubjects, func(m *message.Message) error {
		var ref contracts.Ref
		err := json.Unmarshal(m.Payload, &ref)
		if err == nil && contracts.ValidID(ref.Goal) {
			return handle(m.Context(), ref, m.Metadata.Get(pubsub.ErrorKey))
		}
		// No goal waits for this one. It stays in the stream, for an operator to see.
		return nil
	})
}
