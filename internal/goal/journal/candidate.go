package journal

import "github.com/pawl-dev/pawl/pkg/contracts"

// LastCandidate returns the tree that a result's vetoes and approval are about: the last candidate whose decision counted.
func LastCandidate(records []Sealed) (candidate contracts.Snapshot, found bool) {
	offered := map[contracts.Place]contracts.Snapshot{}
	// The end of a round repeats the decision on its best branch, and names that branch only if it was accepted.
	byDecision := map[contracts.JSON]contracts.Snapshot{}
	for _, record := range records {
		for _, e := range record.Events {
			switch {
			case e.Offered != nil:
				offered[e.Place] = e.Offered.Candidate
			case e.Judged != nil && isInRound(e.Place):
				byDecision[contracts.JSONOf(e.Judged)] = offered[e.Place]
			case e.Judged != nil && e.Judged.Verdict != contracts.Measured:
				candidate = offered[e.Place]
			case e.Chose != nil && e.Chose.Decision != nil:
				candidate = byDecision[contracts.JSONOf(e.Chose.Decision)]
			}
		}
	}
	return candidate, candidate.Tree != ""
}

// LastApproved returns the digest of the changes to tests that a person last approved while a goal waited, or "".
func LastApproved(records []Sealed) (digest string) {
	for _, record := range records {
		for _, e := range record.Events {
			if e.Offered != nil && e.Offered.Approve != "" {
				digest = e.Offered.Approve
			}
		}
	}
	return digest
}
