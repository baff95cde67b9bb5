// Package journal seals a goal's records into a hash chain, and folds them into
// the goal's result. The planner writes by it and the ledger reads by it.
//
// Each record carries the digest of the one before, and the last is signed:
//
//	record 1  {events}
//	record 2  {prev: digest of 1, events}
//	record 3  {prev: digest of 2, events that end the goal, signature}
//
// So one signature covers the whole log. The result is never stored as the truth: anyone who has the records gets it again from Check.
package journal

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Sealed is a record with the exact bytes that its digest covers.
type Sealed struct {
	contracts.Record
	Bytes  []byte
	Digest contracts.Digest
}

// Head is the end of a chain. The zero value is an empty chain.
type Head struct {
	Seq    int              `json:"seq"`
	Digest contracts.Digest `json:"digest"`
}

// Head returns the end of the chain that s completes.
func (s Sealed) Head() Head { return Head{Seq: s.Seq, Digest: s.Digest} }

// Seal makes the record that follows h.
func (h Head) Seal(goal string, at time.Time, events []contracts.Event) (Sealed, error) {
	data, err := json.Marshal(contracts.Record{
		Format: contracts.Format, Goal: goal, Seq: h.Seq + 1, Time: at, Prev: h.Digest, Events: events,
	})
	if err != nil {
		return Sealed{}, fmt.Errorf("encode record: %w", err)
	}
	// Reading it back makes the writer's state the same as any later reader's.
	return Parse(data)
}

// Parse reads a stored record.
func Parse(data []byte) (Sealed, error) {
	sealed := Sealed{Bytes: data, Digest: contracts.DigestOf(data)}
	if err := json.Unmarshal(data, &sealed.Record); err != nil {
		return Sealed{}, fmt.Errorf("decode record: %w", err)
	}
	return sealed, contracts.CheckFormat("the record", sealed.Format)
}

// Admits returns an error unless next is the record that follows h, or a tombstone in place of those that do.
func (h Head) Admits(next Sealed) error {
	if next.Tombstone() != nil && next.Seq > h.Seq+1 {
		return nil
	}
	if next.Seq != h.Seq+1 {
		return fmt.Errorf("record %d stands where record %d belongs", next.Seq, h.Seq+1)
	}
	if next.Prev != h.Digest {
		return fmt.Errorf("record %d does not carry the hash of record %d", next.Seq, h.Seq)
	}
	return nil
}

// Submission returns the digest of what was submitted, if s is a goal's first record or its tombstone.
func (s Sealed) Submission() contracts.Digest {
	if len(s.Events) > 0 && s.Events[0].Kind() == contracts.EventOpened {
		return s.Events[0].Opened.Submission
	}
	if tombstone := s.Tombstone(); tombstone != nil {
		return tombstone.Submission
	}
	return ""
}

// Ending returns the result that s ends its goal with, or nil.
func (s Sealed) Ending() *contracts.Result {
	for _, e := range s.Events {
		if e.Kind() == contracts.EventEnded {
			return e.Ended
		}
	}
	return nil
}

// Check walks a goal's whole chain and returns its result. It returns an error if the chain is broken, or a signature does not hold.
func Check(goal string, records []Sealed) (contracts.Result, error) {
	var r contracts.Result
	var head Head
	for _, record := range records {
		if err := head.Admits(record); err != nil {
			return r, err
		}
		if record.Goal != goal {
			return r, fmt.Errorf("record %d is of the goal %q", record.Seq, record.Goal)
		}
		if !r.Ended.IsZero() && record.Tombstone() == nil {
			return r, fmt.Errorf("record %d comes after the goal's end", record.Seq)
		}
		head = record.Head()
		r = FoldRecord(r, record)
		if record.Signature != nil && !isWhatWasSigned(record) {
			return r, fmt.Errorf("record %d is not the one that was signed", record.Seq)
		}
	}
	if r.Signature == nil {
		return r, nil
	}
	return r, Verify(r)
}

// NewID returns an id for a goal or a batch.
func NewID() string {
	id := make([]byte, 5)
	// Read never fails.
	_, _ = rand.Read(id)
	return hex.EncodeToString(id)
}
