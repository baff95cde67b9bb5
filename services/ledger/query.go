package ledger

import (
	"bytes"

	"go.etcd.io/bbolt"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// pageBytes leaves room in a 1 MiB message.
const pageBytes = 900 << 10

// Answer answers a query.
func (l Ledger) Answer(query contracts.Query) (answer contracts.Answer, err error) {
	if query.Verify {
		answer.Audit = &contracts.Audit{Faults: []string{}}
		return answer, l.view(func(tx *bbolt.Tx) error { return audit(tx, answer.Audit) })
	}
	err = l.view(func(tx *bbolt.Tx) error {
		room := pageBytes
		for _, goal := range selected(tx, query) {
			if room -= len(tx.Bucket(goalBucket).Get(goal)); room < 0 && len(answer.Results) > 0 {
				answer.More = true
				break
			}
			s, err := summaryOf(tx, goal)
			if err != nil {
				return err
			}
			answer.Results = append(answer.Results, s.Result)
		}
		return nil
	})
	return answer, err
}

func selected(tx *bbolt.Tx, query contracts.Query) (goals [][]byte) {
	prefix := []byte(query.Prefix)
	if query.Prefix != "" && tx.Bucket(goalBucket).Get(prefix) != nil {
		goals = [][]byte{prefix}
	} else {
		cursor := tx.Bucket(startedBucket).Cursor()
		for _, goal := cursor.Last(); goal != nil; _, goal = cursor.Prev() {
			if bytes.HasPrefix(goal, prefix) {
				goals = append(goals, goal)
			}
		}
	}
	return goals[min(max(query.Skip, 0), len(goals)):]
}
