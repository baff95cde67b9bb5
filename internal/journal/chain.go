// Package journal seals a goal's records into a hash chain, and folds them into
// the goal's result. The planner writes by it and the ledger reads by it.
package journal

import (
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

// Admits returns an error unless next is the record that follows h.
func (h Head) Admits(next Sealed) error {
	if next.Seq != h.Seq+1 {
		return fmt.Errorf("record %d stands where record %d belongs", next.Seq, h.Seq+1)
	}
	if next.Prev != h.Digest {
		return fmt.Errorf("record %d does not carry the hash of record %d", next.Seq, h.Seq)
	}
	return nil
}
