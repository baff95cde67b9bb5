package detector

import (
	"fmt"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// chooseDomain returns the domain that is named, or else the one that claims the tree most
// confidently. If none claims it, the first domain of the build takes it.
func (s *Service) chooseDomain(id string, files domain.Files) (domain.Domain, domain.Detection, error) {
	if id != "" {
		d, err := s.Catalog.Domain(id)
		if err != nil {
			return d, domain.Detection{}, err
		}
		return d, d.Detect(files), nil
	}
	best := s.Catalog.Domains[0]
	var bestClaim domain.Detection
	for _, d := range s.Catalog.Domains {
		claim := d.Detect(files)
		if claim.Fault != "" {
			return d, claim, fmt.Errorf("the domain %s cannot tell whether the workspace is its own: %s", d.ID, claim.Fault)
		}
		winsTie := claim.Confidence == bestClaim.Confidence && d.ID < best.ID
		if claim.Activated && (!bestClaim.Activated || claim.Confidence > bestClaim.Confidence || winsTie) {
			best = d
			bestClaim = claim
		}
	}
	return best, bestClaim, nil
}

// energyOf returns the domain's model, with weights for what Pawl itself charges.
func energyOf(d domain.Domain) contracts.EnergyModel {
	model := d.Energy
	if !d.Measures() {
		model = contracts.EnergyModel{Rho: 0.5, Budget: 4, Stability: contracts.Claim{NotClaimed: "the domain measures no files"}}
	}
	return catalog.Weighing(model,
		contracts.Weight{Component: "log", Class: contracts.AcceptanceClass, Weight: 4},
		contracts.Weight{Component: "sheaf", Class: contracts.InconsistencyClass, Weight: 2},
	)
}
