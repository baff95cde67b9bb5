package ledger

import (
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

// addFault notes what is wrong with a goal, if anything is.
func addFault(a *contracts.Audit, goal string, err error) {
	if err != nil && len(a.Faults) < maxFaults {
		a.Faults = append(a.Faults, clip.Line(fmt.Sprintf("goal %s: %v", goal, err), 500))
	}
}

// audit walks every chain, and checks that what queries are told follows from it.
func audit(tx *bbolt.Tx, a *contracts.Audit) error {
	err := tx.Bucket(goalBucket).ForEach(func(goal, listed []byte) error {
		a.Goals++
		fault := auditGoal(tx, a, string(goal), listed)
		addFault(a, string(goal), fault)
		return nil
	})
	if strays := tx.Bucket(recordBucket).Stats().KeyN - a.Records; strays != 0 {
		a.Faults = append(a.Faults, fmt.Sprintf("%d records belong to no goal", strays))
	}
	return err
}

// auditGoal counts a goal's records and its signer, and returns the first thing that is wrong with it.
func auditGoal(tx *bbolt.Tx, a *contracts.Audit, goal string, storedSummary []byte) error {
	records, count, err := recordsOf(tx, goal, 0)
	a.Records += count
	if err != nil {
		return err
	}
	var folded, listed summary
	folded.Result, err = journal.Check(goal, records)
	if err != nil {
		return err
	}
	journal.Tally(a, folded.Result)
	if len(records) > 0 {
		folded.Head = records[len(records)-1].Head()
	}
	if err := json.Unmarshal(storedSummary, &listed); err != nil {
		return err
	}
	// The release stored no list of what was not measured, which says the same as an empty one.
	if listed.Result.Unmeasured == nil && len(folded.Result.Unmeasured) == 0 {
		folded.Result.Unmeasured = nil
	}
	// Nor did it store an open goal's limits, its count of attempts, or what its actuators and people had said.
	// Those are evidence of nothing, and the goal's last record fixes them.
	if folded.Result.Ended.IsZero() {
		folded.Result.Summary = listed.Result.Summary
		folded.Result.SummaryBy = listed.Result.SummaryBy
		folded.Result.Limits = listed.Result.Limits
		folded.Result.Attempts = listed.Result.Attempts
		folded.Result.BranchSummaries = listed.Result.BranchSummaries
		folded.Result.Remarks = listed.Result.Remarks
	}
	switch {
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
	heads, read, err := f.headsAndPosition()
	if err != nil {
		return err
	}
	log := eventlog.On(f.bus)
	goals, err := log.Goals(ctx)
	if err != nil {
		return err
	}
	if f.bus.Local() {
		// A local goal's stream lacks all the other goals that the file has.
		return nil
	}
	for _, goal := range lists.SortedSet(slices.AppendSeq(goals, maps.Keys(heads))) {
		latest, err := log.Latest(ctx, goal)
		switch {
		case err != nil && latest.Position == 0:
			return err
		case err != nil:
			addFault(a, goal, err)
		case latest.Position > read:
			// The goal has gone on since the heads were read.
		case latest.Head() != heads[goal]:
			addFault(a, goal, fmt.Errorf("the ledger ends in record %d, which is not the stream's last, record %d", heads[goal].Seq, latest.Seq))
		}
	}
	return nil
}

// headsAndPosition returns the end of every goal's chain, and how far the stream had been read at that very moment.
func (f *feed) headsAndPosition() (map[string]journal.Head, eventlog.Position, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	heads := map[string]journal.Head{}
	err := f.ledger.view(func(tx *bbolt.Tx) error {
		return tx.Bucket(goalBucket).ForEach(func(goal, _ []byte) error {
			// The audit has already told of a summary that cannot be read.
			s, _ := summaryOf(tx, goal)
			heads[string(goal)] = s.Head
			return nil
		})
	})
	return heads, eventlog.Position(f.read.Load()), err
}
