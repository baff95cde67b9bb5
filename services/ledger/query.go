package ledger

import (
	"bytes"
	"iter"

	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// pageBytes bounds the results of one answer, and leaves room in a message of 1 MiB.
const pageBytes = 900 << 10

// Answer returns a page of results, or an audit, as the query asks.
func (l Ledger) Answer(query contracts.Query) (answer contracts.Answer, err error) {
	if query.Verify {
		answer.Audit = &contracts.Audit{Faults: []string{}}
		err = l.view(func(tx *bbolt.Tx) error { return audit(tx, answer.Audit) })
		return answer, err
	}
	err = l.view(func(tx *bbolt.Tx) (err error) {
		answer, err = page(tx, query)
		return err
	})
	return answer, err
}

// page returns as many of the matching results as fit. That is at least one, however large it is.
func page(tx *bbolt.Tx, query contracts.Query) (answer contracts.Answer, err error) {
	hasFilter := query != contracts.Query{Prefix: query.Prefix, Skip: query.Skip, Limit: query.Limit}
	room := pageBytes
	toSkip := query.Skip
	for goal := range goalsWithPrefix(tx, []byte(query.Prefix)) {
		if toSkip > 0 && !hasFilter {
			// Every goal matches, so this one need not be read to be skipped.
			toSkip--
			continue
		}
		s, err := summaryOf(tx, goal)
		if err != nil {
			return answer, err
		}
		if !query.Matches(s.Result) {
			continue
		}
		if toSkip > 0 {
			toSkip--
			continue
		}
		size := len(tx.Bucket(goalBucket).Get(goal))
		isFull := size > room || len(answer.Results) == query.Limit
		if isFull && len(answer.Results) > 0 {
			answer.More = true
			break
		}
		answer.Results = append(answer.Results, s.Result)
		room -= size
	}
	return answer, nil
}

// goalsWithPrefix yields the goal whose id is the prefix, or else those that start with it, newest first.
func goalsWithPrefix(tx *bbolt.Tx, prefix []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if len(prefix) > 0 && tx.Bucket(goalBucket).Get(prefix) != nil {
			yield(prefix)
			return
		}
		cursor := tx.Bucket(startedBucket).Cursor()
		for _, goal := cursor.Last(); goal != nil; _, goal = cursor.Prev() {
			if bytes.HasPrefix(goal, prefix) && !yield(goal) {
				return
			}
		}
	}
}

// Records returns a goal's records after a sequence number.
func (l Ledger) Records(goal string, after int) (records []journal.Sealed, err error) {
	err = l.view(func(tx *bbolt.Tx) (err error) {
		records, _, err = recordsOf(tx, goal, after)
		return err
	})
	return records, err
}

// Lacks returns those of some goals that the ledger has no record of.
func (l Ledger) Lacks(goals []string) ([]string, error) {
	err := l.view(func(tx *bbolt.Tx) error {
		goals = lists.Without(goals, func(goal string) bool { return tx.Bucket(goalBucket).Get([]byte(goal)) != nil })
		return nil
	})
	return goals, err
}
