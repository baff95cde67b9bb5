package journal

import "github.com/pawl-dev/pawl/pkg/contracts"

// Attempt is a candidate, and what the gate said of it.
type Attempt struct {
	Candidate contracts.Snapshot
	// Decision is nil if the gate has yet to decide, or the goal ended before it could.
	Decision *contracts.Decision
}

// IsAttempt reports whether an offer gets a number. A mere measurement does not, and neither does a candidate that is judged once more.
func IsAttempt(offered contracts.Offered) bool {
	return offered.Purpose == contracts.ForGate && !offered.IsRepeat()
}

// Attempts returns the candidates that were put before the gate, in order. A result's Attempts counts the same.
func Attempts(records []Sealed) (attempts []Attempt) {
	// undecided holds the index of the attempt that is being judged at each place.
	undecided := map[contracts.Place]int{}
	for _, record := range records {
		for _, e := range record.Events {
			index, isAwaited := undecided[e.Place]
			switch {
			case e.Offered != nil && IsAttempt(*e.Offered):
				undecided[e.Place] = len(attempts)
				attempts = append(attempts, Attempt{Candidate: e.Offered.Candidate})
			case e.Offered != nil:
				delete(undecided, e.Place)
			case e.Judged != nil && isAwaited:
				attempts[index].Decision = e.Judged
			}
		}
	}
	return attempts
}
