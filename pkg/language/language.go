// Package language is the contract between the coding domain and a programming language.
package language

import (
	"context"
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// The classes of residual that a language may report.
const (
	Syntax             = "syntax"
	Type               = "type"
	Build              = "build"
	InterfaceMismatch  = "interface_mismatch"
	ImportGraph        = "import_graph"
	SymbolMismatch     = "symbol_mismatch"
	OwnershipViolation = "ownership_violation"
	Dependency         = "dependency"
	Manifest           = "manifest"
	Lint               = "lint"
	Format             = "format"
	TestFailure        = "test_failure"
	Runtime            = "runtime"
	ToolFailure        = "tool_failure"
)

// Language is a plugin of the coding domain. Members that are not marked optional are required.
type Language struct {
	// Toolchain's ID is the language's name.
	Toolchain domain.Toolchain
	// Extensions, with their dots, are those of the files that Review reads.
	Extensions []string
	// KeyFile is the name of the file that makes a folder a project.
	KeyFile string
	// Skips says that a key file at a path marks no project, as in test data. Optional.
	Skips func(path string) bool

	// Checks are each project's stock checks. The domain fills in ID, Dir and Toolchain.
	Checks []contracts.Check
	// Measure is the domain's Suite.Measure for those checks.
	Measure func(ctx context.Context, site domain.Site, check contracts.Check, units []string) (contracts.Report, error)
	IsTest  func(path string) bool

	// Review compares two versions of a source file. Optional.
	Review func(before, after []byte) contracts.Review
	// Fix runs the language's safe fixers on one project's targets. Optional.
	Fix func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) ([]string, error)
	// Direct gives a sharper direction than the domain's for the class, or "". Optional.
	Direct func(contracts.Residual) string
}

// Name returns what --language calls the language.
func (l Language) Name() string { return l.Toolchain.ID }

// Validate returns an error that names each member that is missing.
func (l Language) Validate() error {
	var faults []error
	need := func(present bool, member string) {
		if !present {
			faults = append(faults, fmt.Errorf("language %q: %s is required", l.Name(), member))
		}
	}
	need(len(l.Extensions) > 0, "Extensions")
	need(l.KeyFile != "", "KeyFile")
	need(len(l.Checks) > 0, "Checks")
	need(l.Measure != nil, "Measure")
	need(l.IsTest != nil, "IsTest")
	return errors.Join(faults...)
}
