package domain

import "github.com/pawl-dev/pawl/pkg/contracts"

// Correction tells whoever makes the next candidate, usually a model, where to start and what to do about each target.
type Correction struct {
	// Start holds the ids of the residuals to begin with. If it is empty, the gate picks them.
	Start      []string              `json:"start"`
	Directions []contracts.Direction `json:"directions"`
}

// Comparison is what the checks saw on the base and on a candidate.
type Comparison struct {
	Base      []contracts.Mark `json:"base"`
	Candidate []contracts.Mark `json:"candidate"`
	// Gone holds the base's required findings that the candidate does not have.
	Gone []contracts.Residual `json:"gone"`
}

// Audit is what a domain concludes from a Comparison. The gate adds it to its own decision.
type Audit struct {
	Vetoes []contracts.Veto `json:"vetoes"`
	// Unconfirmed lists what the candidate asserts and no check can confirm. It makes a hard pass unproven.
	Unconfirmed []string `json:"unconfirmed"`
	Notes       []string `json:"notes"`
}

// Search is the domain's part in a step that is stuck. Both members are optional and pure.
type Search struct {
	// Strategies returns different ways to go on. Each gets a branch, so with fewer than two there is no search.
	Strategies func(Stuck) []contracts.Strategy
	// Compare gives advice on a round, which is recorded and decides nothing.
	Compare func(checkpointEnergy float64, branches []contracts.BranchResult) string
}

// Stuck describes a step that cannot go on as it is, such as one whose candidates keep failing in the same way.
// The domain chooses its strategies from it.
type Stuck struct {
	contracts.Impasse
	// Obstacles and Vetoes are those of its last candidate.
	Obstacles []contracts.Residual `json:"obstacles"`
	Vetoes    []contracts.Veto     `json:"vetoes"`
}

// Geometry encodes what a change was meant to do and what it did as two vectors. It must be pure.
type Geometry struct {
	Proposed func(Proposed) []float64
	Realized func([]contracts.Residual) []float64
	// Bound is the Euclidean distance between them that the domain claims. It is recorded, and not enforced.
	Bound float64
}

// Proposed is what a candidate was meant to do, as its maker describes it.
type Proposed struct {
	Summary string   `json:"summary"`
	Paths   []string `json:"paths"`
	// Residuals are those of the checkpoint that it started from.
	Residuals []contracts.Residual `json:"residuals"`
}
