package ledger

import (
	"bytes"
	"iter"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// pageBytes leaves room in a 1 MiB message.
const pageBytes = 900 << 10

// Answer answers a query.
func (l Ledger) Answer(query contracts.Query) (answer contracts.Answer, err error) {
	if query.Verify {
		answer.Audit = &contracts.Audit{Faults: []string{}}
		return answer, l.view(func(tx *bbolt.Tx) error { return audit(tx, answer.Audit) })
	}
	filtered := query != contracts.Query{Prefix: query.Prefix, Skip: query.Skip, Limit: query.Limit}
	err = l.view(func(tx *bbolt.Tx) error {
		room := pageBytes
		skip := query.Skip
		for goal := range goalsWithPrefix(tx, []byte(query.Prefix)) {
			if skip > 0 && !filtered {
				skip--
				continue
			}
			s, err := summaryOf(tx, goal)
			switch size := len(tx.Bucket(goalBucket).Get(goal)); {
			case err != nil:
				return err
			case !Matches(query, s.Result):
			case skip > 0:
				skip--
			case len(answer.Results) > 0 && (size > room || len(answer.Results) == query.Limit):
				answer.More = true
				return nil
			default:
				answer.Results = append(answer.Results, s.Result)
				room = room - size
			}
		}
		return nil
	})
	return answer, err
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

// Matches reports whether a result passes a query's filters.
func Matches(q contracts.Query, r contracts.Result) bool {
	is := func(wanted, found string) bool { return wanted == "" || strings.EqualFold(wanted, found) }
	return is(string(q.Outcome), string(r.Outcome)) && is(q.Domain, r.Domain) && is(q.Batch, r.Batch) &&
		(q.Text == "" || strings.Contains(strings.ToLower(strings.Join([]string{r.ID, r.Goal, r.Workspace.Git, r.Workspace.Path}, "\n")), strings.ToLower(q.Text)))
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
