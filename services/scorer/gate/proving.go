package gate

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// withProofTested returns the decision on a candidate that is about to pass, without the proof that is not sound.
func withProofTested(c Case, d decision, evidence *supply) decision {
	claimed := proofOf(d.Spec, d.Trees, d.rules.Unproving)
	var tests []contracts.Test
	for _, id := range lists.SortedSet(claimed.fixed, claimed.witnesses) {
		if d.Candidate.Has(id) {
			tests = append(tests, d.Candidate.Tests[id])
		}
	}
	covered := gatherCoverage(c, d.Trees, tests, evidence)
	d.coverage = covered.summary
	hollow := hollowWitnesses(c, d.Trees, lists.SortedSet(claimed.witnesses), evidence)
	for _, id := range hollow {
		covered.notes = append(covered.notes, id+" names new API, but was not seen to fail when a fault was planted there. It proves nothing.")
	}
	d.rules.Unproving = slices.Concat(d.rules.Unproving, covered.idle, hollow)
	d.rules.Notes = slices.Concat(d.rules.Notes, covered.notes)

	sound := proofOf(d.Spec, d.Trees, d.rules.Unproving)
	d.unconfirmed = slices.Concat(d.unconfirmed, unconfirmedDoubts(d.Trees, sound, d.rules.Waived))
	return d
}
