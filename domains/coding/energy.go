package coding

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

// energy weighs each class of residual. A finding that hides others weighs most, so that to mend it counts as progress.
// Some classes are reported by no built-in check. They are here for plug-ins, and for the checks that a workspace declares.
func energy() contracts.EnergyModel {
	// As a threshold, this says that a hard pass allows no residual of the class.
	none := new(0.0)
	return contracts.EnergyModel{
		Rho:       0.5,
		Tolerance: 0,
		Budget:    4,
		Stability: contracts.Claim{Claimed: "each checkpoint short of a hard pass lowers the energy by at least 0.5"},
		Weights: []contracts.Weight{
			{Component: "syn", Class: language.Syntax, Weight: 4, HardThreshold: none},
			{Component: "syn", Class: language.Type, Weight: 3, HardThreshold: none},
			{Component: "syn", Class: language.Build, Weight: 3, HardThreshold: none},
			{Component: "str", Class: language.InterfaceMismatch, Weight: 2.5},
			{Component: "str", Class: language.ImportGraph, Weight: 2},
			{Component: "str", Class: language.SymbolMismatch, Weight: 2},
			{Component: "str", Class: language.OwnershipViolation, Weight: 2},
			{Component: "str", Class: language.Dependency, Weight: 1.5},
			{Component: "str", Class: language.Manifest, Weight: 1.5},
			{Component: "str", Class: "policy", Weight: 1},
			{Component: "str", Class: language.Lint, Weight: 0.5},
			{Component: "str", Class: language.Format, Weight: 0.25},
			{Component: "log", Class: contracts.AcceptanceClass, Weight: 4},
			{Component: "log", Class: "regression", Weight: 3},
			{Component: "log", Class: language.TestFailure, Weight: 2},
			{Component: "log", Class: language.Runtime, Weight: 2},
			{Component: "boot", Class: "sensor_unavailable", Weight: 1},
			{Component: "boot", Class: language.ToolFailure, Weight: 1},
			{Component: "sheaf", Class: contracts.InconsistencyClass, Weight: 2},
		},
	}
}
