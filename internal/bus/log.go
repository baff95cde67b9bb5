package bus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// ErrConflict says that a goal's log has moved on, perhaps by this very append
// on an earlier try. Read it again and look.
var ErrConflict = errors.New("the goal's log has changed")

// Position is a record's place in the event stream. Zero is before the first.
type Position uint64

func eventSubject(goal string) string { return contracts.Events.Subject(contracts.Record{Goal: goal}) }

// Append adds a record to its goal's log, provided that the log ends at the given position.
func (b *Bus) Append(ctx context.Context, record journal.Sealed, after Position) error {
	err := b.publish(ctx, eventSubject(record.Goal), record.Bytes, map[string]string{
		jetstream.ExpectedLastSubjSeqHeader: strconv.FormatUint(uint64(after), 10),
	})
	if conflicts(err) {
		return ErrConflict
	}
	return err
}

func conflicts(err error) bool {
	refused, ok := errors.AsType[*jetstream.APIError](err)
	return ok && refused.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence
}

// IsLatest reports whether a record is the last that its goal has so far.
func (b *Bus) IsLatest(ctx context.Context, record journal.Sealed) (bool, error) {
	last, err := b.last(ctx, eventStream, eventSubject(record.Goal))
	return bytes.Equal(last, record.Bytes), err
}

// ReadLog returns the goal's records after a position, and where its log now ends.
func (b *Bus) ReadLog(ctx context.Context, goal string, after Position) ([]journal.Sealed, Position, error) {
	stream, err := b.stream(ctx, eventStream)
	if err != nil {
		return nil, 0, err
	}
	var records []journal.Sealed
	for {
		m, err := stream.GetMsg(ctx, uint64(after)+1, jetstream.WithGetMsgSubject(eventSubject(goal)))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return records, after, nil
		}
		if err != nil {
			return nil, 0, fmt.Errorf("read the log of %s: %w", goal, err)
		}
		record, err := journal.Parse(m.Data)
		if err != nil {
			return nil, 0, fmt.Errorf("read the log of %s: %w", goal, err)
		}
		records, after = append(records, record), Position(m.Sequence)
	}
}

// Follow yields a goal's records from the first, and waits for more until ctx ends.
func (b *Bus) Follow(ctx context.Context, goal string) iter.Seq2[journal.Sealed, error] {
	return func(yield func(journal.Sealed, error) bool) {
		messages, err := b.ordered(ctx, eventSubject(goal))
		if err != nil {
			yield(journal.Sealed{}, fmt.Errorf("follow %s: %w", goal, err))
			return
		}
		defer messages.Stop()
		for {
			m, err := messages.Next(jetstream.NextContext(ctx))
			if err != nil {
				yield(journal.Sealed{}, fmt.Errorf("follow %s: %w", goal, err))
				return
			}
			if !yield(journal.Parse(m.Data())) {
				return
			}
		}
	}
}

func (b *Bus) ordered(ctx context.Context, subject string) (jetstream.MessagesContext, error) {
	consumer, err := b.js.OrderedConsumer(ctx, eventStream, jetstream.OrderedConsumerConfig{FilterSubjects: []string{subject}})
	if err != nil {
		return nil, err
	}
	return consumer.Messages()
}

// OpenGoals lists the goals that have a log and no published result.
func (b *Bus) OpenGoals(ctx context.Context) ([]string, error) {
	logged, err := b.goalsIn(ctx, eventStream, contracts.Events.Filter())
	if err != nil {
		return nil, err
	}
	ended, err := b.goalsIn(ctx, resultStream, contracts.Results.Filter())
	if err != nil {
		return nil, err
	}
	var open []string
	for goal := range logged {
		if !ended[goal] {
			open = append(open, goal)
		}
	}
	return open, nil
}

func (b *Bus) goalsIn(ctx context.Context, name, filter string) (map[string]bool, error) {
	// Info writes to its handle, so this one is not shared.
	stream, err := b.js.Stream(ctx, name)
	if err != nil {
		return nil, fmt.Errorf("open stream %s: %w", name, err)
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(filter))
	if err != nil {
		return nil, fmt.Errorf("list the goals in %s: %w", name, err)
	}
	goals := map[string]bool{}
	for subject := range info.State.Subjects {
		goals[strings.TrimPrefix(subject, strings.TrimSuffix(filter, "*"))] = true
	}
	return goals, nil
}
