package gate

import (
	"math"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// driftOf measures how far what a candidate did lies from what was proposed, if the domain has a geometry for that.
func driftOf(c Case, a assessment) *contracts.Drift {
	geometry := c.Domain.Geometry
	if geometry == nil || c.Purpose != contracts.ForGate {
		return nil
	}
	proposal := domain.Proposed{Summary: c.Summary, Residuals: a.tolerance.shown(a.Checkpoint.Residuals)}
	for _, change := range a.Diff.Changes {
		proposal.Paths = append(proposal.Paths, change.Path)
	}
	proposed := geometry.Proposed(proposal)
	realized := geometry.Realized(a.tolerance.shown(a.Candidate.Residuals))
	apart := survey.Rounded(distance(proposed, realized))
	if math.IsNaN(apart) || math.IsInf(apart, 0) {
		return nil
	}
	return &contracts.Drift{Distance: apart, Bound: geometry.Bound}
}

// distance is Euclid's. A vector that is short counts as zero in the rest.
func distance(a, b []float64) (length float64) {
	difference := make([]float64, max(len(a), len(b)))
	copy(difference, a)
	for i, x := range b {
		difference[i] -= x
	}
	for _, x := range difference {
		length = math.Hypot(length, x)
	}
	return length
}
