package ledger

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const maxFaults = 1000

func addFault(a *contracts.Audit, goal string, err error) {
	if err != nil && len(a.Faults) < maxFaults {
		a.Faults = append(a.Faults, clip.Line(fmt.Sprintf("goal %s: %v", goal, err), 500))
	}
}

// audit walks every chain, and checks that what queries are told follows from it.
func audit(tx *bbolt.Tx, a *contracts.Audit) error {
	err := tx.Bucket(goalBucket).ForEach(func(goal, listed []byte) error {
		records, stored, err := recordsOf(tx, string(goal), 0)
		a.Goals = a.Goals + 1
		a.Records = a.Records + stored
		if err == nil {
			err = auditGoal(tx, a, string(goal), records, listed)
		}
		addFault(a, string(goal), err)
		return nil
	})
	if strays := tx.Bucket(recordBucket).Stats().KeyN - a.Records; strays != 0 {
		a.Faults = append(a.Faults, fmt.Sprintf("%d records belong to no goal", strays))
	}
	return err
}

func auditGoal(tx *bbolt.Tx, a *contracts.Audit, goal string, records []journal.Sealed, stored []byte) (err error) {
	var folded, listed summary
	folded.Result, err = journal.Check(goal, records)
	if err != nil {
		return err
	}
	journal.Tally(a, folded.Result)
	if len(records) > 0 {
		folded.Head = records[len(records)-1].Head()
	}
	errRead := json.Unmarshal(stored, &listed)
	// The release stored no list of what was not measured, which says the same as an empty one.
	if listed.Result.Unmeasured == nil && len(folded.Result.Unmeasured) == 0 {
		folded.Result.Unmeasured = nil
	}
	switch {
	case errRead != nil:
		return errRead
	case folded.Head != listed.Head:
		return fmt.Errorf("the chain does not end in record %d as it was written", listed.Head.Seq)
	case contracts.JSONOf(folded) != contracts.JSONOf(listed):
		return errors.New("the stored result does not follow from the records")
	case tx.Bucket(startedBucket).Get(startedKey(folded.Result)) == nil:
		return errors.New("it is missing from the list of goals")
	default:
		return nil
	}
}

// auditAgainstStream finds what the file cannot show of itself: a chain that was cut or replaced together with its summary.
func (f *feed) auditAgainstStream(ctx context.Context, a *contracts.Audit) error {
	f.mu.Lock()
	heads, errHeads := f.ledger.heads()
	read := eventlog.Position(f.read.Load())
	f.mu.Unlock()
	goals, err := eventlog.On(f.bus).Goals(ctx)
	if err := cmp.Or(errHeads, err); err != nil || f.bus.Exclusive() {
		return err
	}
	for _, goal := range lists.SortedSet(slices.AppendSeq(goals, maps.Keys(heads))) {
		switch latest, err := eventlog.On(f.bus).Latest(ctx, goal); {
		case err != nil && latest.Position == 0:
			return err
		case err != nil:
			addFault(a, goal, err)
		case latest.Position <= read && latest.Head() != heads[goal]:
			addFault(a, goal, fmt.Errorf("the ledger ends in record %d, which is not the stream's last, record %d", heads[goal].Seq, latest.Seq))
		}
	}
	return nil
}

func (l Ledger) heads() (map[string]journal.Head, error) {
	heads := map[string]journal.Head{}
	return heads, l.view(func(tx *bbolt.Tx) error {
		return tx.Bucket(goalBucket).ForEach(func(goal, _ []byte) error {
			s, _ := summaryOf(tx, goal) // the audit has told of one that cannot be read
			heads[string(goal)] = s.Head
			return nil
		})
	})
}
