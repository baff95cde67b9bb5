package survey

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Standing is what the gate remembers from one decision to the next. It is stored as a blob.
// Its methods return a new standing, and leave the old one as it was.
type Standing struct {
	Format     int    `json:"format"`
	Base       Survey `json:"base"`
	Checkpoint Survey `json:"checkpoint"`
	// Tree is the checkpoint's.
	Tree contracts.Snapshot `json:"tree"`
	// Flaky holds the tests that were seen to disagree with themselves.
	Flaky []string `json:"flaky"`
	// Revealed holds the base's residuals that only came to light once something else was repaired.
	Revealed []Residual `json:"revealed"`
	// Curve holds the energy of the base and of each checkpoint. It is restated when more is learnt of the base.
	Curve []float64 `json:"curve"`
	// Aside is set while the checkpoint is only what a merge is expected to come to.
	Aside *Aside `json:"aside,omitempty"`
}

// Aside lists the checkpoint's tests whose results are from a step's tree, and not from its own.
type Aside struct {
	Tree  contracts.Snapshot `json:"tree"`
	Tests []string           `json:"tests"`
}

// Start returns the standing of a goal whose checkpoint is still its base.
func Start(tree contracts.Snapshot, base Survey, scale Scale) Standing {
	return Standing{
		Format:     contracts.Format,
		Base:       base,
		Checkpoint: base,
		Tree:       tree,
		Curve:      []float64{scale.Energy(base.Residuals...)},
	}
}

// Best returns the checkpoint's energy.
func (s Standing) Best() float64 { return s.Curve[len(s.Curve)-1] }

// Original returns all that is known to be wrong with the base: what was found there, and what was revealed later.
func (s Standing) Original() []Residual { return slices.Concat(s.Base.Residuals, s.Revealed) }

// Advanced returns the standing with a new checkpoint.
func (s Standing) Advanced(tree contracts.Snapshot, found Survey, scale Scale) Standing {
	if tree.Tree != s.Tree.Tree {
		s.Curve = lists.Plus(s.Curve, scale.Energy(found.Residuals...))
	}
	s.Checkpoint = found
	s.Tree = tree
	s.Aside = nil
	return s
}

// WithRevealed charges some residuals to the base and to every checkpoint, since they were there all along.
func (s Standing) WithRevealed(revealed []Residual, scale Scale) Standing {
	s.Revealed = slices.Concat(s.Revealed, revealed)
	s.Checkpoint.Residuals = slices.Concat(s.Checkpoint.Residuals, revealed)
	s.Curve = raised(s.Curve, scale.Energy(revealed...))
	return s
}

// WithFlaky adds some tests to the flaky ones, and takes the failures of all those out of the base and the checkpoint.
func (s Standing) WithFlaky(tests []string, scale Scale) Standing {
	s.Flaky = lists.SortedSet(s.Flaky, tests)
	s.Base.Residuals = s.Steady(s.Base.Residuals)
	s.Checkpoint.Residuals = s.Steady(s.Checkpoint.Residuals)
	s.Revealed = s.Steady(s.Revealed)
	s.Curve = slices.Clone(s.Curve)
	s.Curve[0] = scale.Energy(s.Original()...)
	s.Curve[len(s.Curve)-1] = scale.Energy(s.Checkpoint.Residuals...)
	return s
}

// Steady returns some residuals without the failures of flaky tests, which count for nothing.
func (s Standing) Steady(residuals []Residual) []Residual {
	return lists.Without(residuals, func(r Residual) bool { return r.Test && slices.Contains(s.Flaky, r.ID) })
}

// WithCheck adds a check that the goal did not start with, from its evidence on the base and on the checkpoint.
func (s Standing) WithCheck(check contracts.Check, onBase, onCheckpoint contracts.Evidence, scale Scale) Standing {
	before := scale.Energy(s.Base.Residuals...)
	s.Base = s.Base.With(check, onBase)
	s.Checkpoint = s.Checkpoint.With(check, onCheckpoint)
	s.Curve = raised(s.Curve, scale.Energy(s.Base.Residuals...)-before)
	s.Curve[len(s.Curve)-1] = scale.Energy(s.Checkpoint.Residuals...)
	return s
}

// raised returns a copy of a curve with every point higher by the same amount.
func raised(curve []float64, amount float64) []float64 {
	curve = slices.Clone(curve)
	for i := range curve {
		curve[i] = Rounded(curve[i] + amount)
	}
	return curve
}
