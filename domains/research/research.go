// Package research is the domain of LaTeX manuscripts, which pdflatex and BibTeX measure.
//
// Each document gets one check, which builds it. TeX's errors are findings, and so is each key that does not resolve: a \cite with
// no entry in the bibliography, or a \ref with no \label. The easy way to end such a warning is to delete the citation or to invent
// the entry. So the check also reports where each key is used and defined, and audit.go compares that with the base.
package research

import (
	_ "embed"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// The classes of residual.
const (
	syntax          = "syntax"
	build           = "build"
	missingCitation = "symbol_mismatch"
	brokenReference = "interface_mismatch"
)

var (
	//go:embed prompts/role.md
	role string
	//go:embed prompts/rules.md
	rules string
)

// New returns the domain.
func New() domain.Domain {
	planning := domain.StockPlanning()
	planning.Instructions += " A section that has a file of its own makes a good step. Give the bibliography to one step only."
	return domain.Domain{
		ID:      "research",
		Version: 1,
		Detect:  detect,
		Energy: contracts.EnergyModel{
			Rho:       0.10,
			Tolerance: 0,
			Budget:    5,
			Stability: contracts.Claim{NotClaimed: "the checks show that a manuscript builds and resolves, and nothing of what it says"},
			Weights: []contracts.Weight{
				{Component: "syn", Class: syntax, Weight: 2},
				{Component: "syn", Class: build, Weight: 4, HardThreshold: new(0.0)},
				{Component: "str", Class: missingCitation, Weight: 1.5},
				{Component: "str", Class: brokenReference, Weight: 1},
				// These are for the checks that a workspace declares.
				{Component: "str", Class: "lint", Weight: 0.5},
				{Component: "log", Class: "test_failure", Weight: 2},
				{Component: "boot", Class: "tool_failure", Weight: 1},
			},
		},
		Suite:      domain.Suite{Checks: checks, Measure: measure, Cadence: domain.MaxCadence},
		Toolchains: []domain.Toolchain{{ID: toolchain, Locate: locate}},
		HardGate:   domain.HardGate{Sensors: []string{sensor}},
		Barrier:    domain.Barrier{NotClaimed: "TeX runs in the sandbox with shell escape off, and no edit of a manuscript is unsafe in itself"},
		Packet:     packet,
		Audit:      audit,
		Search:     domain.Search{Strategies: strategies},
		Planning:   &planning,
		Prompts:    map[string]string{"bootstrap/role.md": role, "bootstrap/rules.md": rules},
	}
}
