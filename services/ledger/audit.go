package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const maxFaults = 1000

// audit walks every chain, and checks that what queries are told follows from it.
func audit(tx *bbolt.Tx, a *contracts.Audit) error {
	err := tx.Bucket(goalBucket).ForEach(func(goal, stored []byte) error {
		records, err := auditGoal(tx, string(goal), stored)
		a.Goals, a.Records = a.Goals+1, a.Records+records
		if err != nil && len(a.Faults) < maxFaults {
			a.Faults = append(a.Faults, fmt.Sprintf("goal %s: %v", goal, err))
		}
		return nil
	})
	if strays := tx.Bucket(recordBucket).Stats().KeyN - a.Records; strays != 0 {
		a.Faults = append(a.Faults, fmt.Sprintf("%d records belong to no goal", strays))
	}
	return err
}

func auditGoal(tx *bbolt.Tx, goal string, stored []byte) (records int, fault error) {
	var folded, listed summary
	prefix, cursor := []byte(goal+"\x00"), tx.Bucket(recordBucket).Cursor()
	for key, data := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
		if records++; fault != nil {
			continue
		}
		var record journal.Sealed
		if record, fault = journal.Parse(data); fault == nil {
			fault, folded = folded.Head.Admits(record), folded.after(record)
		}
	}
	if fault != nil {
		return records, fault
	}
	// Both sides are written by this build, so a field added since makes no difference.
	errRead := json.Unmarshal(stored, &listed)
	want, errWant := json.Marshal(folded)
	got, errGot := json.Marshal(listed)
	switch err := errors.Join(errRead, errWant, errGot); {
	case err != nil:
		return records, err
	case folded.Head != listed.Head:
		return records, fmt.Errorf("the chain does not end in record %d as it was written", listed.Head.Seq)
	case !bytes.Equal(want, got):
		return records, errors.New("the stored result does not follow from the records")
	case tx.Bucket(startedBucket).Get(startedKey(folded.Result)) == nil:
		return records, errors.New("it is missing from the list of goals")
	default:
		return records, nil
	}
}
