package bus

import (
	"context"
	"errors"
	"iter"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/bus/pubsub"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// queue is a durable consumer: the messages of a stream that match a filter, shared by one group of a service's replicas.
type queue struct{ stream, service, group, filter string }

// queues lists every queue that a service reads.
func queues() []queue {
	all := []queue{
		{requestStream, "planner", contracts.Think.Name, contracts.Think.Requests.Filter()},
		{requestStream, "toolexec", contracts.Act.Name, contracts.Act.Requests.Filter()},
		{requestStream, "verifier", contracts.Verify.Name, contracts.Verify.Requests.Filter()},
		{requestStream, "scorer", contracts.Score.Name, contracts.Score.Requests.Filter()},
		{requestStream, "detector", contracts.Push.Name, contracts.Push.Requests.Filter()},
		{inboxStream, "detector", "detector", contracts.Submit.Filter()},
		{inboxStream, "detector", "detector", contracts.SubmitBatch.Filter()},
		{deadStream, "planner", "planner", contracts.DeadLetters + workSubjects},
	}
	forPlanner := []string{
		contracts.Open.Filter(),
		contracts.Cancel.Filter(),
		contracts.Respond.Filter(),
		contracts.Reports.Filter(),
		contracts.Observe.Filter(),
		contracts.Think.Replies.Filter(),
		contracts.Act.Replies.Filter(),
		contracts.Verify.Replies.Filter(),
		contracts.Score.Replies.Filter(),
		contracts.Push.Replies.Filter(),
	}
	for _, filter := range forPlanner {
		all = append(all, queue{inboxStream, "planner", "planner", filter})
	}
	return all
}

// serviceOf returns the service that a group belongs to. A group with no queue of its own is named after its service.
func serviceOf(group string) string {
	for _, q := range queues() {
		if q.group == group {
			return q.service
		}
	}
	return group
}

// consumerInfo returns the state of a queue, which is empty if its service has never run.
func (b *Bus) consumerInfo(ctx context.Context, q queue) (*jetstream.ConsumerInfo, error) {
	consumer, err := b.js.Consumer(ctx, q.stream, pubsub.Durable(q.group, q.filter))
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return new(jetstream.ConsumerInfo), nil
	}
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}

// Backlog counts the requests that no worker has taken yet.
func (b *Bus) Backlog(ctx context.Context) (waiting int, err error) {
	for _, q := range queues() {
		if q.stream != requestStream {
			continue
		}
		info, err := b.consumerInfo(ctx, q)
		if err != nil {
			return 0, err
		}
		waiting += int(info.NumPending)
	}
	return waiting, nil
}

// Queue is how far behind a service is on one subject.
type Queue struct {
	Service, Subject string
	Waiting, Taken   int
	// Age is that of the oldest message that waits.
	Age time.Duration
}

// Queues describes every queue.
func (b *Bus) Queues(ctx context.Context) (all []Queue, err error) {
	for _, q := range queues() {
		info, err := b.consumerInfo(ctx, q)
		if err != nil {
			return nil, err
		}
		state := Queue{Service: q.service, Subject: q.filter, Waiting: int(info.NumPending), Taken: info.NumAckPending}
		if state.Waiting > 0 {
			for oldest, err := range b.Messages(ctx, q.stream, q.filter, info.Delivered.Stream) {
				if err != nil {
					return nil, err
				}
				state.Age = time.Since(oldest.Time)
				break
			}
		}
		all = append(all, state)
	}
	return all, nil
}

// DeadLetter is a message that was given up.
type DeadLetter struct {
	Time    time.Time `json:"time"`
	Subject string    `json:"subject"`
	Error   string    `json:"error"`
	Data    string    `json:"data"`
}

// DeadLetters returns the latest few, oldest first, and how many there have ever been.
func (b *Bus) DeadLetters(ctx context.Context, latest uint64) (letters []DeadLetter, total uint64, err error) {
	stream, err := persist.Stream(ctx, b.js, deadStream)
	if err != nil {
		return nil, 0, err
	}
	total = stream.CachedInfo().State.LastSeq
	for m, err := range b.Messages(ctx, deadStream, contracts.DeadLetters+">", total-min(total, latest)) {
		if err != nil {
			return nil, 0, err
		}
		letters = append(letters, DeadLetter{
			Time:    m.Time,
			Subject: strings.TrimPrefix(m.Subject, contracts.DeadLetters),
			Error:   m.Header.Get(pubsub.ErrorKey),
			Data:    string(m.Data),
		})
	}
	return letters, total, nil
}

// Inbox yields the messages that wait for the detector or the planner.
func (b *Bus) Inbox(ctx context.Context) iter.Seq2[*jetstream.RawStreamMsg, error] {
	return b.Messages(ctx, inboxStream, "pawl.>", 0)
}
