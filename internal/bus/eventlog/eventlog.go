// Package eventlog keeps each goal's records in a JetStream stream, one subject for each goal.
//
// A goal is its log. A writer appends only if the log still ends where it last read, so two
// planners can never both decide on one state:
//
//	records, end, err := log.Read(ctx, id, 0)
//	err = log.Append(ctx, next, end) // ErrConflict if another has appended since
//
// Readers have no consumer. They need no right to make one, and they lose nothing with a server.
package eventlog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// AnyGoal stands for every goal's id, in Entries and Bell.
const AnyGoal = "*"

// ErrConflict says that a goal's log has moved on, perhaps by this very append
// on an earlier try. Read it again and look.
var ErrConflict = errors.New("the goal's log has changed")

// Log is the logs of all the goals on one bus.
type Log struct{ bus *bus.Bus }

// On returns the logs that a bus holds.
func On(b *bus.Bus) Log { return Log{bus: b} }

// Position is a record's place in the event stream. Zero is before the first.
type Position uint64

// Entry is a message of the event stream.
type Entry struct {
	// Sealed is empty if the message is not a record, as when some other user had the server send it.
	journal.Sealed
	Position Position
	// Trace is where in its goal's trace the record was written.
	Trace string
}

// IsRecord reports whether a planner wrote the entry.
func (e Entry) IsRecord() bool { return e.Bytes != nil }

func subjectOf(goal string) string { return contracts.Events.Subject(contracts.Record{Goal: goal}) }

func entryOf(m *jetstream.RawStreamMsg) (Entry, error) {
	e := Entry{Position: Position(m.Sequence), Trace: m.Header.Get(bus.TraceHeader)}
	if !bus.IsOurs(m.Header, m.Data) {
		return e, nil
	}
	record, err := journal.Parse(m.Data)
	if err != nil {
		return e, fmt.Errorf("read %s: %w", m.Subject, err)
	}
	if subjectOf(record.Goal) == m.Subject {
		e.Sealed = record
	}
	return e, nil
}

// Append adds a record to its goal's log, provided that the log ends at the given position.
func (l Log) Append(ctx context.Context, record journal.Sealed, after Position) error {
	stored, err := l.bus.PublishAfter(ctx, subjectOf(record.Goal), record.Bytes, uint64(after))
	if err == nil && !stored {
		return ErrConflict
	}
	return err
}

// Entries yields a goal's part of the event stream, after a position. It goes on after an entry that cannot be read.
func (l Log) Entries(ctx context.Context, goal string, after Position) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for m, err := range l.bus.Messages(ctx, bus.EventStream, subjectOf(goal), uint64(after)) {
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

// Read returns the goal's records after a position, and where its log now ends.
func (l Log) Read(ctx context.Context, goal string, after Position) ([]journal.Sealed, Position, error) {
	var records []journal.Sealed
	end := after
	for e, err := range l.Entries(ctx, goal, after) {
		if err != nil {
			return nil, 0, err
		}
		end = e.Position
		if e.IsRecord() {
			records = append(records, e.Sealed)
		}
	}
	return records, end, nil
}

// Latest returns the last record of a goal's log, or the zero value.
func (l Log) Latest(ctx context.Context, goal string) (Entry, error) {
	m, err := l.bus.Last(ctx, bus.EventStream, subjectOf(goal))
	if m == nil {
		return Entry{}, err
	}
	latest, err := entryOf(m)
	if err != nil || latest.IsRecord() {
		return latest, err
	}
	for e, err := range l.Entries(ctx, goal, 0) {
		if err != nil {
			return e, err
		}
		if e.IsRecord() {
			latest = e
		}
	}
	return latest, nil
}

// IsLatest reports whether a record is the last that its goal has so far.
func (l Log) IsLatest(ctx context.Context, record journal.Sealed) (bool, error) {
	last, err := l.Latest(ctx, record.Goal)
	return last.Digest == record.Digest, err
}

// Extent returns what tells this event stream from any other, and where it ends.
func (l Log) Extent(ctx context.Context) (identity string, end Position, err error) {
	stream, err := persist.Stream(ctx, l.bus.JetStream(), bus.EventStream)
	if err != nil {
		return "", 0, fmt.Errorf("open stream %s: %w", bus.EventStream, err)
	}
	info := stream.CachedInfo()
	return info.Created.UTC().Format(time.RFC3339Nano), Position(info.State.LastSeq), nil
}

// Goals lists the goals that have a log.
func (l Log) Goals(ctx context.Context) ([]string, error) {
	logged, err := l.goalsIn(ctx, bus.EventStream, contracts.Events.Filter())
	return slices.Sorted(maps.Keys(logged)), err
}

// OpenGoals lists the goals that have a log and no published result.
func (l Log) OpenGoals(ctx context.Context) ([]string, error) {
	logged, err := l.Goals(ctx)
	if err != nil {
		return nil, err
	}
	ended, err := l.goalsIn(ctx, bus.ResultStream, contracts.Results.Filter())
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(logged, func(goal string) bool { return ended[goal] }), nil
}

func (l Log) goalsIn(ctx context.Context, stream, filter string) (map[string]bool, error) {
	subjects, err := persist.Subjects(ctx, l.bus.JetStream(), stream, filter)
	if err != nil {
		return nil, fmt.Errorf("list the goals in %s: %w", stream, err)
	}
	prefix := strings.TrimSuffix(filter, "*")
	goals := map[string]bool{}
	for subject := range subjects {
		goal := strings.TrimPrefix(subject, prefix)
		if contracts.ValidID(goal) {
			goals[goal] = true
		}
	}
	return goals, nil
}
