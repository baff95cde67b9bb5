package survey

import (
	"math"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Epsilon absorbs the rounding in sums of weights such as 0.1.
const Epsilon = 1e-9

// Scale weighs residuals by a domain's energy model.
type Scale contracts.EnergyModel

// Weight returns the price of a class, which is zero for one that the model lacks.
func (s Scale) Weight(class string) contracts.Weight {
	weight, _ := lists.Find(s.Weights, func(w contracts.Weight) bool { return w.Class == class })
	return weight
}

// Energy returns the sum, over some residuals, of the weight times the square of the magnitude.
func (s Scale) Energy(residuals ...Residual) float64 {
	var sum float64
	for _, r := range residuals {
		sum += s.Weight(r.Class).Weight * r.Magnitude * r.Magnitude
	}
	return Rounded(sum)
}

// OverThreshold reports whether a residual is larger than any hard pass allows.
func (s Scale) OverThreshold(r Residual) bool {
	threshold := s.Weight(r.Class).HardThreshold
	return threshold != nil && r.Magnitude > *threshold
}

// OverTolerance reports whether some residuals together weigh more than a hard pass allows.
func (s Scale) OverTolerance(residuals []Residual) bool {
	return s.Energy(residuals...) > s.Tolerance+Epsilon
}

// Rounded returns an energy to the nearest Epsilon, so that equal sums compare as equal.
func Rounded(energy float64) float64 { return math.Round(energy/Epsilon) / (1 / Epsilon) }
