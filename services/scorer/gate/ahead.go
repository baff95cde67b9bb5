package gate

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Each stage of the gate waits for its slowest measurement, and verifiers stand idle meanwhile. So a stage that
// has to wait also asks for what the next one will probably want. No decision rests on that guess: the next
// stage asks for its own evidence, and finds it there already.

// requestPatchEarly asks for the checks of a goal's patch while the base is measured for the first time.
// If one of them is cut short, it runs again at its own stage, since sharing the machine may have been the cause.
func requestPatchEarly(c Case, evidence *supply) {
	isOfCheck := func(e contracts.Evidence) bool { return e.Diff == nil }
	if c.Spec.Patched == nil || slices.ContainsFunc(slices.Collect(maps.Values(c.Evidence)), isOfCheck) {
		return
	}
	for _, check := range c.Spec.ChecksFor(nil) {
		if !check.Added {
			evidence.request(contracts.Measurement{Snapshot: *c.Spec.Patched, Check: &check})
		}
	}
}

// requestProofEarly asks for the runs that test a candidate's proof, if only its trials stand between it and a hard pass.
func requestProofEarly(c Case, e examination, evidence *supply) {
	if !e.isGathered || len(e.rules.Vetoes) > 0 {
		return
	}
	e.trees = withRevealed(e.trees, c.scale())
	d := undecided(c, e)
	if obstacleOf(d.assessment) != "" {
		return
	}
	// The later steps of the proof depend on the earlier ones. They must see only their own shortage.
	forProof := &supply{have: evidence.have, shards: evidence.shards}
	withProofTested(c, d, forProof)
	evidence.missing = append(evidence.missing, forProof.missing...)
}
