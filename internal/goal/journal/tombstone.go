package journal

import (
	"errors"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Tombstone returns nil unless s stands for a goal that has been removed.
func (s Sealed) Tombstone() *contracts.Tombstone {
	if len(s.Events) != 1 {
		return nil
	}
	return s.Events[0].Removed
}

// TombstoneFor returns the tombstone of a goal that has ended.
func TombstoneFor(records []Sealed, now time.Time) (Sealed, error) {
	if len(records) == 0 {
		return Sealed{}, errors.New("it has no records")
	}
	last := records[len(records)-1]
	if last.Tombstone() != nil {
		return last, nil
	}
	// Removal must not be a way to lose the signs of tampering.
	r, err := Check(last.Goal, records)
	if err != nil {
		return Sealed{}, err
	}
	if r.Ended.IsZero() {
		return Sealed{}, errors.New("it has not ended")
	}
	tombstone := contracts.Tombstone{
		Submission: records[0].Submission(),
		Domain:     contracts.DomainRef{ID: r.Domain, Version: r.DomainVersion},
		Outcome:    r.Outcome,
		Reason:     r.Reason,
		Started:    r.Started,
		Ended:      r.Ended,
		Signature:  r.Signature,
	}
	return last.Head().Seal(last.Goal, now.UTC(), []contracts.Event{{Removed: &tombstone}})
}

func resultOfRemoved(record Sealed) contracts.Result {
	t := record.Tombstone()
	r := Begin(contracts.Opened{ID: record.Goal, Domain: t.Domain}, t.Started)
	r.Outcome = t.Outcome
	r.Reason = t.Reason
	r.Ended = t.Ended
	r.Signature = t.Signature
	r.Removed = record.Time
	r.Head = record.Digest
	r.Detail = "This goal was removed by pawl ledger gc, and only its outcome is kept."
	return r
}
