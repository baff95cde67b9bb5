package bus

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/goal/journal"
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
	return ok && (refused.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refused.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequenceConstant)
}

// Entry is a message of the event stream. It has no bytes if it is not a record.
type Entry struct {
	journal.Sealed
	Position Position
	// Trace is where in its goal's trace the record was written.
	Trace string
}

func entryOf(m *jetstream.RawStreamMsg) (e Entry, err error) {
	if e.Position, e.Trace = Position(m.Sequence), m.Header.Get(traceparent); !isOurs(m.Header, m.Data) {
		return e, nil
	}
	if e.Sealed, err = journal.Parse(m.Data); err != nil {
		return e, fmt.Errorf("read %s: %w", m.Subject, err)
	}
	if eventSubject(e.Goal) != m.Subject {
		e.Sealed = journal.Sealed{}
	}
	return e, nil
}

// AnyGoal stands for every goal's id, in Entries and Bell.
const AnyGoal = "*"

// Entries yields a goal's part of the event stream, after a position. It goes on after an entry that cannot be read.
func (b *Bus) Entries(ctx context.Context, goal string, after Position) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for m, err := range b.messages(ctx, eventStream, eventSubject(goal), uint64(after)) {
			var e Entry
			if err == nil {
				e, err = entryOf(m)
			}
			if !yield(e, err) {
				return
			}
		}
	}
}

// Latest returns the last entry of a goal's log, or the zero value.
func (b *Bus) Latest(ctx context.Context, goal string) (Entry, error) {
	m, err := b.last(ctx, eventStream, eventSubject(goal))
	if m == nil {
		return Entry{}, err
	}
	latest, err := entryOf(m)
	if err != nil || latest.Bytes != nil {
		return latest, err
	}
	for e, err := range b.Entries(ctx, goal, 0) {
		if err != nil {
			return e, err
		}
		if e.Bytes != nil {
			latest = e
		}
	}
	return latest, nil
}

// IsLatest reports whether a record is the last that its goal has so far.
func (b *Bus) IsLatest(ctx context.Context, record journal.Sealed) (bool, error) {
	last, err := b.Latest(ctx, record.Goal)
	return last.Digest == record.Digest, err
}

// ReadLog returns the goal's records after a position, and where its log now ends.
func (b *Bus) ReadLog(ctx context.Context, goal string, after Position) (records []journal.Sealed, _ Position, _ error) {
	for e, err := range b.Entries(ctx, goal, after) {
		if err != nil {
			return nil, 0, err
		}
		if after = e.Position; e.Bytes != nil {
			records = append(records, e.Sealed)
		}
	}
	return records, after, nil
}

// Owner returns the digest of the submission that has an id, or "" if the id is free.
func (b *Bus) Owner(ctx context.Context, goal string) (contracts.Digest, error) {
	for e, err := range b.Entries(ctx, goal, 0) {
		if err != nil || e.Bytes != nil {
			return e.Submission(), err
		}
	}
	return "", nil
}

// Extent returns what tells this event stream from any other, and where it ends.
func (b *Bus) Extent(ctx context.Context) (identity string, end Position, err error) {
	stream, err := persist.Stream(ctx, b.js, eventStream)
	if err != nil {
		return "", 0, fmt.Errorf("open stream %s: %w", eventStream, err)
	}
	return stream.CachedInfo().Created.UTC().Format(time.RFC3339Nano), Position(stream.CachedInfo().State.LastSeq), nil
}

// Goals lists the goals that have a log.
func (b *Bus) Goals(ctx context.Context) ([]string, error) {
	logged, err := b.goalsIn(ctx, eventStream, contracts.Events.Filter())
	return slices.Sorted(maps.Keys(logged)), err
}

// OpenGoals lists the goals that have a log and no published result.
func (b *Bus) OpenGoals(ctx context.Context) ([]string, error) {
	logged, err := b.Goals(ctx)
	if err != nil {
		return nil, err
	}
	ended, err := b.goalsIn(ctx, resultStream, contracts.Results.Filter())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(logged, func(goal string) bool { return ended[goal] }), nil
}

func (b *Bus) goalsIn(ctx context.Context, name, filter string) (map[string]bool, error) {
	subjects, err := persist.Subjects(ctx, b.js, name, filter)
	if err != nil {
		return nil, fmt.Errorf("list the goals in %s: %w", name, err)
	}
	goals := map[string]bool{}
	for subject := range subjects {
		if goal := strings.TrimPrefix(subject, strings.TrimSuffix(filter, "*")); contracts.ValidID(goal) {
			goals[goal] = true
		}
	}
	return goals, nil
}
